// Complete the query in a row under the box: the ARIA combobox pattern.

const MAX_SUGGESTIONS = 5;
const SHORT = 24; // characters; a suggestion up to this long is shown whole

/** A long suggestion, without the opening words that it shares with another. */
function shortened(text, others) {
  const words = text.split(" ");
  const inCommon = (other) => words.findIndex((word, at) => word.toLowerCase() !== other.toLowerCase().split(" ")[at]);
  const shared = Math.max(...others.map(inCommon));
  return text.length > SHORT && shared > 1 ? `… ${words.slice(shared).join(" ")}` : text;
}

export function offerSuggestions(box, list, onChoice) {
  let pending = new AbortController();
  let active = -1;

  function show(suggestions) {
    const options = suggestions.map((text, number) =>
      Object.assign(document.createElement("li"), {
        id: `suggestion-${number}`,
        role: "option",
        ariaLabel: text,
        textContent: shortened(text, [box.value, ...suggestions.filter((other) => other !== text)]),
      }),
    );
    list.replaceChildren(...options);
    list.hidden = !options.length;
    box.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  function activate(number) {
    active = number;
    [...list.children].forEach((option, at) => (option.ariaSelected = String(at === number)));
    if (number < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", list.children[number].id);
    list.children[number]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function close() {
    pending.abort();
    show([]);
  }

  box.addEventListener("input", async () => {
    pending.abort();
    pending = new AbortController();
    try {
      const query = new URLSearchParams({ q: box.value, k: MAX_SUGGESTIONS });
      const response = await fetch(`api/suggest?${query}`, { signal: pending.signal });
      const { suggestions = [] } = await response.json();
      show(suggestions.filter((each) => each.toLowerCase() !== box.value.trim().toLowerCase()));
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  });

  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const places = list.children.length + 1; // One is the box itself.
      activate(((active + 1 + step + places) % places) - 1);
    } else if (event.key === "Escape") {
      close();
    } else if (event.key === "Enter" && active >= 0) {
      choose(list.children[active]);
    } else {
      return;
    }
    event.preventDefault();
  });

  function choose(option) {
    box.value = option.ariaLabel;
    close();
    onChoice();
  }

  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  list.addEventListener("click", ({ target }) => target !== list && choose(target));
  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close);

  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  box.setAttribute("aria-controls", list.id);
}
