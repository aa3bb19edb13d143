"""Query rewriting, against a loopback mock of an OpenAI-compatible endpoint."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from indexes import ids, texts

from indexer.query import language_model

KEY = "key-that-must-not-leak"


def completion(content):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content},
        "finish_reason": "stop",
    }
    return {"id": "c1", "object": "chat.completion", "model": "m", "choices": [choice]}


@pytest.fixture
def endpoint(monkeypatch):
    state = SimpleNamespace(status=200, reply=completion("automobile"), pause=0, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append((self.path, self.headers["Authorization"], body))
            time.sleep(state.pause)
            self.send_response(state.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            with suppress(BrokenPipeError):
                self.wfile.write(json.dumps(state.reply).encode())

        def do_GET(self):
            state.requests.append(self.path)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("REWRITE_URL", f"http://127.0.0.1:{server.server_port}/v1beta/openai/")
        monkeypatch.setenv("REWRITE_MODEL", "m")
        monkeypatch.setenv("REWRITE_API_KEY", KEY)
        yield state
        server.shutdown()


@pytest.fixture(scope="module")
def index():
    return texts("car", "automobile")


def test_only_the_query_is_sent_and_only_when_asked(endpoint, index):
    assert ids(index.search("car")) == ["0"] and not endpoint.requests
    results = index.search("car", rewrite=True)
    assert (results.rewritten, ids(results)) == ("automobile", ["1"])
    [(path, authorization, body)] = endpoint.requests
    assert (path, authorization) == ("/v1beta/openai/chat/completions", f"Bearer {KEY}")
    assert [message["content"] for message in body["messages"]] == [
        language_model.INSTRUCTION,
        "car",
    ]


@pytest.mark.parametrize("query", ["car OR bus", '"car"', "car -bus", "text:car"])
def test_a_query_with_syntax_is_left_alone(endpoint, index, query):
    assert ids(index.search(query, rewrite=True)) == ["0"] and not endpoint.requests


def test_the_reply_is_bounded_and_brings_no_syntax(endpoint, index):
    endpoint.reply = completion('-car NOT "text:x" \x1b[2J' + " word" * 500)
    results = index.search("car", rewrite=True)
    assert results.rewritten.split() == ["car", "not", "text", "x", "2j"] + ["word"] * 35


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"status": 401, "reply": {"error": {"message": f"Incorrect API key: {KEY}"}}}, "401"),
        ({"status": 429, "reply": [{"error": {"status": "RESOURCE_EXHAUSTED"}}]}, "429"),
        ({"status": 302}, "302"),
        ({"reply": completion(None)}, "no text"),
        ({"reply": {"choices": []}}, "no text"),
        ({"reply": completion("…")}, "no words"),
        ({"reply": completion("x" * 200_000)}, "too long"),
        ({"pause": 1.5}, "no answer"),
    ],
)
def test_on_any_failure_the_original_is_searched(endpoint, index, monkeypatch, change, why):
    vars(endpoint).update(change)
    if "pause" in change:
        monkeypatch.setattr(language_model, "TIMEOUT_SECONDS", 0.2)
    results = index.search("car", rewrite=True)
    assert (results.rewritten, ids(results)) == (None, ["0"])
    assert why in results.notice and KEY not in results.notice
    assert "/elsewhere" not in endpoint.requests


def test_unconfigured_it_says_what_to_set(index, monkeypatch):
    monkeypatch.delenv("REWRITE_URL", raising=False)
    assert "REWRITE_URL" in index.search("car", rewrite=True).notice


@pytest.mark.parametrize(
    "content",
    [
        "<think>The user wants a car.</think>\n\nautomobile",
        "A car, then.</think> automobile",
        [{"type": "thinking", "thinking": "a car"}, {"type": "text", "text": "automobile"}],
    ],
)
def test_a_models_reasoning_is_no_part_of_the_query(endpoint, index, content):
    endpoint.reply = completion(content)
    assert index.search("car", rewrite=True).rewritten == "automobile"
    endpoint.reply = completion("<think>It was cut short")
    assert index.search("car", rewrite=True).rewritten is None


def test_a_refused_limit_is_sent_again_under_its_older_name(endpoint, index):
    endpoint.status = 422
    assert "status 422" in index.search("car", rewrite=True).notice
    first, second = map(str, endpoint.requests)
    assert "max_completion_tokens" in first and "max_tokens" in second


def test_a_key_that_is_no_valid_header_is_not_shown(endpoint, index, monkeypatch):
    monkeypatch.setenv("REWRITE_API_KEY", f"{KEY}\nsecond line")
    notice = index.search("car", rewrite=True).notice
    assert "not rewritten" in notice and KEY not in notice and not endpoint.requests
