"""The gradient's size in each layer, against hand arithmetic and finite differences."""

import math
import random

import numpy as np
import pytest
from helpers import Driver, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.analysis.gradient_sizes import SizesSoFar, gradient_sizes
from deltastep.engine.explain.names import step_named
from deltastep.tui.panes import gradients
from deltastep.tui.render.drawing import width_of
from deltastep.tui.state.painting import view_of

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as in a paint, overflow is drawn


def chain(*weights, x=1, target=0, rate=1e-9):
    """With a target of 0, each weight's gradient is out² / weight."""
    layers = [{"units": 1, "weights": [[weight]], "bias": "none"} for weight in weights]
    return {"layers": layers, "train": {"rate": rate, "epochs": 50}, "data": [{"x": [x], "target": target}]}


def rows_of(driver, size=(80, 12)):
    driver.wait().choose(picture="gradients")
    driver.page(80, 30)
    return [
        "".join(span.text for span in line) for line in gradients.draw(view_of(driver.changes), *size).lines
    ]


@pytest.mark.parametrize("seed", range(5))
def test_sizes_agree_with_finite_differences(seed):
    rng = np.random.default_rng(seed)
    matrices = [rng.normal(size=shape) for shape in [(4, 3), (2, 4), (2, 2)]]
    x, target = rng.normal(size=(5, 3)), rng.normal(size=(5, 2))

    def loss():
        out = x
        for matrix in matrices:
            out = np.tanh(out @ matrix.T)
        return ((target - out) ** 2).sum() / 2 / len(x)

    def slope(matrix, place):
        matrix[place] += 1e-6
        above = loss()
        matrix[place] -= 2e-6
        below = loss()
        matrix[place] += 1e-6
        return (above - below) / 2e-6

    layers = [
        {"units": len(each), "activation": "tanh", "weights": each.tolist(), "bias": 0} for each in matrices
    ]
    data = {"x": x.tolist(), "target": target.tolist()}
    update = Timeline(
        load({"layers": layers, "train": {"rate": 0.1, "epochs": 1, "batch": "all"}, "data": data})
    )[1]
    expected = [math.hypot(*(slope(each, place) for place in np.ndindex(each.shape))) for each in matrices]
    assert gradient_sizes(update) == pytest.approx(expected, rel=1e-6)


def test_a_tiny_gradient_is_not_taken_for_zero():
    assert gradient_sizes(Timeline(load(chain(1, x=1e-100)))[1]) == pytest.approx([1e-200], rel=1e-12, abs=0)


def test_bars_are_on_a_log_scale_and_the_ratio_is_stated():
    rows = rows_of(Driver(chain(100, 1, 0.01)).at(1), size=(51, 6))
    assert [row.split()[2] for row in rows[:3]] == ["0.01", "1", "100"]
    assert [row.count("█") for row in rows[:3]] == [10, 21, 32]  # a third each of 1e-4 to 1e2, in 32 columns
    assert rows[3].split()[0] == "└1e-4"
    assert rows[3].endswith("1e2┘")
    assert "10,000 times smaller than layer 3's" in rows_of(Driver(chain(100, 1, 0.01)).at(1))[-1]
    assert "10,000 times larger than layer 3's" in rows_of(Driver(chain(0.01, 1, 100)).at(1))[-1]


def test_there_is_no_figure_at_the_start_or_without_learning():
    assert "no gradient before the first update" in rows_of(Driver("vanishing-gradients"))[0]
    assert "only goes forward" in rows_of(Driver(chain(1, 2, rate=0)).at(1))[0]


def test_inside_an_update_a_layer_waits_for_its_last_weight():
    driver = Driver("mazur").at(1)
    # The root of 0.082167041² + 0.082667628² + 0.022602540² + 0.022740242² is 0.1209.
    for step, sizes in [("grad_w7", ["?", "?"]), ("grad_w8", ["?", "0.121"])]:
        driver.session.go(1, step_named(driver.session.timeline[1], step))
        rows = rows_of(driver)
        assert [row.split()[2] for row in rows[:2]] == sizes
        assert not rows[-1]


def test_zero_and_overflow_have_words_and_no_bar():
    rows = rows_of(Driver(chain(1, 0, target=1)).at(1))
    assert "exactly 0" in rows[0]
    assert "█" not in rows[0]
    assert not rows[-1]
    rows = rows_of(Driver(chain(1e150, 1e150)).at(1))
    assert all("overflowed" in row for row in rows[:2])
    assert not rows[-1]


def test_a_group_of_layers_shows_its_largest():
    rows = rows_of(Driver(chain(1, 1, 1, 0.01, 100, 1, 1, 1, 1)).at(1), size=(80, 5))
    assert [row.split()[1:3] for row in rows[:3]] == [["1–3", "1"], ["4–6", "100"], ["7–9", "1"]]


def test_the_course_keeps_the_peak_of_rows_that_take_turns():
    scenario = chain(1, rate=1e-15) | {"data": [{"x": [3], "target": 0}, {"x": [0], "target": 0}]}
    course = SizesSoFar(Timeline(load(scenario)), {}).extended(100)
    assert np.array(list(course.largest.values())) == pytest.approx(np.full((25, 1), 9))


def test_the_course_never_shows_the_future():
    driver = Driver("vanishing-gradients").at(20)
    assert "updates 1–20" in rows_of(driver)[-2]
    assert rows_of(driver.at(5))[-2].rstrip().endswith("updates 1–5")


@pytest.mark.parametrize("seed", range(15))
def test_any_network_fits_any_pane(seed):
    rng = random.Random(seed)
    driver = Driver(random_scenario(seed))
    for _ in range(5):
        driver.session.go(rng.randint(1, 6), rng.choice([None, rng.randrange(99)]))
        rows_of(driver)
        width = rng.randint(34, 120)
        drawing = gradients.draw(view_of(driver.changes), width, rng.randint(2, 20))
        assert all(width_of(line) <= width for line in drawing.lines)
