"""Timelines by name, slices, settings, and taking a trained network away."""

import json
from pathlib import Path

import numpy as np
import pytest

from deltastep.engine import InputError, Timeline, from_arrays, load, save

FLATS = """Floor area,Town,Rooms,Kind,Price
50,Leeds,2,flat,100
80,York,3,house,210
,Leeds,4,barn,300
65,Hull,2,flat,120
120,York,4,house,330
95,Hull,3,barn,180
"""


def trained_on_flats(last, inputs=("Floor area", "Town", "Rooms"), **data):
    Path("flats.csv").write_text(FLATS)
    data |= {
        "file": "flats.csv",
        "inputs": inputs,
        "scale": "standard",
        "categories": "Rooms",
        "gaps": "fill",
    }
    train = {"rate": 0.1, "epochs": 300}
    return Timeline({"layers": [last], "train": train, "data": data})[-1]


@pytest.mark.parametrize(
    "part",
    [np.s_[1:4], np.s_[:3], np.s_[-3:], np.s_[::5], np.s_[::-1], np.s_[6:2:-2], np.s_[5:99], np.s_[4:2]],
)
def test_a_slice_is_that_of_the_list_from_the_start(part):
    updates = Timeline("linear-neuron", {"train.epochs": 3, "expect": None, "notes": None})[part]
    assert [update["update"] for update in updates] == list(range(13))[part]
    assert len(updates) == len(range(13)[part])


def test_a_slice_runs_no_further_than_it_needs():
    timeline = Timeline("mazur", {"train.epochs": 10**11})
    assert timeline[1:4][1:][0]["w5"] == timeline[2]["w5"]
    assert timeline.reached <= 4


def test_a_slice_ends_where_the_run_does():
    timeline = Timeline("mazur", {"train.until": "mse < 0.1"})
    assert timeline[1:9999][-1].number == len(timeline) < 100


def test_settings_as_a_dictionary():
    settings = {
        "train.rate": np.float32(0.25),
        "train.decay": 1e-7,
        "train.decay_biases": True,
        "train.freeze": None,
        "train.schedule": {"every": 2, "times": 0.5},
        "layers.1.weights": np.array([[1, 2e-9], [3, 4]]),
        "layers.2": {"units": 2, "bias": None},
        "title": "[draft] \"one\", 'two'",
        "expect": None,
    }
    for scenario in (load("mazur", settings), load(load("mazur"), settings)):
        train = scenario.train
        assert (train.rate, train.decay, train.decay_biases, train.freeze) == (0.25, 1e-7, True, ())
        assert train.schedule == (2, 0.5)
        assert scenario.layers[0].weights.tolist() == [[1, 2e-9], [3, 4]]
        assert scenario.layers[1].bias is None
        assert scenario.title == settings["title"]
    with pytest.raises(InputError, match="Did you mean 'rate'"):
        load("mazur", {"train.rat": 1})


def test_weights_and_biases_are_arrays_of_ones_own():
    update = Timeline("mazur")[1]
    assert update.weights[1].round(9).tolist() == [[0.35891648, 0.408666186], [0.51130127, 0.561370121]]
    assert [each.tolist() for each in update.biases] == [[0.35, 0.35], [0.6, 0.6]]
    update.weights[0][:] = update.biases[0][:] = 0
    assert update.weights[0].all() and update.biases[0].all()


def test_a_threshold_is_a_negative_bias_and_none_is_zero():
    layers = [{"units": 2, "threshold": [1, 2]}, {"units": 1, "bias": None}]
    start = Timeline({"layers": layers, "train": {"rate": 1, "epochs": 1}, "data": [[1, 1]]})[0]
    assert [each.tolist() for each in start.biases] == [[-1, -2], [0]]


def test_the_exported_scaling_gives_the_same_answer_in_another_program(folder):
    end = trained_on_flats({"units": 1}, target="Price", scale_target=True)
    scaling = json.loads(json.dumps(end.scaling))
    assert scaling["columns"][0] == {"name": "Floor_area", "categories": [], "fill": 80}
    row = [80.0]
    for column, cell in zip(scaling["columns"][1:], ["York", "3"], strict=True):
        row += [cell == category for category in column["categories"]]
    scaled = (np.array(row) - scaling["centre"]) / scaling["spread"]
    price = (end.weights[0] @ scaled + end.biases[0]) * scaling["target_spread"] + scaling["target_centre"]
    assert price == pytest.approx(210, abs=1)
    named = {"town": "york", "Rooms": 3.0, "Floor area": 80, "Price": "ignored"}
    for same in ([80, "York", 3], ["80", "York", "3"], [None, "York", 3], [np.nan, "York", 3], named):
        assert end.predict_raw(same) == pytest.approx(price, rel=1e-14)
        assert end.predict_raw([same, same]).shape == (2, 1)


def test_classes_by_name(folder):
    end = trained_on_flats({"units": 3, "activation": "softmax"}, target="Kind")
    assert end.classify([[50, "Leeds", 2], [95, "Hull", 3]]) == ["flat", "barn"]
    columns = {"Town": ["Leeds", "Hull"], "Rooms": np.array([2, 3]), "Floor area": [50, 95]}
    assert end.classify(columns) == ["flat", "barn"]
    assert end.classify([120, "York", 4]) == "house"
    assert Timeline("perceptron-and")[-1].classify([[0, 1], [1, 1]]) == ["0", "1"]
    assert Timeline("perceptron-and")[-1].classify({"left": 1, "right": 1}) == "1"


@pytest.mark.parametrize(
    ("method", "rows", "words"),
    [
        ("predict_raw", [80, "Yrok", 3], "Row 1, Town: .*Did you mean 'York'"),
        ("predict_raw", [[80, "York", 3], [80, None, 3]], "Row 2 has no Town"),
        ("predict_raw", [np.inf, "York", 3], "not a finite number"),
        ("predict_raw", [80, "York"], "3 values, for Floor_area, Town and Rooms"),
        ("predict_raw", {"Town": "York"}, "'Floor_area' is missing"),
        ("predict", [80, "York", 3], "use predict_raw"),
        ("classify", [80, "York", 3], "not one class for each row"),
    ],
)
def test_rows_that_cannot_be_used(folder, method, rows, words):
    end = trained_on_flats({"units": 1}, target="Price", scale_target=True)
    with pytest.raises(ValueError, match=words):
        getattr(end, method)(rows)


def test_a_scenario_from_python_is_saved_to_the_bit(folder):
    draw = np.random.RandomState(0).randn
    scenario = from_arrays([draw(3, 2), draw(2)], "tanh", draw(5, 3), draw(5, 2), rate=0.1, epochs=4)
    save(load(scenario, {"train.momentum": 0.5}), "mine.yaml")
    assert dict(Timeline("mine.yaml")[-1]) == dict(Timeline(scenario, {"train.momentum": 0.5})[-1])
    with pytest.raises(InputError, match="overwrite=True"):
        save("mazur", "mine.yaml")
    save("mazur", "mine.yaml", overwrite=True)
    assert load("mine.yaml").title == load("mazur").title
