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
        for number, reasons in zip(part.columns[0, part.firsts], part.unchanged, strict=True):
            update = timeline[int(number)]
            stayed = {p.name for p in timeline.layout.parameters() if update[p.name] == update.start_value(p)}
            assert dict(reasons) == update["unchanged"]
            assert set(update["unchanged"]) == stayed


@pytest.mark.parametrize("batch", [1, 2, 3, 69, 70])  # 3 and 69 leave one row for an epoch's last batch
@pytest.mark.parametrize("extra", [{}, {"momentum": 0.5}, {"freeze": ["w1"]}, {"rate": 0}])
def test_a_batched_trace_gives_each_update_its_own_reasons(batch, extra):
    rows = [{"x": [(-1) ** row, row % 3 * 1e-30, row % 4 == 0], "target": row // 2 % 2} for row in range(70)]
    spec = neuron([row | {"x": list(map(float, row["x"]))} for row in rows], batch=batch, epochs=15, **extra)
    hidden = {"units": 3, "activation": "relu", "bias": [-9, 0, 9]}
    spec |= {"layers": [hidden, {"units": 1}], "edits": [{"after": 4, "set": {"w12": 0}}]}
    timeline = Timeline(load(spec))
    parts = list(trace(timeline, ["unchanged"], 0, 300))
    traced = [dict(reasons) for part in parts for reasons in part.unchanged]
    assert traced == [update.unchanged for update in timeline[:301]]
    assert any(traced)
