"""Writes the text of a new scenario: a starter, or one fitted to a data file."""

from dataclasses import dataclass
from pathlib import Path

from .example import STARTER
from .plan import Wishes, plan_for
from .template import scenario_text
from .wording import decisions

__all__ = ["STARTER", "Draft", "Wishes", "for_data"]


@dataclass(frozen=True)
class Draft:
    text: str
    decisions: list[str]


def for_data(path: Path, destination: Path, wishes: Wishes) -> Draft:
    plan = plan_for(path, wishes)
    said = decisions(plan)
    return Draft(scenario_text(plan, said, path, destination), said)
