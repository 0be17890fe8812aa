"""Whoever redoes a printed line gets its printed result, unless the line says ≈."""

import re

import pytest
from arithmetic import gives, is_only_numbers, on_one_line, redone
from helpers import command, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.common.numbers import show
from deltastep.engine.explain import worked_solution


def printed(source, digits, notation, at=2):
    """Each line's numbers, its last sign and its result."""
    update = Timeline(load(source, [f"digits={digits}", f"notation={notation}"])).nearest(at)
    text = "\n".join(line for line in worked_solution(update) if not re.fullmatch(r"  \(.*\)", line))
    if notation == "matrix":
        equations = [on_one_line(part.splitlines()) for part in re.findall(r"(?m)(?:^  .*\n)+", text + "\n")]
    else:
        equations = [line for line in re.sub(r"\n +([=≈])", r" \1", text).splitlines() if line[:2] == "  "]
    sides = [re.split(" ([=≈]) ", equation) for equation in equations]
    return [each[-3:] for each in sides if is_only_numbers(each[-3]) and not re.search("[⋯⋮]", each[-3])]


@pytest.mark.parametrize("notation", ["units", "matrix"])
@pytest.mark.parametrize("digits", range(1, 16))
def test_an_equals_sign_holds_for_the_printed_numbers(digits, notation):
    sources = ["mazur", *(random_scenario(100 * digits + seed) for seed in range(8))]
    lines = [line for source in sources for line in printed(source, digits, notation)]
    exact = [(numbers, result) for numbers, sign, result in lines if sign == "="]
    assert [line for line in exact if not gives(*line)] == []
    assert len(exact) > len(lines) / 10 > 5


@pytest.mark.parametrize("digits", [2, 3, 6, 9])
def test_a_line_that_holds_is_not_called_rough(digits):
    lines = printed("mazur", digits, "units")
    rough = [(numbers, result) for numbers, sign, result in lines if sign == "≈"]
    # A result that drops its zeros, or lies halfway, seems to hold either way.
    holding = [
        line for line in rough if gives(*line) and not str(redone(line[0])[0].normalize()).endswith("5")
    ]
    assert rough and holding == []


@pytest.mark.parametrize("seed", range(150))
def test_each_matrix_formula_gives_the_recorded_values(seed):
    lines = printed(random_scenario(seed), 15, "matrix")
    assert len(lines) >= 4
    for numbers, _, result in lines:
        assert list(map(float, redone(numbers))) == pytest.approx(
            list(map(float, redone(result))), 1e-8, 1e-11
        )


def test_noise_in_the_last_bits_is_neither_false_arithmetic_nor_zero():
    lines = [line for at in range(7997, 8001) for line in printed("linear-neuron", 9, "units", at)]
    assert all(gives(numbers, result) for numbers, sign, result in lines if sign == "=")
    assert ["1.5 − 1.500000000", "≈", "2.220446e-15"] in lines


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (0.082167, 3, "0.082"),
        (0.082167, 1, "0.08"),
        (0.00877, 3, "0.009"),
        (0.000438, 3, "4.4e-4"),
        (0.39249999999999996, 3, "0.393"),
        (0.9996, 3, "1.000"),
        (9.3, 15, "9.3"),
        (1234.5, 1, "1235"),
        (-5e-324, 2, "−4.9e-324"),
    ],
)
def test_rounding(value, digits, text):
    assert show(value, digits) == text


def test_mazurs_w5_from_the_back_row():
    assert "= 0.741 × 0.187 × 0.593 = 0.082\n" in command("explain", "mazur", "--digits", 3).out
    assert (
        r"0.741 \times 0.187 \times 0.593"
        in command("explain", "mazur", "--digits", 3, "--format", "markdown").out
    )


def test_a_short_setting_is_not_rounded_away():
    assert "0.999 × 0 + (1 − 0.999)" in command("explain", "adam", "--digits", 1).out


def test_a_range_is_its_updates_one_after_another():
    singles = [command("explain", "xor-hidden", "--at", at).out for at in (2, 3, 4)]
    assert command("explain", "xor-hidden", "--at", 2, "--to", 4).out == "\n".join(singles)


def test_a_range_that_runs_backwards_or_past_the_end():
    backwards = command("explain", "mazur", "--at", 3, "--to", 2)
    assert backwards.code and not backwards.out and "comes before" in backwards.err
    past = command("explain", "mazur", "--to", 5, "--set", "train.epochs=2")
    assert re.findall(r"update (\d)\n", past.out) == ["1", "2"] and "ends at update 2" in past.err
