"""What a student is handed: the question to print, and the form to fill in. Neither sees an answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from deltastep.engine.common.arrays import Floats
from deltastep.engine.facade import (
    DIGITS_BY_HAND,
    Scenario,
    Student,
    Update,
    conventions_of,
    decimals_asked,
    given,
    usual_form,
)

from ..panes.diagram import card_plan, cards
from ..panes.diagram.scene import Scene
from .camera import Camera, Size
from .printed_page import blanks, page, table, tagged
from .svg import picture

_WIDEST = 150  # columns; a wider diagram would print too small to read
_WIDTH_OF_CHIPS = 100  # columns, where there is no room for cards
_LONGER_WIRES = 4  # columns for each layer
_TALLEST = 24  # lines; a taller diagram gets smaller cards, so that the sheet stays on one page


def title_of(problem: Scenario) -> str:
    return usual_form(problem.title) or "Homework"


def question_sheet(student: Student, start: Update, asked: Sequence[str]) -> str:
    problem = start.scenario
    task = "one forward pass" if problem.train.is_forward_only else "one update"
    caption = tagged("figcaption", "With the numbers of row 1") if problem.batch > 1 else ""
    parts = [
        tagged("p", f"Work {task} of this network by hand. Hand in your answers in {student.stem}.txt."),
        f"<figure>{_diagram(problem)}{caption}</figure>",
        tagged("h2", "Given"),
        *givens(start),
        tagged("h2", "Conventions"),
        table(conventions_of(problem)),
        tagged("h2", "Find"),
        tagged("p", _meaning_of_names(problem, asked)),
        blanks((name, "") for name in asked),
    ]
    return page(title_of(problem), student.name, parts)


def form(student: Student, problem: Scenario, asked: Sequence[str]) -> str:
    comments = [
        f"{title_of(problem)}, for {student.name}",
        "Write each answer after its = sign, and hand in this file under the same name.",
        decimals_asked(problem),
        _meaning_of_names(problem, asked),
    ]
    return "\n".join([*(f"# {comment}" for comment in comments), "", *(f"{name} =" for name in asked), ""])


def givens(start: Update) -> Iterator[str]:
    """As HTML tables: each layer's parameters with a row for each unit, and then the data."""
    problem = start.scenario
    layout = start.layout
    for number, block in enumerate(layout.blocks):
        rows = []
        for unit, name in enumerate(block.layer.units):
            weights = [layout.weight(number, unit, source) for source in range(len(block.sources))]
            parameters = filter(None, [*weights, layout.bias(number, unit)])
            rows.append([name, *(f"{each.name} = {given(start.start_value(each))}" for each in parameters)])
        matrix = f"W{number + 1}: " if problem.notation == "matrix" else ""
        yield table(rows, f"{matrix}From {', '.join(block.sources)}")
    inputs = _rows(problem.given_inputs, problem.data.x, "Inputs")
    targets = _rows([f"target_{unit}" for unit in layout.outputs], problem.data.targets, "Targets")
    yield f"<div>{inputs}{targets}</div>"


def _rows(names: Sequence[str], values: Floats, caption: str) -> str:
    """The first columns, which have these names."""
    rows = [
        [f"Row {number}", *(f"{name} = {given(row[place])}" for place, name in enumerate(names))]
        for number, row in enumerate(values, 1)
    ]
    return table(rows, caption)


def _meaning_of_names(problem: Scenario, asked: Sequence[str]) -> str:
    parameter = next(filter(problem.layout.find_parameter, asked), None)
    meanings = []
    if parameter:
        meanings.append(f"{parameter} and the like stand for the new value, after the update.")
    if any(name.startswith("prediction_") or name == "loss_after" for name in asked):
        meanings.append("A prediction, or loss_after, is the output or the loss with the new weights.")
    if "loss" in asked:
        meanings.append("loss is E.")
    return " ".join(meanings) or "Names are as in the conventions."


def _diagram(problem: Scenario) -> str:
    """At update 0, where the pane has a question mark for all that is computed."""
    camera = Camera(replace(problem, notation="units", digits=DIGITS_BY_HAND))
    scene = Scene(camera.view)
    scene.fans = {}  # on paper no weight is selected
    width, _ = card_plan.wanted_size(scene)
    width = min(width + _LONGER_WIRES * len(problem.layers), _WIDEST)
    heights = [card_plan.least_height(scene, shape, has_notes=True) for shape in card_plan.SHAPES[:-1]]
    height = next((height for height in heights if height <= _TALLEST), heights[-1])
    if plan := card_plan.plan(scene, width, height):
        lines = cards.lines(scene, plan, width, height)
    else:
        lines = list(camera.drawing("network", Size(_WIDTH_OF_CHIPS, height)).lines)
    for end in (0, -1):
        while len(lines) > 1 and not any(span.text.strip() for span in lines[end]):
            lines.pop(end)
    return picture(lines, dark=False, title="The network")
