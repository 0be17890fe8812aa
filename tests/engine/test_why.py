import itertools
import json
import shlex

import numpy as np
import pytest
from breaking import TUNED_ON, broken, end_of, follow, working
from helpers import AND, TESTS, XOR, command, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose import diagnose
from deltastep.engine.diagnose.phrases import percent
from deltastep.engine.diagnose.separability import overlap

LESSONS = {
    "learned": [
        "linear-neuron",
        "mazur",
        "perceptron-and",
        "xor-feature",
        "xor-hidden",
        "nine-by-eight",
        "momentum",
        "cross-entropy",
        "softmax",
        "adam",
    ],
    "not_linear": ["xor-failure", "xor-linear-stack", "changed-target"],
    "never_moves": ["zero-input", "decay"],
    "rate_too_high": ["rate-too-high"],
    "too_few_epochs": ["rate-too-low"],
    "feature_scales": ["feature-scales"],
    "contradictory_rows": ["noisy-data", "batches"],
    "not_separable": ["xor-perceptron"],
    "unlucky_start": ["xor-unlucky"],
    "symmetric_units": ["zero-init"],
    "dead_units": ["dead-relu"],
    "overfitting": ["overfitting"],
    "vanishing_gradients": ["vanishing-gradients"],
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
    for finding in found:
        assert bool(finding.advice) == bool(finding.settings)
        assert not finding.settings or end_of(name, finding.settings).mse == finding.outcome.mse


@pytest.mark.parametrize(
    "name", ["rate-too-high", "rate-too-low", "xor-unlucky", "feature-scales", "xor-perceptron", "zero-init"]
)
def test_the_suggested_change_works(name):
    assert findings(name, findings(name)[0].settings)[0].id == "learned"


def test_the_evidence_matches_hand_arithmetic():
    assert "MSE of 0.25." in findings("xor-failure")[0].says
    assert "below rate 0.667" in findings("rate-too-high")[0].says  # 2 / (1² + 1² + 1²)
    assert "below 0.4," in findings("noisy-data")[0].says  # two of five rows are off by 1
    assert "Of 200 other seeds" in findings("xor-unlucky")[0].says


@pytest.mark.parametrize(("mse", "wanted"), [(0.16, "too_few_epochs"), (0.09, "learned")])
def test_a_run_that_until_ends_has_learned_at_a_tenth_of_the_variance(mse, wanted):
    # The variance is 1 and the MSE is 0.81 ** epoch, so these runs end at 0.150 and 0.080.
    rows = [{"x": 1, "target": 1}, {"x": -1, "target": -1}]
    assert findings(neuron(rows, 0.1, 100, batch="all", until=f"mse < {mse}"))[0].id == wanted


@pytest.mark.parametrize(
    ("start", "advice"),
    [
        ({"bias": -9}, "Start the biases of layer 1 at 0."),
        ({"threshold": 9}, "Start the thresholds of layer 1 at 0."),
        ({"bias": -9, "weights": {"uniform": [-1, 1]}}, "Start layer 1 from the default random weights."),
    ],
)
def test_advice_on_the_start_names_what_it_changes(start, advice):
    layers = [{"units": 8, "activation": "relu", **start}, {"units": 1}]
    assert findings(neuron(XOR, 0.05, 1000) | {"layers": layers})[0].advice.startswith(advice)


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
    *(kind for kind in LESSONS if kind not in ("unlucky_start", "overfitting", "vanishing_gradients")),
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
        (neuron(LINE, epochs=200, layer={"bias": "none"}), "no_biases", "layers.1.bias=0"),
        (neuron(LINE, epochs=200, rate=1e-9), "too_few_epochs", "train.rate=0.01"),
        (neuron(LINE, epochs=200, decay=3), "held_back", "train.decay="),
        (neuron(LINE, epochs=200, freeze=["b"]), "held_back", "train.freeze="),
    ],
)
def test_a_setting_that_is_to_blame_is_named(spec, wanted, change):
    first = findings(spec)[0]
    assert (first.id, first.settings) == (wanted, (change,))
    assert findings(spec, first.settings)[0].id == "learned"


def test_a_gain_is_blamed():
    first = diagnose(Timeline(load("xor-hidden", ["layers.1.gain=0.0001"])))[0]
    assert (first.id, "layers.1.gain=" in first.settings) == ("held_back", True)


def test_a_network_that_only_runs_forward_is_not_said_to_learn():
    assert "Its given weights fit" in command("why", "xor-by-hand").out
    assert "limit on work" not in command("why", "xor-by-hand", "--set", "data.4.target=1").out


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
    assert (
        sum(overlap(x, np.array(answers), fires_at_zero=True) is None for answers in functions) == separable
    )


@pytest.mark.parametrize(
    ("name", "wanted", "keys"),
    [
        ("deep", "vanishing_gradients", None),
        ("no-bias", "no_biases", ["layers.1.bias", "layers.2.bias"]),
        ("tiny-weights", "weights_too_small", [f"layers.{place}.weights" for place in (1, 2, 3, 4)]),
        ("decay-blows-up", "held_back", ["train.decay"]),
        ("slow-xor", "too_few_epochs", ["train.rate", "train.seed"]),
    ],
)
def test_the_real_cause_comes_first_and_its_change_learns(name, wanted, keys):
    path = TESTS / "why" / f"{name}.yaml"
    first = findings(path)[0]
    assert first.id == wanted
    assert keys is None or [setting.partition("=")[0] for setting in first.settings] == keys
    assert findings(path, first.settings)[0].id == "learned"


def test_a_small_clash_is_not_blamed_for_a_large_error():
    found = findings(TESTS / "why" / "one-clash.yaml")
    assert found[0].id != "contradictory_rows" == found[-1].id
    assert "0.003462" in found[-1].says  # 2 × 0.15² / 13


