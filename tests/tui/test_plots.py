"""The landscape, compared runs and bands, as they are drawn."""

import re

import numpy as np
import pytest
from helpers import Driver, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.analysis.surface import surface
from deltastep.engine.common.numbers import show
from deltastep.tui.panes import history, landscape, loss_curves, mse, runs
from deltastep.tui.render.plot import AXIS_WIDTH, Plot, Series, end_labels
from deltastep.tui.render.relief import Ground, Relief
from deltastep.tui.state.painting import view_of
from deltastep.tui.view.scenes import axes_of

ROWS = [{"x": [x], "target": 2 * x + 1} for x in (-0.2, 0, 0.2, 0.4)]
RATES = {"high": {}, "right": {"train.rate": 1.4}, "low": {"train.rate": 0.1}}


def line(rate=1.95, epochs=40, compare=None):
    spec = neuron(ROWS, rate, epochs, {"weights": [[-8]], "bias": 4}, batch="all")
    return spec | {"compare": compare} if compare else spec


def by_hand(rate, updates):
    """w1, b and the mean of ½ error²."""
    x = np.array([row["x"][0] for row in ROWS])
    weight, bias = -8.0, 4.0
    for _ in range(updates):
        errors = 2 * x + 1 - weight * x - bias
        weight += rate * np.mean(errors * x)
        bias += rate * np.mean(errors)
    return weight, bias, np.mean((2 * x + 1 - weight * x - bias) ** 2) / 2


def text_of(lines):
    return ["".join(span.text for span in line) for line in lines]


@np.errstate(all="ignore")
def drawn(pane, driver, width=70, height=24):
    """The title and the corner, and then the lines."""
    figures = driver.wait().figures
    figures.request([each._replace(seconds=0) for each in pane.needs(view_of(driver.changes), width, height)])
    drawing = pane.draw(view_of(driver.changes), width, height)
    return [f"{drawing.title} | {drawing.corner}", *text_of(drawing.lines)]


def place_of(mark, lines):
    """In the parameters' own units, read off the axes as a user would."""
    rows = [each for each in lines[1:] if each[AXIS_WIDTH - 1 : AXIS_WIDTH] in ("│", "┤")]
    ends = lines[1 + len(rows)].split()
    labels = (ends[0], ends[-1], rows[0][: AXIS_WIDTH - 1], rows[-1][: AXIS_WIDTH - 1])
    left, right, top, bottom = (float(label.replace("−", "-")) for label in labels)
    row = next(place for place, each in enumerate(rows) if mark in each)
    across = (rows[row].index(mark) - AXIS_WIDTH + 0.5) / (len(rows[row]) - AXIS_WIDTH)
    return left + across * (right - left), top - (row + 0.5) / len(rows) * (top - bottom)


def pin(driver, name):
    driver.session.choose(axis=driver.session.timeline.layout.find_parameter(name))


def test_each_run_stands_where_its_parameters_are():
    lines = drawn(landscape, Driver(line(compare=RATES)).at(7))
    for mark, rate in zip("●■▲", (1.95, 1.4, 0.1), strict=True):
        assert place_of(mark, lines) == pytest.approx(by_hand(rate, 7)[:2], abs=0.3)
    assert place_of("×", lines) == pytest.approx((2, 1), abs=0.3)
    assert lines[-1].split() == ["●", "high", "■", "right", "▲", "low"]
    assert "slice" not in lines[0] and "shadow" not in " ".join(lines)


def test_a_high_rate_bounces_across_the_valley_in_a_steady_window():
    driver = Driver(line())
    pictures = [drawn(landscape, driver.at(number)) for number in range(1, 7)]
    assert [place_of("●", lines)[1] > 2 for lines in pictures] == [False, True] * 3
    assert len({(lines[1][:AXIS_WIDTH], lines[-1]) for lines in pictures}) == 1


