"""Where each pane goes in a terminal of a given size. From update 1 on, stepping never moves them."""

from enum import Enum, auto

from ..render.drawing import frame_size
from ..render.splits import Split, across, down
from ..view.view import View
from . import error, inputs, why
from .table import PANES, Place, pane_at

# Columns
LEFT_WIDTH = 84
WIDEST_LEFT = 110
SIDE_WIDTH = 34
CALLED_UP_WIDTH = 72  # a picture that is asked for takes the weights' place, unless the side is so wide
ERROR_WIDTH = 50
LEAST_INPUTS_WIDTH = 20
CORNER_WIDTH = 27
CORNER_FROM = 60  # anything narrower has no corner pane
GAP = 2  # between panes that have no boxes
# Lines
BOXED_FROM = 26
LEAST_CORNER_HEIGHT = 9  # in the side column
SLIDE_HEIGHT = 22  # with less, a slide takes the top panes' place too
LEAST_SPARE = 5  # for a picture
FEW_PARAMETERS = 12  # a network this small gets more lines for them, at the cost of the arithmetic


class Band(Enum):
    TOP = auto()
    MIDDLE = auto()
    BOTTOM = auto()
    SPARE = auto()


def is_boxed(width: int, height: int) -> bool:
    return width >= LEFT_WIDTH and height >= BOXED_FROM


def _share(room: int, wishes: list[tuple[Band, int]]) -> dict[Band, int]:
    """Grant wishes in order while there is room. A later wish for the same band raises its size."""
    sizes = dict.fromkeys(Band, 0)
    for band, size in wishes:
        granted = max(min(size - sizes[band], room), 0)
        sizes[band] += granted
        room -= granted
    return sizes


