"""Arrays in scenarios: .npy files, plain rows, all rows at once, and large arrays from Python."""

import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from numpy.lib import format as npy_format
from ruamel.yaml import YAML

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.files.loading import with_settings
from deltastep.engine.files.reading.schema import json_schema
from deltastep.engine.files.saving import WouldOverwrite, as_bytes, save
from deltastep.engine.model.parts import Edit

RANDOM = np.random.RandomState(0)
W1, B1, W2 = RANDOM.randn(3, 2), RANDOM.randn(3), RANDOM.randn(1, 3)
X = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
Y = np.array([[0.0], [1], [1], [0]])
TRAIN = "train: {rate: 0.5, epochs: 3}\n"
SETTINGS = ["train.rate=0.1", "train.epochs=1"]
FROM_FILES = f"""\
layers:
  - {{units: 3, activation: tanh, weights: {{file: W1.npy}}, bias: {{file: b1.npy}}}}  # mine
  - {{units: 1, weights: {{file: W2.npy}}}}
{TRAIN}data: {{x: {{file: X.npy}}, target: {{file: y.npy}}}}
test: {{x: {{file: X.npy}}}}
"""


def written(folder, text=FROM_FILES, **arrays):
    for name, array in ({"W1": W1, "b1": B1, "W2": W2, "X": X, "y": Y} | arrays).items():
        if isinstance(array, bytes):
            (folder / f"{name}.npy").write_bytes(array)
        elif array is not None:
            np.save(folder / f"{name}.npy", array)
    (folder / "net.yaml").write_text(text)
    return folder / "net.yaml"


def refusal(scenario, *settings):
    with pytest.raises(InputError) as caught:
        load(scenario, settings)
    return str(caught.value)


def header(shape):
    stream = io.BytesIO()
    npy_format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return stream.getvalue()


