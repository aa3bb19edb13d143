"""Drive a stock Firefox over WebDriver BiDi. Playwright needs a patched build of its own."""

import json
import subprocess
from contextlib import contextmanager

from web_calls import eventually
from websockets.sync.client import connect

CONTROL, ENTER, DOWN = "\ue009", "\ue007", "\ue015"


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(30))
        assert answer["type"] == "success", answer
        return answer["result"]

    def _perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script):
        where = {"target": {"context": self._context}, "awaitPromise": False}
        outcome = self._call("script.evaluate", expression=f"JSON.stringify({script})", **where)
        return json.loads(outcome.get("result", {}).get("value", "null"))

    def expect(self, script, value):
        eventually(lambda: self.evaluate(script) == value)

    def type(self, keys, holding=""):
        steps = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        steps = [("keyDown", holding), *steps, ("keyUp", holding)]
        self._perform("key", [{"type": kind, "value": key} for kind, key in steps if key])

    def click(self, selector, milliseconds=0):
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        move = {"type": "pointerMove", "x": int(box["x"]) + 5, "y": int(box["y"]) + 5}
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [move, down, {"type": "pause", "duration": milliseconds}, up])


@contextmanager
def running(program, profile):
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # no other hosts
    argv = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line for line in firefox.stderr if "ws://" in line).split()[-1]
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()
