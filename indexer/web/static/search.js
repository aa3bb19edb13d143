// Show results as the form changes, and keep the URL in step. Without this, the form still works.

import { showGrades } from "./grades.js";
import { loadPage, UNREACHABLE } from "./load.js";
import { offerSuggestions } from "./suggestions.js";

const PAUSE_MS = 120;

const form = document.getElementById("search");
const box = document.getElementById("q");
const panel = document.getElementById("panel");
const results = document.getElementById("results");
const announcement = document.getElementById("announcement");

let timer;
let pending = new AbortController();
let typing = false; // A run of keystrokes makes one entry in the history.
let shown = location.search;
let filtersOpen = !matchMedia("(max-width: 50rem)").matches;

function formState() {
  const unused = (name) => !panel.checked && form.elements[name].closest?.(".panel");
  const pairs = [...new FormData(form)].filter(([name, value]) => value.trim() && !unused(name));
  return new URLSearchParams(pairs);
}

function cancel() {
  clearTimeout(timer);
  pending.abort();
  pending = new AbortController();
}

async function search({ asYouType = false } = {}) {
  cancel();
  const state = formState();
  const url = state.size ? `/?${state}` : "/";
  const same = url === location.pathname + location.search;
  history[typing || same ? "replaceState" : "pushState"](null, "", url);
  shown = location.search;
  typing = asYouType;
  if (asYouType) state.set("typing", "1");
  results.setAttribute("aria-busy", "true");
  try {
    const page = await loadPage(`/?${state}`, pending.signal);
    document.title = page.title;
    show(page.getElementById("results") ?? page.getElementById("main"));
  } catch (error) {
    if (error.name === "AbortError") return;
    const note = Object.assign(document.createElement("p"), { className: "note", id: "unreachable" });
    note.textContent = announcement.textContent = UNREACHABLE;
    document.getElementById(note.id)?.remove();
    results.prepend(note);
  }
  results.removeAttribute("aria-busy");
}

/** Swap the results, keeping what was unfolded, focused or half typed. */
function show(fresh) {
  const focused = document.activeElement;
  const unfolded = [...results.querySelectorAll(".why[open]")].map((each) => each.id);
  const hadFocus = results.contains(focused);
  filtersOpen = document.getElementById("refinements")?.open ?? filtersOpen;
  results.replaceChildren(...fresh.childNodes);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  decorate();
  if (hadFocus) {
    const twin = document.getElementById(focused.id);
    if (twin?.type === "text") twin.replaceWith(focused);
    (focused.isConnected ? focused : (twin ?? box)).focus({ preventScroll: true });
  }
  const news = [...results.querySelectorAll("[data-announce]")];
  announcement.textContent = news.map((each) => each.textContent).join(". ");
}

function decorate() {
  document.getElementById("refinements")?.toggleAttribute("open", filtersOpen);
  showGrades();
}

/** Offer k1 and b only for a ranker that has them. */
function showParameters() {
  for (const group of form.querySelectorAll(".ranker")) {
    const defaults = JSON.parse(group.querySelector("select").selectedOptions[0].dataset.defaults);
    for (const input of group.querySelectorAll("input")) {
      input.placeholder = defaults[input.dataset.parameter] ?? "";
      input.disabled = !(input.dataset.parameter in defaults);
    }
  }
}

function forgetLastQuery() {
  results.querySelectorAll("[name=exact], [name=like]").forEach((each) => each.remove());
}

box.addEventListener("input", () => {
  cancel();
  forgetLastQuery();
  timer = setTimeout(search, PAUSE_MS, { asYouType: true });
});

form.addEventListener("change", ({ target }) => {
  if (target === box) return;
  showParameters();
  search();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});

// The arrows of an empty k1 or b would start from 0, not from the default that it shows.
for (const input of form.querySelectorAll("[data-parameter]")) {
  input.addEventListener("focus", () => {
    input.value ||= input.placeholder;
    input.select();
  });
  input.addEventListener("blur", () => {
    if (input.value === input.placeholder) input.value = "";
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  event.preventDefault();
  box.focus();
  box.select();
});

addEventListener("popstate", () => location.search !== shown && location.reload());

offerSuggestions(box, document.getElementById("suggestions"), () => {
  forgetLastQuery();
  search();
});
showParameters();
decorate();
