"""A log's own rows take the place of the scenario's batch, and that lets no mistake through."""

import json
import random
import re

import numpy as np
import pytest
from buggy_logs import causes, verdict_on
from helpers import random_scenario
from textbook import Textbook
from vectorised import gradients, problem

from deltastep.engine import InputError
from deltastep.engine.checking import judging, reading, report
from deltastep.engine.checking.causes import Findings


def scenario(batch=2, **train):
    spec = problem("", 0, rows=7)
    spec["train"] |= {"batch": batch} | train
    return spec


def shuffled(size=2, epochs=3):
    generator = np.random.default_rng(1)
    orders = [generator.permutation(7) for _ in range(epochs)]
    return [order[at : at + size] for order in orders for at in range(0, 7, size)]


def log(spec, batches, names="rows", bug=None, inputs=None, targets=None, real=np.float64):
    """Plain descent with the scenario's momentum and schedule, on the batches given."""
    x, y = (np.array([row[key] for row in spec["data"]], real) for key in ("x", "target"))
    train = spec["train"]
    weights = {}
    for number, layer in enumerate(spec["layers"], 1):
        weights[f"W{number}"] = np.array(layer["weights"], real).T
        weights[f"b{number}"] = np.array(layer["bias"], real)
    steps = dict.fromkeys(weights, 0)
    lines = []
    for done, rows in enumerate(batches):
        own_x = inputs(x, rows) if inputs else x[rows]
        own_y = targets(y, rows) if targets else y[rows]
        rate = train["rate"] * (0.5 ** (done // 4) if "schedule" in train else 1)
        loss, grads = gradients(weights, own_x, own_y, bug)
        for name in weights:
            steps[name] = train["momentum"] * steps[name] - rate * grads[name] / len(own_x)
            weights[name] = weights[name] + steps[name]
        named = {
            "rows": {"rows": np.add(rows, 1)},
            "arrays": {"x": own_x, "target": own_y},
            "columns": {"x": own_x.T, "target": own_y.T},
            "rounded": {"x": own_x.round(4), "target": own_y.round(4)},
            "x": {"x": own_x},
        }
        lines.append({"update": done + 1, "loss": float(loss)} | named[names] | weights)
    return lines


def judged(spec, lines):
    return verdict_on(spec, [json.dumps(line, default=np.ndarray.tolist) for line in lines])


@pytest.mark.parametrize("names", ["rows", "arrays", "columns", "rounded", "x"])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 7])
def test_a_program_that_shuffles_in_its_own_way_agrees(names, size):
    spec = scenario(size, order="shuffled", momentum=0.5)
    verdict = judged(spec, log(spec, shuffled(size), names))
    assert verdict.agrees
    assert "Took your own batch" in report.summary(verdict)
    assert "does not have" not in report.summary(verdict)


@pytest.mark.parametrize("names", ["rows", "arrays"])
def test_so_does_a_long_float32_run_that_is_read_in_parts(monkeypatch, names):
    monkeypatch.setattr(reading, "PART_CLAIMS", 50)
    monkeypatch.setattr("deltastep.engine.checking.logs.PART_CHARACTERS", 2000)
    spec = scenario(schedule={"every": 1, "times": 0.5})
    assert judged(spec, log(spec, shuffled(epochs=8), names, real=np.float32)).agrees


@pytest.mark.parametrize("seed", range(30))
def test_any_network_and_optimiser_agrees_on_its_own_rows_until_a_weight_is_moved(monkeypatch, seed):
    spec = random_scenario(seed, smooth=True)
    book = Textbook(spec)
    generator = random.Random(seed)
    size = len(book.batches()[0])
    lines = []
    for _ in range(4):
        order = generator.sample(range(len(book.rows)), len(book.rows))
        for at in range(0, len(order), size):
            batch = [book.rows[row] for row in order[at : at + size]]
            as_rows = {"rows": [row + 1 for row in order[at : at + size]]}
            as_arrays = {"x": [x for x, _ in batch], "target": [target for _, target in batch]}
            values = book.update(batch)
            kept = {name: value for name, value in values.items() if re.match("loss|w|b|theta|[mv]_", name)}
            lines.append({"update": len(lines) + 1} | (as_rows if seed % 2 else as_arrays) | kept)
    assert judged(spec, lines).verdict != "differs"
    # No cause explains this, and trying them all takes seconds.
    monkeypatch.setattr(judging, "find_causes", lambda *_: Findings([]))
    lines[-1]["w1"] += 0.01 * max(abs(lines[-1]["w1"]), 1)
    verdict = judged(spec, lines)
    assert (verdict.first.name, verdict.first.update) == ("w1", len(lines))
    assert verdict.update["w1"] == pytest.approx(values["w1"], rel=1e-6)


