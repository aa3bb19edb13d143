"""A loopback site that records its requests, and the real crawler command to aim at it."""

import json
import os
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drip: float = 0  # seconds between the tenths of the body


@dataclass
class Seen:
    path: str
    headers: dict
    began: float
    ended: float = float("inf")
    status: int = 0


def filler(seed):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("abdeiklmnorstu", k=7)) for _ in range(40))


def page(title, *links, head="", body=None, **answer):
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    text = f"<p>{filler(title)}</p>" if body is None else body
    html = f"<html><head><title>{title}</title>{head}</head><body>{text}{anchors}</body></html>"
    return Answer(html, **answer)


def plain(text, **answer):
    return Answer(text, headers={"Content-Type": "text/plain"}, **answer)


def moved(location, status=301):
    return Answer(status=status, headers={"Location": location})


class Site(ThreadingHTTPServer):
    """`pages` maps a path to an answer, a list of answers to give in turn, or a function."""

    def __init__(self, address="127.0.0.1", port=0, tls=None):
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        host = f"[{address}]" if ":" in address else address
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.pages = {}
        self.seen = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def home(self, *paths):
        """Link to the paths from "/", with an ordinary page at those that have none."""
        self.pages = {path: page(path) for path in paths} | self.pages
        self.pages["/"] = page("Home", *paths)

    def answer(self, path):
        route = self.pages.get(path) or self.pages.get(path.partition("?")[0])
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        return (route(path) if callable(route) else route) or Answer(status=404)

    def requested(self):
        """The paths asked for, apart from robots.txt and the guessed sitemap."""
        return [seen.path for seen in self.seen if seen.path not in ("/robots.txt", "/sitemap.xml")]

    def gaps(self):
        """The quiet between each request and the next; negative if they overlapped."""
        return [second.began - first.ended for first, second in pairwise(self.seen)]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        seen = Seen(self.path, dict(self.headers), time.monotonic())
        self.server.seen.append(seen)
        answer = self.server.answer(self.path)
        time.sleep(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        seen.status = answer.status
        if self.headers.get("If-None-Match", object()) == answer.headers.get("ETag"):
            seen.status, body = 304, b""
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        seen.ended = time.monotonic()
        with suppress(ConnectionError):
            self.send_response(seen.status)
            for name, value in (headers | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            step = len(body) // 10 + 1 if answer.drip else len(body) + 1
            for start in range(0, len(body), step):
                self.wfile.write(body[start : start + step])
                time.sleep(answer.drip)

    def log_message(self, *_):
        pass


class Crawler:
    """Runs `bookcrawler` in a folder of its own, with no delay unless a test sets one."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.data = folder / "data"
        self.settings = {"DOWNLOAD_DELAY": 0, "BACKOFF_START": 0.01}
        self.environment = {}
        self._processes = []

    def start(self, *words, **arguments):
        """Upper-case keywords are settings, and the others spider arguments."""
        argv = [sys.executable, "-c", "from bookcrawler.cli import main; main()", *words]
        for name, value in (self.settings | arguments).items():
            argv += ["-s" if name.isupper() else "-a", f"{name}={value}"]
        ours = ("FRONTIER_URL", "CONTACT")
        env = {k: v for k, v in os.environ.items() if k not in ours and "_proxy" not in k.lower()}
        env["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        process = subprocess.Popen(
            argv,
            cwd=self.folder,
            env=env | self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._processes.append(process)
        return process

    def run(self, *words, exits=0, **arguments):
        """Run to the end, and return what was printed."""
        return finish(self.start(*words, **arguments), exits)

    def site(self, start, *words, **arguments):
        return self.run("crawl", "site", *words, start=start, **arguments)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
            process.stdout.close()

    def records(self):
        files = sorted(self.data.glob("documents/*.jsonl"))
        return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]

    def documents(self, site=None):
        """The live documents by URL, or by path if a site is given."""
        last = {r["doc_id"]: r for r in sorted(self.records(), key=lambda r: r["fetched_at"])}
        prefix = site.url if site else ""
        return {r["url"].removeprefix(prefix): r for r in last.values() if not r.get("deleted")}


def finish(process, exits=0):
    output, _ = process.communicate(timeout=120)
    assert process.returncode == exits, output
    assert "Traceback" not in output, output
    return output


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