@pytest.mark.parametrize(
    "arrays",
    [
        {},
        {"W1": W1.T, "W2": W2.T, "b1": B1[None]},
        {"W1": np.asfortranarray(W1), "W2": W2[0], "b1": B1[:, None], "y": Y[:, 0]},
        {"W1": W1.astype(">f8"), "X": X.astype(np.uint8), "y": Y.astype(bool)},
        {"X": X.T, "y": Y.T},
        {"X": X.reshape(4, 1, 2)},
    ],
)
def test_files_give_the_same_network_however_they_are_laid_out(tmp_path, arrays):
    scenario = load(written(tmp_path, **arrays))
    first, second = scenario.layers
    for found, wanted in [(first.weights, W1), (first.bias, B1), (second.weights, W2)]:
        assert np.array_equal(found, wanted)
    assert np.array_equal(scenario.data.x, X)
    assert np.array_equal(scenario.data.targets, Y)
    assert np.array_equal(scenario.test.x, X)
    by_hand = (W2 @ np.tanh(W1 @ X[0] + B1))[0]
    assert Timeline(scenario)[1]["out_o1"] == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (None, "There is no file 'W1.npy'"),
        (np.zeros((3, 4)), "is 3 × 4, and the layer needs 3 rows (one for each unit) of 2 numbers"),
        (np.zeros(6), "is 6, and the layer needs"),
        (np.array([W1, B1, None], dtype=object), "holds Python objects, which are never loaded"),
        (np.array([[0, 1], [np.nan, 2], [3, 4]]), "holds nan at [1, 0]"),
        (W1.astype(complex), "'complex128', and not real numbers"),
        (np.array(["a"]), "not real numbers"),
        (np.zeros((0, 2)), "holds no numbers"),
        (b"", "is not a .npy file"),
        (b"0.1 0.2\n0.3 0.4\n", "is not a .npy file"),
        (pickle.dumps(W1), "is not a .npy file"),
        (b"PK\x03\x04", "is an archive"),
        (header((10**12, 10**12)), "more than the limit of 50,000,000"),
        (header((3, 2)) + bytes(40), "is cut short"),
        (2 * (header((3, 2)) + bytes(48)), "goes on after its array"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_told_with_its_line(tmp_path, array, cause):
    message = refusal(written(tmp_path, W1=array))
    assert "net.yaml, line 2: layers.1.weights: " in message
    assert cause in message
    assert "\n" not in message


def test_a_square_file_has_a_row_for_each_unit_unless_that_is_in_doubt(tmp_path):
    square = np.array([[1.0, 2], [3, 4]])
    text = FROM_FILES.replace("units: 3", "units: 2")
    path = written(tmp_path, text, W1=square, b1=np.zeros(2), W2=np.ones((1, 2)))
    assert np.array_equal(load(path).layers[0].weights, square)
    np.save(tmp_path / "W2.npy", np.ones((2, 1)))
    assert "'W1.npy' is square" in refusal(path)
    assert np.array_equal(load(path, "layers.1.weights.rows=inputs").layers[0].weights, square.T)
    assert np.array_equal(load(path, "layers.1.weights.rows=units").layers[0].weights, square)


ROW_FORMS = [
    "[[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]",
    "\n  - [0, 0, 0]\n  - {x: [0, 1], target: 1}\n  - [1, 0, 1]  # mine\n  - [1,1,0]",
    "{x: [[0, 0], [0, 1], [1, 0], [1, 1]], target: [0, 1, 1, 0]}",
    "\n  X: [[0, 0], [0, 1], [1, 0], [1, 1]]\n  target: [[0], [1], [1], [0]]",
    "{x: {file: X.npy}, target: [0, 1, 1, 0]}",
]


@pytest.mark.parametrize("rows", ROW_FORMS)
def test_every_form_of_rows_loads_and_is_saved_as_it_was(tmp_path, rows):
    text = f"layers: [{{units: 1}}]\n{TRAIN}data: {rows}\ntest: {rows}\n"
    path = written(tmp_path, text)
    Draft202012Validator(json_schema()).validate(YAML(typ="safe").load(text))
    scenario = with_settings(load(path), ["train.rate=0.5"])
    for found in (scenario.data, scenario.test):
        assert np.array_equal(found.x, X)
        assert np.array_equal(found.targets, Y)
    save(replace(scenario, edits=(Edit(0, "data.2.target", 0.5),)), path)
    assert path.read_text() == text + "edits:\n  - {after: 0, set: {data.2.target: 0.5}}\n"


def test_a_plain_test_row_may_leave_out_its_target():
    scenario = load({"layers": {"units": 1}, "data": [[0, 1, 1]], "test": [[2, 3], [4, 5, 6]]}, SETTINGS)
    assert scenario.test.x.tolist() == [[2, 3], [4, 5]]
    assert scenario.test.answered.targets.tolist() == [[6]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            "\n- [0, 1, 1]\n- [0, 1]\n- [1, 1, 0]",
            "line 5: data.2: It has 2 numbers for 2 inputs and then 1 target",
        ),
        ("[[1]]", "data.1: It has 1 number for 1 input and then 1 target"),
        ("[[0, one, 1]]", "data.1.2: 'one' is not a number"),
        ("{x: [[0, 1], [1, 1], [1, 0]], target: [1, 0]}", "'x' has 3 rows, and 'target' has 2"),
        ("{x: [0, 1], target: 1}", "as in x: [[0, 1]]"),
        ("{x: [[0, 1], [1], [1, 0]], target: [1, 0, 1]}", "data.x.2: It has 1 number, and the rows need 2"),
        ("{x: [[0, 1]]}", "'target' is missing"),
        ("{x: [[0, 1]], y: [1]}", "Did you mean 'target'?"),
        ("{x: [[0, 1]], target: [[1, 0]]}", "a number for each of 1 output unit"),
        ("{x: [], target: []}", "It needs at least 1"),
        ("{x: [[]], target: [1]}", "It has 0 numbers"),
        ("{x: {path: X.npy}, target: [1]}", "Did you mean 'file'?"),
        ("{x: X.npy, target: y.npy}", "{file: X.npy}"),
        ("{file: X.npy}", "{x: {file: X.npy}, target: {file: y.npy}}"),
    ],
)
def test_bad_rows_are_told(tmp_path, rows, cause):
    assert cause in refusal(written(tmp_path, f"layers: [{{units: 1}}]\n{TRAIN}data: {rows}\n"))