def arrange(view: View, width: int, height: int) -> Split:
    """`height` is what the header, the note, the timeline and the footer leave."""
    boxed = is_boxed(width, height)
    left = min(max(LEFT_WIDTH, width * 11 // 20), WIDEST_LEFT)
    picture = view.selection.picture
    if not boxed or width - left < (CALLED_UP_WIDTH if picture else SIDE_WIDTH):
        return _Column(view, width, boxed, []).arranged(height)
    usual = [name for name, pane in PANES.items() if pane.is_at_the_side(view)]
    pictures = [view.selection.picture] if view.selection.picture else usual
    column = _Column(view, left, boxed, pictures).arranged(height)
    return across((left, column), (width - left, _side_column(view, pictures, height)))


def _side_column(view: View, pictures: list[str], height: int) -> Split:
    """Each pane has an even share. What one has no use for goes to the others."""
    frame = frame_size(boxed=True).lines
    corner = pane_at(Place.CORNER).name

    def most(name: str) -> int:
        wanted_lines = PANES[name].wanted_lines
        lines = wanted_lines(view) if wanted_lines else height
        return lines + frame if lines else 0

    corner_share = min(max(height // 3, LEAST_CORNER_HEIGHT), most(corner))
    sizes = {corner: corner_share}
    room = height - corner_share
    by_need = sorted(pictures, key=most)
    for place, name in enumerate(by_need):
        sizes[name] = min(room // (len(pictures) - place), most(name))
        room -= sizes[name]
    sizes[corner if most(corner) >= corner_share + room else by_need[-1]] += room
    return down(*((sizes[name], name) for name in (*pictures, corner)))


class _Column:
    """Inputs and error, the weights, and the arithmetic. Without a side column it holds the pictures too."""

    def __init__(self, view: View, width: int, boxed: bool, at_the_side: list[str]) -> None:
        self.view = view
        self.scenario = view.scenario
        self.width = width
        self.boxed = boxed
        self.at_the_side = at_the_side
        self.frame = frame_size(boxed)
        self.bottom_pane = pane_at(Place.BOTTOM).name
        selection = view.selection
        self.is_reading = (
            not view.is_whole or selection.focus == self.bottom_pane or selection.unit is not None
        )

    def arranged(self, height: int) -> Split:
        picture = None if self.at_the_side else self.view.selection.picture
        extras = self._extras()
        top, middle, bottom, spare = self._heights(height, has_extras=bool(extras))
        below_top = middle + bottom + spare
        upper = self._pair(
            pane_at(Place.TOP_LEFT).name, pane_at(Place.TOP_RIGHT).name, self.width - self._inputs_width()
        )
        is_full_width = not self.boxed and (self.is_reading or self._has_matrices)
        lower = self.bottom_pane if is_full_width else self._beside_corner(self.bottom_pane)
        if picture:
            pane = PANES[picture]
            covers_the_bottom = pane.place is Place.OVER_MIDDLE_AND_BOTTOM
            # It also takes what the arithmetic can spare.
            least = 0 if covers_the_bottom else min(bottom, self.frame.lines + (6 if self.is_reading else 4))
            if pane.is_a_slide and below_top - least < SLIDE_HEIGHT:
                top = 0
            lines = height - top - least
            if pane.wanted_lines and not covers_the_bottom:
                lines = min(lines, pane.wanted_lines(self.view) + self.frame.lines)
            shown = self._beside_corner(picture) if covers_the_bottom else picture
            return down((top, upper), (lines, shown), (height - top - lines, lower))
        extra = self._together(extras, spare) if len(extras) > 1 else "".join(extras)
        return down((top, upper), (middle, pane_at(Place.MIDDLE).name), (bottom, lower), (spare, extra))

    @property
    def _has_matrices(self) -> bool:
        return self.view.notation == "matrix" and self.view.update.number > 0

    def _together(self, extras: list[str], height: int) -> Split:
        """A pane of few lines stands above the other, and otherwise beside it."""
        first, second = extras
        wanted_lines = PANES[first].wanted_lines
        lines = wanted_lines(self.view) + self.frame.lines if wanted_lines else height
        if 2 * lines <= height:
            return down((lines, first), (height - lines, second))
        return self._pair(first, second, self.width // 2)

    def _pair(self, first: str, second: str, second_width: int) -> Split:
        """Panes without boxes get a gap, which comes out of the second's width."""
        gap = 0 if self.boxed else GAP
        return across((self.width - second_width, first), (gap, None), (second_width - gap, second))

    def _beside_corner(self, pane: str) -> Split | str:
        if self.at_the_side or self.width < CORNER_FROM:
            return pane
        width = max(CORNER_WIDTH, self.width // 3) + (self.frame.columns or GAP)
        return self._pair(pane, pane_at(Place.CORNER).name, width)

    def _extras(self) -> list[str]:
        """Up to two pictures, for any height that is left over."""
        shown = [*self.at_the_side, self.view.selection.picture]
        fillers = [name for name, pane in reversed(PANES.items()) if pane.fills_spare_room(self.view)]
        return [name for name in fillers if name not in shown][:2]

    def _inputs_width(self) -> int:
        sides = self.frame.columns
        wanted = inputs.wanted_width(self.scenario)
        if wanted is not None and wanted + sides <= self.width // 2:
            return max(wanted, LEAST_INPUTS_WIDTH) + sides
        return max(self.width - ERROR_WIDTH - (sides or GAP), self.width * 3 // 8)

    def _heights(self, height: int, has_extras: bool) -> list[int]:
        """Of each band, with its frame."""
        layout = self.view.layout
        selection = self.view.selection
        top = max(error.wanted_height(self.scenario), inputs.wanted_height(self.scenario, self.width // 2))
        matrix = layout.blocks[selection.parameter.layer].units + 1
        weights = max(matrix if selection.is_matrix else layout.parameter_count, 3)
        wishes = [  # in lines, the most needed first
            (Band.MIDDLE, 2),
            (Band.TOP, 3),
            (Band.TOP, len(self.scenario.data) if len(self.scenario.data) <= inputs.ALWAYS_SHOWN else 0),
            (Band.BOTTOM, 4),
            (Band.BOTTOM, why.lines_for_matrices(self.view) if self._has_matrices else 0),
            (Band.MIDDLE, min(weights, 9 if weights <= FEW_PARAMETERS and not self.is_reading else 6)),
            (Band.TOP, min(top, 4)),
            (Band.BOTTOM, 7 if self.boxed or self.is_reading else 6),
            (Band.MIDDLE, min(weights, 13)),
            (Band.TOP, min(top, 6)),
            (Band.BOTTOM, 8),
            (Band.TOP, min(top, 9)),
            (Band.MIDDLE, min(weights, 24)),
            (Band.BOTTOM, 6 + 2 * len(self.scenario.train.rule.formulas)),
            (Band.SPARE, height),
        ]
        sizes = _share(height - 3 * self.frame.lines, wishes)
        spare = sizes.pop(Band.SPARE)
        if not has_extras or spare < LEAST_SPARE + self.frame.lines:
            sizes[Band.MIDDLE if weights > sizes[Band.MIDDLE] else Band.BOTTOM] += spare
            spare = 0
        return [*(size + self.frame.lines for size in sizes.values()), spare]
