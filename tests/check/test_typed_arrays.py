"""Arrays and their items on a typed page. Mazur's figures are the published ones."""

import numpy as np
import pytest
from buggy_logs import on_mazur, verdict_on
from vectorised import gradients, problem

from deltastep.engine import InputError

A, B, C, D = "0.358916", "0.408666", "0.511301", "0.561370"  # w5 to w8, after the update
RIGHT = [
    f"W2 = [[{A}, {B}], [{C}, {D}]]",
    f"W2 = [[{A},{C}],[{B},{D}]]; loss = 0.298371",
    f"W2 = [[{A}, {B}],  # o1\n      [{C}, {D}]]  # o2\nloss = [0.298371]",
    f"W2 = [\n  [{A}, {B}],\n  [{C}, {D}],\n]",
    f"W2 =\n [[{A} {B}]\n [{C} {D}]]",
    f"W2: array([[{A}, {B}],\n       [{C}, {D}]],\n      dtype=float32)",
    f"new W2 = np.array([[{A}, {B}], [{C}, {D}]])",
    f"W2' = tensor([[{A}, {B}],\n [{C}, {D}]], grad_fn=<SubBackward0>)",
    f"W2 = [{A} {B}; {C} {D}];",
    f"W2 = [{A}, {B}\n      {C}, {D}]",
    f"W2 = [{A} {B}; {C} {D}]".replace(".", ","),
    f"W2 = [[np.float64({A}), np.float64({B})], [np.float64({C}), np.float64({D})]]",
    f"W2 = [[0.4, 0.45], [0.5, 0.55]] − 0.5 × dW2\n   = [[{A}, {B}], [{C}, {D}]]",
    f"W2 = [[0.4, 0.5], [0.45, 0.55]]\nz1 = [0.3775, 0.3925]\nW2 = [[{A}, {C}], [{B}, {D}]]",
    f"old W2 = [0.4 0.45; 0.5 0.55], a2 = [0.751365; 0.772928]\nW₂ = [{A} {B}; {C} {D}]",
    "x = [0.05, 0.1]\ndz2 = [0.138499, −0.038098]\n∂E/∂W2 = [[0.082167, 0.082668], [−0.022603, −0.022740]]",
    "δ2 = [0.138499, -0.038098]\nΔW2 = [[-0.041084, -0.041334], [0.011301, 0.011370]]",
    f"W2[0, 1] = {B}, W2[1][0] = {C}\na1[1] = 0.596884",
    f"W2[1, 0] = {B}\nW2[0,1]' = {C}",
    f"W2(1, 2) = {B}; W2(2,1) = {C}; a1(1) = 0.593270",
    f"w5 = [0.4 - 0.041084] = {A}",
]


@pytest.mark.parametrize("text", RIGHT)
def test_right_arrays_as_people_write_them(text):
    assert on_mazur(text).agrees


@pytest.mark.parametrize("text", [text for text in RIGHT if B in text])
def test_the_same_with_a_wrong_item(text):
    first = on_mazur(text.replace(B, "0.418666")).first
    assert first.yours == 0.418666
    assert first.correct == pytest.approx(float(B), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"W2 = [[{A}, 0.9], [{C}, {D}]]", "W2[0, 1]"),
        (f"W2 = [[{A}, {C}], [0.9, {D}]]", "W2[1, 0]"),
        (f"W2(1,2) = 0.9\nW2(2,1) = {C}", "W2(1,2)"),
        ("x = [0.05, 0.2]\nz1 = [0.3775, 0.3925]", "x[1]"),
    ],
)
def test_items_are_named_the_users_way(text, name):
    assert on_mazur(text).first.name == name


def test_the_starting_weights_alone_do_not_pass():
    assert not on_mazur("W2 = [[0.40, 0.45], [0.50, 0.55]]\nz1 = [0.3775, 0.3925]").agrees


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("W2 = [[1, 2], [3, 4]\nw1 = 0.1", "line 1: W2: A bracket is never closed"),
        ("w1 = 0.1\nW2 = [[1, 2],\n [3]]", "line 2: W2: The rows differ in length"),
        ("W2 = [1, 2, 3, 4]", "W2 is 4, and the scenario's is 2×2"),
        ("W2 = [[1, two], [3, 4]]", r"W2\[0, 1\]: 'two' is not a number"),
        ("W2 = [[1 ... 2]\n ...\n [3 ... 4]]", "left out"),
        ("W2 = []", "empty"),
        ("W2 = [[[1]]]", "at most 2 levels"),
        ("W3 = [[1, 2], [3, 4]]", "names no array"),
        ("W2[2, 1] = 1", r"no W2\[2, 1\]: W2 is 2×2. Its items count from 0"),
        ("W2(0, 1) = 1", "count from 1"),
        ("W2[1] = 1", r"no W2\[1\]"),
    ],
)
def test_bad_arrays(text, cause):
    with pytest.raises(InputError, match=cause):
        on_mazur(text)


def first_update(hidden):
    spec = problem("", 0, hidden=hidden)
    x, y = (np.array([row[key] for row in spec["data"]]) for key in ("x", "target"))
    start = {}
    for number, layer in enumerate(spec["layers"], 1):
        start |= {f"W{number}": np.array(layer["weights"]).T, f"b{number}": np.array(layer["bias"])}
    grads = gradients(start, x, y, None)[1]
    arrays = {name: start[name] - 0.3 * grads[name] / 6 for name in start}
    return spec, {"z1": x @ start["W1"] + start["b1"]} | arrays


@pytest.mark.parametrize("show", [str, repr, np.ndarray.tolist])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize("hidden", [3, 6, 12])
def test_whatever_numpy_prints_is_read(show, turn, hidden):
    spec, arrays = first_update(hidden)
    page = "\n".join(f"{name} = {show(turn(array))}" for name, array in arrays.items())
    verdict = verdict_on(spec, page.splitlines())
    assert verdict.agrees
    assert verdict.tally.compared == sum(array.size for array in arrays.values())


def test_an_index_that_fits_one_way_settles_its_array():
    spec, arrays = first_update(4)
    w, z = arrays["W1"], arrays["z1"]
    page = [f"W1[1, 0] = {w[0, 1]:.6f}", f"W1[3, 2] = {w[2, 3]:.6f}", f"b1[3] = {arrays['b1'][3]:.6f}"]
    assert verdict_on(spec, [f"z1[5, 1] = {z[5, 1]:.6f}", "row 2", f"z1 = {z[1]}", *page]).agrees
    assert verdict_on(spec, [f"W1[1, 0] = {w[1, 0]:.6f}", page[1]]).first.name == "W1[1, 0]"
