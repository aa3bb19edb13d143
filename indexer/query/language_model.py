"""Let a language model reword a query, through any OpenAI-compatible endpoint."""

import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import orjson
import regex

from indexer.errors import IndexerError, OptionError
from indexer.query.tree import Bare, Query, Word

# The names of environment variables.
URL = "REWRITE_URL"
MODEL = "REWRITE_MODEL"
KEY = "REWRITE_API_KEY"

TIMEOUT_SECONDS = 12.0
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
    """Rewriting failed. The message never quotes the endpoint, whose reply might hold the key."""


class _RefusedError(RewriteError):
    """The endpoint does not accept the request as it is."""


def is_configured() -> bool:
    return bool(os.environ.get(URL) and os.environ.get(MODEL))


@dataclass(frozen=True)
class Rewriter:
    """Asks a chat-completions endpoint for keywords."""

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
        messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": query}]
        request = {"model": self.model, "messages": messages}
        # OpenAI's newer models know the limit only by the first name, and Mistral by the second.
        try:
            reply = self._post(request | {"max_completion_tokens": MAX_TOKENS})
        except _RefusedError:
            reply = self._post(request | {"max_tokens": MAX_TOKENS})
        return _text_of(reply)

    def _post(self, request: Mapping[str, object]) -> bytes:
        """The body of the reply. No redirect is followed, so the key goes to one host only."""
        import httpx2

        url = self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"User-Agent": "bookcrawler", "Accept-Encoding": "identity"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        body = b""
        try:
            with httpx2.stream(
                "POST", url, json=request, headers=headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                if not reply.is_success:
                    error = _RefusedError if reply.status_code in (400, 422) else RewriteError
                    raise error(f"the endpoint answered with status {reply.status_code}")
                for chunk in reply.iter_raw():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise RewriteError("the reply was too long")
        except httpx2.TimeoutException:
            raise TimeoutError from None
        except httpx2.HTTPError:
            raise RewriteError("the endpoint could not be reached") from None
        return body


def _text_of(completion: bytes) -> str:
    """What the model said in a chat completion."""
    try:
        text = orjson.loads(completion)["choices"][0]["message"]["content"]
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
    """Rewrite `text`, which was parsed as `query`.

    Returns the new words and None, or None and a notice that says why there are no new words.
    """
    if not (rewrite is True or callable(rewrite)):
        raise OptionError("rewrite takes True, False or a function from a query to a query.")
    if not text.strip():
        return None, None
    if not (isinstance(query, Bare) and all(isinstance(part, Word) for part in query.parts)):
        return None, "A query with operators, phrases or fields is searched as typed."
    try:
        rewriter = rewrite if callable(rewrite) else Rewriter.from_environment()
        reply = _REASONING.sub(" ", _call_with_deadline(rewriter, text))
        # The reply is no more than words: it cannot bring operators or fields into the query.
        words = _WORD.findall(reply.lower())[:MAX_WORDS]
        if not (rewritten := " ".join(words)):
            raise RewriteError("the reply held no words")
    except TimeoutError:
        why = f"there was no answer in {TIMEOUT_SECONDS:g} s"
    except Exception as error:  # Whatever went wrong, the search goes on.
        why = str(error) if isinstance(error, RewriteError) else type(error).__name__
    else:
        return rewritten, None
    return None, f"The query was not rewritten ({why}), so it was searched as typed."


def _call_with_deadline(rewrite: Callable[[str], str], query: str) -> str:
    """Call `rewrite` in a thread, and raise TimeoutError if the whole call takes too long.

    An HTTP client's timeout is for each read, so it would not stop a reply that trickles in.
    """
    reply: Future[str] = Future()

    def call() -> None:
        try:
            reply.set_result(rewrite(query))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return reply.result(TIMEOUT_SECONDS)
