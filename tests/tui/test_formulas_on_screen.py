"""Digits, honest signs, matrices, and the weights of a formula, as the panes draw them."""

import re

import pytest
from arithmetic import gives, is_only_numbers
from helpers import Driver, random_scenario

from deltastep.tui.panes import error, trial, weights, why
from deltastep.tui.state.cursor import Position
from deltastep.tui.state.painting import view_of


class Computed:
    """Slow figures, at once."""

    def get(self, request):
        return request[-1]()


def drawn(pane, driver, width=80, height=12):
    view = view_of(driver.changes)
    object.__setattr__(view, "figures", Computed())
    return ["".join(span.text for span in line) for line in pane.draw(view, width, height).lines]


def standing(scenario, number, inside=None, **chosen):
    driver = Driver(scenario)
    driver.session.go(number, inside)
    driver.wait().choose(**chosen)
    return driver


def each_step(driver):
    for inside in range(len(driver.session.cursor.steps)):
        driver.session.go(driver.session.number, inside)
        yield driver.wait().cursor.step


@pytest.mark.parametrize("pane", [error, trial, weights, why])
@pytest.mark.parametrize("notation", ["units", "matrix"])
@pytest.mark.parametrize("name", ["mazur", "linear-neuron", "xor-hidden", "softmax"])
def test_no_pane_shows_more_decimals_than_were_asked_for(name, notation, pane):
    driver = standing(name, 7, digits=3, notation=notation)
    assert not re.search(r"\.\d{4}", "\n".join(drawn(pane, driver)))


@pytest.mark.parametrize("digits", range(1, 16))
def test_each_equals_sign_of_the_error_pane_holds(digits):
    checked = 0
    for scenario in ["linear-neuron", "mazur", *(random_scenario(20 * digits + seed) for seed in range(6))]:
        driver = standing(scenario, 2, digits=digits)
        for line in drawn(error, driver, 48) + drawn(error, driver, 90):
            numbers, sign, result = line.split(maxsplit=1)[1].partition("=")
            if sign and numbers.strip() and is_only_numbers(numbers):
                assert gives(numbers.strip(), result.strip()), line
                checked += 1
    assert checked


@pytest.mark.parametrize("name", ["linear-neuron", "zero-input", "perceptron-and"])
@pytest.mark.parametrize("notation", ["units", "matrix"])
def test_the_delta_rule_has_no_derivatives(name, notation):
    driver = standing(name, 2, notation=notation)
    assert "∂" not in driver.screen(160, 48)
    assert not any("∂" in "".join(drawn(why, driver)) for _ in each_step(driver))


def test_derivatives_come_when_asked_for():
    assert "∂E/∂w" in "".join(drawn(why, standing("linear-neuron", 2, shows_derivatives=True)))


def test_noise_is_no_factor_and_is_not_called_zero():
    text = "\n".join(drawn(why, standing("linear-neuron", 8000)))
    assert "= 0.05 × (≈0) × 1 ≈ 1.110223e-16" in text
    assert "2.000000000 + (≈0) ≈ 2.000000000" in text


@pytest.mark.parametrize("name", ["mazur", "xor-hidden", "softmax"])
def test_the_weights_of_each_formula_are_in_view_and_marked(name):
    driver = standing(name, 2)
    names = {parameter.name for parameter in driver.session.layout.parameters()}
    for _ in each_step(driver):
        lines = drawn(why, driver, 200, 30)
        formula = " ".join(lines[: lines.index("")] if "" in lines else lines)
        named = names & set(re.findall(r"[wb]\w*", formula))
        marked = {line[2:].split()[0] for line in drawn(weights, driver, 80, 4) if line[1] == "•"}
        assert marked == named, formula


def test_matrix_notation_takes_a_layer_at_a_step():
    driver = standing("mazur", 1, notation="matrix", digits=3)
    firsts = []
    while (position := driver.session.cursor.next_calculation(1, by_layer=True)).number == 1:
        driver.session.go(*position)
        driver.wait()
        firsts.append(drawn(why, driver)[0].partition(" =")[0])
    assert firsts == ["z1", "z2", "L", "δ2", "δ1", "∇W2", "new W2", "∇W1", "new W1", "z1", "z2", "new L"]
    assert position == Position(2, 3)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("width", "height", "digits"), [(52, 4, 9), (80, 7, 3), (86, 20, 15)])
def test_no_matrix_runs_off_its_pane(seed, width, height, digits):
    driver = standing(random_scenario(seed, widest=10), 1, notation="matrix", digits=digits)
    for inside in [None, *driver.session.cursor.steps.layer_stops()]:
        driver.session.go(1, inside)
        driver.wait()
        too_wide = [line for line in drawn(why, driver, width, height) if len(line.rstrip()) > width]
        assert too_wide == []
