"""Predictions under the weights at the cursor: for a typed or drawn input, and for the test rows."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import PredictedRow, class_of, in_own_units, test_rows, write_input

from ..render.drawing import (
    MEASURED,
    Drawing,
    Line,
    Span,
    cell_len,
    column_width,
    fit,
    left,
    more,
    paragraph,
    window,
)
from ..view.figures import Request
from ..view.view import View, drawn_input
from .inputs import GRID_CELL, grid_lines

MOST_OUTPUTS = 10
MOST_INPUTS = 40
DIGIT_KEYS = 9
# Columns
WIDEST_NAME = 16
LONGEST_BAR = 20
LEAST_HINT_WIDTH = 16
LEAST_INPUTS_WIDTH = len("test rows")
LEAST_ANSWER_WIDTH = 13
ARROW = " → "
VERDICTS = {True: Span(" ✓", "good"), False: Span(" ✗", "error"), None: Span("")}


def is_worth_showing(view: View) -> bool:
    return len(view.scenario.test) > 0 or view.selection.trial is not None


def _test_window(view: View, height: int) -> range:
    return window(len(view.scenario.test), height, view.selection.scrolls.get("try", 0))


def _trials(view: View, height: int) -> Request[dict[int, PredictedRow]]:
    """For as many test rows as the whole pane would hold."""
    places = _test_window(view, height)

    def predict() -> dict[int, PredictedRow]:
        return dict(zip(places, test_rows(view.scenario, view.network, places, view.digits), strict=True))

    return Request("test rows", (view.key, places, view.digits), view.seconds_for(len(places)), predict)


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    yield _trials(view, height)


def draw(view: View, width: int, height: int) -> Drawing:
    lines = _drawn(view, width, height) if view.scenario.grid else _typed(view, width, height)
    shown = _test_window(view, height - len(lines) - 1)
    if not shown:
        return Drawing("Try it", lines, scroll=shown.start)
    if trials := view.figures.get(_trials(view, height)):
        lines += _test_lines([trials[place] for place in shown], width)
    return Drawing("Try it", lines, corner=more(shown, len(view.scenario.test)), scroll=shown.start)


def _test_lines(trials: list[PredictedRow], width: int) -> list[Line]:
    """Where it is narrow the inputs give way, then the digits, and the verdict last."""
    input_width = max(LEAST_INPUTS_WIDTH, *(cell_len(trial.inputs) for trial in trials))
    answer_width = max(LEAST_ANSWER_WIDTH, *(cell_len(trial.prediction) for trial in trials))
    target_width = max(len("target"), *(cell_len(trial.target) for trial in trials))
    room = width - len("  ✓")
    target_width = min(target_width, max(room - answer_width, width // 3))
    input_width = min(input_width, room - answer_width - target_width - len(ARROW))
    answer_width = min(answer_width, room - target_width)
    has_inputs = input_width >= LEAST_INPUTS_WIDTH
    heading = left("test rows", input_width + len(ARROW)) if has_inputs else ""
    lines = [[Span(heading + left("prediction", answer_width + 1) + "target", "dim")]]
    for trial in trials:
        line = [Span(left(trial.inputs, input_width)), Span(ARROW, "dim")] if has_inputs else []
        line.append(Span(left(trial.prediction, answer_width) + " ", "bold"))
        line.append(Span(left(trial.target, target_width)))
        lines.append([*line, VERDICTS[trial.is_right]])
    return lines


def _output_lines(view: View, given: Floats, width: int, height: int) -> list[Line]:
    names = view.layout.outputs
    outputs = view.network.outputs(view.scenario.with_features(given[None])).ravel()
    values = in_own_units(view.scenario, outputs)
    best = int(np.nan_to_num(outputs, nan=-np.inf).argmax()) if view.layout.one_of_many else None
    name_width = min(max(map(cell_len, names[:MEASURED])), WIDEST_NAME) + 1
    value_width = column_width(view.digits)
    full_bar = max(min(width - name_width - value_width - len(" ◀ "), LONGEST_BAR), 0)
    lines = []
    for place in window(len(names), min(height, MOST_OUTPUTS), 0, best):
        text = show(values[place], view.digits)
        if not values[place] < 0:
            text = f" {text}"
        name = Span(left(names[place], name_width), "bold" if place == best else "dim")
        line = [name, Span(text.ljust(value_width), "bold")]
        if best is not None:
            bar = "━" * round(float(np.nan_to_num(outputs[place]).clip(0, 1)) * full_bar)
            line.append(Span(f"{bar} ◀", "good") if place == best else Span(bar, "edge"))
        lines.append(line)
    if best is None and lines:
        lines[0].append(Span(class_of(view.scenario, outputs), "good bold"))
    return lines


def _typed(view: View, width: int, height: int) -> list[Line]:
    trial = view.selection.trial
    if trial is None:
        return paragraph("Press t to type an input.", width)
    given = [
        Span("input  ", "dim"),
        Span(write_input(view.scenario, trial, MOST_INPUTS, view.digits), "accent bold"),
    ]
    return [given, *_output_lines(view, trial, width, height - 1)]


def _drawn(view: View, width: int, height: int) -> list[Line]:
    columns = view.scenario.grid
    cells = drawn_input(view.selection, view.scenario, view.shown_row)
    grid_width = max(columns * GRID_CELL, LEAST_HINT_WIDTH)
    keys = f", or press 1 to {len(cells)}," if len(cells) <= DIGIT_KEYS else ""
    hint = paragraph(f"Click a cell{keys} to flip it.", grid_width)
    grid = [*grid_lines(cells, columns, can_flip=True), [], *hint]
    answers_at = grid_width + 2
    answers = _output_lines(view, cells, width - answers_at, height)
    return [fit(drawn, answers_at) + answer for drawn, answer in zip_longest(grid, answers, fillvalue=Line())]
