import pytest
from helpers import neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.explain.parameters import remark
from deltastep.engine.run.trace import trace

ROW = [{"x": [1, 0], "target": 1}]


def deep(hidden, outgoing, target):
    layers = [{"units": 1, **hidden}, {"units": len(outgoing), "weights": outgoing}]
    return neuron([{"x": 1, "target": target}]) | {"layers": layers}


@pytest.mark.parametrize(
    ("spec", "wanted"),
    [
        (neuron(ROW), {"w2": "zero_input"}),
        (neuron(ROW, freeze=["w2", "b"]), {"w2": "frozen", "b": "frozen"}),
        (neuron(ROW, layer={"bias": 1}), {"w1": "zero_error", "w2": "zero_input", "b": "zero_error"}),
        (
            neuron(ROW, layer={"activation": "relu"}),
            {"w1": "flat_activation", "w2": "zero_input", "b": "flat_activation"},
        ),
        (deep({"weights": [[1]]}, [[0]], 1), {"w1": "no_signal", "b_h1": "no_signal"}),
        (deep({"weights": [[1]]}, [[1], [1]], [2, 0]), {"w1": "cancelled", "b_h1": "cancelled"}),
        (neuron([{"x": 1, "target": 1}, {"x": -1, "target": 1}], batch=2), {"w1": "cancelled"}),
        (neuron([{"x": 1e-30, "target": 2}], layer={"weights": [[1]]}), {"w1": "too_small"}),
        (neuron(ROW, layer={"weights": [[0, 1]]}, decay=0.1), {}),
    ],
)
def test_reasons(spec, wanted):
    assert Timeline(load(spec))[1]["unchanged"] == wanted


def test_momentum_moves_a_weight_whose_input_is_zero_and_says_so():
    timeline = Timeline(load("linear-neuron", ["train.momentum=0.5"]))
    assert timeline[3]["delta_w1"] == 0.5 * timeline[2]["delta_w1"]
    assert remark(timeline[3], timeline.layout.parameter(0)) == "x1 is 0, but momentum moves it"


@pytest.mark.parametrize("seed", range(40))
def test_exactly_those_that_stayed_have_a_reason_also_in_a_trace(seed):
    timeline = Timeline(load(random_scenario(seed) | {"edits": [{"after": 2, "set": {"w1": 0}}]}))
    for part in trace(timeline, ["update", "unchanged"], 1, 6):
        for number, reasons in zip(*part, strict=True):
            update = timeline[int(number)]
            stayed = {p.name for p in timeline.layout.parameters() if update[p.name] == update.start_value(p)}
            assert dict(reasons) == update["unchanged"]
            assert set(update["unchanged"]) == stayed
