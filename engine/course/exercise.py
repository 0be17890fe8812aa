"""The questions of one update as `check` sees them, and the values that each known mistake gives."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..checking.catalogue import CATALOGUE
from ..checking.claims import Claims, Source
from ..checking.lineup import Saboteur
from ..checking.mistake_parts import Mistake, is_output
from ..checking.notation import Notation
from ..checking.quantities import KINDS, OF_ROWS, Quantity
from ..checking.replay import LayerPass, Observer
from ..checking.run import Part, Run
from ..checking.suspects import Suspect
from ..common.arrays import Flags, Floats
from ..model.scenario import Scenario
from ..run.timeline import Timeline
from ..run.update import Update
from .arithmetic import Answer
from .questions import Question, name_and_row

ENOUGH_DIGITS = 3  # significant ones, for an answer that has fewer decimals than were asked for

# Nobody makes these with a pencil, and each further suspect is one more chance of a false match.
_OF_PROGRAMS = ("broadcasting", "sum_axis", "softmax_axis", "integer_array", "changed_in_place", "same_batch")


def _is_halved(scenario: Scenario, layer: int) -> bool:
    return is_output(scenario, layer) and scenario.train.loss == "half_squared"


def _doubled(_: LayerPass, value: Floats) -> Floats:
    return 2 * value


_BY_HAND = [
    *(mistake for mistake in CATALOGUE if mistake.id not in _OF_PROGRAMS),
    *(
        Mistake(
            "other_convention",
            "left the ½ out of the loss",
            "The loss here is half the squared error, and the 2 of its derivative cancels that half.",
            "loss",
            dict.fromkeys(stages, _doubled),
            _is_halved,
            is_common=True,
        )
        for stages in (["unit_loss"], ["unit_loss", "back"])
    ),
]


def quantity_named(notation: Notation, name: str) -> Quantity:
    """A name may end in the row of its batch, as in out_o1:2. Raises InputError."""
    value_name, row = name_and_row(name)
    quantity = notation.quantity(value_name)
    return replace(quantity, place=row or 0) if quantity.kind in OF_ROWS else quantity


class Catalogue:
    """The mistakes that a network and its rule allow, whatever its numbers. A whole class shares one."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The commonest first."""
        suspects = [suspect for mistake in _BY_HAND for suspect in mistake.suspects(self.scenario)]
        return sorted(suspects, key=lambda suspect: (suspect.is_narrowed, not suspect.is_common))

    @cached_property
    def saboteur(self) -> Observer:
        return Saboteur([(suspect,) for suspect in self.suspects])


class Exercise:
    """Each array has an entry for each question, with the sign that a replay's record has.

    A classmate's exercise differs only in its numbers, so the rest is taken from there.
    """

    def __init__(
        self,
        timeline: Timeline,
        update: Update,
        questions: Sequence[Question],
        classmate: "Exercise | None" = None,
    ) -> None:
        self.timeline = timeline
        self.update = update
        self.number = update.number
        self.questions = questions
        self.scenario = timeline.scenario
        self.notation = Notation(self.scenario)
        self.catalogue: Catalogue = classmate.catalogue if classmate else Catalogue(self.scenario)
        self.quantities: list[Quantity] = (
            classmate.quantities
            if classmate
            else [quantity_named(self.notation, each.name) for each in questions]
        )
        self.signs = np.array([quantity.sign for quantity in self.quantities])
        self.right = self.signs * [question.value for question in questions]
        self.digit = 10.0**-self.scenario.digits

    @cached_property
    def claims(self) -> Claims:
        """The right answers."""
        quantities = self.quantities
        zeros = np.zeros(len(quantities), np.int64)
        return Claims(
            source=Source("", "typed", list(quantities)),
            column=np.arange(len(quantities)),
            item=zeros,
            kind=np.array([KINDS.index(each.kind) for each in quantities]),
            layer=np.array([each.layer for each in quantities]),
            first=np.array([each.first for each in quantities]),
            unit=np.array([each.unit for each in quantities]),
            sign=self.signs,
            is_square=zeros.astype(np.bool_),
            update=zeros + self.number,
            row=zeros,
            group=zeros,
            line=zeros,
            text=zeros.astype(np.bytes_),
            yours=self.right,
            digit=np.full(len(quantities), self.digit),
        )

    def typed(self, answers: Sequence[Answer | None]) -> Claims:
        """A student's answers, with NaN where there is none. An expression counts to the digit asked for."""
        values = np.full(len(answers), np.nan)
        digits = np.full(len(answers), self.digit)
        for at, answer in enumerate(answers):
            if answer:
                values[at] = answer.value
            if answer and answer.decimals is not None:
                digits[at] = 10.0**-answer.decimals
        return replace(self.claims, yours=values * self.signs, digit=digits)

    def padded(self, typed: Claims) -> Claims:
        """Zeros at the end may be left out, so 0.36 is read as 0.3600."""
        return replace(typed, digit=np.minimum(typed.digit, self.digit))

    @cached_property
    def idle(self) -> Floats:
        """What doing nothing gives: for a parameter its old value, and else 0."""
        update = self.update
        idle = np.zeros(len(self.questions))
        for at, question in enumerate(self.questions):
            if parameter := update.layout.find_parameter(question.name):
                idle[at] = update.start_value(parameter)
        return np.asarray(idle * self.signs)

    @cached_property
    def part(self) -> Part:
        run = Run(self.timeline)
        (part,) = run.parts(self.claims, run.before(np.array([self.number])))
        return part

    @property
    def suspects(self) -> list[Suspect]:
        return self.catalogue.suspects

    def mistaken_under(self, saboteur: Observer) -> Floats:
        """[suspect, question]."""
        return self.claims.in_each_case(self.part.replayed(saboteur), len(self.suspects))

    @cached_property
    def mistaken(self) -> Floats:
        return self.mistaken_under(self.catalogue.saboteur)


def has_enough_digits(value: Floats, digit: Floats) -> Flags:
    """`digit` is what the last typed digit is worth."""
    return np.asarray(np.round(np.abs(value) / digit) >= 10 ** (ENOUGH_DIGITS - 1))