def test_stepping_keeps_the_surface_and_looking_ahead_moves_no_timeline():
    driver = Driver(line())
    surfaces = set()
    for number in range(4):
        drawn(landscape, driver.at(number))
        surfaces.add(driver.session.figures.arrived().latest("landscape").landscape)
    assert len(surfaces) == 1 and driver.session.timeline.reached < 10


def test_a_slice_says_what_it_holds_and_that_the_path_is_a_shadow():
    driver = Driver("linear-neuron").at(2)
    text = " ".join(drawn(landscape, driver))
    assert "Loss over w1 and w2, a slice" in text and "Held at b = 0.149." in text and "shadow" in text
    assert "A step sees 1 of 4 rows" in text


def test_a_path_is_no_shadow_where_the_rest_is_frozen():
    text = " ".join(drawn(landscape, Driver("linear-neuron", ["train.freeze=[biases]", "expect="]).at(5)))
    assert "Held at b = 0." in text and "shadow" not in text


def test_a_run_down_another_landscape_is_a_shadow():
    compare = {"plain": {}, "decayed": {"train.decay": 0.1}}
    assert "another landscape" in " ".join(drawn(landscape, Driver(line(compare=compare)).at(5)))
    driver = Driver(line()).at(3)
    driver.changes.edit("data.1.target = 5")
    assert "another landscape" in " ".join(drawn(landscape, driver.at(6)))


def test_the_axes_follow_the_selection_and_the_pin():
    driver = Driver("mazur").at(1)
    selected = driver.session.timeline.layout.find_parameter("w6")
    driver.session.choose(parameter=selected)
    for pinned, names in (("nothing", ["w5", "w6"]), ("w1", ["w6", "w1"]), ("w6", ["w6"])):
        pin(driver, pinned)
        assert [each.name for each in axes_of(view_of(driver.changes))] == names


def test_one_parameter_gives_a_curve():
    spec = neuron([{"x": [1], "target": 2}], 1.5, 10, {"bias": "none"})
    lines = drawn(landscape, Driver(spec).at(1))
    assert lines[0].startswith("Loss over w1 |")
    assert place_of("●", lines) == pytest.approx((3, 0.5), abs=0.15)


def test_a_perceptron_is_labelled_only_with_losses_that_it_can_have():
    lines = drawn(landscape, Driver("perceptron-and").at(12))
    labels = re.findall(r"[0-9.]+", " ".join(each[AXIS_WIDTH:] for each in lines[1:-3]))
    assert len(labels) > 1 and set(labels) <= {"0", "0.125", "0.25", "0.375"}  # ½ for each wrong row of 4


def test_an_axis_label_is_never_cut():
    assert end_labels(-243_300, 1_865_000) == ("−2.43e5", "1.86e6")


def test_a_runaway_is_said_to_be_off_the_map():
    lines = drawn(landscape, Driver(line(rate=2.5)).at(30))
    assert "off the map" in lines[0] and "●" not in "".join(lines[1:])


def test_a_line_is_cut_at_the_window_and_not_bent_along_it():
    relief = Relief(Ground(np.zeros((16, 20))))
    places = relief.along(np.array([[0.5, 0.5], [2.0, 0.0]]), np.array([[2.5, 1.5], [2.0, 1.0]]))
    np.testing.assert_allclose(places[:, 1], 0.25 + places[:, 0] / 2)
    assert places[-1].tolist() == [1, 0.75]


def test_the_runs_pane_has_each_value_and_loss():
    driver = Driver(line(compare=RATES | {"short": {"train.epochs": 3}})).at(8)
    driver.session.choose(digits=4)
    rows = [each.split() for each in drawn(runs, driver)[2:]]
    for row, (rate, updates) in zip(rows, ((1.95, 8), (1.4, 8), (0.1, 8), (1.95, 3)), strict=True):
        weight, _, loss = by_hand(rate, updates)
        assert row[2:4] == [show(weight, 4), show(loss, 4)]
    assert [row[4:] for row in rows] == [[], ["lowest"], [], ["ended", "at", "3"]]


