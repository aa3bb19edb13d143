// Complete the query in a list under the box: the ARIA combobox pattern.

const MOST = 5;

export function offerSuggestions(box, list, onChoice) {
  let pending = new AbortController();
  let active = -1;

  function show(suggestions) {
    const options = suggestions.map((textContent, number) =>
      Object.assign(document.createElement("li"), { id: `suggestion-${number}`, role: "option", textContent }),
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
  }

  function close() {
    pending.abort();
    show([]);
  }

  box.addEventListener("input", async () => {
    pending.abort();
    pending = new AbortController();
    try {
      const query = new URLSearchParams({ q: box.value, k: MOST });
      const response = await fetch(`/api/suggest?${query}`, { signal: pending.signal });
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
    box.value = option.textContent;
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
