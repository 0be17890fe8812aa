"""Variants are good questions. The independent trainer works each of them."""

import json
import random
import subprocess
import sys
import unicodedata

import pytest
from textbook import Textbook

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.course.questions import questions_of
from deltastep.engine.course.variants import plan_of, variant_keys, variant_of
from deltastep.engine.files.loading import from_text
from deltastep.engine.kernel.activations import ACTIVATIONS
from deltastep.engine.kernel.losses import LOSSES
from deltastep.engine.kernel.optimizers import OPTIMIZERS

MAZUR = load("mazur")


def textbook(keys, bugs=()):
    layers = [layer | {"units": len(layer["units"])} for layer in keys["layers"]]
    return Textbook(keys | {"layers": layers}, bugs)


def given_numbers(keys):
    rows = [number for row in keys["data"] for number in row["x"] + row["target"]]
    return [*textbook(keys).values.values(), *rows]


def random_scenario(seed):
    draw = random.Random(seed)
    depth = draw.choice([1, 2, 2, 3])
    smooth = [name for name, each in ACTIVATIONS.items() if not (each.is_threshold or each.sums_to_one)]
    last = draw.choice(list(ACTIVATIONS) if depth == 1 else [*smooth, "softmax"])
    layers = []
    for name in [*draw.choices(smooth, k=depth - 1), last]:
        layer = {"units": draw.randint(2 if name == "softmax" else 1, 3), "activation": name}
        layer |= draw.choice([{}, {}, {"bias": "none"}, {"threshold": 0}])
        if name != "softmax" and "bias" not in layer and draw.random() < 0.25:
            layer["shared_bias"] = True
        if not ACTIVATIONS[name].is_threshold and draw.random() < 0.15:
            layer["gain"] = 2
        layers.append(layer)
    optimizer = draw.choice([OPTIMIZERS[0]] * len(OPTIMIZERS) + list(OPTIMIZERS))
    losses = [name for name in LOSSES if name != "cross_entropy" or ACTIVATIONS[last].takes_cross_entropy]
    train = {"rate": draw.choice([0.01, 0.1, 0.5]), "epochs": 5, "optimizer": optimizer.name}
    train |= {"batch": draw.choice([1, 1, 2, 3]), "reduce": draw.choice(["mean", "sum"])}
    if not ACTIVATIONS[last].is_threshold:
        train["loss"] = draw.choice(losses)
    if "momentum" in optimizer.settings and (optimizer.needs or draw.random() < 0.3):
        train["momentum"] = 0.9
    train |= draw.choice([{}, {}, {"decay": 0.1}, {"l1": 0.01}])
    inputs = draw.randint(1, 3)
    outputs = layers[-1]["units"]
    no = -1 if last == "sign" else 0
    data = [
        {
            "x": [draw.uniform(-1, 1) for _ in range(inputs)],
            "target": [1 if unit == row % outputs else no for unit in range(outputs)],
        }
        for row in range(3)
    ]
    return load({"layers": layers, "train": train, "data": data})


@pytest.mark.parametrize("seed", range(30))
def test_any_small_scenario_gives_a_good_question(seed):
    scenario = random_scenario(seed)
    keys = variant_keys(scenario, seed, "Ada")
    problem = from_text(variant_of(scenario, seed, "Ada").source)
    book = textbook(keys)
    expected = textbook(keys).run(1)[0]
    givens = given_numbers(keys)
    assert all(round(number, 2) == number for number in givens)
    assert 0 not in book.values.values()
    for row in keys["data"]:
        nets, outs = book.forward(row["x"])
        assert min(abs(net) for layer in nets for net in layer) > 0.04
        for kind, layer in zip(book.kinds, outs[1:], strict=True):
            low, high = {"sigmoid": (0.05, 0.95), "tanh": (-0.9, 0.9), "relu": (0, 100)}.get(
                kind, (-100, 100)
            )
            assert all(low < out < high for out in layer)
    assert expected["loss"] > 0
    for question in questions_of(Timeline(problem)[1]):
        name, _, row = question.name.partition(":")
        if row in ("", str(problem.batch)):  # the textbook's log has the last row
            assert question.value == pytest.approx(expected[name], abs=1e-9)
        if name in book.values or not problem.layout.is_perceptron:
            assert min(abs(question.value - number) for number in [0, *givens]) > 2e-4


