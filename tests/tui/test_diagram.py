"""The network diagram. Mazur's figures are the published ones, or follow from them by hand."""

import random
import re

import pytest
from helpers import Driver, random_scenario

from deltastep.engine.explain.names import step_named
from deltastep.tui.panes import network
from deltastep.tui.render.drawing import width_of
from deltastep.tui.render.sheet import LIT, Sheet, arms_of
from deltastep.tui.state.painting import view_of
from deltastep.tui.view.clicks import Select

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as in a paint, overflow is drawn


def dense(*sizes, **train):
    rng = random.Random(1)
    row = {"x": [rng.random() for _ in range(sizes[0])], "target": [rng.random() for _ in range(sizes[-1])]}
    layers = [{"units": units, "activation": "tanh", "weights": "glorot"} for units in sizes[1:]]
    return {"layers": layers, "train": {"rate": 0.1, "epochs": 5, **train}, "data": [row]}


def drawn(scenario="mazur", at=1, step=None, size=(80, 9), settings=()):
    driver = Driver(scenario, settings).at(at)
    if step:
        driver.session.go(at, step_named(driver.session.timeline[at], step))
        driver.wait()
    return network.draw(view_of(driver.changes), *size)


def rows_of(drawing):
    return ["".join(span.text for span in line) for line in drawing.lines]


def text_of(drawing):
    return "\n".join(rows_of(drawing))


def readings(drawing, word):
    return sorted(re.findall(rf"\b{word} +([−\d.e?-]+)", text_of(drawing)))


def lit_parameters(drawing):
    spans = [span for line in drawing.lines for span in line if span.style.startswith(LIT) and span.click]
    return {span.click.chosen.name for span in spans if hasattr(span.click.chosen, "is_bias")}


def test_a_whole_update_has_the_published_figures():
    drawing = drawn(size=(130, 24))
    assert readings(drawing, "net") == ["0.3775", "0.3925", "1.105905967", "1.224921404"]
    assert readings(drawing, "out") == ["0.593269992", "0.596884378", "0.751365070", "0.772928465"]
    assert {"−0.138498562", "0.038098237"} < set(readings(drawing, "signal"))
    assert {"0.082167041", "0.000438568"} < set(readings(drawing, "grad"))
    assert {"0.358916480", "0.149780716", "0.561370121"} < set(readings(drawing, "new"))


@pytest.mark.parametrize("size", [(80, 6), (80, 9), (68, 8), (68, 20)])
def test_each_weight_and_bias_is_named_with_the_value_that_the_pass_used(size):
    text = text_of(drawn(size=size))
    for label in ["w1 0.15↓", "w2 0.2↓", "w3 0.25↓", "w4 0.3↓", "w5 0.4↓", "w6 0.45↓", "w7 0.5↑", "w8 0.55↑"]:
        assert label in text
    assert text.count("b1 0.35 ") == text.count("b2 0.6 ") == 2


def test_values_appear_only_once_they_are_computed():
    firsts = {"0.3775": "net_h1", "0.5933": "out_h1", "0.7729": "out_o2", "−0.7414": "error_o1"}
    firsts |= {"−0.1385": "signal_o1", "−0.0088": "signal_h1", "0.0822": "grad_w5", "0.3589": "delta_w5"}
    driver = Driver("mazur").at(1)
    update = driver.session.timeline[1]
    for place in range(step_named(update, "delta_w4")):
        driver.session.go(1, place)
        driver.wait()
        text = text_of(network.draw(view_of(driver.changes), 80, 24))
        for figure, step in firsts.items():
            assert (figure in text) == (place >= step_named(update, step)), (place, figure)


@pytest.mark.parametrize(
    ("step", "paths"),
    [
        ("net_h2", {"w3", "w4", "b1"}),
        ("net_o1", {"w5", "w6", "b2"}),
        ("out_o1", set()),
        ("signal_o1", set()),
        ("signal_h2", {"w6", "w8"}),
        ("grad_w7", {"w7"}),
        ("grad_w1", {"w1", "w5", "w7"}),
        ("delta_w1", {"w1"}),
    ],
)
def test_the_paths_of_the_present_sum_are_lit(step, paths):
    assert lit_parameters(drawn(step=step)) == paths


def test_the_second_pass_has_the_new_weights():
    driver = Driver("mazur").at(1)
    driver.session.go(1, len(view_of(driver.changes).steps) - 1)
    driver.wait()
    drawing = network.draw(view_of(driver.changes), 80, 9)
    assert "w5 0.3589 " in text_of(drawing)
    # 0.149780716 × 0.05 + 0.199561432 × 0.1 + 0.35 = 0.37744518
    assert "0.3774" in readings(drawing, "net")
    assert not readings(drawing, "signal")


