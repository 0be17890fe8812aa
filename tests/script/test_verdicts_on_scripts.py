"""Right scripts agree, wrong ones get their line, and sound ones that are unusual are never called wrong."""

import subprocess
import sys

import pytest
from training_scripts import (
    ADAM,
    BY_THE_BOOK,
    COLUMNS,
    FLAT,
    LAYER_OBJECTS,
    LINE,
    LISTS,
    MARGIN,
    MOMENTUM,
    ONES,
    PERCEPTRON,
    PLAIN,
    ROW_BY_ROW_BATCHES,
    edited,
    line_of,
    with_rule,
)

from deltastep.engine import InputError, Timeline
from deltastep.engine.script import Script, check_script, follow, report


@pytest.fixture
def script(tmp_path):
    def written(text):
        (tmp_path / "train.py").write_text(text, "utf-8")
        return Script(tmp_path / "train.py", python=sys.executable, patience=120)

    return written


def checked(script):
    return report.as_json(check_script(script, lambda _: None))


def case(name, *values):
    return pytest.param(*values, id=name)


SIGMOIDS = ["sigmoid", "sigmoid"]
TANH = ["tanh", "linear"]
RIGHT = [
    case("flat", FLAT, [2, 4, 1], SIGMOIDS, {"rate": 0.5, "batch": 4, "reduce": "sum"}),
    case("columns", COLUMNS, [3, 3, 1], ["tanh", "sigmoid"], {"rate": 0.4, "loss": "cross_entropy"}),
    case("objects", LAYER_OBJECTS, [4, 6, 6, 3], ["relu", "relu", "softmax"], {"rate": 0.1, "batch": 16}),
    case("lists", LISTS, [2, 2, 2], SIGMOIDS, {"rate": 0.3, "batch": 1}),
    case("ones", ONES, [2, 3, 1], ["sigmoid", "linear"], {"rate": 0.25, "reduce": "mean"}),
    case("row by row", ROW_BY_ROW_BATCHES, [3, 4, 4, 2], ["sigmoid"] * 3, {"batch": 4}),
    case("perceptron", PERCEPTRON, [2, 1], ["step"], {"rate": 1, "batch": 1}),
    case("margin", MARGIN, [2, 1], ["sign"], {"batch": 1}),
    case("line", LINE, [1, 1], ["linear"], {"rate": 0.05, "loss": "squared"}),
    case("momentum", MOMENTUM, [3, 5, 2], TANH, {"rate": 0.02, "momentum": 0.9}),
    case("adam", ADAM, [3, 5, 2], TANH, {"rate": 0.02, "optimizer": "adam"}),
    case("decay", with_rule("p -= lr * (g + 0.03 * p)"), [3, 5, 2], TANH, {"decay": 0.03}),
    case(
        "nesterov",
        with_rule("m[...] = 0.7 * m + g", "p -= lr * (g + 0.7 * m)"),
        *([3, 5, 2], TANH, {"optimizer": "nesterov", "momentum": 0.7}),
    ),
    case(
        "rmsprop",
        with_rule("v[...] = 0.9 * v + 0.1 * g * g", "p -= lr * g / (np.sqrt(v) + 1e-8)"),
        *([3, 5, 2], TANH, {"optimizer": "rmsprop"}),
    ),
    case(
        "adagrad",
        with_rule("v += g * g", "p -= lr * g / (np.sqrt(v) + 1e-8)"),
        *([3, 5, 2], TANH, {"optimizer": "adagrad"}),
    ),
    case(
        "adamw",
        edited(ADAM, "p -= lr *", "p -= lr * 0.1 * p + lr *"),
        [3, 5, 2],
        TANH,
        {"optimizer": "adamw"},
    ),
]


