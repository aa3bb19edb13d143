/** The page at `url`, parsed. The server renders and escapes everything; scripts only move nodes. */
export async function loadPage(url, signal) {
  const response = await fetch(url, { signal });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export const UNREACHABLE = "The server cannot be reached. Check that it is running, and try again.";
