from pathlib import Path

import pytest

from deltastep import scenarios
from deltastep.engine import Timeline, load
from deltastep.engine.analysis.expectations import check_expectations
from deltastep.engine.common.expression import condition
from deltastep.engine.run.search import search

# For each lesson, a change under which its point would be false.
SPOILERS = {
    "linear-neuron": "data.4.target=0",
    "zero-input": "data.2.x=[2, 1]",
    "rate-too-high": "train.rate=0.05",
    "rate-too-low": "train.rate=0.05",
    "feature-scales": "data=[{x: [0, 0], target: 0.5}, {x: [1, 0], target: 2.5}, {x: [0, 1], target: -0.5}]",
    "noisy-data": "data.3.target=2",
    "changed-target": "edits=[]",
    "perceptron-and": "layers.1.activation=linear",
    "xor-failure": "data.4.target=2",
    "xor-perceptron": "data.4.target=1",
    "xor-linear-stack": "layers.1.activation=tanh",
    "xor-feature": "features.x3=x1 + x2",
    "mazur": "train.freeze=[]",
    "xor-hidden": "layers.1.activation=linear",
    "xor-unlucky": "train.seed=0",
    "zero-init": "layers.1.weights={normal: 1}",
    "dead-relu": "layers.1.bias=0",
    "vanishing-gradients": "layers.2.weights=[[4]]",
    "three-rates": "train.rate=1.4",
    "optimiser-race": "train.momentum=0.8",
    "batches": "train.batch=1",
    "momentum": "train.momentum=0",
    "adam": "train.optimizer=rmsprop",
    "xor-by-hand": "layers.1.threshold=[0.5, 2.5]",
    "decay": "train.decay=0",
    "cross-entropy": "train.loss=half_squared",
    "softmax": "layers.1.activation=sigmoid",
    "overfitting": "train.epochs=45",
    "nine-by-eight": "train.rate=1e-5",
}


def failures(name, *settings):
    return [outcome for outcome in check_expectations(Timeline(load(name, settings))) if not outcome.holds]


def test_the_course_lists_every_file():
    assert {path.stem for path in Path(scenarios.__file__).parent.glob("*.yaml")} == set(scenarios.COURSE)


@pytest.mark.parametrize("name", scenarios.COURSE)
def test_a_lesson_proves_its_point(name):
    assert failures(name) == []
    assert failures(name, SPOILERS[name]) != []
    timeline = Timeline(load(name))
    assert 0 < max(timeline.scenario.notes) <= len(timeline)


def test_linear_neuron():
    timeline = Timeline(load("linear-neuron"))
    assert timeline[1]["unchanged"] == {"w1": "zero_input", "w2": "zero_input"}
    assert (timeline[2]["running_mse"], timeline[2]["mse"]) == pytest.approx(
        (3.1878125, 1.75319140625), abs=1e-14
    )
    assert search(timeline, [condition("mse < 1e-8", str)], 0)[0] == 827
    assert timeline[-1].predict([0.25, 0.75]) == pytest.approx([0.25])


@pytest.mark.parametrize(
    ("settings", "loss_after"),
    [
        ([], 0.291027774),
        (["train.freeze=[]"], 0.285750887),
        (["train.freeze=[]", "layers.1.shared_bias=false", "layers.2.shared_bias=false"], 0.280471447),
    ],
)
def test_mazurs_loss_after_one_update(settings, loss_after):
    assert Timeline(load("mazur", settings))[1]["loss_after"] == pytest.approx(loss_after, abs=5e-10)


def test_the_delta_rule_keeps_moving_where_the_perceptron_stops():
    assert len(Timeline(load("perceptron-and"))[-1]["unchanged"]) == 3
    assert Timeline(load("perceptron-and", ["layers.1.activation=linear"]))[-1]["unchanged"] == {}


def test_what_the_notes_say_of_other_settings():
    without_momentum = Timeline(load("momentum", ["train.momentum=0"]))
    assert without_momentum[-1]["w1"] == pytest.approx(2 * (1 - 0.99**150)) == pytest.approx(1.56, abs=0.005)
    row_by_row = Timeline(load("batches", ["train.batch=1"]))
    assert min(abs(row_by_row[number]["delta_w1"]) for number in range(-4, 0)) > 0.05
    squared = Timeline(load("cross-entropy", ["train.loss=half_squared"]))
    assert squared[1]["delta_w1"] == pytest.approx(0.0012, abs=5e-5)
    assert squared[-1]["accuracy"] == 0
    assert Timeline(load("adam", ["train.optimizer=sgd"]))[-1]["mse"] > 1e100