@pytest.mark.parametrize(("text", "shape", "activations", "train"), RIGHT)
def test_a_right_script_agrees_and_its_scenario_ends_where_it_does(script, text, shape, activations, train):
    verdict = follow(script(text), True, lambda _: None)
    found = report.as_json(verdict)
    assert found["verdict"] == "agrees"
    assert found["network"] == {"shape": shape, "activations": activations}
    assert {key: found["train"][key] for key in train} == pytest.approx(train)
    plain = subprocess.run([sys.executable, script(text).path], capture_output=True, text=True, check=True)
    assert Timeline(verdict.scenario())[-1]["w1"] == pytest.approx(float(plain.stdout.split()[-1]), rel=1e-7)


AS_FLOAT32 = "lr = 0.5\nX, y, W1, b1, W2, b2 = (a.astype(np.float32) for a in (X, y, W1, b1, W2, b2))"
GRADIENT_CHECK = """\
lr = 0.5
def loss():
    return np.sum((sigmoid(sigmoid(X @ W1 + b1) @ W2 + b2) - y) ** 2) / 2
for index in np.ndindex(W1.shape):
    W1[index] += 1e-5
    above = loss()
    W1[index] -= 2e-5
    below = loss()
    W1[index] += 1e-5"""
AFRESH = """\
    if epoch == 5:
        W1, W2 = rng.normal(size=(2, 4)), 2 * rng.random((4, 1)) - 1
        b1, b2 = np.zeros(4), np.zeros(1)
"""
ALSO_RIGHT = {
    "one update": BY_THE_BOOK,
    "unseeded": edited(FLAT, "default_rng(1)", "default_rng()"),
    "float32": edited(FLAT, "lr = 0.5", AS_FLOAT32),
    "no output slope is cross-entropy": edited(FLAT, "error * sigmoid_prime(z2)", "error"),
    "a guard": edited(
        FLAT, "error * sigmoid_prime(z2)", "error / (out * (1 - out) + 1e-9) * sigmoid_prime(z2)"
    ),
    "a gradient check first": edited(FLAT, "lr = 0.5", GRADIENT_CHECK),
    "a long preparation": edited(
        FLAT, "lr = 0.5", "lr = 0.5\ntotal = sum(i * 0.5 + 1 for i in range(400_000))"
    ),
    "a falling rate": edited(PLAIN, "    h = np", "    lr = 0.02 / (1 + 0.1 * (t - 1))\n    h = np"),
    "averaged momentum": with_rule("m[...] = 0.9 * m + 0.1 * g", "p -= lr * m"),
    "one earlier gradient": with_rule("p -= lr * g + 0.005 * m", "m[...] = g"),
    "epsilon under the root": with_rule("v[...] = 0.9 * v + 0.1 * g * g", "p -= lr * g / np.sqrt(v + 1e-6)"),
    "l1": with_rule("p -= lr * (g + (0.01 * np.sign(p) if p.ndim == 2 else 0))"),
    "shuffled": edited(LISTS, "    for x, target", "    random.shuffle(rows)\n    for x, target"),
    "a long test first": edited(
        LISTS,
        "for epoch in",
        "for _ in range(40_000):\n    output(network[0][0], [random.random(), 0.5])\nfor epoch in",
    ),
    "drawn": edited(LISTS, "in rows:", "in random.choices(rows, k=4):"),
    "repeated rows": edited(PERCEPTRON, "(1, 1, 1)]", "(1, 1, 1), (1, 1, 1), (0, 0, 0), (0, 0, 0)]"),
    "a threshold": edited(PERCEPTRON, "+ bias > 0", ">= bias", "bias += error", "bias -= error"),
    "sum of a product": edited(MARGIN, "np.dot(w, x)", "np.sum(w * x)"),
    "matrix class": edited(
        ONES,
        *("X @ V", "np.asarray(np.matrix(X) * np.matrix(V))"),
    ),
    "joined by c_": edited(
        ONES,
        "hidden = 1 / (1 + np.exp(-2.0 * (X @ V)))\n    ",
        "",
        "np.hstack([hidden, -np.ones((12, 1))])",
        "np.c_[1 / (1 + np.exp(-2.0 * (X @ V))), -np.ones(12)]",
    ),
    "einsum": edited(FLAT, "X @ W1", 'np.einsum("ij,jk->ik", X, W1)'),
    "two runs": edited(FLAT, "    z1 = X @", AFRESH + "    z1 = X @"),
}


