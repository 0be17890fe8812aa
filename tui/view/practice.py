"""All that the practice screen may show. The update that is being worked is not in it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from deltastep.engine.facade import Givens, Operand, WorkedLine

from .status import Hint, Message
from .view import View


class Outcome(Enum):
    UNAIDED = auto()
    HELPED = auto()  # right after a hint or a wrong try
    SHOWN = auto()
    SEEN = auto()  # in the lesson, before practice began


class Result(NamedTuple):
    label: str
    value: float
    outcome: Outcome
    is_needed: bool  # by the present question


class Asking(NamedTuple):
    label: str
    title: str
    working: tuple[WorkedLine, ...]  # as far as the hints have gone; the numbers may be empty
    uses: frozenset[Operand]  # the numbers that it needs
    decimals: int | None  # that are asked for, if the scenario has set them
    typed: str
    caret: int


class Revision(NamedTuple):
    topic: str
    labels: tuple[str, ...]
    mistakes: tuple[str, ...]


@dataclass(frozen=True)
class ProblemView:
    title: str
    place: str
    givens: Givens
    start: View  # of a run that has computed nothing yet, for the diagram
    is_matrix: bool
    decimals: int
    results: tuple[Result, ...]
    questions: int
    scroll: int | None  # None fits the numbers to the screen; otherwise all are listed from this line
    asking: Asking | None  # None at the end
    revisions: tuple[Revision, ...]
    message: Message | None
    hints: tuple[Hint, ...]


class RungView(NamedTuple):
    title: str
    about: str
    score: str


@dataclass(frozen=True)
class LadderView:
    rungs: tuple[RungView, ...]
    chosen: int
    message: Message | None
    hints: tuple[Hint, ...]
