import itertools
import math
import re
from statistics import NormalDist

import numpy as np
import pytest
from helpers import CASES, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.explain import worked_solution
from deltastep.engine.explain.calculation import Explainer

FUNCTIONS = {"exp": math.exp, "ln": math.log, "tanh": math.tanh, "max": max}
FUNCTIONS |= {"step": lambda net: float(net >= 0), "sign": lambda net: 1.0 if net >= 0 else -1.0}
FUNCTIONS |= {"sqrt": math.sqrt, "sgn": lambda value: float(np.sign(value))}
FUNCTIONS |= {"Φ": NormalDist().cdf, "φ": NormalDist().pdf}
SIGNS = str.maketrans({"−": "-", "×": "*", "²": "**2", "^": "**"})
NUMBER = re.compile(r"\d+(?:\.(\d+))?(?:e(-?\d+))?")


def half_a_digit(match):
    return 0.5 * 10.0 ** (int(match[2] or 0) - len(match[1] or "")) * (len(match[1] or "") > 3)


def assert_numbers_give_result(numbers, result):
    """Within what the rounding of the printed numbers can change."""
    source = numbers.translate(SIGNS)
    result = result.translate(SIGNS)
    value = eval(source, FUNCTIONS)
    nudged = [
        f"{source[: m.start()]}({m[0]} - {half_a_digit(m)}){source[m.end() :]}"
        for m in NUMBER.finditer(source)
    ]
    play = sum(abs(eval(each, FUNCTIONS) - value) for each in nudged) + half_a_digit(NUMBER.search(result))
    assert abs(value - float(result)) <= 1.01 * play + 1e-13, f"{numbers} = {result}"


def printed_equations(update):
    text = re.sub(r"\n +=", " =", "\n".join(worked_solution(update)).replace(" ≈ ", " = "))
    return [line.split(" = ") for line in text.splitlines() if line.startswith("  ") and " = " in line]


@pytest.mark.parametrize(
    "source", ["mazur", "linear-neuron", "nine-by-eight", "adam", *CASES, *range(120)], ids=str
)
def test_each_printed_lines_numbers_give_its_result(source):
    scenario = load(
        random_scenario(source, widest=14 if source % 15 == 0 else 4) if isinstance(source, int) else source
    )
    checked = 0
    for *_, numbers, result in printed_equations(Timeline(scenario).nearest(2)):
        if not re.search(r"[^\W\d²]", re.sub("|".join([*FUNCTIONS, r"(?<=\d)e"]), "", numbers)):
            assert_numbers_give_result(numbers, result)
            checked += 1
    assert checked >= 5


@pytest.mark.parametrize("seed", range(40))
def test_the_reader_above_knows_every_function_that_is_printed(seed):
    equations = printed_equations(Timeline(load(random_scenario(seed))).nearest(2))
    printed = {name for sides in equations for name in re.findall(r"(\w+)\(", sides[-2])}
    assert printed <= set(FUNCTIONS)


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_cross_entropy_is_explained_where_an_output_rounds_to_one(activation):
    layer = {"units": 2, "activation": activation, "weights": [[400], [-400]]}
    update = Timeline(load(neuron([{"x": 1, "target": [0, 1]}], layer=layer, loss="cross_entropy")))[1]
    (loss,) = [sides for sides in printed_equations(update) if sides[0] == "  E"]
    assert_numbers_give_result(*loss[-2:])


def test_mazurs_w5():
    text = "\n".join(worked_solution(Timeline(load("mazur"))[1]))
    assert "∂E/∂out × ∂out/∂net × ∂net/∂w5 = 0.741365070 × 0.186815602 × 0.593269992 = 0.082167041" in text
    assert "0.138498562 × 0.4 + (−0.038098237) × 0.5" in text


@pytest.mark.parametrize("seed", range(20))
def test_steps_can_be_counted_and_found_and_estimates_match(seed):
    explainer = Explainer(Timeline(load(random_scenario(seed, smooth=True)))[1])
    steps = list(itertools.islice(explainer.steps, 10_000))
    assert [explainer.steps.index(step) for step in steps] == list(range(len(explainer.steps)))
    for calculation in (explainer.explain(step) for step in steps if step.kind == "grad"):
        assert calculation.estimate.value == pytest.approx(calculation.equations[-1].result, abs=1e-9)


def test_markdown_keeps_names_as_text():
    spec = neuron([{"x": [1, 2], "target": 1}]) | {
        "title": "<b>*x*</b> $",
        "inputs": ["[a](b)$", "\\end{x}<i>"],
    }
    text = Timeline(load(spec))[1]._repr_markdown_()
    assert text.startswith(r"# \<b\>\*x\*\</b\> \$")
    assert not re.search(r"(?<!\\)([<\[]|\\end\{x)", text)
    assert all(line == "$$" for line in text.splitlines() if re.search(r"(?<!\\)\$", line))
    assert text.count("{") - text.count("}") == 0


@pytest.mark.parametrize(
    ("name", "at"), [("feature-scales", 4), ("feature-scales", 40), ("linear-neuron", 8000), ("dead-relu", 3)]
)
def test_an_estimate_shows_only_digits_that_it_has(name, at):
    explainer = Explainer(Timeline(load(name))[at])
    for parameter in explainer.layout.parameters():
        gradient = explainer.parameter(parameter)[0]
        if gradient.estimate_text() != "cannot tell here":
            shown = gradient.estimate_text().lstrip("≈ ").replace("−", "-")
            digits = len(shown.partition("e")[0].replace(".", "").strip("-0"))
            assert float(shown) == pytest.approx(
                gradient.equations[-1].result, rel=10.0 ** (1 - digits), abs=1e-300
            )