@pytest.mark.parametrize("name", ALSO_RIGHT)
def test_other_right_scripts_agree(script, name):
    assert checked(script(ALSO_RIGHT[name]))["verdict"] == "agrees"


def wrong(name, text, old, new, cause=None, variable=None, at=None):
    """`at` is a text of the line to blame, if that is not the changed one."""
    text = edited(text, old, new)
    return case(name, text, line_of(text, at or new.split("\n")[0]), cause, variable)


WRONG = [
    wrong("twice", FLAT, "prime(z1)", "prime(hidden)", "activation_twice", "d_hidden"),
    wrong("twice at the output", FLAT, "prime(z2)", "prime(out)", "activation_twice", "d_out"),
    wrong("no slope", FLAT, "W2.T * sigmoid_prime(z1)", "W2.T * 1", "no_hidden_slope", "d_hidden"),
    wrong("raw error", FLAT, "d_out @ W2.T", "error @ W2.T", "raw_error", "d_hidden"),
    wrong("typo in a function", FLAT, "(1 - sigmoid(z))", "(1 + sigmoid(z))", None, "d_out"),
    wrong("squared error as the error", FLAT, "out - y", "(out - y) ** 2", None),
    wrong("uphill", FLAT, "out - y", "y - out", "sign_reversed", "W2", at="W2 -="),
    wrong("one bias uphill", FLAT, "b1 -= lr", "b1 += lr", "sign_reversed", "b1"),
    wrong("mean of one", FLAT, "d_hidden.sum(", "d_hidden.mean(", "batch_averaged", "db1"),
    wrong("no axis", FLAT, "d_hidden.sum(axis=0)", "d_hidden.sum()", "sum_axis", "db1"),
    wrong("no rate", FLAT, "W1 -= lr * dW1", "W1 -= dW1", "rate_left_out", "W1"),
    wrong("dropped", FLAT, "b1 -= lr * db1", "b1 - lr * db1", "never_updated", "b1"),
    wrong("another bias's step", FLAT, "b1 -= lr * db1", "b1 -= db2 * lr", None, "b1"),
    wrong("net as input", FLAT, "hidden.T @ d_out", "z1.T @ d_out", "wrong_input_factor", "dW2"),
    wrong("unused bias", FLAT, "z1 = X @ W1 + b1", "z1 = X @ W1", "no_bias", "z1"),
    wrong("bias by row", FLAT, "b1 -= lr * db1", "b1 = b1 - lr * d_hidden", "sum_axis", "b1"),
    wrong("mirrored", FLAT, "np.exp(-z)", "np.exp(z)", "wrong_activation"),
    wrong("brackets", FLAT, "1 / (1 + np.exp(-z))", "1 / 1 + np.exp(-z)", "wrong_activation"),
    wrong("sigmoid's slope", COLUMNS, "(1 - np.power(A1, 2))", "A1 * (1 - A1)", "wrong_slope", "dZ1"),
    wrong("transposed", COLUMNS, "np.dot(dZ1, X.T)", "np.dot(X, dZ1.T)", "gradient_transposed"),
    wrong("mask", LAYER_OBJECTS, "(self.x > 0)", "(gradient > 0)"),
    wrong(
        "softmax axis", LAYER_OBJECTS, "powers.sum(axis=1,", "powers.sum(axis=0,", "softmax_axis", "gradient"
    ),
    wrong(
        "assigned mask",
        edited(
            LAYER_OBJECTS,
            "return gradient * (self.x > 0)",
            "gradient[self.x <= 0] = 0\n        return gradient",
        ),
        "gradient[self.x <= 0]",
        "gradient[gradient <= 0]",
    ),
    wrong("one path", LISTS, "back += last", "back = last", "one_path", "back"),
    wrong("indices", LISTS, "[1][k][j]", "[1][j][k]", "weights_not_transposed", "back"),
    wrong("no input", LISTS, "delta * value", "delta * 1", "no_input_factor"),
    wrong("no gain", ONES, "2.0 * hidden * (1", "hidden * (1", "wrong_slope"),
    wrong("plus", ROW_BY_ROW_BATCHES, "outs[k] * (1 - outs[k])", "outs[k] * (1 + outs[k])", None, "delta"),
    wrong("other input", PERCEPTRON, "w2 += error * x2", "w2 += x1 * error", None, "w2"),
    wrong("other weight", BY_THE_BOOK, "d1 * w6 + d2 * w8", "d1 * w7 + d2 * w8", None, "e2"),
    wrong("no factor", LINE, "np.mean(x * (y - guess))", "np.mean(1 * (y - guess))", "no_input_factor"),
    wrong("a mistake under momentum", MOMENTUM, "(1 - h**2)", "(1 - h)", None, "d1"),
    wrong(
        "under averaged momentum",
        with_rule("m[...] = 0.9 * m + 0.1 * g", "p -= lr * m"),
        "W2.T * (1 - h**2)",
        "W2.T * 1",
        "no_hidden_slope",
        "d1",
    ),
    wrong(
        "under decay",
        with_rule("p -= lr * (g + 0.03 * p)"),
        "W2.T * (1 - h**2)",
        "W2.T * h",
        "no_slope_function",
        "d1",
    ),
    wrong(
        "in every hidden layer",
        ROW_BY_ROW_BATCHES,
        "outs[k] * (1 - outs[k])",
        "outs[k] * 1",
        "no_slope_function",
        "delta",
    ),
    wrong("a mistake under adam", ADAM, "(1 - h**2)", "h * (1 - h)", "wrong_slope", "d1"),
    wrong(
        "no correction",
        ADAM,
        "(m / (1 - 0.8**t)) / (np.sqrt(v / (1 - 0.99**t))",
        "m / (np.sqrt(v)",
        "no_bias_correction",
    ),
    wrong(
        "not reset", with_rule("m += g", "p -= lr * g"), "lr * g", "lr * m", "gradient_not_reset", at="m += g"
    ),
]


