"""One answer in practice. The values are those of Mazur's worked example, or worked by hand from them."""

import random

import pytest

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.common.numbers import show
from deltastep.engine.course.answers import judge
from deltastep.engine.course.arithmetic import read_answer
from deltastep.engine.course.conventions import in_brief
from deltastep.engine.course.questions import every_question


@pytest.mark.parametrize(
    "text, value, decimals",
    [
        ("0,593", 0.593, 3),
        ("−.50", -0.5, 2),
        ("1.2×10^-3", 0.0012, 4),
        ("0.25*0.05 + 0.3 x 0.1 + 0.35", 0.3925, None),
        ("1/(1 + e^-0.3775)", 0.593269992, None),
        ("σ(0,3775)", 0.593269992, None),
        ("½(0.01 − 0.75)²", 0.2738, None),
        ("-2^2", -4, None),
        ("max(0,0.3)", 0.3, None),
        ("w5 − 0.04 = 0.36", 0.36, 2),
    ],
)
def test_reading(text, value, decimals):
    assert read_answer(text) == (pytest.approx(value), decimals)


@pytest.mark.parametrize(
    "text",
    ["", "w1", "1 2", "0.5, 0.6", "1/0", "9^9^9", "nan", "1e99999999999999999999", "print(1)", "(" * 300],
)
def test_refusing(text):
    with pytest.raises(InputError):
        read_answer(text)


def test_any_text_is_read_or_refused():
    rng = random.Random(0)
    pieces = [*"0123.,+-*/^()e ²√", "exp", "max(", "sigmoid"]
    for _ in range(3000):
        try:
            assert isinstance(read_answer("".join(rng.choices(pieces, k=rng.randint(1, 8)))).value, float)
        except InputError as error:
            assert str(error)


@pytest.mark.parametrize(
    "name, text, status, cause",
    [
        ("net_h2", "0.25*0.05 + 0.3*0.1 + 0.35", "right", None),
        ("out_h1", "0.593", "right", None),
        ("out_h1", "0.59", "too_short", None),
        ("out_h1", "0.5953", "wrong", None),
        ("w1", "0.1498", "right", None),
        ("w1", "0.150", "too_short", None),
        ("net_h2", "0.0425", "wrong", "no_bias"),
        ("out_h1", "0.3775", "wrong", "wrong_activation"),
        ("signal_o1", "-0.7414", "wrong", "no_output_slope"),
        ("signal_o1", "0.1385", "wrong", "sign_reversed"),
        ("loss", "0.5967", "wrong", "other_convention"),
        ("w5", "0.4411", "wrong", "sign_reversed"),
    ],
)
def test_judging(name, text, status, cause):
    timeline = Timeline(load("mazur"))
    (question,) = (each for each in every_question(timeline[1]) if each.name == name)
    judgement = judge(timeline, 1, question, text)
    assert judgement[:2] == (status, cause)
    assert show(abs(question.value), 3) not in judgement.says


def test_working_from_the_rounded_screen():
    timeline = Timeline(load("mazur", ["digits=3"]))
    (question,) = (each for each in every_question(timeline[1]) if each.name == "signal_o1")
    assert judge(timeline, 1, question, f"{-0.741 * 0.751 * 0.249:.6f}").status == "right"


@pytest.mark.parametrize("scenario", ["adam", "batches", "softmax", "perceptron-and"])
def test_what_the_screen_shows_is_right(scenario):
    timeline = Timeline(load(scenario, ["digits=4"]))
    for question in every_question(timeline[2])[::2]:
        assert judge(timeline, 2, question, show(question.value, 4)).status == "right"
        assert judge(timeline, 2, question, f"{question.value * 1.1 + 0.07:.4f}").status == "wrong"


def test_the_l1_penalty_is_never_said_to_reach_the_biases():
    scenario = load("mazur", {"train.l1": 0.1, "train.decay": 0.1, "train.decay_biases": True})
    reminders = list(in_brief(scenario, with_signal=True))
    assert reminders[-2:] == ["decay for biases and thresholds too", "l1 for weights only"]
