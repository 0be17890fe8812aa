import math
import subprocess
import sys

import numpy as np
import pytest
from helpers import AND, CASES, neuron, random_scenario, uncompiled
from textbook import Textbook

from deltastep.engine import Timeline, load
from deltastep.engine.analysis.expectations import check_expectations
from deltastep.engine.kernel.activations import ACTIVATIONS
from deltastep.engine.kernel.losses import LOSSES
from deltastep.engine.kernel.optimizers import OPTIMIZERS


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_published_cases(path):
    outcomes = list(check_expectations(Timeline(load(path))))
    assert outcomes
    assert [outcome for outcome in outcomes if not outcome.holds] == []


@pytest.mark.parametrize("seed", range(120))
def test_any_settings_match_an_independent_trainer(seed):
    spec = random_scenario(seed, widest=20 if seed % 10 == 0 else 5)
    for update, wanted in zip(Timeline(load(spec)), Textbook(spec).run(6), strict=False):
        assert {name: update[name] for name in wanted} == pytest.approx(wanted, rel=1e-9, abs=1e-10)


@pytest.mark.parametrize("seed", range(80))
def test_gradients_match_finite_differences(seed):
    spec = random_scenario(seed, smooth=True)
    update, book, nudge = Timeline(load(spec))[1], Textbook(spec), 1e-6
    for name, value in list(book.values.items()):
        losses = []
        for book.values[name] in (value + nudge, value - nudge):
            losses.append(book.loss(book.batches()[0]))
        book.values[name] = value
        assert update[f"grad_{name}"] == pytest.approx(
            (losses[0] - losses[1]) / (2 * nudge) + book.penalty_gradient(name), abs=1e-6
        )


BIT_FOR_BIT_SEEDS = range(160)
OVERFLOWING_RATE = 1e80  # where Python's own functions would raise


def bit_for_bit_scenario(seed):
    spec = random_scenario(seed, widest=19 if seed % 5 == 0 else 5)
    spec["train"]["order"] = "shuffled"
    if seed % 4 == 0:
        spec["train"]["rate"] = OVERFLOWING_RATE
    return spec


def test_the_bit_for_bit_test_draws_everything_that_is_declared():
    specs = [bit_for_bit_scenario(seed) for seed in BIT_FOR_BIT_SEEDS]
    specs = [spec for spec in specs if spec["train"]["rate"] != OVERFLOWING_RATE]
    layers = [layer for spec in specs for layer in spec["layers"]]
    trains = [spec["train"] for spec in specs]
    assert {layer["activation"] for layer in layers} == set(ACTIVATIONS)
    assert any("gain" in layer for layer in layers)
    assert {train["loss"] for train in trains} == set(LOSSES)
    assert {train.get("momentum_form") for train in trains if "momentum" in train} >= {"delta", "velocity"}
    for optimizer in OPTIMIZERS:
        keys = {key for train in trains if train["optimizer"] == optimizer.name for key in train}
        assert keys >= {*optimizer.settings, "batch", "decay", "decay_biases", "l1", "schedule"}, (
            optimizer.name
        )


@pytest.mark.parametrize("seed", BIT_FOR_BIT_SEEDS)
def test_compiled_and_uncompiled_agree_to_the_bit(seed):
    spec = bit_for_bit_scenario(seed)

    def run():
        timeline = Timeline(load(spec))
        return [repr(dict(timeline[number])) for number in (-1, 1)]

    with uncompiled():
        as_python = run()
    assert run() == as_python


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_cross_entropy_is_finite_at_huge_nets(activation):
    layer = {"units": 2, "activation": activation, "weights": [[5000], [-5000]]}
    update = Timeline(load(neuron([{"x": 1, "target": [0, 1]}], layer=layer, loss="cross_entropy")))[1]
    assert (update["out_o1"], update["out_o2"], update["loss"], update["signal_o2"]) == (1, 0, 10_000, 1)


@pytest.mark.parametrize(("at_zero", "out"), [("fire", 1), ("rest", -1)])
def test_a_net_within_rounding_of_zero_is_a_tie(at_zero, out):
    layer = {"activation": "sign", "weights": [[0.1, 0.2]], "threshold": 0.3, "at_zero": at_zero}
    update = Timeline(load(neuron([{"x": [1, 1], "target": 1}], layer=layer)))[1]
    assert (update["net_o1"], update["out_o1"]) == (0, out)


def test_a_short_last_batch_is_averaged_over_its_own_size():
    rows = [{"x": 0, "target": target} for target in (1, 3, 8)]
    timeline = Timeline(load(neuron(rows, rate=0.5, batch=2)))
    assert [timeline[1]["b"], timeline[2]["b"]] == [1, 4.5]
    assert [line["error_o1"] for line in timeline[1].lines] == [1, 3]
    assert timeline[2]["running_mse"] == pytest.approx((1 + 9 + 49) / 3)


def test_shuffling_is_fair_and_visits_every_row_each_epoch():
    rows = Timeline(load(neuron(AND, epochs=12_000, order="shuffled"))).arrays(["row"])["row"].reshape(-1, 4)
    assert (np.sort(rows) == [1, 2, 3, 4]).all()
    orders, counts = np.unique(rows, axis=0, return_counts=True)
    assert len(orders) == 24
    assert ((counts - 500) ** 2 / 500).sum() < 50  # χ² with 23 degrees of freedom, at 0.1%


def test_a_seed_gives_the_same_run_in_every_release():
    timeline = Timeline(load(neuron(AND, layer={"weights": {"uniform": [0, 1]}}, order="shuffled")))
    assert (timeline[0]["w1"], timeline[0]["w2"]) == (
        0.5488135039273248,
        0.7151893663724195,
    )  # MT19937, seed 0
    assert timeline.arrays(["row"], stop=8)["row"].tolist() == [3, 4, 1, 2, 4, 3, 1, 2]


def test_default_weights_are_glorot_uniform():
    spec = neuron([{"x": [1] * 30, "target": 1}]) | {"layers": [{"units": 20}, {"units": 1}]}
    weights = np.abs([Timeline(load(spec))[0][f"w{number}"] for number in range(1, 601, 7)])
    assert 0.9 < weights.max() / math.sqrt(6 / 50) <= 1


def test_stepping_needs_no_compiler_and_the_engine_no_screen():
    program = (
        "import sys, pkgutil, importlib, deltastep.engine as e\n"
        "names = [m.name for m in pkgutil.walk_packages(e.__path__, 'deltastep.engine.')]\n"
        "[importlib.import_module(n) for n in names if '.native.' not in n and '.tuned.' not in n]\n"
        "e.Timeline(e.load('mazur'))[3]['mse']\n"
        "print([name for name in ('llvmlite', 'numba', 'textual', 'rich') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