@pytest.mark.parametrize(("text", "line", "cause", "variable"), WRONG)
def test_a_wrong_script_gets_its_line(script, text, line, cause, variable):
    found = checked(script(text))
    assert found["verdict"] == "differs"
    first = found["first_difference"]
    assert first["line"] == line
    assert first["name"] == (variable or first["name"])
    assert [each["id"] for each in found["causes"]][:1] == ([cause] if cause else [])


def test_a_mistake_of_a_millionth_of_a_step_is_found(script):
    early = "    W2 -= lr * hidden.T @ d_out\n    d_hidden ="
    text = edited(FLAT, "    W2 -= lr * dW2\n", "", "    d_hidden =", early, "lr = 0.5", "lr = 1e-5")
    found = checked(script(text))
    assert [each["id"] for each in found["causes"]] == ["updated_weights"]
    assert found["first_difference"]["line"] == line_of(text, "d_hidden =")


def test_the_numbers_shown_are_the_scripts_own_and_what_it_should_have(script):
    """Both are printed by the scripts themselves: the wrong one, and the right one."""
    text = edited(FLAT, "prime(z1)", "prime(hidden)")
    first = checked(script(text))["first_difference"]
    for source, value in ((text, first["yours"]), (FLAT, first["correct"])):
        names = {}
        exec(edited(source, "range(300)", "range(1)"), names)
        assert names["d_hidden"][tuple(first["index"])] == pytest.approx(value, rel=1e-9)


