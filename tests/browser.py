"""Headless Chromium, driven over a pair of pipes by its DevTools protocol."""

import base64
import json
import os
import select
import shutil
import subprocess

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 60  # seconds
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
]
SHIFT = 8


class Browser:
    def __init__(self, profile):
        is_root = os.geteuid() == 0  # as whom it starts only without its sandbox
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])]
        # It reads commands from descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.events = []
        self.sent = 0
        self.tab = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()  # which asks it to end
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def _receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.tab}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self.sent:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1280, height=720, is_phone=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 2 if is_phone else 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=is_phone, **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def press(self, key, modifiers=0):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)

    def click(self, selector):
        box = self.value(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **centre)

    def touch(self, *points):
        for place, (x, y) in enumerate(points):
            kind = "touchMove" if place else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": y}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def photograph(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
