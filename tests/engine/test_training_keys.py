"""The optimisers' settings and names, starting weights, and networks that only run forward."""

import csv
import io
import json
import math

import numpy as np
import pytest
from helpers import XOR, command, neuron

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.common.expression import condition
from deltastep.engine.model.parts import Edit
from deltastep.engine.run.search import search

ROWS = [{"x": [1, 2], "target": 3}, {"x": [1, 0], "target": 1}]
SETTINGS = {"momentum": 0.5, "dampening": 0.5, "momentum_form": "velocity"}
SETTINGS |= {"betas": [0.8, 0.9], "alpha": 0.9, "eps": 1e-6}
# The arguments of each class in torch.optim. Its Nesterov refuses a dampening.
USED = {
    "sgd": {"momentum", "dampening", "momentum_form"},
    "nesterov": {"momentum"},
    "adagrad": {"eps"},
    "rmsprop": {"momentum", "alpha", "eps"},
    "adam": {"betas", "eps"},
    "adamw": {"betas", "eps"},
}


def trained_by(optimizer, **train):
    needed = {"momentum": 0.9} if optimizer == "nesterov" else {}
    return neuron(ROWS, optimizer=optimizer, **(needed | train))


@pytest.mark.parametrize("key", SETTINGS)
@pytest.mark.parametrize("optimizer", USED)
def test_a_setting_is_taken_only_by_the_optimizers_that_use_it(optimizer, key):
    spec = trained_by(optimizer, **{key: SETTINGS[key]})
    if key in USED[optimizer]:
        assert Timeline(load(spec))[1]["delta_w1"] > 0
    else:
        with pytest.raises(InputError, match=key):
            load(spec)


@pytest.mark.parametrize(
    ("train", "key"),
    [
        ({"optimizer": "adam", "betas": [0.9, 1]}, "betas"),
        ({"optimizer": "adam", "betas": [-0.1, 0.9]}, "betas"),
        ({"optimizer": "adam", "betas": [0.9]}, "betas"),
        ({"optimizer": "adam", "eps": -1}, "eps"),
        ({"optimizer": "rmsprop", "alpha": -0.5}, "alpha"),
        ({"optimizer": "rmsprop", "alpha": 1.5}, "alpha"),
        ({"optimizer": "adamm"}, "adam"),
        ({"l1": -1}, "l1"),
        ({"rate": -1}, "rate"),
        ({"schedule": {"every": 0, "times": 0.5}}, "every"),
        ({"schedule": {"every": 2, "times": -1}}, "times"),
        ({"schedule": {"every": 2}}, "times"),
    ],
    ids=str,
)
def test_a_setting_out_of_range_is_refused(train, key):
    with pytest.raises(InputError, match=key):
        load(neuron(ROWS, **train))


def test_an_edit_of_a_setting_that_the_optimizer_does_not_use_is_refused():
    with pytest.raises(InputError, match="momentum"):
        load(trained_by("adam") | {"edits": [{"after": 1, "set": {"train.momentum": 0.5}}]})


def starting_weights(form, inputs, units):
    layer = {"units": units, "weights": form}
    start = Timeline(load(neuron([{"x": [1] * inputs, "target": [0] * units}], layer=layer)))[0]
    return np.array([start[f"w{number + 1}"] for number in range(inputs * units)])


@pytest.mark.parametrize(("inputs", "units"), [(200, 25), (25, 200)])
def test_he_weights_are_normal_and_scaled_by_the_inputs(inputs, units):
    scaled = starting_weights("he", inputs, units) / math.sqrt(2 / inputs)
    assert (scaled.mean(), scaled.std()) == pytest.approx((0, 1), abs=0.05)
    assert (np.abs(scaled) > 2).mean() == pytest.approx(0.0455, abs=0.012)  # a uniform has none out there


def test_glorot_weights_are_uniform_also_for_a_single_layer():
    scaled = starting_weights("glorot", 200, 25) / math.sqrt(6 / 225)
    assert 0.99 < np.abs(scaled).max() <= 1
    assert scaled.std() == pytest.approx(1 / math.sqrt(3), abs=0.02)


def xor_by_hand(activation, rate):
    off = {"step": 0, "sign": -1}[activation]
    layers = [
        {"units": 2, "activation": activation, "weights": [[1, 1], [1, 1]], "threshold": [0.5, 1.5]},
        {"units": 1, "activation": activation, "weights": [[1, -1]], "threshold": 0.5},
    ]
    rows = [row | {"target": row["target"] or off} for row in XOR]
    return neuron(rows, rate=rate, epochs=2) | {"layers": layers}


