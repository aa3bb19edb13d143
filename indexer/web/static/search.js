// Show results as the form changes, and keep the URL in step. Without this, the form still works.

import { showGrades } from "./grades.js";
import { loadPage, UNREACHABLE } from "./load.js";
import { released } from "./pointer.js";
import { Recorder } from "./recording.js";
import { offerSuggestions } from "./suggestions.js";

const PAUSE_MS = 120;
const FOLLOW_MS = 2000;

const form = document.getElementById("search");
const box = document.getElementById("q");
const panel = document.getElementById("panel");
const results = document.getElementById("results");
const announcement = document.getElementById("announcement");
const recorder = "insights" in form.dataset ? new Recorder("api/insights", box.value) : null;

let timer;
let pending = new AbortController();
let typing = false; // A run of keystrokes makes one entry in the history.
let swapping = false; // Taking a focused box out of the page fires its events.
let shown; // the query string of the results on the page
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

function search({ asYouType = false } = {}) {
  const state = formState();
  if (asYouType) state.delete("rewrite"); // A language model is asked only about a finished query.
  // Enter after typing finishes that step; any other change is a step of its own.
  const sameStep = typing && (asYouType || document.activeElement === box);
  typing = asYouType;
  recorder?.typed(box.value);
  if (!asYouType) recorder?.settle();
  return visit(state.size ? `./?${state}` : "./", sameStep);
}

/** Show the results of `url`, just as a reload would. With `sameStep`, add no entry to the history. */
async function visit(url, sameStep) {
  cancel();
  const { signal } = pending;
  history[sameStep || new URL(url, location).href === location.href ? "replaceState" : "pushState"](null, "", url);
  remember();
  results.setAttribute("aria-busy", "true");
  try {
    const page = await loadPage(url, signal);
    await released();
    if (signal.aborted) return;
    document.title = page.title;
    showState(page);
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

function remember() {
  shown = location.search;
  try {
    sessionStorage.setItem("results", location.href); // for the reader's way back
  } catch {
    // The browser allows no storage, which is no reason not to search.
  }
}

/** Swap the results, keeping what was unfolded, focused or half typed. */
function show(fresh) {
  const focused = document.activeElement;
  const unfolded = [...results.querySelectorAll(".why[open]")].map((each) => each.id);
  const hadFocus = results.contains(focused);
  filtersOpen = document.getElementById("refinements")?.open ?? filtersOpen;
  swapping = true;
  results.replaceChildren(...fresh.childNodes);
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  decorate();
  if (hadFocus) {
    const twin = document.getElementById(focused.id);
    if (twin?.type === "text") {
      twin.value = focused.value;
      twin.setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
    (twin ?? document.getElementById("filters") ?? box).focus({ preventScroll: true });
  }
  swapping = false;
  const news = [...results.querySelectorAll("[data-announce]")];
  announcement.textContent = news.map((each) => each.textContent).join(". ");
}

function showState(page) {
  const [old, fresh] = [document, page].map((each) => each.getElementById("state"));
  if (fresh && !fresh.isEqualNode(old)) old.replaceWith(fresh);
  box.placeholder = page.getElementById("q")?.placeholder ?? box.placeholder;
}

/** Poll while documents may arrive: show any stall, and search again if the page has no hits. */
async function follow() {
  const state = document.getElementById("state");
  if (!("follow" in state.dataset)) return;
  try {
    const page = document.hidden ? document : await loadPage("./");
    const changed = page.getElementById("state").dataset.commit !== state.dataset.commit;
    showState(page);
    if (changed && !results.querySelector(".hit")) await visit(location.href, true);
  } catch {
    // The server may be starting again.
  }
  setTimeout(follow, FOLLOW_MS);
}

function decorate() {
  document.getElementById("refinements")?.toggleAttribute("open", filtersOpen || !!results.querySelector("[aria-invalid]"));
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
  results.querySelectorAll("[name=exact], [name=like], [name=match], [name^='more.']").forEach((each) => each.remove());
}

box.addEventListener("input", () => {
  cancel();
  forgetLastQuery();
  timer = setTimeout(search, PAUSE_MS, { asYouType: true });
});

form.addEventListener("change", ({ target }) => {
  if (target === box || target.matches(".range input")) return;
  showParameters();
  search();
});

// A range applies on Enter, or when its box is left for something else on the page.
results.addEventListener("focusout", ({ target }) => {
  const edited = target.matches(".range input") && target.value !== (new URLSearchParams(shown).get(target.name) ?? "");
  if (edited && !swapping && document.hasFocus()) search();
});

results.addEventListener("click", (event) => {
  if (!event.target.matches(".more")) return;
  event.preventDefault();
  const more = [...new URL(event.target.href).searchParams].filter(([name]) => name.startsWith("more."));
  const url = new URL(location);
  for (const pair of more) url.searchParams.set(...pair);
  visit(url, true);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});

for (const type of ["click", "auxclick"]) {
  results.addEventListener(type, ({ target, button }) => {
    const hit = button < 2 && target.closest("a:not(.similar)")?.closest(".hit");
    if (hit) recorder?.opened(hit.dataset.docId);
  });
}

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
remember();
showParameters();
decorate();
setTimeout(follow, FOLLOW_MS);
