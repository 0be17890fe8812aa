"""Matrix notation: its figures, its stops, and that `check` reads it."""

import json
import re

import pytest
from helpers import command, random_scenario

from deltastep.engine import Timeline, load
from deltastep.engine.explain.steps import Steps

MATRIX = ("--notation", "matrix")


def test_mazurs_published_figures():
    text = command("explain", "mazur", *MATRIX, "--format", "markdown").out
    assert r"\begin{bmatrix} 0.138498562 \\ -0.038098237 \end{bmatrix}" in text  # δ, with the books' sign
    assert r"\nabla W_{2} &= \delta_{2} \cdot a_{1}^{\top}" in text
    assert r"\begin{bmatrix} 0.358916480 & 0.408666186 \\ 0.511301270 & 0.561370121 \end{bmatrix}" in text


@pytest.mark.parametrize("seed", range(20))
def test_the_stops_are_the_same_in_both_directions(seed):
    steps = Steps(Timeline(load(random_scenario(seed)))[1])
    stops = list(steps.layer_stops())
    assert [steps.layer_stop(place, 1) for place in [-1, *stops]] == [*stops, len(steps)]
    assert [steps.layer_stop(place, -1) for place in stops] == [-1, *stops[:-1]]
    assert stops[-1] == len(steps) - 1


def checked(folder, page):
    (folder / "page.txt").write_text(page, "utf-8")
    return command("check", "s.json", "page.txt")


@pytest.mark.parametrize("notation", ["units", "matrix"])
@pytest.mark.parametrize("seed", range(60))
def test_check_reads_what_explain_prints_at_any_digits(folder, seed, notation):
    (folder / "s.json").write_text(json.dumps(random_scenario(seed, widest=11 if seed % 7 == 0 else 4)))
    options = ["--digits", seed // 4 + 1, "--notation", notation, "--format", ["text", "markdown"][seed % 2]]
    page = command("explain", "s.json", "--at", seed % 3 + 1, "--to", 3, *options).out
    result = checked(folder, page)
    # One or two decimals may not show that a weight moved, and a softmax's shared bias moves only by noise.
    may_be_unsure = seed < 8 or "cannot be told from 0" in result.out
    assert result.code == 0 or (may_be_unsure and result.out.startswith("Inconclusive")), result


@pytest.mark.parametrize("style", ["text", "markdown"])
def test_each_result_in_a_matrix_is_judged(folder, style):
    lines = command("explain", "mazur", *MATRIX, "--format", style).out.splitlines()
    ending = r"\d\.\d{9}(?= *[⎤⎦]$)" if style == "text" else r"\d\.\d{9}(?= \\end\{bmatrix\}$)"
    places = [place for place, line in enumerate(lines) if re.search(ending, line)]
    assert len(places) >= 12
    for place in places[-12::2]:
        changed = [*lines[:place], re.sub(ending, "7.654321000", lines[place]), *lines[place + 1 :]]
        (folder / "page.txt").write_text("\n".join(changed), "utf-8")
        result = command("check", "mazur", "page.txt")
        assert result.code == 1 and "7.654321" in result.out, lines[place]


def test_a_large_layer_is_cut_short_and_says_so(folder):
    layers = [{"units": 32, "activation": "relu"}, {"units": 10, "activation": "softmax"}]
    data = [{"x": [0.5] * 784, "target": [1] + [0] * 9}]
    (folder / "s.json").write_text(
        json.dumps({"layers": layers, "train": {"rate": 0.1, "epochs": 1}, "data": data})
    )
    page = command("explain", "s.json", *MATRIX).out
    assert "(W1 is 32 × 784)" in page and "⋱" in page
    assert len(page.splitlines()) < 400
    assert max(len(line) for line in page.splitlines() if line.startswith("  ")) <= 100
    assert checked(folder, page).code == 0
