import json

import numpy as np
import pytest
from buggy_logs import correct_verdict, on_mazur, verdict_on
from helpers import TESTS, command, neuron, random_scenario
from ruamel.yaml import YAML
from textbook import Textbook
from vectorised import problem, train

from deltastep.engine import Timeline, load
from deltastep.engine.checking import report
from deltastep.engine.files.bundled import bundled_path

FAULTS = TESTS / "faults/check"


@pytest.mark.parametrize(
    ("scenario", "numbers", "verdict", "first", "words"),
    [
        ("mazur", "zeros.txt", "differs", ("loss", 0.298371109), "W1 all 0"),
        ("mazur", "hidden-untrained.jsonl", "differs", ("w1", 0.149780716), "W2 right W1 never moved"),
        ("copied.yaml", "copied.txt", "inconclusive", None, "these are the starting weights"),
        ("linear.yaml", "linear.txt", "differs", ("prediction_o1", 0.29821124), "prediction_o1 is 0.255746"),
        ("threshold.yaml", "false-agree.txt", "differs", ("w1", 0.5), "theta yours 1.5 correct 0.5"),
        ("carried.yaml", "carried.txt", "differs", ("net_h1", 0.15), "7 values follow from it"),
        ("uphill-delta.yaml", "uphill-delta.txt", "agrees", None, "δ is +∂E/∂net throughout"),
        ("linear.yaml", "notation.txt", "agrees", None, "all 12 values"),
        ("threshold.yaml", "threshold.csv", "differs", ("theta", 0.7), "moved the threshold the wrong way"),
        ("bias-batch.yaml", "bias-mean.csv", "differs", ("b_o1", 0.35), "W1 right b1 1/2 of the right step"),
        ("bias-batch.yaml", "bias-one-sum.csv", "differs", ("b_o1", 0.35), "best first: sum_axis"),
        ("slope-only.yaml", "slope-only.csv", "differs", ("w1", 0.548), "slope_only: In layer 1"),
    ],
)
def test_small_cases_with_known_answers(scenario, numbers, verdict, first, words):
    arguments = ("check", scenario if scenario == "mazur" else FAULTS / scenario, FAULTS / numbers)
    result, found = command(*arguments), json.loads(command(*arguments, "--json").out)
    assert (found["verdict"], found["agrees"], result.code) == (
        verdict,
        verdict == "agrees",
        int(verdict != "agrees"),
    )
    difference = found["first_difference"]
    assert (difference and (difference["name"], round(difference["correct"], 9))) == first
    assert words in " ".join(result.out.split())


def test_each_value_is_right_follows_or_is_wrong():
    values = verdict_on(FAULTS / "carried.yaml", (FAULTS / "carried.txt").read_text().splitlines()).values
    status = {value.name: value.status for value in values}
    assert [name for name in status if status[name] == "wrong"] == ["net_h1"]
    assert (status["out_h1"], status["w5"], status["out_h2"]) == ("follows", "follows", "right")


def test_a_slip_is_followed_into_the_next_update():
    # By hand, with the error of update 2 taken as 2.375 for 2.475. The bias is never written down.
    page = ["update 2", "error_o1 = 2.375", "w1 = 0.11875", "update 3", "out_o1 = 0.14375", "w2 = -0.0321875"]
    assert "One slip at error_o1 (one digit); 3 values follow" in report.summary(
        verdict_on("linear-neuron", page)
    )


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("w5 = 0.4", []),
        ("w1 = 0.150\nw5 = 0.359", []),
        ("grad_w1 = 0.000\ngrad_w5 = 0.082", []),
        ("out_o1 = 0.8", []),
        ("update,loss\n1,0.2984\n2,0.2984\n3,0.2984", ["train.rate=1e-5"]),
        (
            "w5 = 0.396\nupdate 2\nw5 = 0.396",
            ["train.rate=0.05", "edits=[{after: 1, set: {train.rate: 1e-5}}]"],
        ),
        ("w5 = 0.33\nw6 = 0.38\nw7 = 0.52\nw8 = 0.57", []),
        ("update 1000\nprediction_o1 = 0.044053585", []),
    ],
)
def test_numbers_that_cannot_show_the_work_are_inconclusive(text, settings):
    assert on_mazur(text, *settings).verdict == "inconclusive"


