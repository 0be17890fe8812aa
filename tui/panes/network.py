"""The network as a diagram, as full as there is room for: cards, then chips, then a summary."""

from deltastep.engine.common.numbers import show

from ..render.drawing import Drawing, Line, Span, cell_len, paragraph, width_of
from ..view.clicks import Select
from ..view.view import View
from .diagram import cards, chips, labels
from .diagram.labels import BACK, FORWARD
from .diagram.scene import Phase, Scene

MOST_WANTED = (120, 30)  # columns and lines; a network that needs more is drawn in chips
MOST_SIZES = 8  # of layers, in a shape such as 2-2-2
TITLE_MARGIN = 4  # columns

_PHASES = {
    Phase.FORWARD: f"forward {FORWARD}",
    Phase.BACKWARD: f"{BACK} backward",
    Phase.LEARNING: "gradients and steps",
    Phase.AGAIN: f"forward again {FORWARD}",
}


def has_something_to_show(view: View) -> bool:
    return True


def wanted_size(view: View) -> tuple[int, int]:
    width, height = cards.wanted_size(Scene(view))
    return min(width, MOST_WANTED[0]), min(height + 1, MOST_WANTED[1])


def draw(view: View, width: int, height: int) -> Drawing:
    scene = Scene(view)
    title = _title(scene)
    room = width - cell_len(title) - TITLE_MARGIN
    if full := cards.plan(scene, width, height):
        # A card with three lines for each weight says all that the caption would.
        shorter = cards.plan(scene, width, height - 1)
        has_caption = shorter and shorter.shape == full.shape and full.shape != cards.SHAPES[0]
        if shorter and has_caption:
            lines = [*cards.lines(scene, shorter, width, height - 1), _caption(scene, width)]
        else:
            lines = cards.lines(scene, full, width, height)
        return Drawing(title, lines, corner=_legend(scene, [], not full.widths.is_worded, room))
    if brief := chips.plan(scene, width, height - 1):
        lines = [*chips.lines(scene, brief, width, height - 1), _caption(scene, width)]
        has_arrows = brief.lines < chips.STACKED and (
            brief.lines > 1 or chips.shows_signals_alone(scene, brief)
        )
        notes = _layers_on_show(scene, brief)
        if brief.lines == chips.STACKED and scene.goes_back:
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
        is_plain_step = scene.phase is Phase.LEARNING and not scene.goes_back
        parts.append("steps" if is_plain_step else _PHASES[scene.phase])
    return " · ".join(parts)


def _layers_on_show(scene: Scene, plan: chips.Plan) -> list[str]:
    if len(plan.columns) == len(scene.columns):
        return []
    first = max(plan.columns[0].number, 1)
    return [f"layers {first}–{plan.columns[-1].number} of {len(scene.layout.blocks)}"]


def _legend(scene: Scene, notes: list[str], has_arrows: bool, room: int) -> str:
    """As many notes as fit, the most needed first."""
    notes = list(notes)
    has_learned = scene.phase in (Phase.LEARNING, Phase.WHOLE) and not scene.view.is_forward_only
    if scene.phase is Phase.AGAIN:
        notes.append("new weights")
    elif has_learned:
        notes.append("old weights, ↑↓ their step")
    if has_arrows and scene.goes_back and scene.phase is not Phase.AGAIN:
        notes.append(f"{BACK} {labels.word_for(scene, 'signal')}")
    while notes and cell_len(" · ".join(notes)) > room:
        notes.pop()
    return " · ".join(notes)


def _caption(scene: Scene, width: int) -> Line:
    """The parameter in hand from its old value to its new one, or else the network's shape."""
    parameter = scene.parameter
    if parameter is None or scene.phase is Phase.START:
        return [Span(_summary(scene).center(width), "dim")]
    values = {
        "old": scene.weight(parameter),
        "grad": scene.gradient(parameter),
        "new": scene.new_weight(parameter),
    }
    styles = {"old": "", "grad": labels.SIGNAL, "new": "good"}
    line: Line = []
    for decimals in (scene.view.digits, min(scene.view.digits, labels.FEW_DECIMALS)):
        line = [Span(parameter.name, "bold", Select(parameter))]
        for word, value in values.items():
            if value is not None:
                line += [Span(f"   {word} ", "dim"), Span(show(value, decimals), styles[word])]
        if width_of(line) <= width:
            break
    return [Span(" " * max((width - width_of(line)) // 2, 0)), *line]


def _summary(scene: Scene) -> str:
    count = scene.layout.parameter_count
    parameters = f"{count:,} parameter" if count == 1 else f"{count:,} parameters"
    if len(scene.columns) > MOST_SIZES:
        return f"{len(scene.layout.blocks):,} layers, {parameters}"
    return f"{'-'.join(str(len(names)) for names in scene.columns)}, {parameters}"