def test_a_file_named_without_its_key_gets_the_form(tmp_path):
    assert "{file: W1.npy}" in refusal(written(tmp_path, FROM_FILES.replace("{file: W1.npy}", "W1.npy")))


def test_the_editor_schema_takes_files():
    Draft202012Validator(json_schema()).validate(YAML(typ="safe").load(FROM_FILES))


def test_saving_elsewhere_keeps_the_files_and_an_edited_start(tmp_path):
    path = written(tmp_path)
    (tmp_path / "other").mkdir()
    edited = replace(load(path), edits=(Edit(0, "w2", 0.25),))
    saved = save(edited, tmp_path / "other" / "copy.yaml")
    assert saved.source.text.startswith(FROM_FILES.replace("file: ", "file: ../"))
    assert Timeline(saved)[-1]["w2"] == Timeline(edited)[-1]["w2"]
    assert np.array_equal(np.load(tmp_path / "W1.npy"), W1)
    with pytest.raises(InputError, match="data file"):
        save(edited, tmp_path / "W1.npy")


def test_a_changed_array_stops_a_save_but_not_a_setting(tmp_path):
    path = written(tmp_path)
    scenario = load(path)
    np.save(tmp_path / "W1.npy", W1 + 1)
    assert np.array_equal(with_settings(scenario, ["train.rate=1"]).layers[0].weights, W1)
    with pytest.raises(InputError, match=r"another layers\.1\.weights"):
        save(scenario, path)


def large(**changes):
    random = np.random.RandomState(1)
    layers = [{"units": 50, "weights": random.randn(50, 60).astype(np.float32)}, {"units": 2}]
    data = {"x": random.randn(100, 60), "target": random.randn(100, 2)}
    return {"layers": layers, "train": {"rate": 0.001, "epochs": 1}, "data": data} | changes


def test_large_arrays_mean_what_their_lists_do_and_are_copied():
    keys = large(test=np.ones((40, 62)))
    scenario = load(keys)
    as_lists = load(json.loads(json.dumps(keys, default=np.ndarray.tolist)))
    keys["data"]["x"][:] = 0
    for name in ("w1", "w3100", "test_mse"):
        assert Timeline(scenario)[-1][name] == Timeline(as_lists)[-1][name]
    assert load(keys, "layers.1.weights.2.3=7").layers[0].weights[1, 2] == 7


def test_faults_in_large_arrays_are_told():
    keys = large()
    keys["layers"][0]["weights"] = keys["layers"][0]["weights"].T
    assert "Its shape is 60 × 50" in refusal(keys)
    keys["data"]["x"][7, 3] = np.inf
    assert "data.x: It holds inf at [7, 3]" in refusal(keys)
    assert "numpy.eye(2)[target]" in refusal(large(data={"x": np.ones((99, 60)), "target": np.ones(99, int)}))


def test_large_arrays_are_saved_beside_the_scenario_and_over_nothing(tmp_path):
    scenario = load(large(test=np.ones((40, 62))))
    path = tmp_path / "big.yaml"
    path.write_text("other work")
    (tmp_path / "big-W1.npy").write_text("mine")
    with pytest.raises(WouldOverwrite):
        save(scenario, path, only_over=[])
    assert len(list(tmp_path.iterdir())) == 2
    save(scenario, path)
    save(scenario, path)
    files = sorted(file.name for file in tmp_path.glob("*.npy"))
    assert files == ["big-W1-2.npy", "big-W1.npy", "big-data-x.npy", "big-test-target.npy", "big-test-x.npy"]
    assert (tmp_path / "big-W1.npy").read_text() == "mine"
    assert Timeline(load(path))[-1]["w1"] == Timeline(scenario)[-1]["w1"]
    path.write_bytes(as_bytes(scenario, tmp_path))
    assert Timeline(load(path))[-1]["w1"] == Timeline(scenario)[-1]["w1"]
