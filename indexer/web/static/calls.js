// Call the API as the owner, and report what came of it.

import { loadPage, UNREACHABLE } from "./load.js";

const token = document.getElementById("token");
const messages = document.getElementById("messages");

export const authorization = () => (token?.value.trim() ? { Authorization: `Bearer ${token.value.trim()}` } : {});

export function say(text) {
  return messages.appendChild(Object.assign(document.createElement("li"), { textContent: text }));
}

export function fail(message, text) {
  Object.assign(message, { className: "failed", textContent: text }).scrollIntoView({ block: "nearest" });
}

/** Make a change to `subject`, and put its outcome in place of `message`. Resolves to whether it was made. */
export async function change(message, subject, method, url, body, describe) {
  const response = await fetch(url, { method, headers: authorization(), body }).catch(() => null);
  // A proxy's refusal is not JSON, and nor is an empty answer.
  const answer = await response?.json().catch(() => ({ detail: `The server answered ${response.status} ${response.statusText}.` }));
  if (response?.ok) message.textContent = describe(answer);
  else {
    const cause = response?.status === 401 ? "Enter the server's token, and try again." : (answer?.detail ?? UNREACHABLE);
    fail(message, cause.startsWith(subject) ? cause : `${subject}: ${cause}`);
  }
  return response?.ok;
}

export async function refresh(url = location.href) {
  const content = document.getElementById("content");
  if (content) content.replaceWith((await loadPage(url, null, authorization())).getElementById("content") ?? content);
  else location.replace("documents");
}

if (token) {
  token.value = sessionStorage.getItem("token") ?? "";
  token.addEventListener("input", () => sessionStorage.setItem("token", token.value));
}