def test_the_start_has_weights_and_inputs_and_nothing_computed():
    drawing = drawn(at=0)
    assert readings(drawing, "i1") == ["0.05"]
    assert "w8 0.55 " in text_of(drawing)
    assert set(readings(drawing, "net") + readings(drawing, "out")) == {"?"}


def test_an_edit_at_the_start_shows_at_once():
    driver = Driver("mazur")
    driver.changes.edit("0.875")
    driver.wait()
    assert "w1 0.875 " in text_of(network.draw(view_of(driver.changes), 80, 9))


def test_digits_and_matrix_notation_apply():
    drawing = drawn(settings=["digits=3", "notation=matrix"])
    assert readings(drawing, "a") == ["0.593", "0.597", "0.751", "0.773"]
    assert "0.138" in readings(drawing, "δ")  # ∂L/∂z has the other sign


def test_the_delta_rule_shows_no_signal_or_gradient():
    assert not re.search("signal|grad|◀", text_of(drawn("linear-neuron", at=2, size=(80, 20))))


def test_a_click_selects_the_weight_or_the_unit_under_it():
    layout = Driver("mazur").session.timeline.layout
    clicks = {span.text.strip(): span.click for line in drawn().lines for span in line}
    assert clicks["w7"] == clicks["0.5↑"] == Select(layout.find_parameter("w7"))
    assert clicks["h2"] == clicks["0.5969"] == Select(layout.units["h2"])


def test_a_large_network_keeps_the_weight_in_hand_in_view_and_counts_the_rest():
    text = text_of(drawn(dense(784, 32, 10), step="grad_w20000"))  # 20,000 = 25 × 784 + 400
    assert re.search(r"x400 .*h26", text)
    assert "w20000 " in text
    assert "+777 more" in text
    assert "+25 more" in text


def test_a_deep_network_says_which_layers_are_on_show():
    drawing = drawn(dense(*[4] * 21), step="net_h41")  # the first unit of layer 11
    first, last = map(int, re.search(r"layers (\d+)–(\d+) of 20", drawing.corner).groups())
    assert first <= 11 <= last
    assert "h41" in text_of(drawing)


def test_wires_of_one_group_join_and_others_cross():
    sheet = Sheet(5, 3)
    sheet.wire([(0, 1), (4, 1)], "level", is_lit=False)
    sheet.wire([(1, 0), (1, 2)], "level", is_lit=False)
    sheet.wire([(3, 0), (3, 2)], "other", is_lit=False)
    assert "".join(span.text for span in sheet.lines()[1]) == "─┼─│─"


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 3, 3), (2, 4, 1), (4, 2, 3), (1, 3, 1), (2, 3, 2, 1)])
def test_no_two_sources_share_a_stretch_of_wire(sizes, monkeypatch):
    sheets = []
    monkeypatch.setattr(network.cards, "Sheet", lambda *size: sheets.append(Sheet(*size)) or sheets[-1])
    view = view_of(Driver(dense(*sizes)).at(1).changes)
    for height in range(6, 45):
        network.draw(view, 130, height)
    assert sheets
    level, upright = 3, 12
    for sheet in sheets:
        for owners in arms_of(sheet.wires).values():
            if len({group for _, group in owners}) > 1:
                assert set(owners.values()) == {level, upright}


def hard_cases():
    yield from map(random_scenario, range(25))
    yield dense(2, 2, 1, rate=0)
    yield dense(30, 12, 3)
    yield dense(*[2] * 12)
    yield dense(2, 2, 1) | {"inputs": ["温度温度温度温度温度", "a_very_long_name_of_an_input"]}
    yield {"layers": [{"units": 2, "weights": [[1e150], [-1e-150]]}, {"units": 1, "weights": [[1e150, 1]]}],
           "train": {"rate": 1, "epochs": 5}, "data": [{"x": [-1e100], "target": 1}]}  # fmt: skip


@pytest.mark.parametrize("scenario", list(hard_cases()))
def test_any_network_fits_any_pane_at_any_step(scenario):
    rng = random.Random(0)
    driver = Driver(scenario)
    for _ in range(25):
        driver.session.go(rng.choice([0, 1, 1, 2]), rng.choice([None, rng.randrange(30), rng.randrange(200)]))
        driver.wait().choose(digits=rng.choice([1, 3, 9]), notation=rng.choice(["units", "matrix"]))
        width, height = rng.randint(30, 160), rng.randint(2, 40)
        drawing = network.draw(view_of(driver.changes), width, height)
        assert len(drawing.lines) <= height
        assert all(width_of(line) <= width for line in drawing.lines)
