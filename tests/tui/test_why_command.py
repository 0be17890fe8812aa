"""What `deltastep why` prints before its answer."""

import io
import sys
import threading

import pytest

from deltastep.engine.diagnose import diagnose
from deltastep.tui.cli import why


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal
        self.has_advice = threading.Event()

    def write(self, text):
        if "→" in text:
            self.has_advice.set()
        return super().write(text)


def printed(monkeypatch, *, is_terminal, quiet_seconds, as_json=False):
    out, err = io.StringIO(), Stream(is_terminal)

    def held_up(*arguments):
        findings = diagnose(*arguments)
        if is_terminal and not quiet_seconds:
            err.has_advice.wait(120)
        return findings

    with monkeypatch.context() as patch:
        patch.setenv("COLUMNS", "60")
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        patch.setattr(why, "diagnose", held_up)
        patch.setattr(why, "EARLY_AFTER_SECONDS", quiet_seconds)
        why.why("rate-too-high", ["train.seed=1"], as_json)
    # What follows a line's last carriage return is what stays on the screen.
    return out.getvalue(), [line.rpartition("\r")[2] for line in err.getvalue().split("\n")]


@pytest.mark.parametrize("as_json", [False, True])
def test_a_long_search_tells_a_terminal_what_it_has_measured(monkeypatch, as_json):
    out, lines = printed(monkeypatch, is_terminal=True, quiet_seconds=0, as_json=as_json)
    assert lines[0] == why.EARLY_HEADING and lines.count(why.EARLY_HEADING) == 1
    assert "    deltastep run rate-too-high --set train.seed=1 --set train.rate=0.3" in lines
    assert all(len(line) < 60 for line in lines if "deltastep" not in line)
    assert printed(monkeypatch, is_terminal=False, quiet_seconds=0, as_json=as_json) == (out, [""])


def test_a_quick_answer_comes_alone(monkeypatch):
    assert printed(monkeypatch, is_terminal=True, quiet_seconds=3600)[1] == [""]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_answer_is_wrapped_to_a_narrow_terminal_but_not_for_a_file(monkeypatch, is_terminal):
    out = Stream(is_terminal)
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr(sys, "stdout", out)
    why.why("rate-too-high", [], as_json=False)
    prose = [line for line in out.getvalue().splitlines() if "deltastep" not in line]
    assert (max(map(len, prose)) < 60) == is_terminal
