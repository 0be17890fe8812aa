"""Where the debugger stands in one run, and where it is heading."""

from typing import NamedTuple

from deltastep.engine.facade import Step, Steps, Timeline, Update

LAST_STEP = -1


class Position(NamedTuple):
    """It names no run, so several cursors can head for the same one."""

    number: int
    inside: int | None = None  # a calculation's place in the update; None for the update as a whole


class Cursor:
    def __init__(self, timeline: Timeline, unedited: Timeline, update: Update) -> None:
        self.timeline = timeline
        self.unedited = unedited
        self.update = update
        self.steps = Steps(update)
        self.inside: int | None = None
        self.heading: Position | None = None

    @staticmethod
    def at_start(timeline: Timeline) -> "Cursor":
        unedited = timeline.edited([]) if timeline.scenario.edits else timeline
        return Cursor(timeline, unedited, timeline[0])

    @property
    def number(self) -> int:
        return self.update.number

    @property
    def position(self) -> Position:
        return Position(self.number, self.inside)

    @property
    def step(self) -> Step | None:
        return None if self.inside is None else self.steps[self.inside]

    @property
    def is_at_end(self) -> bool:
        return self.number == self.timeline.last

    def head_for(self, position: Position) -> None:
        """Or for the start or the end, if it lies outside this run."""
        self.heading = Position(min(max(position.number, 0), self.timeline.last), position.inside)

    def stand(self, update: Update, inside: int | None) -> None:
        if update is not self.update:
            self.update = update
            self.steps = Steps(update)
        self.inside = None if inside is None or not update.number else inside % len(self.steps)

    def next_calculation(self, direction: int, by_layer: bool = False) -> Position:
        """Calculations run on from one update into the next. `by_layer` takes a whole layer's at once."""
        count = len(self.steps)

        def beside(place: int) -> int:
            return self.steps.layer_stop(place, direction) if by_layer else place + direction

        if self.inside is None and count:
            return Position(self.number, beside(-1) if direction > 0 else count - 1)
        if self.inside is not None and 0 <= (place := beside(self.inside)) < count:
            return Position(self.number, place)
        if direction < 0:
            return Position(self.number - 1, LAST_STEP)
        return Position(self.number + 1, None if self.is_at_end else beside(-1))

    def next_row(self, direction: int) -> Position:
        """In a batch, the end of the next or previous row's work, where its share has been added."""
        per_row = self.steps.per_row
        rows = len(self.update.rows)
        if not self.number:
            return Position(1, per_row - 1) if direction > 0 else Position(0)
        if self.inside is None:
            row = 0 if direction > 0 else rows - 1
        elif direction > 0:
            row = (self.inside + 1) // per_row
        else:
            row = self.inside // per_row - 1
        return Position(self.number, (row + 1) * per_row - 1 if 0 <= row < rows else None)
