// A click needs one element under both the press and the release, so pages wait for it to end.

let press = Promise.resolve();

addEventListener("mousedown", ({ button, target }) => {
  // A menu takes the release for itself.
  if (button || target.closest?.("select")) return;
  press = new Promise((resolve) => {
    const over = new AbortController();
    const end = () => (over.abort(), setTimeout(resolve)); // after the click that follows
    for (const type of ["mouseup", "dragend", "contextmenu", "blur"]) addEventListener(type, end, { signal: over.signal });
  });
}, true);

export const released = () => press;