@pytest.mark.parametrize(
    "bug",
    [
        *("updated_weights", "activation_twice", "slope_from_net", "no_output_slope", "no_hidden_slope"),
        *("wrong_slope", "no_bias", "bias_in_loop"),
    ],
)
def test_a_common_mistake_shows_in_every_variant(bug):
    scenario = load("mazur", ["train.freeze="])
    for student in range(15):
        keys = variant_keys(scenario, 0, str(student))
        right = textbook(keys).run(1)[0]
        wrong = textbook(keys, [bug]).run(1)[0]
        asked = [name for name in right if name.startswith(("w", "b", "out_", "signal_"))]
        assert max(abs(right[name] - wrong[name]) for name in asked) > 2e-4


def test_mazur_keeps_its_rate_and_its_frozen_biases():
    problem = variant_of(MAZUR, 0, "Ada")
    assert (problem.train.rate, problem.digits, problem.train.freeze) == (0.5, 4, ("biases",))
    assert not plan_of(MAZUR).faint
    assert not (problem.notes or problem.tour or problem.expect or problem.about)


def test_a_variant_depends_on_the_seed_and_the_name_alone():
    keys = variant_keys(MAZUR, 7, "José Núñez")
    assert keys == variant_keys(load("mazur"), 7, unicodedata.normalize("NFD", " José  Núñez "))
    assert keys != variant_keys(MAZUR, 8, "José Núñez")
    assert keys != variant_keys(MAZUR, 7, "josé núñez")
    program = (
        "import json; from deltastep.engine import load; "
        "from deltastep.engine.course.variants import variant_keys; "
        "print(json.dumps(variant_keys(load('mazur'), 7, 'Jos\\xe9 N\\xfa\\xf1ez')))"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", program])) == keys


def test_digits_and_ask_are_the_teachers():
    problem = variant_of(load("mazur", ["digits=9", "ask=[grad_w1, prediction_o1, loss_after]"]), 0, "Ada")
    assert problem.digits == 9
    assert problem.ask == ("grad_w1", "prediction_o1", "loss_after")


@pytest.mark.parametrize(
    "settings",
    [[], ["train.batch=all"], ["ask=[grad_w2, w1, w2]"], ["layers.1.weights=", "features.f=x1*x2"]],
)
def test_an_input_that_is_always_zero_stays_zero(settings):
    scenario = load("zero-input", settings)
    for student in range(10):
        rows = variant_keys(scenario, 0, str(student))["data"]
        assert all(row["x"][0] != 0 and row["x"][1] == 0 for row in rows)


@pytest.mark.parametrize("bug", ["no_input_factor", "no_bias", "sign_reversed", "bias_in_loop"])
def test_beside_a_zero_input_the_other_weights_move_and_mistakes_show(bug):
    scenario = load("zero-input")
    assert not plan_of(scenario).faint
    for student in range(10):
        keys = variant_keys(scenario, 0, str(student))
        start = textbook(keys).values
        right = textbook(keys).run(1)[0]
        wrong = textbook(keys, [bug]).run(1)[0]
        assert [name for name in start if abs(right[name] - start[name]) > 2e-4] == ["w1", "b"]
        assert max(abs(right[name] - wrong[name]) for name in start) > 2e-4


def test_inputs_that_are_all_zero_are_drawn_afresh():
    scenario = load("zero-input", ["data=[{x: [0, 0], target: 1}]"])
    assert 0 not in variant_keys(scenario, 0, "Ada")["data"][0]["x"]


def test_a_rate_too_small_to_see_is_replaced():
    assert variant_of(load("rate-too-low"), 0, "Ada").train.rate == 0.1


def test_threshold_units_that_do_not_learn_are_asked_for_their_nets():
    assert "net_o1" in variant_of(load("xor-by-hand"), 0, "Ada").ask


def test_a_feature_always_has_a_value():
    data = [{"x": [-1, 2], "target": 0.5}]
    keys = {"layers": [{"units": 1}], "features": {"f": "1 / (x1 - x2)"}, "data": data}
    scenario = load(keys | {"train": {"rate": 0.1, "epochs": 1}})
    for student in range(20):
        first, second, feature = variant_of(scenario, 0, str(student)).data.x[0]
        assert feature == pytest.approx(1 / (first - second))


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("nine-by-eight", [], "at most 40"),
        ("mazur", [f"data={[{'x': [1, 2], 'target': [0, 1]}] * 9}", "train.batch=all"], "at most 8"),
        ("mazur", ["digits=1"], "Use --digits 4"),
    ],
)
def test_a_scenario_with_no_good_variant_is_refused(name, settings, said):
    with pytest.raises(InputError, match=said):
        variant_of(load(name, settings), 0, "Ada")
