import dataclasses
import math
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import AND, XOR, neuron, random_scenario, takes

from deltastep.engine import Timeline, load
from deltastep.engine.common.expression import condition
from deltastep.engine.kernel import compiler
from deltastep.engine.model.parts import Edit
from deltastep.engine.run.sampling import Sampler
from deltastep.engine.run.search import search


def with_edits(seed):
    rng, spec = random.Random(seed), random_scenario(seed)
    spec["train"] |= {"epochs": 150, "order": rng.choice(["fixed", "shuffled"])}
    changes = [
        {"w1": 0.3},
        {"train.rate": 0.02},
        {"data.1.target.1": 0.5},
        {"data.1.x1": 0.0},
        {"train.momentum": 0.3} if takes(spec["train"], "momentum") else {"train.decay": 0.05},
    ]
    return spec | {
        "edits": [{"after": rng.randrange(100), "set": change} for change in rng.sample(changes, seed % 4)]
    }


@pytest.mark.parametrize("seed", range(24))
def test_any_walk_gives_the_bits_of_a_straight_run(seed):
    scenario, rng = load(with_edits(seed)), random.Random(seed)
    straight = [repr(dict(update)) for update in Timeline(scenario)]
    timeline, at = Timeline(scenario), 1
    for _ in range(40):
        at = min(max(rng.choice([at + 1, at - 1, at, rng.randint(1, len(straight))]), 1), len(straight))
        assert repr(dict(timeline[at])) == straight[at - 1]


@pytest.mark.parametrize("seed", range(12))
def test_arrays_hold_the_values_of_the_updates(seed):
    timeline = Timeline(load(with_edits(seed)))
    names = list(timeline.layout.names())
    arrays = timeline.arrays(names, start=0, stop=120, step=7)
    for line, number in enumerate(arrays["update"]):
        wanted = [timeline[int(number)].get(name, math.nan) for name in names]
        np.testing.assert_array_equal([arrays[name][line] for name in names], wanted)


def test_thinned_checkpoints_and_threads_give_the_same_bits():
    scenario = load("xor-hidden", ["train.epochs=100000", "train.order=shuffled"])
    numbers = [399_999, 17, 250_001, 250_000, 131_072, 400_000]
    shared = Timeline(scenario)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda number: dict(shared[number]), numbers))
    assert found == [dict(Timeline(scenario)[number]) for number in numbers]


def test_memory_stays_bounded():
    timeline = Timeline(load("linear-neuron", ["train.epochs=5000000"]))
    tracemalloc.start()
    timeline[200_000]
    early = tracemalloc.get_traced_memory()[0]
    timeline[20_000_000]
    compiler.tailor.wait()  # it holds the kernel's text while it works
    late = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert late < early + 1_000_000


