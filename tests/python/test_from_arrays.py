"""`from_arrays`, against a NumPy loop in each of the ways that people hold their arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltastep.engine import InputError, Timeline, from_arrays

TRAIN = {"rate": 0.5, "epochs": 3, "batch": "all"}
NAMES = ["tanh", "sigmoid"]


def problem(inputs, hidden, outputs, rows):
    """For X @ W."""
    draw = np.random.RandomState(0).randn
    parameters = [draw(inputs, hidden), draw(hidden), draw(hidden, outputs), draw(outputs)]
    return parameters, draw(rows, inputs), draw(rows, outputs)


def trained(parameters, x, y):
    W1, b1, W2, b2 = parameters
    for _ in range(TRAIN["epochs"]):
        hidden = np.tanh(x @ W1 + b1)
        out = 1 / (1 + np.exp(-(hidden @ W2 + b2)))
        d_out = (out - y) * out * (1 - out) / len(x)
        d_hidden = d_out @ W2.T * (1 - hidden**2)
        W2 -= TRAIN["rate"] * hidden.T @ d_out
        b2 -= TRAIN["rate"] * d_out.sum(axis=0)
        W1 -= TRAIN["rate"] * x.T @ d_hidden
        b1 -= TRAIN["rate"] * d_hidden.sum(axis=0)
    return [W1.T, W2.T, b1, b2]


def assert_same(scenario, wanted):
    end = Timeline(scenario)[-1]
    for ours, theirs in zip([*end.weights, *end.biases], wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-13, strict=True)


@given(st.tuples(*[st.integers(1, 3)] * 4), st.sampled_from(["X @ W", "X @ W.T", "W @ X"]))
def test_the_shapes_decide_or_a_keyword_is_asked_for(sizes, style):
    parameters, x, y = problem(*sizes)
    W1, b1, W2, b2 = parameters
    given_arrays = {
        "X @ W": (parameters, NAMES, x, y),
        "X @ W.T": ([W1.T, b1[None], W2.T, b2[None]], NAMES, x, y),
        "W @ X": ({"W1": W1.T, "W2": W2.T, "b1": b1[:, None], "b2": b2[:, None]}, NAMES, x.T, y.T),
    }[style]
    try:
        scenario = from_arrays(*given_arrays, **TRAIN)
    except InputError as error:
        inputs, hidden, outputs, rows = sizes
        assert inputs == hidden == outputs or (style == "W @ X" and inputs == rows)
        assert "orientation=" in str(error) or "samples=" in str(error)
        orientation = "x @ W" if style == "X @ W" else "W @ x"
        samples = "columns" if style == "W @ X" else "rows"
        scenario = from_arrays(*given_arrays, orientation=orientation, samples=samples, **TRAIN)
    assert_same(scenario, trained(parameters, x, y))  # in place, which must leave the scenario as it is


def test_class_indices_become_targets():
    scenario = from_arrays(
        [np.ones((2, 3))], "softmax", [[1, 2]] * 4, [2, 0, 1, 2], test=([[0, 0]], [1]), **TRAIN
    )
    assert scenario.data.targets.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert scenario.test.targets.tolist() == [[0, 1, 0]]


def test_vectors_scalars_and_pairs():
    line = from_arrays([2.0, 1.0], [None], [1, 2, 3], [0, 0, 0], **TRAIN)
    assert Timeline(line)[0].predict([[10]]).tolist() == [[21]]
    neuron = from_arrays([([1, 2], None)], ["identity"], [3, 4], 0, **TRAIN)
    assert Timeline(neuron)[0].predict([3, 4]).tolist() == [11]


def test_mazurs_shared_biases():
    parameters = [[[0.15, 0.2], [0.25, 0.3]], 0.35, [[0.4, 0.45], [0.5, 0.55]], 0.6]
    options = {"orientation": "W @ x", "shared_bias": True, "freeze": ["biases"]}
    scenario = from_arrays(parameters, ["sigmoid"] * 2, [0.05, 0.1], [0.01, 0.99], **options, **TRAIN)
    assert Timeline(scenario)[1]["w5"] == pytest.approx(0.35891648, abs=1e-9)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"X": np.ones((5, 7))}, "W1 has the shape (2, 3), and X gives it 7 inputs"),
        ({"y": np.ones((4, 4))}, "y has the shape (4, 4), which does not fit 5 samples"),
        ({"y": [1, 2, 3, 4, 1]}, "y holds 4, and the classes of 4 outputs are 0 to 3"),
        ({"y": list("abcda")}, "y must be an array of real numbers"),
        ({"X": [[1, 2]] * 4 + [[1, np.nan]]}, "X[4, 1] is not a finite number"),
        ({"X": [[1, 2], [1]]}, "rows of one length"),
        ({"X": np.ones((5, 2, 1))}, "Flatten each sample"),
        ({"activations": "tanh"}, "4 arrays for 1 activation"),
        ({"activations": [np.tanh, "relu"]}, "'tanh' by name"),
        ({"activations": ["tanh", "sigmod"]}, "Did you mean 'sigmoid'?"),
        ({"orientation": "W @ x"}, "do not fit orientation"),
        ({"parameters": [np.ones((2, 3)), 0, np.ones((3, 4)), None]}, "shared_bias=True"),
        ({"momentun": 0.9}, "Did you mean 'momentum'?"),
    ],
)
def test_what_does_not_fit_is_named(change, words):
    parameters, x, y = problem(2, 3, 4, 5)
    with pytest.raises(InputError) as refusal:
        from_arrays(**{"parameters": parameters, "activations": NAMES, "X": x, "y": y} | TRAIN | change)
    assert words in str(refusal.value)
