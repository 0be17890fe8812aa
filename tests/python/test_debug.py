"""The debugger, opened from a program in a real pseudo-terminal."""

import sys
from pathlib import Path

import pytest

from deltastep.engine import InputError, Timeline, load
from deltastep.tui import debug

PROGRAM = """
from deltastep.engine import Timeline, check, from_arrays
from deltastep.tui import debug

scenario = from_arrays([[1 / 3, 2], 0.5], "tanh", [[1, 0.1]] * 3, [0, 1, 1], rate=0.1, epochs=9)
debug({call})
print("The program goes on")
"""


def opened(call):
    if sys.platform == "win32":
        pytest.skip("It needs a pseudo-terminal.")
    from terminal import Terminal

    Path("program.py").write_text(PROGRAM.format(call=call))
    return Terminal(module="program")


def test_without_a_terminal_it_says_what_to_do():
    with pytest.raises(InputError, match=r"needs a terminal.*save\(scenario"):
        debug("mazur", at=1)


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        ("scenario, at=-2", "update 26 "),
        ("Timeline(scenario)[7]", "update 7 "),
        ("check(scenario, [{'update': 2, 'w1': 0.987654321}])", "First difference: w1"),
    ],
)
def test_it_opens_at_the_place_and_returns(folder, call, shown):
    terminal = opened(call)
    terminal.wait_for(shown, timeout=20)
    assert terminal.finish("q") == 0
    assert b"The program goes on" in terminal.raw


def test_it_saves_a_scenario_that_had_no_file(folder):
    terminal = opened("scenario, {'train.rate': 0.25}")
    terminal.wait_for("From arrays")
    terminal.child.send("\x13")
    terminal.wait_for("my-scenario.yaml", timeout=20)
    terminal.child.send("\r")
    terminal.wait_for("Saved", timeout=20)
    assert terminal.finish("q") == 0
    assert load("my-scenario.yaml").train.rate == 0.25
    assert Timeline("my-scenario.yaml")[0]["w1"] == 1 / 3
