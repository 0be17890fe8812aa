"""Predictions under the weights at the cursor: for a typed or drawn input, and for the test rows."""

import numpy as np
from rich.cells import cell_len

from deltastep.engine.analysis.predictions import Trial, class_of, in_own_units, test_rows, write_input
from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import show

from ..render.drawing import Drawing, Line, Span, fit, left, more, paragraph, window
from ..state.session import Session
from ..state.view import View
from .inputs import grid_lines

MOST_OUTPUTS = 10


def pattern(session: Session) -> Floats:
    """The drawn input, which starts as the row on show."""
    given = len(session.scenario.given_inputs)
    return session.scenario.data.x[session.shown_row, :given] if session.trial is None else session.trial


def toggle(session: Session, place: int) -> None:
    cells = pattern(session).copy()
    if session.scenario.grid and place < len(cells):
        cells[place] = min(session.scenario.data.x.min(), 0.0) if cells[place] > 0.5 else 1.0
        session.trial, session.picture = cells, "try"


def draw(view: View, width: int, height: int) -> Drawing:
    session, scenario = view.session, view.scenario
    lines = _drawn(view, width, height) if scenario.grid else _typed(view, width, height)
    count, network = len(scenario.test), view.network
    shown = window(count, height - len(lines) - 1, session.scrolls.get("try", 0))
    session.scrolls["try"] = shown.start
    trials = session.figures.get(
        "tests", (view.key, shown), view.seconds(len(shown)), lambda: test_rows(scenario, network, shown)
    )
    lines += _test_lines(trials, width) if trials else []
    return Drawing("Try it", lines, corner=more(shown, count) if len(shown) else "")


def _test_lines(trials: list[Trial], width: int) -> list[Line]:
    """Where it is narrow the inputs give way, then the digits, and the verdict last."""
    inputs, answers, targets = (
        max(least, *(cell_len(getattr(trial, name)) for trial in trials))
        for name, least in (("inputs", 9), ("prediction", 13), ("target", 6))
    )
    targets = min(targets, max(width - answers - 3, width // 3))
    answers, inputs = min(answers, width - targets - 3), min(inputs, width - answers - targets - 6)
    first = inputs + 3 if inputs >= 9 else 0
    lines = [[Span(left("test rows", first) + left("prediction", answers + 1) + "target", "dim")]]
    for trial in trials:
        verdict = {True: Span(" ✓", "good"), False: Span(" ✗", "error"), None: Span("")}[trial.is_right]
        given = [Span(left(trial.inputs, inputs)), Span(" → ", "dim")] * bool(first)
        lines.append(
            [
                *given,
                Span(left(trial.prediction, answers) + " ", "bold"),
                Span(left(trial.target, targets)),
                verdict,
            ]
        )
    return lines


def _outputs(view: View, given: Floats) -> Floats:
    return view.network.outputs(view.scenario.with_features(given[None])).ravel()


def _output_lines(view: View, outputs: Floats, width: int, height: int) -> list[Line]:
    names, is_many = view.layout.outputs, view.layout.one_of_many
    best = int(np.nan_to_num(outputs, nan=-np.inf).argmax())
    size, values = min(max(map(cell_len, names[:100])), 16) + 1, in_own_units(view.scenario, outputs)
    lines = []
    for place in window(len(names), min(height, MOST_OUTPUTS), 0, best if is_many else None):
        is_best, text = is_many and place == best, show(values[place])
        line = [
            Span(left(names[place], size), "bold" if is_best else "dim"),
            Span(f"{text if text[0] == '−' else ' ' + text:<14}", "bold"),
        ]
        bar = (
            round(float(np.nan_to_num(outputs[place]).clip(0, 1)) * max(min(width - size - 17, 20), 0))
            * is_many
        )
        lines.append([*line, Span("━" * bar + " ◀" * is_best, "good" if is_best else "edge")])
    if not is_many and (name := class_of(view.scenario, outputs)) and lines:
        lines[0].append(Span(name, "good bold"))
    return lines


def _typed(view: View, width: int, height: int) -> list[Line]:
    trial = view.session.trial
    if trial is None:
        return paragraph("Press t to type an input.", width)
    lines = [[Span("input  ", "dim"), Span(write_input(view.scenario, trial, 40), "accent bold")]]
    return lines + _output_lines(view, _outputs(view, trial), width, height - 1)


def _drawn(view: View, width: int, height: int) -> list[Line]:
    session, columns, cells = view.session, view.scenario.grid, pattern(view.session)
    grid = grid_lines(cells, columns, lambda place: toggle(session, place))
    size = max(columns * 3, 16) + 2
    grid += [
        [],
        *paragraph(
            "Click a cell" + (f", or press 1 to {len(cells)}," if len(cells) <= 9 else "") + " to flip it.",
            size - 2,
        ),
    ]
    answers = _output_lines(view, _outputs(view, cells), width - size, height)
    count = max(len(grid), len(answers))
    return [
        fit(a, size) + b
        for a, b in zip(
            grid + [[]] * (count - len(grid)), answers + [[]] * (count - len(answers)), strict=True
        )
    ]
