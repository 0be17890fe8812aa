"""What the network answers everywhere: a map for two inputs, a fitted curve for one."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import brief
from deltastep.engine.facade import MOST_ROWS, Surface, scenario_after, surface

from ..render.canvas import DOTS_ACROSS, DOTS_DOWN, Canvas
from ..render.drawing import PENDING, Drawing, Line, Span, cell_len, cut, first_to_fit, paragraph, right
from ..render.palette import CLASS_COLOURS
from ..render.plot import AXIS_WIDTH, Plot, Series, x_axis
from ..view.figures import Request
from ..view.view import View

POINTS = {1: (96,), 2: (25, 17)}  # along each input, by the number of inputs
MARKS = "○●■▲◆▼"
TINTS = (5, 14, 26)  # per cent, by how sure the answer is
FEWEST_ROWS = 3  # for a map to show unasked
MOST_JUDGED = 20  # with more rows, crosses on the wrong ones would hide the map
LEAST_WIDTH = 16
LEAST_HEIGHT = 3
WIDEST = 5  # columns for each line
CLASS_NAME_WIDTH = 6
# Beyond these, the arithmetic of drawing would overflow.
LARGEST_INPUT = 1e150
LARGEST_OUTPUT = 1e300


def _can_draw(view: View) -> bool:
    return len(view.scenario.given_inputs) in POINTS


def is_worth_showing(view: View) -> bool:
    return _can_draw(view) and len(view.scenario.data) >= FEWEST_ROWS


def needs(view: View, width: int, height: int) -> Iterator[Request[Any]]:
    if _can_draw(view):
        scenario = view.scenario
        counts = POINTS[len(scenario.given_inputs)]
        edited = scenario_after(view.timeline, view.last_whole).data
        seconds = view.seconds_for(math.prod(counts) + min(len(scenario.data), MOST_ROWS))
        yield Request("map", view.key, seconds, lambda: surface(scenario, edited, view.network, counts))


def draw(view: View, width: int, height: int) -> Drawing:
    inputs = len(view.scenario.given_inputs)
    if not _can_draw(view):
        text = f"A map needs one or two inputs, and this network has {inputs:,}. Press t to try any input."
        return Drawing("Map", paragraph(text, width))
    found: Surface | None = view.figures.latest("map")
    title = "Map" if inputs == 2 else "Fitted curve"
    if found is None or height < LEAST_HEIGHT or width < LEAST_WIDTH:
        return Drawing(title, [[PENDING]])
    if not (np.isfinite(found.values).any() and np.abs([found.low, found.high]).max() < LARGEST_INPUT):
        return Drawing(title, paragraph("The outputs are not finite.", width))
    return _map(view, found, width, height) if inputs == 2 else _curve(view, found, width, height)


def _curve(view: View, found: Surface, width: int, height: int) -> Drawing:
    x = np.linspace(found.low[0], found.high[0], len(found.values))
    test = view.scenario.test.answered
    curve = Series(x, found.values, found.values, "accent")
    plot = Plot([curve], (x[0], x[-1]), width, height, also=found.targets)
    plot.mark(test.x[:MOST_ROWS, 0], test.targets[:MOST_ROWS, 0], "○", "good")
    plot.mark(found.x[:, 0], found.targets, "●", "up")
    legend = "● rows  ○ test" if len(test) else "● rows"
    if view.scenario.dataset:
        legend += "  (scaled)"
    title = f"Fitted curve of {view.layout.outputs[0]}"
    return Drawing(title, plot.lines(view.scenario.inputs[0]), corner=legend)


def _stretched(grid: Floats, rows: int, columns: int) -> Floats:
    """Bilinear, with the first row of the result at the top of the map."""
    downward = np.linspace(len(grid) - 1, 0, rows)
    rightward = np.linspace(0, grid.shape[1] - 1, columns)
    for axis, places in enumerate((downward, rightward)):
        lower = np.minimum(places.astype(int), grid.shape[axis] - 2)
        share = (places - lower).reshape([-1 if each == axis else 1 for each in range(grid.ndim)])
        grid = grid.take(lower, axis) * (1 - share) + grid.take(lower + 1, axis) * share
    return grid


class _Regions:
    """A canvas that is tinted by the answer at each place."""

    def __init__(self, found: Surface, canvas: Canvas, one_of_many: bool) -> None:
        self.found = found
        self.canvas = canvas
        values = np.nan_to_num(found.values).clip(-LARGEST_OUTPUT, LARGEST_OUTPUT)
        if one_of_many:
            self.dots = _stretched(values, canvas.down, canvas.across).argmax(axis=2)
        else:
            self.dots = (_stretched(values[..., 1], canvas.down, canvas.across) > 0).astype(int)
        # Each cell takes the class of its middle dot.
        self.cells = self.dots[2::DOTS_DOWN, 1::DOTS_ACROSS] % len(CLASS_COLOURS)
        sureness = _stretched(np.nan_to_num(found.strength), canvas.height, canvas.width)
        self.levels = (sureness * len(TINTS)).astype(int).clip(0, len(TINTS) - 1)
        self.grounds = [[f"tint:{colour}:{tint}" for tint in TINTS] for colour in CLASS_COLOURS]
        self.signs = np.array([ord(sign) for sign in ("123456" if one_of_many else "−+")], np.uint32)

    def tint(self) -> None:
        codes = [[self.canvas.style_code(f"dim {ground}") for ground in each] for each in self.grounds]
        self.canvas.styles = np.array(codes)[self.cells, self.levels]
        # The regions carry signs too, for those who see no colour.
        self.canvas.codes[::2, 2::6] = self.signs[self.cells[::2, 2::6]]

    def draw_boundary(self) -> None:
        boundary = np.zeros(self.dots.shape, np.bool_)
        boundary[1:] |= self.dots[1:] != self.dots[:-1]
        boundary[:, 1:] |= self.dots[:, 1:] != self.dots[:, :-1]
        self.canvas.paint(boundary, "bold tint:text:6")

    def mark_rows(self) -> None:
        found = self.found
        canvas = self.canvas
        shares = ((found.x - found.low) / (found.high - found.low)).tolist()
        for (across, up), kind, is_right in zip(
            shares, found.classes % len(MARKS), found.is_right, strict=True
        ):
            column = round(across * (canvas.across - 1)) // DOTS_ACROSS
            row = round((1 - up) * (canvas.down - 1)) // DOTS_DOWN
            ground = self.grounds[self.cells[row, column]][self.levels[row, column]]
            beside = canvas.codes[row, max(column - 2, 0) : column + 4]
            beside[np.isin(beside, self.signs)] = ord(" ")  # so that no sign seems to belong to the mark
            canvas.mark(column, row, MARKS[kind], f"{CLASS_COLOURS[kind]} bold {ground}")
            if not is_right and len(found.x) <= MOST_JUDGED:
                canvas.mark(column + 1, row, "✗", f"error bold {ground}")


def _map(view: View, found: Surface, width: int, height: int) -> Drawing:
    layout = view.layout
    canvas = Canvas(min(width - AXIS_WIDTH, WIDEST * height), height - 1)
    regions = _Regions(found, canvas, layout.one_of_many)
    regions.tint()
    regions.draw_boundary()
    regions.mark_rows()
    title = "Map" if layout.one_of_many or len(layout.outputs) == 1 else f"Map of {layout.outputs[0]}"
    legend = first_to_fit(_legends(view, found), width - cell_len(title) - 3)
    return Drawing(title, _with_axes(view, found, canvas), corner=legend)


def _with_axes(view: View, found: Surface, canvas: Canvas) -> list[Line]:
    dataset = view.scenario.dataset
    names = view.scenario.inputs
    low, high = (dataset.x_scaling.undo(end) if dataset else end for end in (found.low, found.high))
    labels = {
        canvas.height // 2: cut(names[1], AXIS_WIDTH - 1),
        0: brief(high[1]),
        canvas.height - 1: brief(low[1]),
    }
    lines = [
        [Span(right(labels.get(row, ""), AXIS_WIDTH - 1) + " ", "dim"), *line]
        for row, line in enumerate(canvas.lines())
    ]
    return [*lines, x_axis(brief(low[0]), brief(high[0]), names[0], canvas.width)]


def _legends(view: View, found: Surface) -> list[str]:
    """The longest first."""
    wrong = ["✗ wrong"] if not found.is_right.all() and len(found.x) <= MOST_JUDGED else []
    if view.layout.one_of_many:
        classes = zip(MARKS, view.layout.outputs, strict=False)
        keys = [" ".join(f"{mark} {cut(name, CLASS_NAME_WIDTH)}" for mark, name in classes)]
    else:
        signs = "targets ● ○, answers + −"
        keys = [f"{signs}, split at {brief(found.cut)}", signs]
    return [*(", ".join([key, *wrong]) for key in keys), *wrong]
