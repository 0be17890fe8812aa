"""What the user has chosen to look at. All runs share it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from deltastep.engine.common.arrays import Floats
from deltastep.engine.facade import Parameter, Unit

HOME_PANE = "weights"  # has the focus unless the user has moved it


@dataclass(frozen=True)
class Selection:
    parameter: Parameter
    unit: Unit | None = None  # explained in place of the parameter
    row: int | None = None  # a chosen row of the data
    follows_notes: bool = True  # until the user chooses, the notes do
    trial: Floats | None = None  # an input to try
    focus: str = HOME_PANE
    picture: str | None = None  # a pane that was called up by its key
    is_matrix: bool = False  # the weights as a table
    digits: int = 9
    notation: str = "units"
    shows_derivatives: bool = False  # also in a lesson on the delta rule
    axis: Parameter | None = None  # the landscape's second
    scrolls: Mapping[str, int] = field(default_factory=dict)  # each pane's first line

    def scrolls_without(self, pane: str) -> Mapping[str, int]:
        return {name: line for name, line in self.scrolls.items() if name != pane}