def test_steps_below_the_last_digit_are_caught_as_they_add_up():
    spec = neuron([{"x": [1], "target": 100}], rate=2e-6, epochs=200)
    log = Textbook(spec | {"layers": [{"units": 1, "weights": [[0]]}], "train": {"rate": 3e-6}}).run(200)
    assert (
        verdict_on(spec, ["w1,b", *(f"{each['w1']:.3f},{each['b']:.3f}" for each in log)]).verdict
        == "differs"
    )


def test_a_program_may_fall_on_either_side_of_a_tie():
    spec = neuron(
        [{"x": [1, 1], "target": 0}], layer={"activation": "step", "weights": [[0.1, 0.7]], "threshold": 0.8}
    )
    assert 0.1 + 0.7 - 0.8 < 0
    verdict = verdict_on(spec, ['{"w1": 0.1, "w2": 0.7, "theta": 0.8}'])
    assert verdict.verdict == "inconclusive" and "exactly 0 by hand" in report.summary(verdict)


def test_float32_data_beside_float64_weights_agrees():
    spec = problem("", 0)
    rows = [{key: np.float32(row[key]).tolist() for key in row} for row in spec["data"]]
    assert verdict_on(spec, train(spec | {"data": rows}, None, 30)).agrees


@pytest.mark.parametrize("every", [1, 50])
def test_float32_does_not_excuse_a_small_late_mistake_in_a_float64_log(every):
    edited = Timeline(load("mazur", ["edits=[{after: 9000, set: {train.rate: 0.499}}]"]))
    columns = edited.arrays([f"w{number}" for number in range(1, 9)], every, 9100, every)
    lines = [",".join(map(repr, line)) for line in np.column_stack(list(columns.values())).tolist()]
    assert verdict_on("mazur", [",".join(columns), *lines]).first.update == 9000 + every


def test_an_allowance_shows_the_right_value():
    text = "\n".join(report.lines(on_mazur("out_o1 = 0.751\nsignal_o1 = -0.1386")))
    assert "signal_o1  yours −0.1386  correct −0.138498562" in text


@pytest.mark.parametrize(
    ("scenario", "text"),
    [
        (TESTS / "cases/and-ties.yaml", "update 2\nw1 = 0.3\nout_o1 = 1"),
        (TESTS / "cases/and-ties.yaml", "update 3\nw1 = 0.3"),
        (TESTS / "cases/and-ties.yaml", "update 3\nw1 = 0.1"),
        ("linear-neuron", "update 2\nw2 = 0.1"),
    ],
)
def test_exact_arithmetic_has_no_rounding_to_carry(scenario, text):
    assert not verdict_on(scenario, text.splitlines()).agrees


@pytest.mark.parametrize("name", ["linear-neuron", "mazur"])
def test_a_long_float32_run_agrees(name):
    spec = json.loads(json.dumps(YAML(typ="safe").load(bundled_path(name))))
    log = Textbook(spec, real=lambda x: float(np.float32(x))).run(6000)
    assert "float32" in report.summary(
        verdict_on(name, [json.dumps({"update": n, **log[n - 1]}) for n in range(1, 6000, 37)])
    )


def test_the_allowance_that_was_used_is_named():
    assert "hand calculation" in report.summary(on_mazur("out_o1 = 0.751\nsignal_o1 = -0.1386"))
    assert "float32" in report.summary(on_mazur("w5 = 0.358916491270"))


@pytest.mark.parametrize("arithmetic", ["float64", "float32", "hand"])
@pytest.mark.parametrize("digits", range(3, 13))
def test_a_correct_calculation_is_never_called_wrong(digits, arithmetic):
    assert correct_verdict(0, digits, arithmetic).verdict in (
        "agrees",
        "inconclusive" if digits < 5 else "agrees",
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_replay_without_mistakes_is_the_kernel(seed):
    spec = random_scenario(seed) | {"edits": [{"after": 2, "set": {"w1": 0.5, "train.rate": 0.02}}]}
    timeline = Timeline(load(spec, ["train.order=shuffled"]))
    for number in (1, 3, 5):
        lines = [json.dumps(dict(line)) for line in timeline[number].lines]
        values = verdict_on(spec, lines, ["train.order=shuffled"]).values
        assert len(values) == len(lines) * (len(timeline[number]) - 4)
        np.testing.assert_allclose(
            [each.correct for each in values], [each.yours for each in values], 1e-9, 1e-11
        )
