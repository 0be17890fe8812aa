"""The text of a diagram: names and numbers, each in a width that does not change as the run goes on."""

from collections.abc import Sequence
from typing import NamedTuple

from deltastep.engine.common.numbers import brief, show
from deltastep.engine.facade import Parameter

from ...render.drawing import Line, Span, cell_len, right, sign_style, squeeze
from ...render.sheet import LIT
from ...view.clicks import Select
from .scene import Phase, Scene

FORWARD = "▶"
BACK = "◀"
UNKNOWN = "?"
SIGNAL = "accent"
# Columns
LONGEST_NAME = 10
LEAST_NUMBER = 7  # holds −0.1385, and any power of ten
_BEFORE_DECIMALS = 3
FEW_DECIMALS = LEAST_NUMBER - _BEFORE_DECIMALS

_MATRIX_WORDS = {"net": "z", "out": "a", "signal": "δ"}


class Numbers(NamedTuple):
    decimals: int

    @property
    def width(self) -> int:
        return max(self.decimals + _BEFORE_DECIMALS, LEAST_NUMBER)

    def text(self, value: float | None) -> str:
        """Rounded further if it would not fit, and never cut."""
        if value is None:
            return UNKNOWN
        for decimals in range(self.decimals, -1, -1):
            if len(text := show(value, decimals)) <= self.width:
                return text
        return brief(value, 1)


def name_width(names: Sequence[str]) -> int:
    return min(max(map(cell_len, names)), LONGEST_NAME)


def word_for(scene: Scene, kind: str) -> str:
    return _MATRIX_WORDS.get(kind, kind) if scene.is_matrix else kind


def unit_click(scene: Scene, column: int, place: int) -> Select | None:
    return Select(scene.layout.units[scene.columns[column][place]]) if column else None


def unit_value(scene: Scene, kind: str, column: int, place: int, numbers: Numbers) -> Span:
    """In column 0 it is the input."""
    value = scene.value(kind, column - 1, place) if column else scene.input(place)
    if value is None:
        style = "dim"
    elif column and scene.is_result(kind, column - 1, place):
        style = f"{LIT} mark"
    elif scene.is_operand(kind, column, place):
        style = LIT
    else:
        style = {"out": "bold", "signal": f"{SIGNAL} bold"}.get(kind, "")
    return Span(right(numbers.text(value), numbers.width), style, unit_click(scene, column, place))


def parameter_name_width(scene: Scene, layer: int) -> int:
    """The last weight has the longest name. A bias is known by its unit, and needs only a letter or two."""
    block = scene.layout.blocks[layer]
    return len(f"w{block.named_before + block.weights}")


def _short_name(parameter: Parameter, width: int) -> str:
    name = parameter.name.replace("theta", "θ")
    return name if cell_len(name) <= width else name[0]


def parameter_label(scene: Scene, parameter: Parameter, numbers: Numbers, width: int, is_lit: bool) -> Line:
    """As in `w5 0.4↓`: the value that this pass used, and which way the update moved it."""
    value = scene.weight(parameter)
    click = Select(parameter)
    name = _short_name(parameter, width - numbers.width - len(" ↓"))
    text = numbers.text(value) + _movement(value, scene.new_weight(parameter))
    if is_lit:
        is_in_hand = parameter == scene.parameter and scene.phase is Phase.LEARNING
        return [Span(f"{name} {text}", f"{LIT} mark" if is_in_hand else LIT, click)]
    return [Span(f"{name} ", "", click), Span(text, sign_style(value), click)]


def _movement(old: float, new: float | None) -> str:
    if new is not None and new > old:
        return "↑"
    if new is not None and new < old:
        return "↓"
    return ""


def short(name: str, width: int) -> str:
    return squeeze(name, min(width, LONGEST_NAME))
