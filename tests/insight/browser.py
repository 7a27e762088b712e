"""Headless Chromium without a network, driven through its debugging pipe."""

import json
import os
import select
import subprocess

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]
PATIENCE = 180
DRAWN = """new Promise(done => {
    const look = () => document.body?.hasAttribute("data-drawn") ? done(true) : setTimeout(look, 50); look() })"""


class Browser:
    def __init__(self, chromium, profile):
        words = [chromium, *FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1 </dev/null', "sh", *words],  # it talks on 3 and 4
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._unread, self._session, self._events = b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Network.emulateNetworkConditions", offline=True, latency=0, downloadThroughput=0, uploadThroughput=0)

    def open(self, path, width=1280):
        """Returns once every plot is drawn."""
        self._events.clear()
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.send("Page.navigate", url=path.as_uri())
        self.await_load()

    def await_load(self):
        while not any(event["method"] == "Page.loadEventFired" for event in self._events):
            self._events.append(self._receive())
        self._events = [event for event in self._events if event["method"] != "Page.loadEventFired"]
        assert self.problems() == []
        self.evaluate(DRAWN)

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def problems(self):
        """Whatever reached the console, every dialog, and every request for anything but the page itself."""
        noisy = (
            "Runtime.exceptionThrown",
            "Runtime.consoleAPICalled",
            "Log.entryAdded",
            "Page.javascriptDialogOpening",
        )
        return [
            event
            for event in self._events
            if event["method"] in noisy
            or (
                event["method"] == "Network.requestWillBeSent"
                and event["params"]["type"] != "Document"
                and not event["params"]["request"]["url"].startswith("data:")
            )
        ]

    def send(self, method, **params):
        self._process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params} | self._session).encode() + b"\0"
        )
        while "id" not in (message := self._receive()):
            self._events.append(message)
        assert "error" not in message, message
        return message["result"]

    def close(self):
        self._process.stdin.close()  # Chromium ends with its pipe
        self._process.wait(PATIENCE)
        self._process.stdout.close()

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], f"no answer; {self.problems()}"
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
