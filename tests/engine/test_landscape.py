"""The landscape and the tracks across it, against the textbook trainer and hand arithmetic."""

import itertools
import random

import numpy as np
import pytest
from helpers import neuron, random_scenario
from textbook import Textbook

from deltastep.engine import Timeline, load
from deltastep.engine.analysis import landscape as surveying
from deltastep.engine.analysis.landscape import Window, bottom_of_bowl, landscape
from deltastep.engine.analysis.tracks import has_run_away, outlook, track
from deltastep.engine.model.parts import Edit

# 2x + 1. The curvatures of ½ error² are 1.0105 and 0.0495, so a rate above 1.979 diverges.
LINE = [{"x": [x], "target": 2 * x + 1} for x in (-0.2, 0, 0.2, 0.4)]


def line(rate, epochs=40, **train):
    return load(neuron(LINE, rate, epochs, {"weights": [[-8]], "bias": 4}, batch="all", **train))


def parameters_of(scenario, *names):
    return tuple(map(scenario.layout.find_parameter, names))


def surveyed(scenario, parameters, window):
    return landscape(scenario, Timeline(scenario)[0].after, parameters, window)


@pytest.mark.parametrize("seed", range(40))
def test_the_heights_are_the_textbooks_loss(seed):
    spec = random_scenario(seed)
    spec["train"] = {"rate": 0.1, "epochs": 1, "loss": spec["train"]["loss"]}
    scenario = load(spec)
    every = list(scenario.layout.parameters())
    parameters = tuple(random.Random(seed).sample(every, min(len(every), 1 + seed % 2)))
    axes = len(parameters)
    window = Window((-1.03, -0.51)[:axes], (0.97, 1.52)[:axes])
    heights = surveyed(scenario, parameters, window).resampled((5,) * axes)  # these lie on every grid
    book = Textbook(spec)
    for place in itertools.product(range(5), repeat=axes):
        for parameter, step, low, high in zip(parameters, place, *window, strict=True):
            book.values[parameter.name] = low + (high - low) * step / 4
        assert heights[place] == pytest.approx(book.loss(book.rows), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    "train",
    [{}, {"decay": 0.3}, {"decay": 0.3, "decay_biases": True}, {"l1": 0.2}, {"decay": 0.3, "reduce": "sum"}],
)
def test_a_step_goes_straight_down_the_landscape(train):
    scenario = line(0.1, **train)
    found = surveyed(scenario, parameters_of(scenario, "w1", "b"), Window((-8.5, 3.5), (-7.5, 4.5)))
    heights = found.resampled((3, 3))
    slopes = np.array([heights[2, 1] - heights[0, 1], heights[1, 2] - heights[1, 0]])
    rows = len(LINE) if train.get("reduce") == "sum" else 1
    update = Timeline(scenario)[1]
    assert [update["delta_w1"], update["delta_b"]] == pytest.approx(-0.1 * rows * slopes)


def test_the_bottom_is_the_line_that_fits():
    scenario = line(0.1)
    found = surveyed(scenario, parameters_of(scenario, "w1", "b"), Window((-9, 3), (-7, 5)))
    assert bottom_of_bowl(found) == pytest.approx([2, 1])


def test_a_valley_with_a_level_floor_has_no_bottom():
    scenario = load(neuron([{"x": [1], "target": 2}]))
    found = surveyed(scenario, parameters_of(scenario, "w1", "b"), Window((-1, -1), (3, 3)))
    assert bottom_of_bowl(found) is None


def test_a_costly_landscape_says_how_many_rows_it_used(monkeypatch):
    monkeypatch.setattr(surveying, "MOST_WORK", 1)
    scenario = load(neuron([{"x": [1], "target": 2}] * 50))
    found = surveyed(scenario, parameters_of(scenario, "w1"), Window((0,), (4,)))
    assert found.rows == surveying.FEWEST_ROWS and found.losses.tolist() == [2, 0, 2]


def test_a_track_joins_only_neighbouring_updates_however_it_was_reached():
    timeline = Timeline(load("xor-failure"))
    parameters = parameters_of(timeline.scenario, "w1", "w2")
    every = np.column_stack([timeline.arrays(name, start=0)[name] for name in ("w1", "w2")])
    found = None
    for last in (3, 5000, 5001, 2000, 8000):
        found = track(timeline, parameters, last, found)
        assert found.updates[-1] == last
        np.testing.assert_array_equal(found.points, every[found.updates])
    ends = found.updates[1:][np.diff(found.updates) == 1]
    np.testing.assert_array_equal(found.steps(), (every[ends - 1], every[ends]))
    assert set(found.updates[(found.updates > 2000) & (found.updates < 7000)] % 4) == {0, 1, 2, 3}


def test_an_edit_is_a_jump_and_no_step():
    timeline = Timeline(line(0.1)).edited([Edit(2, "w1", 5.0)])
    starts, ends = track(timeline, parameters_of(timeline.scenario, "w1"), 3).steps()
    assert ends[1, 0] < -7 and starts[2, 0] == 5


def test_the_window_holds_the_bottom_and_the_first_bounces_of_a_runaway():
    scenarios = [line(0.01), line(2.5)]
    parameters = parameters_of(scenarios[0], "w1", "b")
    window = outlook(scenarios, parameters).window
    wild = Timeline(scenarios[1])
    points = track(wild, parameters, 40).points
    assert has_run_away(wild, 40)
    assert window.holds(np.array([2, 1])) and window.holds(points[:3]) and not window.holds(points[10])


def test_past_the_horizon_the_window_grows_to_hold_the_track():
    scenario = line(0.1, epochs=400)
    parameters = parameters_of(scenario, "w1", "b")
    ahead = outlook([scenario], parameters)._replace(window=Window((-8.1, 3.9), (-7.9, 4.1)), horizon=0)
    whole = track(Timeline(scenario), parameters, 400)
    assert ahead.holding([whole]).holds(whole.points)