def test_batches_of_another_size_or_of_other_rows_are_taken_and_told():
    spec = scenario()
    verdict = judged(spec, log(spec, shuffled(5), "arrays", inputs=lambda x, rows: x[rows] + 0.1))
    assert verdict.agrees
    assert "Its size is 2 or 5, where train.batch is 2" in report.summary(verdict)
    assert "In 6 updates it holds rows that the scenario does not have" in report.summary(verdict)


def test_a_line_without_a_batch_has_the_scenarios():
    spec = scenario()
    lines = log(spec, [[0, 1], [6, 2], [4, 5], [6]])
    assert judged(spec, [line if line["update"] == 2 else line | {"rows": None} for line in lines]).agrees


def test_a_table_names_single_rows():
    spec = scenario(1)
    cells = [f"{line['update']},{line['rows'][0]},{line['loss']}" for line in log(spec, shuffled(1))]
    assert verdict_on(spec, ["update,rows,loss", *cells]).agrees
    counted = [line | {"rows": 2} for line in log(scenario(), [[0, 1], [2, 3]])]
    assert "Ignored 'rows'" in report.summary(judged(scenario(), counted))


@pytest.mark.parametrize("names", ["rows", "arrays"])
@pytest.mark.parametrize("offset", [0, 0.1])
def test_a_mistake_is_named_and_the_calculation_is_of_the_own_rows(names, offset):
    spec = scenario()
    inputs = (lambda x, rows: x[rows] + offset) if names == "arrays" else None
    right = log(spec, shuffled(), names, inputs=inputs)
    wrong = log(spec, shuffled(), names, "slope_of_the_output", inputs=inputs)
    assert "wrong_layer_slope" in causes(judged(spec, wrong))
    correct = right[2]["W2"][1, 0]
    right[2]["W2"] = right[2]["W2"] + [[0], [0.25], [0], [0]]
    verdict = judged(spec, right[:3])
    assert (verdict.first.update, verdict.first.name) == (3, "W2[1, 0]")
    assert verdict.update["w14"] == pytest.approx(correct, abs=1e-12)
    heading, calculation = re.search(
        r"(?s)(The right calc.*?)\n(.*?)\n\n", "\n".join(report.lines(verdict))
    ).groups()
    first, second = shuffled()[2] + 1
    assert ("your x and target" if inputs and offset else f"your rows {first} and {second}") in heading
    assert f"{abs(correct):.9f}" in calculation


@pytest.mark.parametrize("names", ["rows", "arrays"])
def test_a_batch_that_never_moves_on_does_not_pass(names):
    spec = scenario()
    assert causes(judged(spec, log(spec, 5 * [[0, 1]], names))) == ["same_batch"]
    verdict = judged(spec, log(spec, 5 * [[4, 2]], names))
    assert verdict.verdict == "inconclusive"
    assert "same batch" in report.summary(verdict)


def test_targets_that_were_not_shuffled_with_their_inputs_do_not_pass():
    spec = scenario()
    verdict = judged(spec, log(spec, shuffled(), "arrays", targets=lambda y, rows: y[: len(rows)]))
    assert verdict.first.name.startswith("target[")


def test_rows_that_were_named_but_not_used_do_not_pass():
    spec = scenario()
    lines = log(
        spec, shuffled(), inputs=lambda x, rows: x[: len(rows)], targets=lambda y, rows: y[: len(rows)]
    )
    assert causes(judged(spec, lines))[0] == "same_batch"


def test_rows_that_are_never_taken_are_told():
    spec = scenario()
    assert "never take 3 of the 7 rows" in report.summary(judged(spec, log(spec, 2 * [[1, 0], [3, 2]])))


def test_updates_that_are_left_out_leave_it_open_unless_their_rows_are_given():
    spec = scenario()
    lines = log(spec, shuffled())
    assert judged(spec, lines[3::4]).verdict == "inconclusive"
    rows_only = [{key: line[key] for key in ("update", "rows")} for line in lines]
    assert judged(spec, [*rows_only[:-1], lines[-1]]).agrees
    whole = scenario(7)
    assert judged(whole, log(whole, shuffled(7, 8), bug="slope_in_place")[3::4]).verdict == "differs"


def test_counting_from_0_is_told():
    spec = scenario()
    lines = log(spec, shuffled())
    with pytest.raises(InputError, match=r"log, line \d+: There is no row 0: `rows` counts from 1"):
        judged(spec, [line | {"rows": line["rows"] - 1} for line in lines])
    verdict = judged(spec, [line | {"update": line["update"] - 1} for line in lines])
    assert "counted the updates from 0" in report.summary(verdict)
