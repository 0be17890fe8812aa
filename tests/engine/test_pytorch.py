"""Agreement with PyTorch, whose figures tests/pytorch/make_figures.py stored."""

import contextlib
import json

import pytest
from helpers import TESTS, uncompiled
from textbook import Textbook

from deltastep.engine import Timeline, load

WITHIN = 1e-12
FIGURES = [json.loads(line) for line in (TESTS / "pytorch" / "figures.jsonl").read_text("utf-8").splitlines()]


def by_a_jump(timeline):
    return {len(timeline): timeline[-1]}


def by_single_steps(timeline):
    return {update["update"]: update for update in timeline}


def going_back(timeline):
    return {update["update"]: update for update in reversed(timeline)}


def differences(case, updates):
    """How far each value is from PyTorch's, in the updates given by number. The last must be among them."""
    end = updates[case["end"]["update"]]
    found = {name: abs(end[name] - wanted) for name, wanted in case["end"].items()}
    for number, wanted in case["losses"].items():
        if int(number) in updates:
            found[f"loss {number}"] = abs(updates[int(number)]["loss"] - wanted)
    return found


def too_far(found):
    return {name: difference for name, difference in found.items() if not difference <= WITHIN}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, uncompiled], ids=["compiled", "uncompiled"])
@pytest.mark.parametrize("walk", [by_a_jump, by_single_steps, going_back])
@pytest.mark.parametrize("case", FIGURES, ids=lambda case: case["name"])
def test_a_run_agrees_with_pytorch(case, walk, mode):
    with mode():
        assert too_far(differences(case, walk(Timeline(load(case["scenario"]))))) == {}


@pytest.mark.parametrize("case", FIGURES, ids=lambda case: case["name"])
def test_arrays_agree_with_pytorch(case):
    arrays = Timeline(load(case["scenario"])).arrays([*case["end"], "loss"])
    updates = {
        int(number): {name: values[place] for name, values in arrays.items()}
        for place, number in enumerate(arrays["update"])
    }
    assert too_far(differences(case, updates)) == {}


@pytest.mark.parametrize(
    "case", [case for case in FIGURES if "edits" not in case["scenario"]], ids=lambda case: case["name"]
)
def test_the_independent_trainer_agrees_with_pytorch_too(case):
    wanted = dict(case["end"])
    found = Textbook(case["scenario"]).run(wanted.pop("update"))[-1]
    del wanted["rate"], wanted["mean_loss"]
    assert too_far({name: abs(found[name] - value) for name, value in wanted.items()}) == {}
