// Upload, delete and rebuild through the API.

import { loadPage, UNREACHABLE } from "./load.js";

const token = document.getElementById("token");
const messages = document.getElementById("messages");
const upload = document.getElementById("upload");

function say(text) {
  return messages.appendChild(Object.assign(document.createElement("li"), { textContent: text }));
}

function fail(message, text) {
  Object.assign(message, { className: "failed", textContent: text }).scrollIntoView({ block: "nearest" });
}

/** Make a change, and put its outcome in place of `message`. Resolves to whether it was made. */
async function change(message, method, url, body, describe) {
  const headers = token?.value.trim() ? { Authorization: `Bearer ${token.value.trim()}` } : {};
  try {
    const response = await fetch(url, { method, headers, body });
    const answer = await response.json();
    if (response.ok) message.textContent = describe(answer);
    else if (response.status === 401) fail(message, "Enter the server's token, and try again.");
    else fail(message, answer.detail);
    return response.ok;
  } catch {
    fail(message, UNREACHABLE);
    return false;
  }
}

async function refresh(url = location.href) {
  const content = document.getElementById("content");
  if (content) content.replaceWith((await loadPage(url)).getElementById("content"));
  else location.replace("/documents");
}

async function uploadAll(files) {
  messages.replaceChildren();
  // One at a time: in the playground the first answer brings the visitor's cookie.
  for (const file of files) {
    const message = say(`Uploading ${file.name}…`);
    if (file.size > Number(upload.dataset.maxBytes)) {
      fail(message, `${file.name}: ${upload.dataset.tooLarge}`);
      continue;
    }
    const body = new FormData();
    body.set("file", file);
    await change(message, "POST", "/api/documents", body, ({ status, notes = [] }) =>
      status === "added"
        ? [`Added ${file.name}.`, ...notes].join(" ")
        : `Skipped ${file.name}: its content is already here.`,
    );
  }
  upload.value = "";
  history.replaceState(null, "", "/documents");
  await refresh();
}

async function remove({ dataset }) {
  if (!confirm(`Delete “${dataset.title}”? Building the index again does not bring it back.`)) return;
  messages.replaceChildren();
  const url = `/api/documents/${encodeURIComponent(dataset.delete)}`;
  if (await change(say("Deleting…"), "DELETE", url, null, () => `Deleted “${dataset.title}”.`)) {
    await refresh();
    document.getElementById("main").focus({ preventScroll: true });
  }
}

async function rebuild(button) {
  messages.replaceChildren();
  button.disabled = true;
  const done = await change(say("Rebuilding…"), "POST", "/api/index/rebuild", null, () => "Rebuilt.");
  button.disabled = false;
  if (done) await refresh();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.delete) remove(target);
  if (target.id === "rebuild") rebuild(target);
});

if (upload) {
  const drop = document.getElementById("drop");
  upload.addEventListener("change", () => uploadAll([...upload.files]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type === "drop") uploadAll([...event.dataTransfer.files]);
    });
  }
}

if (token) {
  token.value = sessionStorage.getItem("token") ?? "";
  token.addEventListener("input", () => sessionStorage.setItem("token", token.value));
}
