import os
import random
import re

import pytest
from helpers import AND, TESTS, Driver, neuron, random_scenario

from deltastep.scenarios import COURSE
from deltastep.tui.render.drawing import width_of
from deltastep.tui.state.selecting import toggle_picture

MAZUR = ["0.149780716", "0.199561432", "0.249751144", "0.299502287"]
MAZUR += ["0.358916480", "0.408666186", "0.511301270", "0.561370121"]


@pytest.mark.parametrize(("name", "at"), [("linear-neuron", 2), ("mazur", 1), ("nine-by-eight", 1)])
def test_golden_screens(name, at):
    """UPDATE_GOLDEN=1 rewrites them."""
    path, screen = TESTS / f"golden/{name}.txt", Driver(name).at(at).screen() + "\n"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")


def test_80_by_24_shows_all_of_mazurs_weights():
    screen = Driver("mazur").at(1).screen()
    assert [
        value for value in [*MAZUR, "0.298371109", "0.291027774", "−0.741365070"] if value not in screen
    ] == []


def test_a_weight_that_stays_says_why_while_the_bias_moves():
    screen = Driver("linear-neuron").at(2).screen()
    assert "update 2 of 8,000" in screen
    assert re.search(r"w2 .* unchanged: x2 is 0\n +b .*\+0.12375 +0.14875 +▲", screen)


def test_decimal_points_stay_in_their_columns():
    driver = Driver("xor-hidden")
    lines = [
        line
        for n in (1, 50, 7001)
        for line in driver.at(n).screen().splitlines()
        if re.match(r". (w\d|b_\w+) +\w*→", line)
    ]
    assert len({match.start() for line in lines for match in re.finditer(r"\.\d", line[:58])}) == 3


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_a_value_is_not_shown_before_its_calculation(size):
    driver = Driver("mazur")
    values = [
        "0.593269992",
        "0.751365070",
        "0.741365070",
        "0.298371109",
        "0.138498562",
        "0.082167041",
        *MAZUR[4:],
        "0.291027774",
    ]
    first_seen = {}
    for step in range(40):
        driver.session.move_inside(1)
        screen = driver.screen(*size)
        first_seen = {value: step for value in values if value in screen} | first_seen
    assert [first_seen[value] for value in values] == [1, 5, 8, 10, 11, 15, 16, 18, 20, 22, 39]


def test_a_zero_factor_is_marked():
    driver = Driver("linear-neuron").at(2)
    assert {span.text for line in driver.page().lines for span in line if "mark" in span.style} >= {"x2", "0"}


def test_a_batchs_gradient_accumulates_row_by_row():
    driver, totals = Driver("linear-neuron", ["train.batch=all"]), []
    for _ in range(4):
        driver.session.move_row(1)
        totals.append(re.search(r"[ •]b +→o1 +0 +(\S+)", driver.screen(100, 40))[1])
    assert totals == ["−0.5", "−3", "−2.5", "−4"]


def test_divergence_is_told_and_can_be_stepped_back_from():
    driver = Driver("linear-neuron", ["train.rate=50"]).at(8000)
    assert "diverged" in driver.screen()
    driver.session.move(-1)
    assert "diverged" not in driver.screen() and "∞" not in driver.screen()


def test_the_map_shows_xor_failing_and_solved():
    def wrong_rows(name):
        driver = Driver(name).at(8000)
        toggle_picture(driver.session, "map")
        return len(re.findall("[○●]✗", driver.screen()))

    assert (wrong_rows("xor-failure"), wrong_rows("xor-hidden")) == (3, 0)


def test_a_large_network_is_drawn_in_part_and_says_so():
    spec = neuron([{"x": [0.5] * 784, "target": [0] * 10}]) | {"layers": [{"units": 32}, {"units": 10}]}
    assert re.search(r"7[0-9]{2} more", Driver(spec).at(1).screen(160, 48))


@pytest.mark.parametrize("name", COURSE)
def test_each_note_shows_whole_at_its_update(name):
    driver = Driver(name)
    for number, note in driver.session.scenario.notes.items():
        assert note in " ".join(line[3:] for line in driver.at(number).screen().splitlines()[1:3])


WILD = neuron(AND) | {
    "title": "[/x] 漢字" * 20,
    "inputs": ["[bold]漢", "é" * 50],
    "layers": [{"units": ["👩‍🔬[", "b"]}, {"units": 1}],
}


@pytest.mark.parametrize("source", [*COURSE, WILD, *range(25)], ids=lambda source: str(source)[:20])
def test_the_page_fills_any_terminal_exactly(source):
    rng = random.Random(str(source))
    spec = random_scenario(source, widest=rng.choice([2, 3, 30])) if isinstance(source, int) else source
    driver = Driver(spec, ["train.rate=1e30"] if source in (3, 4, 5, "xor-linear-stack") else [])
    for _ in range(14):
        driver.session.go(rng.choice([0, 1, 2, 10**6]), rng.choice([None, rng.randrange(999)]))
        picture = rng.choice([None, "map", "network", "history", "try"])
        driver.session.choose(picture=picture, is_matrix=rng.random() < 0.3)
        width, height = rng.choice([(80, 24), (40, 16), (rng.randint(1, 220), rng.randint(1, 70))])
        assert [width_of(line) for line in driver.page(width, height).lines] == [width] * height


def test_the_names_of_hidden_units_get_their_room():
    spec = neuron(AND) | {"layers": [{"units": ["either", "both"]}, {"units": 1}]}
    assert "x1→either" in Driver(spec).screen()
