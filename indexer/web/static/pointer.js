// Let a page wait for a click to end before it replaces its elements: a click is lost unless the
// same element is under both the press and the release.

let press = Promise.resolve();

addEventListener("mousedown", ({ button, target }) => {
  // A menu takes the release for itself.
  if (button || target.closest?.("select")) return;
  press = new Promise((resolve) => {
    const over = new AbortController();
    function end() {
      over.abort();
      setTimeout(resolve); // after the click event that follows the release
    }
    for (const type of ["mouseup", "dragend", "contextmenu", "blur"]) addEventListener(type, end, { signal: over.signal });
  });
}, true);

export const released = () => press;
