"""Let a language model reword a query, through any OpenAI-compatible endpoint."""

import os
import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import orjson
import regex

from indexer.errors import IndexerError, OptionError
from indexer.query.tree import Bare, Query, Word

URL, MODEL, KEY = "REWRITE_URL", "REWRITE_MODEL", "REWRITE_API_KEY"

SECONDS = 12.0
MAX_REPLY_BYTES = 100_000
MAX_WORDS = 40
MAX_TOKENS = 1000  # Models that reason spend most of these before they answer.
INSTRUCTION = (
    "Rewrite the user's text as keywords for a search engine. Keep its meaning and its language, "
    "correct its spelling, and add a few close synonyms. Reply with the keywords alone."
)
_WORD = regex.compile(r"\w[\w+#.'-]{0,50}")

# A chat template may have opened the tag itself, and a reply that was cut short never closes it.
_TAG = "(?:think(?:ing)?|thought|reasoning)"
_REASONING = regex.compile(rf"(?is)\A.*(?:</{_TAG}>|\[/THINK\])|(?:<{_TAG}>|\[THINK\]).*")


class RewriteError(IndexerError):
    """Its message is ours alone: an endpoint's reply might quote the key."""


class _RefusedError(RewriteError):
    """The endpoint does not accept the request as it is."""


def is_configured() -> bool:
    return bool(os.environ.get(URL) and os.environ.get(MODEL))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the key to another host."""

    def redirect_request(self, *args: Any) -> None:
        return None


@dataclass(frozen=True)
class Rewriter:
    url: str  # the base, which precedes /chat/completions
    model: str
    key: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "Rewriter":
        if not is_configured():
            raise RewriteError(f"no model is configured: set {URL}, {MODEL} and {KEY}")
        return cls(os.environ[URL].strip(), os.environ[MODEL], os.environ.get(KEY, "").strip())

    def __call__(self, query: str) -> str:
        if urlsplit(self.url).scheme not in ("http", "https"):
            raise RewriteError(f"{URL} must start with https:// or http://")
        try:
            return self._ask(query, "max_completion_tokens")
        except _RefusedError:  # OpenAI's newer models take only that name, and Mistral only this.
            return self._ask(query, "max_tokens")

    def _ask(self, query: str, limit: str) -> str:
        messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": query}]
        request = urllib.request.Request(
            self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions",
            orjson.dumps({"model": self.model, "messages": messages, limit: MAX_TOKENS}),
            {"Content-Type": "application/json", "User-Agent": "bookcrawler"}
            | ({"Authorization": f"Bearer {self.key}"} if self.key else {}),
        )
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=SECONDS) as reply:
                body = reply.read(MAX_REPLY_BYTES + 1)
        except urllib.error.HTTPError as error:
            error.close()
            kind = _RefusedError if error.code in (400, 422) else RewriteError
            raise kind(f"the endpoint answered with status {error.code}") from None
        except TimeoutError:
            raise  # The caller's clock runs out at the same moment, and says the same.
        except OSError:
            raise RewriteError("the endpoint could not be reached") from None
        if len(body) > MAX_REPLY_BYTES:
            raise RewriteError("the reply was too long")
        try:
            text = orjson.loads(body)["choices"][0]["message"]["content"]
            if isinstance(text, list):  # of parts, among which may be the model's reasoning
                text = " ".join(part["text"] for part in text if part["type"] == "text")
        except (ValueError, LookupError, TypeError):
            text = None
        if not isinstance(text, str):
            raise RewriteError("the reply held no text")
        return text


def try_rewriting(
    text: str, query: Query, rewrite: bool | Callable[[str], str]
) -> tuple[str | None, str | None]:
    """New words for `text`, which was read as `query`, or else a notice of why there are none."""
    if not (rewrite is True or callable(rewrite)):
        raise OptionError("rewrite takes True, False or a function from a query to a query.")
    if not text.strip():
        return None, None
    if not (isinstance(query, Bare) and all(isinstance(part, Word) for part in query.parts)):
        return None, "A query with operators, phrases or fields is searched as typed."
    try:
        rewriter = rewrite if callable(rewrite) else Rewriter.from_environment()
        reply = _REASONING.sub(" ", _within_time(rewriter, text))
        # The reply is no more than words: it cannot bring operators or fields into the query.
        words = _WORD.findall(reply.lower())[:MAX_WORDS]
        if not (rewritten := " ".join(words)):
            raise RewriteError("the reply held no words")
    except TimeoutError:
        why = f"there was no answer in {SECONDS:g} s"
    except Exception as error:  # Whatever went wrong, the search goes on.
        why = str(error) if isinstance(error, RewriteError) else type(error).__name__
    else:
        return rewritten, None
    return None, f"The query was not rewritten ({why}), so it was searched as typed."


def _within_time(rewrite: Callable[[str], str], query: str) -> str:
    """A socket's timeout is for each read, so a reply that trickles in needs a clock of its own."""
    reply: Future[str] = Future()

    def call() -> None:
        try:
            reply.set_result(rewrite(query))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return reply.result(SECONDS)
