"""The other runs that share the session's cursor."""

from collections.abc import Mapping

from deltastep.engine.facade import Scenario, Timeline, compared_runs, own_label

from ..view.runs import STYLES, UNEDITED, Run
from .cursor import Cursor


class Comparison:
    """Raises InputError if a run's settings do not fit the scenario."""

    def __init__(self, scenario: Scenario, compare: Mapping[str, tuple[str, ...]]) -> None:
        self.compare = dict(compare)
        self.own_label = own_label(scenario, compare)
        others = compared_runs(scenario, compare).items()
        self.others = [
            Run(label, Timeline(each), style)
            for (label, each), style in zip(others, STYLES[1:], strict=False)
        ]

    def runs(self, cursor: Cursor) -> tuple[Run, ...]:
        """Once an edit has taken effect, the run as it would have gone is one more."""
        last_whole = cursor.number if cursor.inside is None else cursor.number - 1
        if not any(edit.after < last_whole for edit in cursor.timeline.scenario.edits):
            return Run(self.own_label, cursor.timeline, STYLES[0]), *self.others
        edited = Run(f"{self.own_label}, edited" if self.others else "edited", cursor.timeline, STYLES[0])
        return edited, *self.others, Run(UNEDITED, cursor.unedited, "dim")
