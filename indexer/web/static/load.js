/** The page at `url`, parsed. The server renders and escapes everything; scripts only move nodes. */
export async function loadPage(url, signal, headers) {
  const response = await fetch(url, { signal, headers: { "X-As-You-Go": "1", ...headers } });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export const UNREACHABLE = "The server cannot be reached. Check that it is running, and try again.";

export function save(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
