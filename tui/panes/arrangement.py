"""Where each pane goes in a terminal of a given size. Stepping through updates never moves them."""

from dataclasses import dataclass

from ..state.session import Session
from . import inputs

LEFT_WIDTH, SIDE_WIDTH, ERROR_WIDTH, MSE_WIDTH, GAP = 84, 34, 50, 27, 2


@dataclass(frozen=True)
class Split:
    """Parts side by side or one above the other, each with its size in that direction."""

    across: bool
    parts: list[tuple[int, "Split | str"]]


def across(*parts: tuple[int, Split | str]) -> Split:
    return Split(True, [part for part in parts if part[0] > 0])


def down(*parts: tuple[int, Split | str]) -> Split:
    return Split(False, [part for part in parts if part[0] > 0])


def is_boxed(width: int, height: int) -> bool:
    return width >= LEFT_WIDTH and height >= 26


def _share(room: int, *wishes: tuple[str, int]) -> dict[str, int]:
    """Grant wishes in order while there is room. A later wish for the same part raises its size."""
    sizes = dict.fromkeys((name for name, _ in wishes), 0)
    for name, size in wishes:
        granted = max(min(size - sizes[name], room), 0)
        sizes[name], room = sizes[name] + granted, room - granted
    return sizes


def arrange(session: Session, width: int, height: int) -> Split:
    """`height` is what the header, the note, the timeline and the footer leave."""
    scenario, boxed = session.scenario, is_boxed(width, height)
    if not (boxed and width >= LEFT_WIDTH + SIDE_WIDTH):
        return _Column(session, width, boxed, []).arranged(height)
    has_map = len(scenario.given_inputs) <= 2 and len(scenario.data) > 2
    usual = ["network", *(["map"] if has_map else ["try"] if len(scenario.test) else [])]
    pictures = [session.picture] if session.picture else usual
    mse = height // 2 if pictures == ["network"] else max(height // 3, 9)
    sizes = [(height - mse + place) // len(pictures) for place in range(len(pictures))]
    side = down(*zip(sizes, pictures, strict=True), (mse, "mse"))
    left = min(max(LEFT_WIDTH, width * 11 // 20), 110)
    return across((left, _Column(session, left, boxed, pictures).arranged(height)), (width - left, side))


class _Column:
    """Inputs and error, the weights, and the arithmetic. Without a side column it holds the pictures too."""

    def __init__(self, session: Session, width: int, boxed: bool, at_the_side: list[str]) -> None:
        self.session, self.width, self.boxed, self.at_the_side = session, width, boxed, at_the_side
        self.scenario, self.frame = session.scenario, 1 + boxed
        self.is_reading = session.inside is not None or session.focus == "why" or session.unit is not None

    def arranged(self, height: int) -> Split:
        picture, extras = "" if self.at_the_side else self.session.picture, self._extras()
        top, middle, bottom, spare = self._heights(height, has_extras=bool(extras))
        upper = self._pair("inputs", "error", self.width - self._inputs_width())
        if picture in ("map", "try"):
            return down((top, upper), (middle + bottom + spare, self._beside_mse(picture)))
        if picture:  # it takes the weights' place, and what the arithmetic can spare
            least = min(bottom, self.frame + (6 if self.is_reading else 4))
            middle, bottom, spare = middle + bottom + spare - least, least, 0
        lower = "why" if self.is_reading and not self.boxed else self._beside_mse("why")
        extra = self._pair(extras[0], extras[1], self.width // 2) if len(extras) > 1 else "".join(extras)
        return down((top, upper), (middle, picture or "weights"), (bottom, lower), (spare, extra))

    def _pair(self, first: str, second: str, second_width: int) -> Split:
        """Panes without boxes get a gap, which comes out of the second's width."""
        gap = 0 if self.boxed else GAP
        return across((self.width - second_width, first), (gap, ""), (second_width - gap, second))

    def _beside_mse(self, pane: str) -> Split | str:
        if self.at_the_side or self.width < 60:
            return pane
        return self._pair(pane, "mse", max(MSE_WIDTH, self.width // 3) + (4 if self.boxed else GAP))

    def _extras(self) -> list[str]:
        """Pictures for any height that is left over."""
        can_try = len(self.scenario.test) > 0 or self.session.trial is not None
        shown = [*self.at_the_side, self.session.picture]
        return [name for name in ("history", *["try"] * can_try, "network") if name not in shown][:2]

    def _inputs_width(self) -> int:
        sides = 4 * self.boxed
        wanted = inputs.wanted_width(self.scenario) + sides
        if wanted <= self.width // 2:
            return max(wanted, 20 + sides)
        return max(self.width - ERROR_WIDTH - (sides or GAP), self.width * 3 // 8)

    def _top_lines(self) -> int:
        """What the inputs and the error could use."""
        scenario, outputs = self.scenario, len(self.scenario.layout.outputs)
        error = outputs + 1 if outputs > 1 else 3 + (scenario.layers[-1].activation != "linear")
        if scenario.grid:
            return max(error, len(scenario.given_inputs) // scenario.grid)
        is_table = inputs.wanted_width(scenario) < self.width // 2
        return max(error, len(scenario.data) if is_table else min(max(len(scenario.inputs) + 1, 4), 8))

    def _heights(self, height: int, has_extras: bool) -> tuple[int, int, int, int]:
        session, top = self.session, self._top_lines()
        matrix = session.layout.blocks[session.parameter.layer].units + 1
        weights = max(matrix if session.is_matrix else session.layout.parameter_count, 3)
        fewest = 9 if weights <= 12 and not self.is_reading else 6
        sizes = _share(
            height - 3 * self.frame,
            *[("weights", 2), ("top", 3), ("why", 4), ("weights", min(weights, fewest))],
            *[("top", min(top, 4)), ("why", 7 if self.boxed or self.is_reading else 6)],
            *[("weights", min(weights, 13)), ("top", min(top, 6)), ("why", 8)],
            *[("top", min(top, 9)), ("weights", min(weights, 24)), ("spare", height)],
        )
        spare = sizes["spare"] if has_extras and sizes["spare"] >= 5 + self.frame else 0
        sizes["weights" if weights > sizes["weights"] else "why"] += sizes["spare"] - spare
        return sizes["top"] + self.frame, sizes["weights"] + self.frame, sizes["why"] + self.frame, spare
