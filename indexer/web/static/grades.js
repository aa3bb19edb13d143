// Keep relevance grades in this browser, and export them as TREC qrels with their topics.

import { save } from "./load.js";

const controls = document.getElementById("grades");
const KEY = `grades:${controls.dataset.collection}`;

// The topics are stored as [{query, grades: [[doc_id, grade, fingerprint], …]}, …].
// A topic's id is its place in that list, from 1, so none is ever removed.
function load() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {
    return []; // The browser allows no storage, which is no reason not to search.
  }
}

// A folder may come to hold another collection. A grade counts only while its document is here.
const fingerprints = new Map();

function applies([docId, , fingerprint]) {
  // A grade that was stored without a fingerprint counts for any document with its doc_id.
  return fingerprints.has(docId) && (!fingerprint || fingerprints.get(docId) === fingerprint);
}

const applying = () => load().map(({ query, grades }) => ({ query, grades: grades.filter(applies) }));

async function checkDocuments() {
  const docIds = [...new Set(load().flatMap(({ grades }) => grades.map(([docId]) => docId)))];
  if (!docIds.length) return;
  const response = await fetch("fingerprints", { method: "POST", body: JSON.stringify(docIds) }).catch(() => null);
  if (!response?.ok) return;
  const found = Object.entries(await response.json());
  fingerprints.clear();
  for (const pair of found) fingerprints.set(...pair);
}

const currentQuery = () => document.querySelector("[data-topic]")?.dataset.topic;
const hitOf = (button) => button.closest("[data-doc-id]").dataset;

export function showGrades() {
  for (const { dataset } of document.querySelectorAll("[data-fingerprint]")) {
    fingerprints.set(dataset.docId, dataset.fingerprint);
  }
  const topics = applying();
  const grades = new Map(topics.find(({ query }) => query === currentQuery())?.grades);
  for (const button of document.querySelectorAll("[data-grade]")) {
    button.ariaPressed = String(grades.get(hitOf(button).docId) === Number(button.dataset.grade));
  }
  const count = topics.reduce((sum, topic) => sum + topic.grades.length, 0);
  document.getElementById("grade-count").textContent = count ? `(${count})` : "";
  for (const button of controls.elements) button.disabled = !count;
}

/** Pressing a hit's own grade again takes it away. */
function grade(button) {
  const topics = load();
  const query = currentQuery();
  const { docId, fingerprint } = hitOf(button);
  if (!topics.some((topic) => topic.query === query)) topics.push({ query, grades: [] });
  const topic = topics.find((each) => each.query === query);
  topic.grades = topic.grades.filter((each) => each[0] !== docId || !applies(each));
  if (button.ariaPressed !== "true") topic.grades.push([docId, Number(button.dataset.grade), fingerprint]);
  localStorage.setItem(KEY, JSON.stringify(topics));
}

async function download(name, linesOf) {
  await checkDocuments();
  const lines = applying().flatMap((topic, at) => (topic.grades.length ? linesOf(at + 1, topic) : []));
  save(name, new Blob(lines.map((line) => `${line}\n`), { type: "text/plain" }));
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
addEventListener("storage", () => checkDocuments().then(showGrades));
checkDocuments().then(showGrades);
