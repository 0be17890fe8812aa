"""A student's way through one drill: the answers, the hints and the score."""

from dataclasses import dataclass, field
from enum import IntEnum

from deltastep.engine.common.errors import InputError
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import USUAL_DIGITS, Drill, Question, Working, Workings, judge, matrix_name

from ..view.practice import Outcome, Revision
from ..view.status import Message

GUARD_DECIMALS = 2  # beyond those asked for, so that work from the numbers on show comes out right
TRY_AGAIN = "Check your working, or press ? for a hint."
_TOPICS = {
    "net": "The weighted sum",
    "out": "The activation",
    "error": "The error",
    "loss": "The loss",
    "batch_loss": "The loss",
    "signal": "Sending the signal back",
    "grad": "The gradient",
    "delta": "The step of a weight",
    "again": "The forward pass with the new weights",
    "loss_after": "The loss",
}
_OTHER_TOPIC = "The optimiser's running values"


class Help(IntEnum):
    NONE = 0
    FORMULA = 1
    NUMBERS = 2


@dataclass
class Record:
    """How one question has gone."""

    question: Question
    help: Help = Help.NONE
    wrong_tries: int = 0
    mistakes: dict[str, str] = field(default_factory=dict)  # what was said of each, by its cause
    working: Working | None = None
    outcome: Outcome | None = None


class Attempt:
    def __init__(self, drill: Drill, is_matrix: bool) -> None:
        self.drill = drill
        self.is_matrix = is_matrix
        digits = drill.timeline.scenario.digits
        self.asked_decimals = digits if digits < USUAL_DIGITS else None
        self.decimals = max(digits, min(digits + GUARD_DECIMALS, USUAL_DIGITS))
        self.records = [Record(question) for question in drill.questions]
        self._workings = Workings(drill.update, self.decimals)

    @property
    def done(self) -> list[Record]:
        return [record for record in self.records if record.outcome]

    @property
    def present(self) -> Record | None:
        return next((record for record in self.records if not record.outcome), None)

    @property
    def score(self) -> int:
        return sum(record.outcome is Outcome.UNAIDED for record in self.records)

    def label(self, question: Question) -> str:
        step = self.drill.step_of(question)
        is_parameter = self.drill.update.layout.find_parameter(question.name) is not None
        label = f"new {question.name}" if is_parameter else question.name
        in_matrices = matrix_name(self.drill.update, step) if self.is_matrix else ""
        if in_matrices and question.name.startswith("delta_"):
            in_matrices = f"Δ{in_matrices}"
        return f"{label} ({in_matrices})" if in_matrices else label

    def working(self, record: Record) -> Working:
        """Of the present question. It is kept, as each key's paint asks for it."""
        if record.working is None:
            known = [*self.drill.seen, *(each.question for each in self.done)]
            to_come = [each.question for each in self.records if not each.outcome]
            record.working = self._workings.of(record.question, known, to_come)
        return record.working

    def answer(self, record: Record, text: str) -> Message:
        """Only a wrong value counts against the score: not a typing error, nor too few digits."""
        drill = self.drill
        try:
            judgement = judge(drill.timeline, drill.update.number, record.question, text)
        except InputError as error:
            return Message(str(error), is_error=True)
        if judgement.status == "right":
            is_unaided = not record.wrong_tries and record.help is Help.NONE
            record.outcome = Outcome.UNAIDED if is_unaided else Outcome.HELPED
            return Message(f"✓ Right: {self._result(record)}")
        if judgement.status == "too_short":
            return Message(judgement.says, is_error=True)
        record.wrong_tries += 1
        if judgement.cause_id:
            record.mistakes[judgement.cause_id] = f"You gave {text.strip()}. {judgement.says}"
        return Message(f"✗ Not right. {judgement.says or TRY_AGAIN}", is_error=True)

    def hint(self, record: Record) -> Message | None:
        """The formula, then its numbers, then the result."""
        if record.help is not Help.NUMBERS:
            record.help = Help(record.help + 1)
            return None
        record.outcome = Outcome.SHOWN
        return Message(f"The result was {self._result(record)}")

    def _result(self, record: Record) -> str:
        return f"{self.label(record.question)} = {show(record.question.value, self.decimals)}"

    def revisions(self) -> list[Revision]:
        """The topics that needed help, the most troublesome first."""
        by_topic: dict[str, list[Record]] = {}
        for record in self.done:
            if record.outcome is not Outcome.UNAIDED:
                kind = self.drill.step_of(record.question).kind
                by_topic.setdefault(_TOPICS.get(kind, _OTHER_TOPIC), []).append(record)
        revisions = [
            Revision(
                topic,
                tuple(self.label(record.question) for record in records),
                tuple({cause: said for each in records for cause, said in each.mistakes.items()}.values()),
            )
            for topic, records in by_topic.items()
        ]
        return sorted(revisions, key=lambda revision: -len(revision.labels))
