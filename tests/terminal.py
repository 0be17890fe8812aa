"""A program in a real pseudo-terminal, with an emulator that shows what it painted."""

import os
import sys
import time

import pexpect
import pyte


class Terminal:
    def __init__(self, *arguments, size=(80, 24), module="deltastep.tui", environment=()):
        self.screen = pyte.Screen(*size)
        self.stream, self.raw = pyte.ByteStream(self.screen), b""
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | dict(environment)
        self.child = pexpect.spawn(
            sys.executable, ["-m", module, *arguments], dimensions=size[::-1], env=environment
        )
        self.child.delaybeforesend = None

    def read(self, timeout):
        try:
            data = self.child.read_nonblocking(1 << 20, timeout)
        except pexpect.TIMEOUT:
            return b""
        self.raw += data
        return data

    def wait_for(self, text, timeout=60):
        deadline = time.monotonic() + timeout
        while text not in "\n".join(self.screen.display):
            assert time.monotonic() < deadline, "\n".join([f"{text!r} never showed:", *self.screen.display])
            self.stream.feed(self.read(0.05))

    def finish(self, key="\x03"):
        self.child.send(key)
        self.child.expect(pexpect.EOF, timeout=30)
        self.raw += self.child.before
        self.child.close()
        return self.child.exitstatus
