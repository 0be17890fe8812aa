"""What the panes may show at one paint. Inside an update, values that are still to come are withheld."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from deltastep.engine.common.arrays import Floats
from deltastep.engine.facade import (
    Explainer,
    Layout,
    Parameter,
    Row,
    Scenario,
    Snapshot,
    Step,
    Steps,
    Timeline,
    Update,
    seconds_for_rows,
)

from .checked import Checked
from .figures import Arrived
from .runs import Run
from .selection import Selection
from .status import Status

LIT_ABOVE = 0.5  # a cell of a grid, whether its inputs are 0 and 1 or −1 and 1


def row_on_show(selection: Selection, update: Update, step: Step | None) -> int:
    """The chosen row, or else the one that is being learned; at the start, the first."""
    if selection.row is not None:
        return selection.row
    if not update.number:
        return 0
    return int(update.rows[step.row if step else -1])


def drawn_input(selection: Selection, scenario: Scenario, shown_row: int) -> Floats:
    """The cells of a grid to try, which start as the row on show."""
    if selection.trial is not None:
        return selection.trial
    return scenario.data.x[shown_row, : len(scenario.given_inputs)]


@dataclass(frozen=True, eq=False)
class View:
    timeline: Timeline
    runs: tuple[Run, ...]  # the one on show first
    update: Update
    steps: Steps
    inside: int | None  # the present calculation's place in `steps`
    selection: Selection
    checked: Checked | None
    status: Status
    figures: Arrived

    @property
    def scenario(self) -> Scenario:
        return self.timeline.scenario

    @property
    def layout(self) -> Layout:
        return self.timeline.layout

    @property
    def digits(self) -> int:
        return self.selection.digits

    @property
    def notation(self) -> str:
        return self.selection.notation

    @property
    def shows_derivatives(self) -> bool:
        return self.selection.shows_derivatives

    @cached_property
    def step(self) -> Step | None:
        return None if self.inside is None else self.steps[self.inside]

    @property
    def is_whole(self) -> bool:
        return self.inside is None

    @property
    def is_at_end(self) -> bool:
        return self.update.number == self.timeline.last

    @property
    def is_forward_only(self) -> bool:
        """At this update: an edit may have set a rate since the start."""
        return self.update.scenario.train.is_forward_only

    @property
    def last_whole(self) -> int:
        return self.update.number if self.is_whole else self.update.number - 1

    @property
    def key(self) -> Hashable:
        """Equal keys mean equal weights on show."""
        return self.timeline, self.update.number, self.is_whole

    @property
    def place_in_batch(self) -> int:
        return self.step.row if self.step else len(self.update.rows) - 1

    @property
    def shown_row(self) -> int:
        return row_on_show(self.selection, self.update, self.step)

    @cached_property
    def row(self) -> Row:
        """The pass of the row that is being learned."""
        return Explainer(self.update).row(self.place_in_batch)

    @cached_property
    def network(self) -> Snapshot:
        """The weights to predict with: with any edits, and from before the update while inside it."""
        return self.timeline.present(self.update) if self.is_whole else self.update.before

    def knows(self, kind: str, layer: int = 0, place: int = 0) -> bool:
        """Whether this calculation has been made yet."""
        if self.inside is None:
            return self.update.number > 0
        return self.steps.index(Step(kind, layer, place, self.place_in_batch)) <= self.inside

    def has_moved(self, parameter: Parameter) -> bool:
        if self.is_forward_only:  # no calculation is to come
            return self.update.number > 0
        return self.knows("delta", parameter.layer, parameter.number)

    def seconds_for(self, rows: int) -> float:
        return seconds_for_rows(self.layout, rows)
