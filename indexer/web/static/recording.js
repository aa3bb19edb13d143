// Tell a server that keeps insights what was searched for, once typing rests, and what was opened.

const REST_MS = 2000;

export class Recorder {
  #url;
  #timer;
  #query = "";
  #counted;

  /** `counted` is a query that the server has counted already. */
  constructor(url, counted = "") {
    this.#url = url;
    this.#query = this.#counted = counted.trim();
    addEventListener("pagehide", () => this.settle());
  }

  typed(query) {
    this.#query = query.trim();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.settle(), REST_MS);
  }

  settle() {
    if (this.#query !== this.#counted) this.#send({});
    this.#counted = this.#query;
  }

  opened(docId) {
    this.settle();
    this.#send({ opened: docId });
  }

  #send(more) {
    const body = JSON.stringify({ q: this.#query, ...more });
    if (this.#query) fetch(this.#url, { method: "POST", body, keepalive: true, credentials: "omit" }).catch(() => {});
  }
}
