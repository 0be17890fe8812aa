"""A symptom is something measured on a run, with the changes that might cure it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

from ..model.parts import Edit


def key_of(setting: str) -> str:
    return setting.partition("=")[0]


class Strength(IntEnum):
    """How directly the evidence points to a cause. The strongest sorts first."""

    PROVEN = 0  # no training can get past it
    SEEN = 1  # measured on this run
    LIKELY = 2  # a setting that often is to blame
    GUESS = 3  # only a trial can tell


@dataclass(frozen=True)
class Change:
    action: str  # as advice words it, in lower case: "lower the rate to 0.1"
    settings: tuple[str, ...] = ()
    dropped_edits: tuple[Edit, ...] = ()

    @property
    def keys(self) -> set[str]:
        return set(map(key_of, self.settings))


@dataclass(frozen=True)
class Evidence:
    """Each kind holds its measurements as fields. They are worded only for the report."""

    id: ClassVar[str]

    def words(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Symptom:
    evidence: Evidence
    strength: Strength
    changes: tuple[Change, ...] = ()  # alternatives, the smallest or likeliest first

    @property
    def id(self) -> str:
        return self.evidence.id
