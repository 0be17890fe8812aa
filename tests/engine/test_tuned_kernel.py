"""Products, shared cores and tailored code give the very bits of the plain kernel."""

import random
import threading
import time
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import random_activation, random_training, uncompiled

from deltastep.engine import Timeline, load
from deltastep.engine.kernel import compiler, helpers
from deltastep.engine.kernel.memory import HELPERS
from deltastep.engine.kernel.native.tailoring import Tailor
from deltastep.engine.model.parts import Edit
from deltastep.engine.run.machine import Machine

# A shape, a batch and the rows. They straddle a vector, a strip, a strip's depth and the tables' lines.
SIZES = [
    ((3, 7, 2), 129, 300),
    ((1, 1), 257, 257),
    ((9, 33, 3), 13, 30),
    ((70, 17, 9), 5, 12),
    ((140, 5, 2), 12, 20),
    ((2, 70, 1), 70, 75),
    ((4, 8, 16, 4), 8, 17),
    ((3, 2, 135), 3, 7),
    ((50, 34, 5), 1, 6),
    ((11, 13, 1), 1, 9),
    ((30, 3, 2), 1, 9),
]
CASES = [(*size, is_plain) for size in SIZES for is_plain in (True, False)]


@cache
def scenario_of(shape, batch, rows, is_plain):
    """Plain gradient descent is fused, and so has paths of its own."""
    rng = random.Random(f"{shape}{is_plain}")
    layers = []
    for place, units in enumerate(shape[1:], 2):
        activation = random_activation(
            rng, is_last=place == len(shape), is_alone=False, units=units, smooth=False
        )
        layers.append(
            {"units": units, "activation": activation.name} | rng.choice([{}, {}, {"bias": "none"}])
        )
    train = {"reduce": rng.choice(["sum", "mean"])} if is_plain else random_training(rng, activation, 0)
    train |= {"rate": 0.001, "batch": batch, "epochs": 3, "order": "shuffled"}
    numbers = np.random.RandomState(0)
    data = {"x": numbers.normal(size=(rows, shape[0])), "target": numbers.rand(rows, shape[-1])}
    return load({"layers": layers, "train": train, "data": data})


def bits_of(scenario):
    last = Timeline(scenario)[-1]
    assert last.number == scenario.planned_updates
    return repr([dict(last), dict(next(last.lines))])


@pytest.mark.parametrize("case", CASES, ids=str)
def test_tuned_and_plain_agree_to_the_bit(case):
    with uncompiled():
        plain = bits_of(scenario_of(*case))
    assert bits_of(scenario_of(*case)) == plain


def trained(scenario):
    return Machine(scenario).start().advance(scenario.planned_updates).state.tobytes()


@pytest.mark.parametrize("is_plain", [True, False])
@pytest.mark.parametrize("size", [((200, 70, 30, 5), 150, 400), ((150, 40, 3), 9, 100)], ids=str)
def test_no_bit_depends_on_the_number_of_cores(size, is_plain, monkeypatch):
    scenario = scenario_of(*size, is_plain).with_training(epochs=40)
    rates = [Edit(after, "train.rate", 0.001 + after * 1e-6) for after in range(10, 120, 10)]
    scenario = replace(scenario, edits=tuple(rates))
    results = set()
    for cores in (1, 2, 3, 4):
        monkeypatch.setattr(helpers, "cores", lambda cores=cores: cores)
        results.add(trained(scenario))
    assert len(results) == 1


def test_idle_cores_are_lent_and_then_sent_away(monkeypatch):
    monkeypatch.setattr(helpers, "cores", lambda: 3)
    monkeypatch.setattr(helpers, "_busy", set())
    memory = Machine(scenario_of(*CASES[0])).memory
    with helpers.on_a_core(), helpers.helped(memory, 1, lambda: None):
        assert memory.board[HELPERS] == 2
    assert memory.board[HELPERS] == 0


def test_no_helper_outlasts_its_call(monkeypatch):
    monkeypatch.setattr(helpers, "cores", lambda: 2)
    monkeypatch.setattr(helpers, "_busy", set())
    has_come = threading.Event()
    has_left = threading.Event()

    def linger():
        has_come.set()
        time.sleep(0.1)
        has_left.set()

    with helpers.on_a_core(), helpers.helped(Machine(scenario_of(*CASES[0])).memory, 1, linger):
        assert has_come.wait(60)
    assert has_left.is_set()


@pytest.mark.parametrize(("helped", "helped_calls"), [(0.5, 196), (2.0, 25)])
def test_the_slower_way_is_only_tried_now_and_then(helped, helped_calls):
    paces = helpers.Paces(helped=helped, alone=1.0)
    assert sum(paces.wants_help() for _ in range(200)) == helped_calls


@pytest.mark.parametrize("case", [CASES[0], CASES[13], *CASES[18:]], ids=str)
def test_tailored_code_gives_the_same_bits_on_any_network_of_its_shape(case, monkeypatch):
    scenario = scenario_of(*case)
    other = scenario.with_training(rate=0.002, seed=5, epochs=50)
    general = trained(other)
    tailor = Tailor(compiler.tailor._text, compiler._compiled)
    tailor.make(Timeline(scenario).eras.all[0].network)
    assert (
        tailor.entries_for(Timeline(other).eras.all[0].network)["survey"] is not compiler._compiled["survey"]
    )
    monkeypatch.setattr(compiler, "tailor", tailor)
    monkeypatch.setattr(compiler, "WORTH_HELP", 0)
    assert trained(other) == general


def test_only_a_long_run_is_tailored_for(monkeypatch):
    monkeypatch.setattr(helpers, "idle_cores", lambda: 2)
    made = []
    tailor = Tailor("", {})
    monkeypatch.setattr(tailor, "make", made.append)
    network = Timeline(load("mazur")).eras.all[0].network
    for seconds, expected in ((0.01, []), (10, [network])):
        tailor.count(network, seconds)
        tailor.wait()
        assert made == expected


@pytest.mark.parametrize("case", CASES[::3], ids=str)
def test_iterating_gives_the_updates_that_jumping_does(case):
    scenario = scenario_of(*case)
    jumping = Timeline(scenario)
    for update in reversed(list(Timeline(scenario))):
        same = jumping[update.number]
        assert repr([dict(update), dict(next(update.lines))]) == repr([dict(same), dict(next(same.lines))])


def test_figures_over_many_rows_match_numpy():
    numbers = np.random.RandomState(1)
    x = numbers.normal(size=(1000, 37))
    targets = np.eye(5)[numbers.randint(5, size=1000)]
    layers = [{"units": 41, "activation": "tanh"}, {"units": 5, "activation": "softmax"}]
    train = {"rate": 0.5, "epochs": 20, "batch": 300, "loss": "cross_entropy"}
    update = Timeline(load({"layers": layers, "train": train, "data": {"x": x, "target": targets}}))[-1]
    (first, second), (first_bias, second_bias) = update.weights, update.biases
    out = np.exp(np.tanh(x @ first.T + first_bias) @ second.T + second_bias)
    out /= out.sum(axis=1, keepdims=True)
    assert update["mse"] == pytest.approx(np.mean((targets - out) ** 2), rel=1e-12)
    assert update["mean_loss"] == pytest.approx(-np.sum(targets * np.log(out)) / 1000, rel=1e-12)
    assert update["accuracy"] == np.mean(out.argmax(axis=1) == targets.argmax(axis=1))
