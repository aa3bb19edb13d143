// Keep relevance grades in this browser, and export them as TREC qrels with their topics.

const controls = document.getElementById("grades");
const KEY = `grades:${controls.dataset.collection}`;

// [{query, grades: [[doc_id, grade], …]}, …]. A topic's id is its place, from 1, so none is removed.
function load() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {
    return []; // The browser allows no storage, which is no reason not to search.
  }
}

function currentQuery() {
  return document.querySelector("[data-topic]")?.dataset.topic.trim().replace(/\s+/g, " ");
}

function docIdOf(button) {
  return button.closest("[data-doc-id]").dataset.docId;
}

export function showGrades() {
  const topics = load();
  const grades = new Map(topics.find(({ query }) => query === currentQuery())?.grades);
  for (const button of document.querySelectorAll("[data-grade]")) {
    button.ariaPressed = String(grades.get(docIdOf(button)) === Number(button.dataset.grade));
  }
  const count = topics.reduce((sum, topic) => sum + topic.grades.length, 0);
  document.getElementById("grade-count").textContent = count ? `(${count})` : "";
  for (const button of controls.elements) button.disabled = !count;
}

/** Pressing a hit's own grade again takes it away. */
function grade(button) {
  const topics = load();
  const query = currentQuery();
  if (!topics.some((topic) => topic.query === query)) topics.push({ query, grades: [] });
  const topic = topics.find((each) => each.query === query);
  const grades = new Map(topic.grades);
  if (button.ariaPressed === "true") grades.delete(docIdOf(button));
  else grades.set(docIdOf(button), Number(button.dataset.grade));
  topic.grades = [...grades];
  localStorage.setItem(KEY, JSON.stringify(topics));
}

function download(name, linesOf) {
  const lines = load().flatMap((topic, at) => (topic.grades.length ? linesOf(at + 1, topic) : []));
  const href = URL.createObjectURL(new Blob(lines.map((line) => `${line}\n`), { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Columns are parted by tabs, which TREC tools take as any white space, as a doc_id may hold spaces.
const qrels = (id, { grades }) =>
  grades.map(([docId, grade]) => [id, 0, docId.replace(/[^\S ]/g, " "), grade].join("\t"));

document.addEventListener("click", ({ target }) => {
  if (target.dataset.grade) grade(target);
  else if (target.id === "export-qrels") download("qrels.txt", qrels);
  else if (target.id === "export-topics") download("topics.tsv", (id, { query }) => `${id}\t${query}`);
  else if (target.id === "clear-grades" && confirm("Clear every grade?")) localStorage.removeItem(KEY);
  else return;
  showGrades();
});
addEventListener("storage", showGrades);
