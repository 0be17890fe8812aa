"""The network as a diagram, as full as there is room for: cards, then chips, then a summary."""

from deltastep.engine.common.errors import counted
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Parameter

from ..render.drawing import Drawing, Line, Span, cell_len, paragraph, width_of
from ..view.clicks import Select
from ..view.view import View
from .diagram import card_plan, cards, chips, labels
from .diagram.labels import BACK, FORWARD
from .diagram.scene import Phase, Scene

MOST_WANTED = (120, 30)  # columns and lines; a network that needs more is drawn in chips
MOST_SIZES = 8  # of layers, in a shape such as 2-2-2
TITLE_MARGIN = 4  # columns

_PHASES = {
    Phase.FORWARD: f"forward {FORWARD}",
    Phase.BACKWARD: f"{BACK} backward",
    Phase.AGAIN: f"forward again {FORWARD}",
}


def wanted_size(view: View) -> tuple[int, int]:
    width, height = card_plan.wanted_size(Scene(view))
    return min(width, MOST_WANTED[0]), min(height + 1, MOST_WANTED[1])  # with the caption


def draw(view: View, width: int, height: int) -> Drawing:
    scene = Scene(view)
    title = _title(scene)
    room = width - cell_len(title) - TITLE_MARGIN
    if full := card_plan.plan(scene, width, height):
        # A card with three lines for each weight says all that the caption would.
        shorter = card_plan.plan(scene, width, height - 1)
        has_caption = shorter and shorter.shape == full.shape and full.shape != card_plan.SHAPES[0]
        if shorter and has_caption:
            lines = [*cards.lines(scene, shorter, width, height - 1), _caption(scene, width)]
        else:
            lines = cards.lines(scene, full, width, height)
        has_arrows = not full.widths.is_worded and not scene.is_matrix
        return Drawing(title, lines, corner=_legend(scene, [], has_arrows, room))
    if compact := chips.plan(scene, width, height - 1):
        lines = [*chips.lines(scene, compact, width, height - 1), _caption(scene, width)]
        has_arrows = compact.lines < chips.STACKED and (
            compact.lines > 1 or chips.shows_signals_alone(scene, compact)
        )
        notes = _layers_on_show(scene, compact)
        if compact.lines == chips.STACKED and scene.goes_back:
            notes.append(f"{labels.word_for(scene, 'out')} over {labels.word_for(scene, 'signal')}")
        return Drawing(title, lines, corner=_legend(scene, notes, has_arrows, room))
    return Drawing(title, paragraph(_summary(scene), width, ""), corner="no room to draw")


def _title(scene: Scene) -> str:
    parts = ["Network"]
    if scene.view.scenario.batch > 1 and scene.phase is not Phase.START:
        parts.append(f"row {scene.data_row + 1:,} in a batch")
    elif len(scene.view.scenario.data) > 1:
        parts.append(f"row {scene.data_row + 1:,}")
    if scene.phase in _PHASES:
        parts.append(_PHASES[scene.phase])
    elif scene.phase is Phase.LEARNING and scene.parameter:
        is_a_gradient = scene.goes_back and scene.step.kind in ("grad", "share")
        parts.append("gradient" if is_a_gradient else "step")
    return " · ".join(parts)


def _layers_on_show(scene: Scene, plan: chips.Plan) -> list[str]:
    if len(plan.columns) == len(scene.columns):
        return []
    if len(plan.columns) == len(scene.layout.blocks) and plan.columns[0].number == 1:
        return ["no room for the inputs"]
    first = max(plan.columns[0].number, 1)
    return [f"layers {first}–{plan.columns[-1].number} of {len(scene.layout.blocks)}"]


def _legend(scene: Scene, notes: list[str], has_arrows: bool, room: int) -> str:
    """As many notes as fit, the most needed first."""
    notes = list(notes)
    if has_arrows and scene.goes_back:
        notes.append(f"{BACK} {labels.word_for(scene, 'signal')}")
    has_learned = scene.phase in (Phase.LEARNING, Phase.WHOLE) and not scene.view.is_forward_only
    if scene.phase is Phase.AGAIN:
        notes.append("new weights")
    elif has_learned:
        notes.append("old weights, ↑↓ their step")
    while notes and cell_len(" · ".join(notes)) > room:
        notes.pop()
    return " · ".join(notes)


def _caption(scene: Scene, width: int) -> Line:
    """The parameter in hand from its old value to its new one, or else the network's shape."""
    parameter = scene.parameter
    choices = [[Span(_summary(scene), "dim")]]
    if parameter and scene.phase is not Phase.START:
        few = min(scene.view.digits, labels.FEW_DECIMALS)
        choices = [_story(scene, parameter, scene.view.digits), _story(scene, parameter, few), *choices]
    line = next((line for line in choices if width_of(line) <= width), [])
    return [Span(" " * ((width - width_of(line)) // 2)), *line]


def _story(scene: Scene, parameter: Parameter, decimals: int) -> Line:
    line = [Span(parameter.name, "bold", Select(parameter))]
    for word, value, style in (
        ("old", scene.weight(parameter), ""),
        ("grad", scene.gradient(parameter), labels.SIGNAL),
        ("new", scene.new_weight(parameter), "good"),
    ):
        if value is not None:
            line += [Span(f"   {word} ", "dim"), Span(show(value, decimals), style)]
    return line


def _summary(scene: Scene) -> str:
    parameters = counted(scene.layout.parameter_count, "parameter")
    if len(scene.columns) > MOST_SIZES:
        return f"{len(scene.layout.blocks):,} layers, {parameters}"
    return f"{'-'.join(str(len(names)) for names in scene.columns)}, {parameters}"