@pytest.mark.parametrize("seed", range(1000, 1014))
def test_the_first_advice_halves_the_error_of_a_broken_scenario(seed):
    followed = follow(broken(TUNED_ON, seed)[0])
    assert followed.is_halved and followed.is_as_quoted


def test_the_printed_command_gives_the_quoted_outcome(folder):
    spec = neuron(XOR, epochs=500, layer={"weights": [[0.1, 0.2]]}) | {"inputs": ["it's", "b c"]}
    spec["layers"] = spec["layers"][0]
    (folder / "my xor.json").write_text(json.dumps(spec))
    own = ["--set", "train.rate=0.2"]
    (line,) = [each for each in command("why", "my xor.json", *own).out.splitlines() if "deltastep" in each]
    quoted = findings("my xor.json", own[1:])[0].outcome.mse
    assert json.loads(command(*shlex.split(line)[1:], "--json").out)["mse"] == quoted < 1e-4


def test_edited_rows_stay_as_they_were_edited():
    rows = [{"x": x, "target": x / 500} for x in (0, 500, 1000, 3000)]
    edits = [{"after": 0, "set": {"data.4.x": 2000, "data.4.target": 4, "train.rate": 0.2}}]
    spec = neuron(rows, epochs=100) | {"edits": edits}
    first = findings(spec)[0]
    assert first.id == "feature_scales"
    assert end_of(spec, first.settings).mse == first.outcome.mse < 1e-9  # the edited row lies on the line


def test_names_that_a_new_shape_lacks_are_dropped_only_as_needed():
    x = np.random.RandomState(0).uniform(-1, 1, (20, 4))
    spec = neuron([{"x": row, "target": abs(row[0])} for row in x], epochs=500)
    spec |= {"expect": [{"that": "b < 9"}], "breakpoints": ["w1 > 9"]}
    settings = findings(spec)[0].settings
    assert "expect=" in settings and "breakpoints=" not in settings


def test_sorted_rows():
    x = np.linspace(-1, 1, 200)
    rows = [{"x": each, "target": int(each > 0)} for each in x]
    spec = neuron(
        rows, rate=0.5, epochs=1, layer={"activation": "sigmoid"}, loss="cross_entropy", momentum=0.9
    )
    spec["data"] = [row | {"x": row["x"] + 2} for row in rows]
    assert [each.settings for each in findings(spec) if each.id == "sorted_rows"] == [
        ("train.order=shuffled",)
    ]


def test_imbalance():
    x = np.random.RandomState(0).uniform(-1, 1, 100)
    rows = [{"x": each, "target": int(each > 0.85)} for each in x]
    found = findings(neuron(rows, rate=0.1, epochs=20, layer={"activation": "sigmoid"}))
    (imbalance,) = [each for each in found if each.id == "imbalance"]
    assert f"has {(x > 0.85).sum()} of the 100 rows" in imbalance.says
    assert imbalance.outcome.accuracy > (x <= 0.85).mean()


def test_too_few_units():
    spec = {"layers": [{"units": 1, "activation": "tanh"}, {"units": 1}], "data": XOR}
    first = findings(spec | {"train": {"rate": 0.1, "epochs": 1000}})[0]
    assert (first.id, first.settings) == ("too_few_units", ("layers.1.units=4",))


@pytest.mark.parametrize("seed", range(7))
def test_a_working_scenario_is_not_called_broken(seed):
    spec = working(TUNED_ON, seed)
    first = findings(spec)[0]
    assert first.id == "learned" or end_of(spec, first.settings).mse < 0.8 * end_of(spec).mse


def test_a_noisy_table_is_as_good_as_its_rows_allow(folder):
    rng = np.random.RandomState(1)
    x = rng.normal(size=(400, 3))
    np.savetxt("noisy.csv", np.column_stack([x, x.sum(axis=1) + rng.normal(0, 1.5, 400)]), delimiter=",")
    spec = {
        "layers": [{"units": 4, "activation": "tanh"}, {"units": 1}],
        "train": {"rate": 0.002, "epochs": 30},
        "data": {"file": "noisy.csv", "test": 0.25},
    }
    timeline = Timeline(load(spec))
    (folder / "noisy.csv").unlink()  # no trial may read it again
    (finding,) = diagnose(timeline)
    train, test = timeline.scenario.data, timeline.scenario.test
    line = np.linalg.lstsq(np.c_[train.x, np.ones(300)], train.targets, rcond=None)[0]
    linear = ((np.c_[test.x, np.ones(100)] @ line - test.targets) ** 2).mean()
    assert (finding.id, finding.settings) == ("learned", ())
    assert f"a linear fit {linear:.3g}" in finding.says and "lower the rate" in finding.says


def test_a_closer_fit_that_spoils_the_test_rows_is_not_advised():
    rng = np.random.RandomState(0)
    rows = [{"x": rng.normal(size=6), "target": rng.normal()} for _ in range(52)]
    spec = neuron(rows[:12], rate=0.01, epochs=5) | {"test": rows[12:]}
    for finding in findings(spec):
        assert end_of(spec, finding.settings).test_mse <= 1.05 * end_of(spec).test_mse


def test_percentages_never_round_to_all_or_nothing():
    shares = (1, 299 / 300, 0.99999, 0.5, 0.0001, 0)
    assert list(map(percent, shares)) == ["100%", "99.7%", "99.999%", "50%", "0.01%", "0%"]


def test_an_endless_plan_that_diverges_gets_a_change_that_can_be_run():
    spec = neuron(LINE, rate=3, epochs=10**10)
    first = findings(spec)[0]
    assert first.id == "rate_too_high"
    assert end_of(spec, first.settings).mse == first.outcome.mse < 1e-9
