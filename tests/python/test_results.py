"""`check` and `why` from Python, and what things show in a notebook."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import command

from deltastep.engine import InputError, Timeline, check, from_arrays, load, why, worked_solution

X = np.array([[0.3, -1.2, 0.7], [1.1, 0.4, -0.6], [-0.8, 0.9, 0.2], [0.5, 0.1, 1.3]])
Y = np.array([[0.0], [1], [1], [0]])


def start():
    draw = np.random.RandomState(3).randn
    return {"W1": draw(3, 2), "b1": draw(2), "W2": draw(2, 1), "b2": draw(1)}


SCENARIO = from_arrays(start(), ["tanh", "linear"], X, Y, rate=0.1, epochs=5, batch="all", reduce="sum")


def training(slope=lambda hidden: 1 - hidden**2, bias_rate=0.1):
    """It yields the same arrays each time, changed in place."""
    arrays = start()
    for _ in range(5):
        hidden = np.tanh(X @ arrays["W1"] + arrays["b1"])
        d_out = hidden @ arrays["W2"] + arrays["b2"] - Y
        d_hidden = d_out @ arrays["W2"].T * slope(hidden)
        arrays["W2"] -= 0.1 * hidden.T @ d_out
        arrays["b2"] -= bias_rate * d_out.sum(axis=0)
        arrays["W1"] -= 0.1 * X.T @ d_hidden
        arrays["b1"] -= bias_rate * d_hidden.sum(axis=0)
        yield arrays


def copies(records):
    return [{name: array.copy() for name, array in record.items()} for record in records]


def test_a_right_log_agrees_in_every_form(folder):
    lines = [json.dumps({name: array.tolist() for name, array in each.items()}) for each in training()]
    Path("log.jsonl").write_text("\n".join(lines))
    for log in (copies(training()), training(), "log.jsonl", Path("log.jsonl"), next(training())):
        result = check(SCENARIO, log)
        assert result
        assert (result.verdict, result.first_difference, result.causes) == ("agrees", None, [])


def test_a_wrong_log_is_false_and_says_why_in_one_line():
    result = check(SCENARIO, copies(training(slope=lambda hidden: 1)))
    assert not result
    assert result.verdict == result.as_dict()["verdict"] == "differs"
    assert result.first_difference.name.startswith("W1[")
    assert result.first_difference.name in repr(result) and result.causes[0].says[:20] in repr(result)
    assert len(repr(result)) <= 240 and "\n" not in repr(result)
    assert {value.status for value in result.values} == {"right", "wrong"}


def test_the_result_is_the_commands(folder):
    Path("page.txt").write_text("w5 = 0.3174")
    result = check("mazur", "page.txt", at=2)
    assert f"{result}\n" == command("check", "mazur", "page.txt", "--at", "2").out
    assert result.as_dict() == json.loads(command("check", "mazur", "page.txt", "--at", "2", "--json").out)


def test_inconclusive_is_not_true():
    result = check("mazur", [{"w1": 0.15}])
    assert (result.verdict, bool(result)) == ("inconclusive", False)


def test_arrays_logged_without_a_copy_get_no_verdict():
    with pytest.raises(InputError, match=r"line 2: For W1, b1, W2 and b2, .* Log a copy"):
        check(SCENARIO, [dict(record) for record in training()])


def test_an_array_that_never_moved_needs_no_copy():
    log = [each | {"W1": each["W1"].copy(), "W2": each["W2"].copy()} for each in training(bias_rate=0)]
    sizes = [3, 2, 1]  # nor does one that means nothing here
    log = [each | {"sizes": sizes} for each in log]
    assert check(SCENARIO, log).first_difference.name.startswith("b")


@pytest.mark.parametrize(
    "call",
    [lambda: check("train.py"), lambda: check("mazur", Path("train.py")), lambda: why("train.py")],
    ids=["scenario", "log", "why"],
)
def test_a_script_is_never_run(folder, call):
    Path("train.py").write_text("open('ran', 'w')")
    with pytest.raises(InputError, match=r"`deltastep check train\.py`"):
        call()
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("log", "words"),
    [(None, "needs your numbers"), ([], "nothing to compare"), ([{"w1": 1}, 2], "line 2: .*dictionary")],
)
def test_a_bad_log_is_named(log, words):
    with pytest.raises(InputError, match=words):
        check("mazur", log)


def test_whys_advice_can_be_loaded():
    result = why("rate-too-high")
    assert not result
    assert result.ids[0] == "rate_too_high"
    assert result[0].settings[0] in repr(result) and result[0].settings[0] in str(result)
    assert Timeline("rate-too-high", result[0].settings)[-1]["mse"] == result[0].outcome.mse
    assert why("rate-too-high", result[0].settings)


@pytest.mark.parametrize(
    ("lesson", "has_learned"),
    [("mazur", True), ("zero-input", True), ("xor-failure", False), ("overfitting", False)],
)
def test_why_is_true_once_it_has_learned(lesson, has_learned):
    assert bool(why(lesson)) == has_learned


def test_displays_stay_short_for_a_large_network():
    draw = np.random.RandomState(0).randn
    parameters = [draw(784, 128) / 28, np.zeros(128), draw(128, 10) / 11, np.zeros(10)]
    scenario = from_arrays(parameters, ["relu", "softmax"], draw(4, 784), [1, 2, 3, 4], rate=0.1, epochs=9)
    timeline = Timeline(scenario)
    assert "784-128-10" in repr(timeline)
    assert timeline.reached == 0
    result = check(scenario, [{"W2": timeline[2].weights[1]}])
    assert max(len(repr(each)) for each in (scenario, timeline, timeline[1], timeline[:], result)) <= 240
    for shown in (timeline[0], timeline[1], result):
        assert len(shown._repr_markdown_()) < 4000


def test_a_small_update_shows_its_worked_solution():
    update = Timeline("mazur")[1]
    assert update._repr_markdown_() == worked_solution(update)._repr_markdown_()
    assert "0.358916480" in update._repr_markdown_()
    assert f"{worked_solution(update)}\n" == command("explain", "mazur").out


def test_the_names_are_functions_and_need_no_other_library():
    program = """
import sys
import deltastep.engine.checking, deltastep.engine.diagnose, deltastep.engine.explain
from deltastep.engine import *
assert all(map(callable, (check, why, from_arrays, from_torch, from_sklearn, worked_solution)))
assert not {"torch", "sklearn", "textual", "rich"} & set(sys.modules)
from deltastep.tui import debug
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert load(SCENARIO) is SCENARIO
