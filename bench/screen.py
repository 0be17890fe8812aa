"""the app in a real terminal at 120x40, against a one-line Textual app"""

import re
import time
from statistics import median

from .files import table_scenario
from .tools import report, scenario_like_c, written

RIGHT = "\x1b[C"
LEFT = "\x1b[D"
END = "\x1b[F"


class App:
    def __init__(self, *arguments, module="deltastep.tui"):
        from terminal import Terminal

        started = time.perf_counter()
        self.terminal = Terminal(*map(str, arguments), size=(120, 40), module=module)
        self.first_frame = self.until("update 0") - started

    def until(self, text: str) -> float:
        """The time at which the paint that holds this text is complete."""
        seen = b""
        deadline = time.perf_counter() + 60
        while not re.search(text.encode() + rb"(?![0-9,])", seen):
            assert time.perf_counter() < deadline, text
            seen += self.terminal.read(0.5)
        return self.quiet(0.002)

    def quiet(self, gap: float) -> float:
        last = time.perf_counter()
        while self.terminal.read(gap):
            last = time.perf_counter()
        return last

    def key(self, key: str, shows: str) -> float:
        time.sleep(0.04)
        self.terminal.read(0)
        pressed = time.perf_counter()
        self.terminal.child.send(key)
        return self.until(shows) - pressed

    def steps(self, first: int = 0) -> tuple[float, float]:
        forward = [self.key(RIGHT, f"update {first + n:,}") for n in range(1, 41)]
        return median(forward), median(self.key(LEFT, f"update {first + n:,}") for n in range(39, -1, -1))

    def close(self) -> None:
        self.terminal.child.close(force=True)


def first_frame(*arguments, **options) -> float:
    times = []
    for _ in range(5):
        app = App(*arguments, **options)
        times.append(app.first_frame)
        app.close()
    return median(times)


def run(folder) -> None:
    least = first_frame(module="bench.one_line_app")
    ours = first_frame("mazur")
    report("first frame", f"{ours / least:.1f}x ({ours * 1000:.0f} ms)", "2.5x")
    baseline = App(module="bench.one_line_app")
    least = min(baseline.steps())
    baseline.close()
    wide = written(folder, scenario_like_c((784, 32, 10), 10**6, rows=20))
    for label, scenario in (
        ("mazur", "mazur"),
        ("xor-hidden", "xor-hidden"),
        ("784-32-10", wide),
        ("100,000 rows", table_scenario(folder, 100_000)),
    ):
        app = App(scenario)
        first = app.key(RIGHT, "update 1")
        time.sleep(2.5)  # the compiled kernel arrives meanwhile
        app.key("g", "Go to")
        app.key("5000\r", "update 5,000")
        forward, back = app.steps(5000)
        app.close()
        figure = f"{forward / least:.1f}x, {back / least:.1f}x ({max(forward, back) * 1000:.1f} ms)"
        report(f"key to paint, forward and back: {label}", figure, "5x")
        report("  the very first step", f"{first * 1000:.0f} ms")

    app = App("mazur", "--set", "train.epochs=1e11", "--set", "breakpoints=[w1 > 1e9]")
    time.sleep(2.5)
    for _ in range(200):  # 100 a second is faster than any keyboard repeats
        released = time.perf_counter()
        app.terminal.child.send(RIGHT)
        while time.perf_counter() < released + 0.01:
            app.terminal.read(0.001)
    report("a held key stops after", f"{max(app.quiet(0.1) - released, 0) * 1000:.0f} ms", "50 ms")
    for label, start, key, shows in (
        ("a search", "c", "\x1b[B", "Cancelled"),
        ("a long jump", END, "\x1b[B", "Why w2"),
        ("play", "g0\r ", "\x1b[B", "Why w3"),
    ):
        for each in start.partition("\r"):
            app.terminal.child.send(" ++++++" if each == " " else each)
            time.sleep(0.2)
        deadline = time.perf_counter() + 0.5
        while time.perf_counter() < deadline:
            app.terminal.read(0.01)
        report(f"a key during {label} is answered in", f"{app.key(key, shows) * 1000:.0f} ms", "50 ms")
    app.close()