def test_iteration_is_lazy_and_updates_are_frozen():
    timeline = Timeline(load("mazur", ["train.epochs=1e12"]))
    update = next(iter(timeline))
    assert (update["update"], timeline.reached) == (1, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        update.number = 2
    with pytest.raises(ValueError, match="read-only"):
        update.cells[0] = 1
    with pytest.raises(KeyError, match="Did you mean 'loss_after'"):
        update["loss_afer"]


def test_the_ends_of_a_run():
    timeline = Timeline(load(neuron(AND, epochs=2)))
    assert (len(timeline), timeline[-1]["update"], timeline[-9]["update"]) == (8, 8, 0)
    assert set(timeline[0]) == {"update", "epoch", "w1", "w2", "b", "mse", "accuracy"}
    for outside in (9, -10):
        with pytest.raises(IndexError, match="the run has 8"):
            timeline[outside]


def test_divergence_stops_at_the_first_value_that_is_not_finite():
    scenario = load("rate-too-high", ["train.epochs=100000"])
    jumped, stepped = Timeline(scenario), list(Timeline(scenario))
    assert (jumped[-1].number, jumped.ending) == (len(stepped), "diverged")
    finite = [
        all(math.isfinite(value) for value in update.values() if isinstance(value, float))
        for update in stepped
    ]
    assert finite == [True] * (len(stepped) - 1) + [False]


def test_until_is_tested_after_each_epoch():
    timeline = Timeline(load("linear-neuron", ["train.until=mse < 1e-8"]))
    mse = Timeline(load("linear-neuron")).arrays(["mse"], start=4, step=4)
    assert (len(timeline), timeline.ending) == (mse["update"][mse["mse"] < 1e-8][0], "until")


def test_an_edit_leaves_the_past_and_changes_the_future():
    original = Timeline(load("linear-neuron"))
    original[-1]
    edited = original.edited(
        [Edit(1, "w1", 1.0), Edit(1, "train.rate", 0.1), Edit(1, "data.2.target", 3.025)]
    )
    assert dict(edited[1]) == dict(original[1])
    assert (edited[2]["error_o1"], edited[2]["w1"]) == pytest.approx((2, 1.2))
    assert dict(edited.edited([])[-1]) == dict(original[-1])


@pytest.mark.parametrize("after", [0, 5, 1024, 3001])
def test_an_edited_timeline_equals_one_loaded_with_the_edit(after):
    original = Timeline(load("xor-feature", ["train.epochs=1500"]))
    original[-1]
    edited = original.edited([Edit(after, "data.4.x1", 2.0)])
    fresh = Timeline(edited.scenario)
    assert dict(edited[-1]) == dict(fresh[-1])
    assert edited[-1]["x3"] == 2
    np.testing.assert_array_equal(edited.curve.up_to(6000)[1], fresh.curve.up_to(6000)[1])


def test_the_curve_holds_each_buckets_extremes():
    timeline = Timeline(load("xor-hidden"))
    running = timeline.arrays(["running_mse"])["running_mse"]
    ends, (last, low, high) = timeline.curve.up_to(8000)
    starts, at_epoch_ends = np.r_[0, ends[:-1]], np.where(np.arange(8000) % 4 == 3, running, np.nan)
    np.testing.assert_array_equal(last, running[ends - 1])
    for found, extreme in ((low, np.fmin), (high, np.fmax)):
        np.testing.assert_array_equal(
            np.where(np.isinf(found), np.nan, found), extreme.reduceat(at_epoch_ends, starts)
        )


def test_samples_are_values_of_the_run():
    timeline = Timeline(load("mazur"))
    band = Sampler(timeline, "w5").band(timeline.reach(5000))
    assert band.low.tolist() == [timeline[number]["w5"] for number in band.updates]  # w5 only ever falls


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("mse > prev(mse)", lambda now, before: now["mse"] > before["mse"]),
        ("w1 * prev(w1) < 0", lambda now, before: now["w1"] * before["w1"] < 0),
        ("delta_w2 == 0 and epoch > 30", lambda now, _: now["delta_w2"] == 0 and now["epoch"] > 30),
        (
            "row == 2 and error_o1 > 0.6",
            lambda now, _: any(r["row"] == 2 and r["error_o1"] > 0.6 for r in now.lines),
        ),
    ],
)
@pytest.mark.parametrize("batch", [1, 3])
def test_search_finds_what_stepping_finds(text, holds, batch):
    timeline = Timeline(load(neuron(XOR, rate=0.4, epochs=100, batch=batch, order="shuffled")))
    hits = [n for n in range(1, len(timeline) + 1) if holds(timeline[n], timeline[n - 1])]
    assert hits
    parsed = [condition(text, timeline.layout.spell)]
    for start in (0, hits[0], 77, len(timeline)):
        after, before = (
            search(Timeline(timeline.scenario), parsed, start),
            search(timeline, parsed, start, backward=True),
        )
        assert (after and after[0]) == next((n for n in hits if n > start), None)
        assert (before and before[0]) == next((n for n in reversed(hits) if n < start), None)
