"""A suspect is one way to get other numbers: a mistake, another setting, or another way of writing them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..common.arrays import Floats
from ..model.scenario import Scenario
from .claims import Claims
from .places import Part
from .replay import LayerPass

# Takes a layer and the right value at some stage of a replay, and gives what a mistaken program has there.
Change = Callable[[LayerPass, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Suspect:
    id: str
    did: str  # completes "You …"
    fix: str
    part: Part | None = None
    changes: Mapping[str, Change] = field(default_factory=dict)  # by stage
    layers: tuple[int, ...] = ()  # where the changes are made
    blamed: int | None = None  # the layer that is at fault, if it is only one
    is_narrowed: bool = False  # to one of the layers in which it can be made
    scenario: Scenario | None = None
    reading: Callable[[Claims], Claims] | None = None  # turns the claims into what was meant
    shift: int = 0  # what the reading adds to every update's number
    rate: float | None = None
    spent_digits: float = 0.0  # a rate that was solved for has used up as many digits as it has
    is_common: bool = False


Combination = tuple[Suspect, ...]