@pytest.mark.parametrize(("activation", "outs"), [("step", [0, 1, 1, 0]), ("sign", [-1, 1, 1, -1])])
def test_threshold_units_compute_xor_at_rate_zero(activation, outs):
    timeline = Timeline(load(xor_by_hand(activation, rate=0)))
    assert [update["out_o1"] for update in timeline] == outs * 2
    assert (timeline[-1]["mse"], timeline[-1]["accuracy"]) == (0, 1)


def test_nothing_moves_at_rate_zero_even_where_the_answer_is_wrong():
    timeline = Timeline(load(xor_by_hand("step", rate=0), ["data.4.target=1"]))
    names = [parameter.name for parameter in timeline.layout.parameters()]
    assert timeline[-1]["error_o1"] == 1
    assert [timeline[-1][name] for name in names] == [timeline[0][name] for name in names]
    assert set(timeline[-1]["unchanged"]) == set(names)


def test_hidden_threshold_units_cannot_be_trained():
    with pytest.raises(InputError, match="step"):
        load(xor_by_hand("step", rate=0.1))
    with pytest.raises(InputError, match="rate"):
        load(xor_by_hand("step", rate=0) | {"edits": [{"after": 1, "set": {"train.rate": 0.1}}]})


def test_a_trace_has_the_rate_the_state_and_the_mean_loss(folder):
    spec = trained_by("adam", schedule={"every": 1, "times": 0.5})
    (folder / "s.json").write_text(json.dumps(spec))
    text = command("trace", "s.json", "--to", 5, "--format", "csv", "--only", "rate,m_w2,v_w2,mean_loss").out
    lines = [{name: float(cell) for name, cell in line.items()} for line in csv.DictReader(io.StringIO(text))]
    assert [line["rate"] for line in lines] == [0.1, 0.1, 0.05, 0.05, 0.025]
    # grad_w2 is −6, then 0. After update 1 every parameter is 0.1, so the errors are 2.6 and 0.8.
    assert [line["m_w2"] for line in lines[:2]] == pytest.approx([-0.6, -0.54])
    assert [line["v_w2"] for line in lines[:2]] == pytest.approx([0.036, 0.035964])
    assert lines[0]["mean_loss"] == pytest.approx((2.6**2 + 0.8**2) / 4)


@pytest.mark.parametrize("text", ["rate < 0.01", "m_w2 > 0", "v_b < prev(v_b)", "mean_loss < 0.001"])
def test_a_breakpoint_on_a_new_name_stops_where_stepping_does(text):
    scenario = load(trained_by("adam", epochs=200, schedule={"every": 30, "times": 0.5}))
    values = Timeline(scenario).arrays(["rate", "m_w2", "v_b", "mean_loss"])
    holds = {
        "rate": values["rate"] < 0.01,
        "m_w2": values["m_w2"] > 0,
        "v_b": np.diff(values["v_b"], prepend=0) < 0,
        "mean_loss": values["mean_loss"] < 0.001,
    }[text.split()[0]]
    timeline = Timeline(scenario)
    assert search(timeline, [condition(text, timeline.layout.spell)], 0)[0] == values["update"][holds][0]


@pytest.mark.parametrize("optimizer", USED)
@pytest.mark.parametrize("after", [0, 3, 1500])
def test_an_edit_that_changes_nothing_keeps_the_state_and_the_schedule(optimizer, after):
    spec = trained_by(optimizer, rate=0.001, epochs=800, schedule={"every": 1, "times": 0.999})
    original = Timeline(load(spec))
    wanted = dict(original[-1])
    assert dict(original.edited([Edit(after, "w1", original[after]["w1"])])[-1]) == wanted


@pytest.mark.parametrize("name", ["rate", "mean_loss", "m_w1", "v_b"])
def test_an_input_keeps_its_name_where_a_value_has_it_too(name):
    update = Timeline(load(trained_by("adam") | {"inputs": ["first", name]}))[1]
    assert update[name] == 2


def test_adam_moves_a_weight_whose_input_is_zero_and_adagrad_does_not():
    assert Timeline(load(trained_by("adam")))[2]["unchanged"] == {}
    assert Timeline(load(trained_by("adagrad")))[2]["unchanged"] == {"w2": "zero_input"}
