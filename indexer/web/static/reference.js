// Try any operation from its form, and show the answer under it.

import { authorization } from "./calls.js";
import { UNREACHABLE } from "./load.js";

/** A box's text as the JSON value that its type calls for. What does not parse is for the server to name. */
function valueOf({ value, dataset }) {
  if (dataset.type === "string") return value;
  try {
    const parsed = JSON.parse(value);
    if (dataset.type !== "array" || Array.isArray(parsed)) return parsed;
  } catch {
    // plain text
  }
  return dataset.type === "array" ? value.split(",").map((each) => each.trim()) : value;
}

function requestOf(form) {
  const { method } = form.dataset;
  const filled = [...form.querySelectorAll("input")].filter(({ value }) => value);
  const template = form.getAttribute("action");
  const path = template.replace(/\{(\w+)\}/, (_, name) => encodeURIComponent(form.elements[name].value));
  if (method !== "POST") {
    const pairs = filled.filter(({ name }) => !template.includes(`{${name}}`)).map(({ name, value }) => [name, value]);
    return [`${path}?${new URLSearchParams(pairs)}`, { method }];
  }
  const json = JSON.stringify(Object.fromEntries(filled.map((input) => [input.name, valueOf(input)])));
  return [path, { method, body: form.querySelector("[type=file]") ? new FormData(form) : json }];
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [url, options] = requestOf(event.target);
  if (options.method === "DELETE" && !confirm("This really deletes the document. Go on?")) return;
  const output = event.target.querySelector("pre");
  try {
    const response = await fetch(url, { ...options, headers: authorization() });
    const text = await response.text();
    const isJson = text && response.headers.get("content-type")?.includes("json");
    output.textContent = `${response.status} ${response.statusText}\n${isJson ? JSON.stringify(JSON.parse(text), null, 2) : text}`;
  } catch {
    output.textContent = UNREACHABLE;
  }
  output.hidden = false;
});
