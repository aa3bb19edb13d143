// A search dialog for another site: <script src="https://SERVER/static/searchbox.js" defer></script>
// Hits show if the server allows this site's origin. Otherwise Enter leads to the search page.

(() => {
  const PAGES = 6;
  const SECTIONS = 3; // of each
  const PAUSE_MS = 60;

  const script = document.currentScript;
  const server = new URL("..", script.src);
  const { placeholder = "Search", filter, key = "k", theme } = script.dataset;
  const primary = (tag) => String(tag ?? "").toLowerCase().split(/[-_]/)[0];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const shortcut = `${/Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl "}${key.toUpperCase()}`;
  const button = make("button", { type: "button", className: "open", ariaLabel: placeholder, ariaHasPopup: "dialog" }, make("span", {}, placeholder), key ? make("kbd", {}, shortcut) : "");
  const box = make("input", { type: "text", name: "q", placeholder, ariaLabel: placeholder, role: "combobox", ariaExpanded: "false", dir: "auto", autocomplete: "off", autocapitalize: "off", spellcheck: false, enterKeyHint: "go" });
  const cancel = make("button", { type: "button", className: "cancel" }, "Close");
  const form = make("form", { action: server, role: "search", acceptCharset: "utf-8" }, box, cancel);
  const status = make("p", { role: "status" });
  const list = make("div", { id: "hits", role: "listbox", ariaLabel: "Results", tabIndex: -1 });
  const all = make("a", { className: "all", hidden: true });
  const dialog = make("dialog", { ariaLabel: placeholder }, form, status, list, make("footer", {}, make("span", {}, "↑ ↓ to choose, Enter to open"), all));
  const host = make("div", { className: "bookcrawler-search" });
  box.setAttribute("aria-controls", list.id);
  if (theme) host.dataset.theme = theme;
  host.attachShadow({ mode: "open" }).append(make("link", { rel: "stylesheet", href: new URL("static/searchbox.css", server) }), button, dialog);
  if (document.body.contains(script)) script.after(host);
  else document.body.prepend(host);

  let pending = new AbortController();
  let shown = Promise.resolve();
  let recorder;
  let active = -1;
  const options = () => [...list.querySelectorAll("[role=option]")];

  async function ask(filters, signal) {
    const query = new URLSearchParams({ q: box.value, k: PAGES, passages: SECTIONS, match: "best", record: false });
    for (const each of filters) if (each) query.append("filters", each);
    const response = await fetch(new URL(`api/search?${query}`, server), { signal });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    return answer;
  }

  /** The answer, with the hits in this page's language first. */
  async function search(signal) {
    const answer = await ask([filter], signal);
    const language = primary(document.documentElement.lang);
    if (/^[a-z]+$/.test(language) && answer.hits.some(({ fields }) => fields.language && primary(fields.language) !== language)) {
      const { hits } = await ask([filter, `language:${language}`], signal);
      answer.hits = [...new Map([...hits, ...answer.hits].map((hit) => [hit.doc_id, hit])).values()].slice(0, PAGES);
    }
    return answer;
  }

  /** Text from just before the first of the words, with those marked. */
  function marked(text, words, excerpt) {
    if (!words.length) return [text];
    const pattern = new RegExp(`(?<![\\p{Script=Latin}\\d])((?:${words.join("|")})\\p{Script=Latin}*)`, "iu");
    const start = excerpt ? text.lastIndexOf(" ", text.search(pattern) - 30) + 1 : 0;
    const pieces = `${start ? "… " : ""}${text.slice(start, start + 300)}`.split(pattern);
    return pieces.map((piece, at) => (at % 2 ? make("mark", {}, piece) : piece));
  }

  function group({ doc_id: id, title, url, snippet, passages }, words) {
    const option = (className, address, heading, text, start) => {
      const own = `document?${new URLSearchParams({ id, q: box.value })}${start ? `&at=${start}#at-${start}` : ""}`;
      const href = /^https?:\/\//i.test(address) ? address : new URL(own, server);
      const link = make("a", { className, href, role: "option", tabIndex: -1, dir: "auto" }, make("b", {}, ...marked(heading, words)), make("span", {}, ...marked(text, words, true)));
      link.addEventListener("click", () => (recorder?.opened(id), dialog.close()));
      return link;
    };
    const sections = passages.filter(({ heading, section_start: start }) => heading && start);
    const page = sections.length && sections[0] === passages[0] ? option("page", url.split("#")[0], title || id, "") : option("page", url, title || id, snippet);
    const rows = sections.map((each) => option("section", each.url, each.heading, each.text.replace(each.heading, "").trim(), each.section_start));
    return make("div", { role: "group", ariaLabel: title || id }, page, ...rows);
  }

  function show({ hits = [], total = 0, corrected, completed }, message = "") {
    const words = `${completed ?? ""} ${corrected ?? box.value}`.match(/[\p{L}\p{N}_]{2,}/gu) ?? [];
    list.replaceChildren(...hits.map((hit) => group(hit, words)));
    options().forEach((option, at) => (option.id = `hit-${at}`));
    status.textContent = message || (hits.length && corrected ? `Showing results for “${corrected}”` : "");
    box.ariaExpanded = String(hits.length > 0);
    // The search page knows nothing of this box's filter.
    Object.assign(all, { hidden: filter || total <= hits.length, textContent: "See all results", href: `${server}?${new URLSearchParams({ q: box.value })}` });
    // If the first page's best match is in a section, Enter leads there.
    activate(hits.length ? Number(!list.querySelector("span").textContent && options()[1]?.className === "section") : -1);
  }

  function activate(number) {
    active = number;
    options().forEach((option, at) => (option.ariaSelected = String(at === number)));
    box.setAttribute("aria-activedescendant", options()[number]?.id ?? "");
  }

  async function update() {
    pending.abort();
    const { signal } = (pending = new AbortController());
    recorder?.typed(box.value);
    if (!box.value.trim()) return show({});
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    try {
      const answer = await search(signal);
      show(answer, answer.hits.length ? "" : `Nothing found for “${box.value.trim()}”`);
      // Only a site that may read the server may load this.
      recorder ??= new (await import(new URL("static/recording.js", server))).Recorder(new URL("api/insights", server));
      recorder.typed(box.value);
    } catch (error) {
      if (!signal.aborted) show({}, error instanceof TypeError ? "Press Enter to search" : error.message);
    }
  }

  function open() {
    dialog.showModal();
    box.select();
  }

  function onKey(event) {
    const isShortcut = key && (event.ctrlKey || event.metaKey) && event.key?.toLowerCase() === key.toLowerCase();
    if (!dialog.open && !isShortcut) return;
    event.stopImmediatePropagation(); // To the page's own shortcuts, a shadow root's input is a div.
    if (event.type !== "keydown" || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = options().length;
    if (isShortcut) dialog.open ? dialog.close() : open();
    else if (step && count) {
      activate((active + step + count) % count);
      options()[active].scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }

  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, onKey, true);
  box.addEventListener("input", () => (shown = update()));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await shown; // Enter may overtake the hits of the last keystroke.
    if (active >= 0) options()[active].click();
    else if (box.value.trim() && !status.textContent.startsWith("Nothing")) form.submit();
  });
  list.addEventListener("pointermove", ({ target }) => target.closest("a") && activate(options().indexOf(target.closest("a"))));
  button.addEventListener("click", open);
  cancel.addEventListener("click", () => dialog.close());
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
})();