def test_losses_of_different_kinds_are_compared_by_their_mse():
    lines = drawn(runs, Driver(line(compare={"half": {}, "whole": {"train.loss": "squared"}})))
    assert lines[1].split()[-1] == "MSE" and lines[2].split()[-1] == lines[3].split()[-1]


@pytest.mark.parametrize("pane", [mse, history])
def test_curves_are_told_apart_without_colour(pane):
    lines = drawn(pane, Driver(line(compare=RATES)).at(30))
    assert lines[-1].split() == ["●", "high", "■", "right", "▲", "low"]
    assert all(mark in "".join(lines[1:-1]) for mark in "●■▲")


def test_a_runaway_does_not_flatten_the_other_runs():
    lines = drawn(history, Driver(line(0.5, compare={"calm": {}, "wild": {"train.rate": 4}})).at(40))
    assert "off the scale" in lines[0] and abs(float(lines[1][: AXIS_WIDTH - 1].replace("−", "-"))) < 10


def test_the_running_mse_is_a_band_over_all_its_values_in_an_epoch():
    driver = Driver("noisy-data").at(2500)
    assert "range within epochs" in drawn(mse, driver)[0]
    swing = next(each for each in loss_curves.series(view_of(driver.changes)) if each.is_swing)
    epoch = [driver.session.timeline[number]["running_mse"] for number in range(2491, 2496)]
    assert (swing.low[-1], swing.high[-1]) == pytest.approx((min(epoch), max(epoch)))
    assert max(epoch) > 2 * min(epoch)


def test_a_full_batch_that_alternates_is_a_band_however_long_the_run():
    # At this rate the weight hops between two values for ever, which have different errors.
    spec = neuron([{"x": [1], "target": 0.3}], 4, 5000, {"activation": "tanh", "bias": "none"})
    driver = Driver(spec).at(5000)
    drawn(mse, driver)
    (curve,) = loss_curves.series(view_of(driver.changes))
    latest = [driver.session.timeline[number]["running_mse"] for number in range(4993, 5001)]
    assert (curve.low[-1], curve.high[-1]) == (min(latest), max(latest)) and max(latest) > 1.1 * min(latest)


def test_the_history_names_a_swing_and_only_a_swing():
    assert "swings from −0.0263 to about 0" in drawn(history, Driver("xor-failure").at(8000))[0]
    for number in (3, 40, 700, 10_000):
        assert "swings" not in drawn(history, Driver("mazur").at(number))[0]


def test_rounding_is_not_blown_up_into_a_curve():
    values = 1 + np.array([0, 2e-16, 0, 2e-16])
    lines = text_of(Plot([Series(np.arange(4.0), values, values, "up")], (0, 3), 40, 9).lines())
    assert sum(bool(each[AXIS_WIDTH:].strip()) for each in lines[:-1]) == 1


@pytest.mark.parametrize("seed", range(8))
def test_any_comparison_fits_its_pane(seed):
    compare = {"速い速い, and a long name": {"train.rate": 30}, "short": {"train.epochs": 1}}
    driver = Driver(random_scenario(seed) | {"compare": compare})
    for number in (0, 1, 1000):
        for width, height in ((24, 7), (51, 13), (90, 30)):
            for pane in (landscape, history, mse):
                assert len(drawn(pane, driver.at(number), width, height)) <= 1 + height


@pytest.mark.parametrize(("hidden", "output", "answer"), [("fire", "rest", 0), ("rest", "fire", 1)])
def test_the_map_settles_a_net_of_zero_as_the_output_unit_does(hidden, output, answer):
    ties = [f"layers.1.at_zero={hidden}", f"layers.2.at_zero={output}"]
    scenario = load("xor-by-hand", [*ties, "layers.2.threshold=0"])
    found = surface(scenario, scenario.data, Timeline(scenario)[0].after, (5, 5))
    assert found.values[0, 0].argmax() == answer  # no hidden unit fires in that corner, so the net is 0
