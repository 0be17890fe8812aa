"""What can be found in a script's training. `report.py` puts it into words."""

from dataclasses import dataclass, field
from typing import Literal

from ...checking.suspects import Suspect
from ..recognition.training import SeenTraining
from ..tape import Operation
from .culprit import Culprit
from .replaying import Array, Comparison, Rule

Reason = Literal[
    "other_parameters", "other_rule", "other_rates", "clipped", "other_loss", "skipped", "parted_targets"
]


@dataclass(frozen=True)
class Finding:
    training: SeenTraining
    rule: Rule
    comparisons: list[Comparison]
    is_rule_known: bool


@dataclass(frozen=True)
class Agrees(Finding):
    is_exact: bool = True  # if not, a guard such as `+ 1e-8` changes the last digits


@dataclass(frozen=True)
class Inconclusive(Finding):
    unseen: list[Array] = field(default_factory=list)  # whose right steps were 0 or all but 0


@dataclass(frozen=True)
class Differs(Finding):
    update: int  # counted from 0
    culprit: Culprit
    causes: list[Suspect]
    explains_all: bool = True


@dataclass(frozen=True)
class CannotTell(Finding):
    reason: Reason
    operation: Operation | None = None
    update: int = 0
