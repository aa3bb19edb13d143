// Answer a search better, with a synonym or a pinned hit, and export the searches as topics.

import { authorization, change, refresh, say } from "./calls.js";
import { save } from "./load.js";

const dialog = document.getElementById("improve");
const synonym = document.getElementById("synonym");
const find = document.getElementById("find");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let query;

async function send(subject, url, body, outcome) {
  dialog.close();
  if (await change(say("Saving…"), subject, "POST", url, JSON.stringify(body), () => outcome)) await refresh();
}

async function showCandidates() {
  const q = find.value || query;
  const { hits = [] } = await (await fetch(`api/search?${new URLSearchParams({ q, k: 5, record: false })}`)).json();
  if (q !== (find.value || query)) return;
  const rows = hits.map(({ doc_id: id, title }) => {
    const name = title || id;
    const onclick = () => send(query, "api/pins", { q: query, doc_ids: [id] }, `“${name}” now comes first for “${query}”.`);
    const row = make("li", { textContent: name });
    row.append(make("button", { textContent: "Pin", ariaLabel: `Pin ${name}`, onclick }));
    return row;
  });
  document.getElementById("candidates").replaceChildren(...rows);
}

document.addEventListener("click", async ({ target }) => {
  const { improve, unpin } = target.dataset;
  if (improve) {
    query = document.getElementById("improved").textContent = improve;
    synonym.meaning.value = find.value = "";
    document.getElementById("candidates").replaceChildren();
    dialog.showModal();
    showCandidates();
  } else if (unpin) {
    send(unpin, "api/pins", { q: unpin, doc_ids: [] }, `Nothing is pinned for “${unpin}”.`);
  } else if (target.id === "export-topics") {
    save("topics.tsv", await (await fetch("api/insights/topics", { headers: authorization() })).blob());
  }
});

synonym.addEventListener("submit", (event) => {
  event.preventDefault();
  const meaning = synonym.meaning.value;
  send(query, "api/synonyms", { words: [query, meaning] }, `“${query}” now also finds “${meaning}”.`);
});
find.addEventListener("input", showCandidates);

const token = document.getElementById("token");
token?.addEventListener("input", () => refresh());
if (token?.value) refresh();
