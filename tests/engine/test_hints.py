"""A first attempt at a scenario, and forms that are valid though unusual."""

import json

import pytest
from helpers import AND, XOR, command, neuron

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.analysis.expectations import check_expectations
from deltastep.engine.common.expression import condition
from deltastep.engine.run.search import search

PLAIN = "layers: [{units: 1}]\ntrain: {rate: 0.1, epochs: 2}\n"
ROW = "data: [{x: [1, 2], target: 1}]\n"


def loaded(folder, text):
    (folder / "s.yaml").write_text(text, "utf-8")
    return load("s.yaml")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("learning_rate: 0.05", "'train.rate'? It belongs under 'train', as in train: {rate: 0.05}"),
        ("Learning Rate: 0.05", "'train.rate'"),
        ("learnig_rate: 0.05", "'train.rate'"),
        ("lr: 0.05", "'train.rate'"),
        ("iterations: 50", "train: {epochs: 50}"),
        ("batch_size: 4", "train: {batch: 4}"),
        ("momentum: 0.9", "train: {momentum: 0.9}"),
        ("target: 1", "data: [{x: [0, 1], target: 1}]"),
        ("labels: [0, 1]", "as 'target'"),
        ("activation: tanh", "layers: [{units: 1, activation: tanh}]"),
        ("neurons: 3", "layers: [{units: 3}]"),
        ("csv: a.csv", "data: {file: a.csv}"),
        ("titel: x", "Did you mean 'title'"),
        ("colour: red", "Choose from"),
    ],
)
def test_an_unknown_key_is_sent_to_the_right_one(folder, line, hint):
    with pytest.raises(InputError) as refusal:
        loaded(folder, PLAIN + ROW + line)
    assert hint in str(refusal.value) and "line 4" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (PLAIN, "'data' is missing. Write it as in data: [{x: [0, 1], target: 1}]"),
        (PLAIN + "inputs: [2, 3]", "This key takes names"),
        ("layers: [2, 1]\ntrain: {rate: 1, epochs: 1}\n" + ROW, "layers: [{units: 1, activation: sigmoid}]"),
        ("layers: [{units: 1}]\ntrain: 100\n" + ROW, "train: {rate: 0.1, epochs: 100}"),
        (
            PLAIN.replace("units: 1", "units: 2, weights: [1, 2, 3, 4]") + ROW,
            "Did you mean [[1, 2], [3, 4]]?",
        ),
        (PLAIN.replace("}]", ", weights: [[1], [2], [3]]}]") + ROW, "1 row (one for each unit) of 2"),
        (PLAIN + "data: [{x: [100 200], target: 1}]", "could mean [100, 200] or 100200"),
    ],
)
def test_the_form_that_is_wanted_is_shown(folder, text, hint):
    with pytest.raises(InputError) as refusal:
        loaded(folder, text)
    assert hint in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["tour=[{at: 1, notes: Look.}]"], "Unknown key 'notes'. Did you mean 'note'?"),
        (["train.schedule={step_size: 10, times: 0.5}"], "Unknown key 'step_size'. Did you mean 'every'?"),
        (["train.optimizer=adam", "train.betas=[abc, 0.9]"], "'abc' is not a number."),
        (["train.optimizer=rmsprop", "train.alpha=abc"], "'abc' is not a number."),
        (["layers.1.weights={uniform: [abc, 0.5]}"], "'abc' is not a number."),
    ],
)
def test_one_slip_is_told_once_and_in_its_own_terms(settings, cause):
    with pytest.raises(InputError) as refusal:
        load("mazur", settings)
    assert [problem.cause for problem in refusal.value.problems] == [cause]


def test_spaced_thousands_are_one_number_where_other_rows_show_it(folder):
    scenario = loaded(folder, PLAIN + "data: [{x: [1 500], target: 1}, {x: [980], target: 1}]")
    assert scenario.data.x.tolist() == [[1500], [980]]


def test_valid_yaml_is_read(folder):
    assert loaded(folder, PLAIN + ROW + "notes: {1: Why?}").notes == {1: "Why?"}
    assert loaded(folder, json.dumps(neuron(AND) | {"title": "a 🙂"})).title == "a 🙂"
    layers = "layers: [&a {units: 3}, &b {units: 2, activation: tanh}, {<<: [*a, *b]}, {units: 1}]\n"
    merged = loaded(folder, layers + "train: {rate: 1, epochs: 1}\n" + ROW).layers[2]
    assert (len(merged.units), merged.activation) == (3, "tanh")


def test_in_python_a_bias_of_none_is_no_bias():
    assert "b" not in Timeline(load(neuron(AND, layer={"bias": None})))[1]


def test_in_a_batch_until_and_expect_need_every_row_and_a_breakpoint_any():
    spec = neuron(XOR, epochs=100, layer={"activation": "step"}, batch="all", until="error_o1 == 0")
    spec["expect"] = [{"at": 1, "that": ["abs(error_o1) < 0.01", "abs(error_o1) <= 1"], "values": {"x1": 0}}]
    timeline = Timeline(load(spec))
    assert (len(timeline), timeline.ending) == (100, "finished")
    outcomes = [(each.holds, each.found) for each in check_expectations(timeline)]
    assert (
        outcomes[:2] == [(False, "x1 is 1 on row 2"), (False, "error_o1 is -1 on row 1")] and outcomes[2][0]
    )
    assert search(timeline, [condition("error_o1 == 0", timeline.layout.spell)], 0)[0] == 1
    learned = Timeline(load(spec | {"data": AND}))
    assert (learned[-1]["update"] < 100, learned.ending) == (True, "until")
    assert [line["error_o1"] for line in learned[-1].lines] == [0] * 4


def test_reversed_gives_the_same_updates_from_the_end():
    assert [update.number for update in reversed(Timeline(load(neuron(AND, epochs=1))))] == [4, 3, 2, 1]


def test_a_regression_on_the_one_target_1_shows_no_accuracy(folder):
    loaded(folder, PLAIN + ROW + "expect: [{at: 0, that: [accuracy == 0]}]")
    result = command("run", "s.yaml")
    assert result.code == 0 and "\naccuracy" not in result.out


def test_the_markdown_uses_no_macro_that_github_refuses():
    page = command("explain", "mazur", "--format", "markdown").out
    assert r"\mathrm{exp}" in page and "operatorname" not in page
