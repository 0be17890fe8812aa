"""What the network answers everywhere: a map for two inputs, a fitted curve for one."""

import numpy as np

from deltastep.engine.analysis.surface import MOST_ROWS, Surface, surface
from deltastep.engine.common.arrays import Floats
from deltastep.engine.common.numbers import brief

from ..render.canvas import AXIS_WIDTH, Canvas, Plot, Series, x_axis
from ..render.drawing import Drawing, Span, cut, paragraph, right
from ..render.palette import CLASS_COLOURS
from ..state.view import View

POINTS = {1: (96,), 2: (25, 17)}
MARKS = "○●■▲◆▼"
TINTS = (5, 14, 26)  # per cent, by how sure the answer is


def draw(view: View, width: int, height: int) -> Drawing:
    scenario, inputs = view.scenario, view.scenario.given_inputs
    if len(inputs) > 2:
        return Drawing(
            "Map",
            paragraph(
                f"A map needs one or two inputs, and this network has {len(inputs):,}. "
                "Press t to try any input.",
                width,
            ),
        )
    counts, network, figures = POINTS[len(inputs)], view.network, view.session.figures
    data = view.session.timeline.eras.following(view.last_whole).scenario
    seconds = view.seconds(int(np.prod(counts)) + min(len(scenario.data), MOST_ROWS))
    figures.get("map", view.key, seconds, lambda: surface(scenario, data, network, counts))
    found: Surface | None = figures.latest("map")
    title = "Map" if len(inputs) == 2 else "Fitted curve"
    if found is None or height < 3 or width < 16:
        return Drawing(title, [[Span("…", "dim")]])
    if not (np.isfinite(found.values).any() and np.abs(np.r_[found.low, found.high]).max() < 1e150):
        return Drawing(title, paragraph("The outputs are not finite.", width))
    return _map(view, found, width, height) if len(inputs) == 2 else _curve(view, found, width, height)


def _own_units(view: View, x: Floats) -> Floats:
    return view.scenario.dataset.x_scaling.undo(x) if view.scenario.dataset else x


def _curve(view: View, found: Surface, width: int, height: int) -> Drawing:
    x, test = np.linspace(found.low[0], found.high[0], len(found.values)), view.scenario.test.answered
    plot = Plot(
        [Series(x, found.values, found.values, "accent")], (x[0], x[-1]), width, height, also=found.targets
    )
    for xs, ys, sign, style in (
        (test.x[:MOST_ROWS, 0], test.targets[:MOST_ROWS, 0], "○", "good"),
        (found.x[:, 0], found.targets, "●", "up"),
    ):
        for column, row in zip(plot.column(xs.clip(x[0], x[-1])), plot.row(ys), strict=True):
            plot.canvas.mark(round(column) // 2, round(row) // 4, sign, style)
    legend = "● rows" + "  ○ test" * bool(len(test)) + "  (scaled)" * bool(view.scenario.dataset)
    return Drawing(
        f"Fitted curve of {view.layout.outputs[0]}", plot.lines(view.scenario.inputs[0]), corner=legend
    )


def _stretched(grid: Floats, rows: int, columns: int) -> Floats:
    """Bilinear, with the first row of the result at the top of the map."""
    for axis, places in (
        (0, np.linspace(len(grid) - 1, 0, rows)),
        (1, np.linspace(0, grid.shape[1] - 1, columns)),
    ):
        lower = np.minimum(places.astype(int), grid.shape[axis] - 2)
        share = (places - lower).reshape([-1 if each == axis else 1 for each in range(grid.ndim)])
        grid = grid.take(lower, axis) * (1 - share) + grid.take(lower + 1, axis) * share
    return grid


def _map(view: View, found: Surface, width: int, height: int) -> Drawing:
    canvas, is_many = Canvas(min(width - AXIS_WIDTH, 5 * height), height - 1), view.layout.one_of_many
    values = np.nan_to_num(found.values).clip(-1e300, 1e300)
    classes = (
        _stretched(values, canvas.down, canvas.across).argmax(axis=2)
        if is_many
        else (_stretched(values[..., 1], canvas.down, canvas.across) > 0).astype(int)
    )
    cells = classes[2::4, 1::2] % len(CLASS_COLOURS)
    levels = (
        (_stretched(np.nan_to_num(found.strength), canvas.height, canvas.width) * len(TINTS))
        .astype(int)
        .clip(0, len(TINTS) - 1)
    )
    grounds = [[f"tint:{colour}:{tint}" for tint in TINTS] for colour in CLASS_COLOURS]
    canvas.styles = np.array([[canvas.style_code(f"dim {ground}") for ground in each] for each in grounds])[
        cells, levels
    ]
    # The regions carry signs too, for those who see no colour.
    signs = np.array([ord(sign) for sign in ("123456" if is_many else "−+")], np.uint32)
    canvas.codes[::2, 2::6] = signs[cells[::2, 2::6]]
    boundary = np.zeros(classes.shape, np.bool_)
    boundary[1:] |= classes[1:] != classes[:-1]
    boundary[:, 1:] |= classes[:, 1:] != classes[:, :-1]
    canvas.paint(boundary, "bold tint:text:6")
    shares = (found.x - found.low) / (found.high - found.low)
    for (across, up), kind, is_right in zip(
        shares.tolist(), found.classes % len(MARKS), found.is_right, strict=True
    ):
        column, row = round(across * (canvas.across - 1)) // 2, round((1 - up) * (canvas.down - 1)) // 4
        ground = grounds[cells[row, column]][levels[row, column]]
        beside = canvas.codes[row, max(column - 2, 0) : column + 4]
        beside[np.isin(beside, signs)] = ord(" ")  # so that no sign seems to belong to the mark
        canvas.mark(column, row, MARKS[kind], f"{CLASS_COLOURS[kind]} bold {ground}")
        if not is_right and len(found.x) <= 20:
            canvas.mark(column + 1, row, "✗", f"error bold {ground}")
    low, high, names = _own_units(view, found.low), _own_units(view, found.high), view.scenario.inputs
    labels = {
        canvas.height // 2: cut(names[1], AXIS_WIDTH - 1),
        0: brief(high[1]),
        canvas.height - 1: brief(low[1]),
    }
    lines = [
        [Span(right(labels.get(row, ""), AXIS_WIDTH - 1) + " ", "dim"), *line]
        for row, line in enumerate(canvas.lines())
    ]
    legend = (
        " ".join(f"{mark} {cut(name, 6)}" for mark, name in zip(MARKS, view.layout.outputs, strict=False))
        if is_many
        else f"targets ● ○, answers + −, split at {brief(found.cut)}"
    )
    title = "Map" if is_many or len(view.layout.outputs) == 1 else f"Map of {view.layout.outputs[0]}"
    wrong = ", ✗ wrong" * (not found.is_right.all() and len(found.x) <= 20)
    legends = [legend + wrong, legend.partition(", split")[0] + wrong, wrong[2:]]
    axis = x_axis(brief(low[0]), brief(high[0]), names[0], canvas.width)
    return Drawing(
        title, [*lines, axis], corner=next((each for each in legends if len(title + each) + 2 < width), "")
    )