OWN_ACTIVATION = ("np.tanh(X @ W1 + b1)", "np.sin(X @ W1 + b1)", "(1 - h**2)", "np.cos(X @ W1 + b1)")
SOUND = {
    "clipped": with_rule("p -= lr * np.clip(g, -0.2, 0.2)"),
    "clipped by its norm": with_rule("p -= lr * g * min(1, 0.5 / np.linalg.norm(g))"),
    "clipped signal": edited(PLAIN, "d2 @ W2.T * (1 - h**2)", "np.clip(d2 @ W2.T * (1 - h**2), -0.01, 0.01)"),
    "absolute error": edited(PLAIN, "2 * error /", "np.sign(error) /"),
    "huber": edited(PLAIN, "2 * error /", "np.clip(error, -1, 1) /"),
    "fourth power": edited(PLAIN, "2 * error /", "4 * error**3 /"),
    "weighted rows": edited(PLAIN, "2 * error /", "error * np.where(y > 0, 3.0, 1.0) /"),
    "a rate for the biases": with_rule("p -= (lr if p.ndim == 2 else 0.007) * g"),
    "a rate for each layer": edited(FLAT, "W1 -= lr *", "W1 -= 0.3 *", "b1 -= lr *", "b1 -= 0.3 *"),
    "decay in one layer": edited(FLAT, "dW1 = X.T @ d_hidden", "dW1 = X.T @ d_hidden + 0.01 * W1"),
    "warming up": edited(PLAIN, "    h = np", "    lr = 0.002 * t\n    h = np"),
    "warming up from 0": edited(PLAIN, "    h = np", "    lr = 0.002 * min(t - 1, 5)\n    h = np"),
    "clipped weights": with_rule("p -= lr * g", "np.clip(p, -1, 1, out=p)"),
    "signs": with_rule("p -= lr * np.sign(g)"),
    "adamax": with_rule(
        "m[...] = 0.9 * m + 0.1 * g", "v[...] = np.maximum(0.99 * v, abs(g))", "p -= lr * m / v"
    ),
    "noise": with_rule("p -= lr * g + 1e-3 * rng.normal(size=p.shape)"),
    "dropout": edited(
        PLAIN,
        *("    error = h @", "    keep = (rng.random(h.shape) < 0.8) / 0.8\n    error = (h * keep) @"),
        *("(1 - h**2)", "(1 - h**2) * keep", "h.T @ d2", "(h * keep).T @ d2"),
    ),
    "another activation": edited(PLAIN, *OWN_ACTIVATION),
    "hinge": edited(MARGIN, "<= 0:", "< 1:"),
    "normalised steps": edited(MARGIN, "w += 0.1 * label * x", "w += 0.1 * label * x / np.dot(x, x)"),
}


@pytest.mark.parametrize("name", SOUND)
def test_what_is_sound_but_unknown_gets_no_verdict(script, name):
    with pytest.raises(InputError, match=r"Cannot (tell|follow)") as refusal:
        checked(script(SOUND[name]))
    assert "from_arrays" in str(refusal.value)


def test_a_right_last_layer_does_not_pass_for_the_network(script):
    text = edited(PLAIN, *OWN_ACTIVATION[:2])  # with tanh's slope still
    with pytest.raises(InputError, match="Cannot"):
        checked(script(text))


def test_work_that_cannot_be_seen_is_inconclusive(script):
    from_zeros = edited(
        COLUMNS, "np.random.randn(3, 3)", "np.zeros((3, 3))", "np.random.randn(1, 3)", "np.zeros((1, 3))"
    )
    found = checked(script(from_zeros))
    assert (found["verdict"], found["network"]["shape"]) == ("inconclusive", [3, 3, 1])


def test_inputs_shuffled_without_their_targets_do_not_agree(script):
    with pytest.raises(InputError, match="shuffled together"):
        checked(script(edited(PLAIN, "    h = np", "    rng.shuffle(X)\n    h = np")))


def test_a_loss_that_is_measured_but_not_followed_gets_a_remark(script):
    measured = edited(FLAT, "    error = out", "    cost = -np.mean(y * np.log(out))\n    error = out")
    assert "you measure cross-entropy" in checked(script(measured))["says"]
    assert "you measure" not in checked(script(FLAT))["says"]
