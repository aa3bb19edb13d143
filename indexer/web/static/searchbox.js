// A search box for another site: <script src="https://SERVER/static/searchbox.js" defer></script>
// Enter leads to the search page. Hits show under the box if the server allows this site's origin.

(() => {
  const script = document.currentScript;
  const server = new URL("/", script.src);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const placeholder = script.dataset.placeholder ?? "Search";
  const box = make("input", { type: "search", name: "q", placeholder, ariaLabel: placeholder, autocomplete: "off" });
  const list = make("ul", { ariaLive: "polite" });
  const host = make("div", { className: "bookcrawler-search" });
  host.attachShadow({ mode: "open" }).append(
    make("link", { rel: "stylesheet", href: new URL("static/searchbox.css", server) }),
    make("form", { action: server, role: "search", acceptCharset: "utf-8" }, box, list),
  );
  if (document.body.contains(script)) script.after(host);
  else document.body.prepend(host);

  function item({ doc_id: id, title, url, snippet }) {
    const href = /^https?:\/\//i.test(url) ? url : new URL(`document?${new URLSearchParams({ id })}`, server);
    return make("li", {}, make("a", { href }, make("b", {}, title || id), make("span", {}, snippet)));
  }

  let pending = new AbortController();
  box.addEventListener("input", async () => {
    pending.abort();
    pending = new AbortController();
    try {
      const url = new URL(`api/search?${new URLSearchParams({ q: box.value, k: 5 })}`, server);
      const { hits = [] } = await (await fetch(url, { signal: pending.signal })).json();
      list.replaceChildren(...hits.map(item));
    } catch (error) {
      if (error.name !== "AbortError") list.replaceChildren();
    }
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The list stays for the click.
})();
