import itertools

import numpy as np
import pytest
from helpers import AND, XOR, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.why import diagnose
from deltastep.engine.why.separability import overlap

LESSONS = {
    "learned": ["linear-neuron", "mazur", "perceptron-and", "xor-feature", "xor-hidden", "nine-by-eight"],
    "not_linear": ["xor-failure", "xor-linear-stack", "changed-target"],
    "never_moves": ["zero-input"],
    "rate_too_high": ["rate-too-high"],
    "too_few_epochs": ["rate-too-low"],
    "feature_scales": ["feature-scales"],
    "contradictory_rows": ["noisy-data"],
    "not_separable": ["xor-perceptron"],
    "unlucky_start": ["xor-unlucky"],
    "symmetric_units": ["zero-init"],
    "dead_units": ["dead-relu"],
    "overfitting": ["overfitting"],
}


def findings(source, settings=()):
    return diagnose(Timeline(load(source, settings)))


@pytest.mark.parametrize(
    ("wanted", "name"), [(id_, name) for id_, names in LESSONS.items() for name in names]
)
def test_lessons(wanted, name):
    found = findings(name)
    assert found[0].id == wanted
    assert len(found) == 1 or wanted != "learned"


@pytest.mark.parametrize("name", ["rate-too-high", "rate-too-low", "xor-unlucky"])
def test_the_suggested_change_works(name):
    assert findings(name, findings(name)[0].settings)[0].id == "learned"


def test_the_evidence_matches_hand_arithmetic():
    assert "MSE of 0.25." in findings("xor-failure")[0].says
    assert "below rate 0.667" in findings("rate-too-high")[0].says  # 2 / (1² + 1² + 1²)
    assert "below 0.4," in findings("noisy-data")[0].says  # two of five rows are off by 1
    assert "Of 200 other seeds" in findings("xor-unlucky")[0].says


def generated(kind, seed):
    """A task that a network can learn, spoiled in one way."""
    rng = np.random.RandomState(seed)
    x = rng.uniform(-1, 1, (rng.randint(12, 40), rng.randint(2, 6))).round(2)
    y = x @ (rng.uniform(0.5, 2, x.shape[1]) * rng.choice([-1, 1], x.shape[1])) + rng.uniform(-1, 1)
    layers, train = [{"units": 1}], {"rate": 0.05, "epochs": 300, "seed": seed}
    if kind in ("not_linear", "symmetric_units", "dead_units", "saturated_units"):
        y = np.abs(x[:, 0] - x[:, 1])
    if kind == "not_linear":
        layers = [{"units": 3}] * (seed % 3) + layers
    elif kind == "not_separable":
        x[:4] = 0
        x[:4, :2] = [[1, 1], [-1, -1], [1, -1], [-1, 1]]
        y, layers = (x[:, 0] * x[:, 1] > 0) * 1.0, [{"units": 1, "activation": "step"}]
    elif kind == "contradictory_rows":
        x[1], y[1] = x[0], y[0] + 6
    elif kind == "rate_too_high":
        train["rate"] = rng.uniform(2.5, 50)
    elif kind == "too_few_epochs":
        train |= {"rate": 0.001, "epochs": 5}
    elif kind == "feature_scales":
        x[:, 0] *= 10 ** rng.randint(2, 5)
    elif kind == "never_moves":
        x = np.column_stack([x, np.zeros(len(x))])
    elif kind == "symmetric_units":
        layers = [{"units": 4, "activation": "tanh", "weights": 0.3}, {"units": 1, "weights": 0.3}]
    elif kind == "dead_units":
        layers = [{"units": 4, "activation": "relu", "bias": -6}, {"units": 1}]
    elif kind == "saturated_units":
        layers = [{"units": 4, "activation": "tanh", "bias": 14}, {"units": 1}]
    elif kind == "out_of_range":
        y, layers = np.abs(y) + 3, [{"units": 1, "activation": "sigmoid"}]
    return {
        "layers": layers,
        "train": train,
        "data": [{"x": a, "target": b} for a, b in zip(x, y, strict=True)],
    }


KINDS = [
    *(kind for kind in LESSONS if kind not in ("unlucky_start", "overfitting")),
    "saturated_units",
    "out_of_range",
]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", KINDS)
def test_generated_faults_come_first(kind, seed):
    assert findings(generated(kind, seed))[0].id == kind


@pytest.mark.parametrize("seed", range(30))
def test_any_scenario_gets_a_finding(seed):
    spec = random_scenario(seed)
    spec["train"]["rate"] *= 10 ** (seed % 4 * 2)
    found = findings(spec)
    assert found and all("NaN" not in each.says for each in found)


LINE = [{"x": x, "target": 2 * x + 5} for x in (-1, 0, 0.5, 1)]


@pytest.mark.parametrize(
    ("spec", "wanted", "change"),
    [
        (neuron(LINE, epochs=200, layer={"bias": "none"}), "not_linear", "layers.1.bias=0"),
        (neuron(LINE, epochs=200, rate=1e-9), "too_few_epochs", "train.rate=0.01"),
        (neuron(LINE, epochs=200, decay=3), "held_back", "train.decay="),
        (neuron(LINE, epochs=200, freeze=["b"]), "held_back", "train.freeze="),
    ],
)
def test_a_setting_that_is_to_blame_is_named(spec, wanted, change):
    first = findings(spec)[0]
    assert (first.id, first.settings) == (wanted, (change,))
    assert findings(spec, first.settings)[0].id == "learned"


def test_noise_is_no_fault_but_a_curve_is():
    rng = np.random.RandomState(0)
    x = rng.uniform(-1, 1, 100)
    for rest, wanted in ((rng.normal(0, 0.3, 100), "learned"), (x * x, "not_linear")):
        rows = [{"x": a, "target": b} for a, b in zip(x, 2 * x + rest, strict=True)]
        assert findings(neuron(rows, rate=0.01, epochs=100))[0].id == wanted


def test_a_separable_task_is_never_called_inseparable():
    slow = neuron(AND, rate=0.001, epochs=2, layer={"activation": "step", "weights": [[-1, -1]]})
    assert [each.id for each in findings(slow)] == ["too_few_epochs"]
    assert findings(neuron(XOR, layer={"activation": "sigmoid"}, epochs=500))[0].id == "not_separable"


@pytest.mark.parametrize(
    ("inputs", "separable"), [(2, 14), (3, 104)]
)  # the known counts of threshold functions
def test_separability_of_all_boolean_functions(inputs, separable):
    x = np.array(list(itertools.product([0.0, 1.0], repeat=inputs)))
    functions = itertools.product([False, True], repeat=len(x))
    assert sum(overlap(x, np.array(answers), True, True) is None for answers in functions) == separable
