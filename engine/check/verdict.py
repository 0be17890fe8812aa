"""What `check` found, and its wording."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any

from ..errors import counted
from ..explain.calculation import Explainer
from ..explain.document import equation_lines
from ..explain.steps import Steps
from ..numbers import MINUS, show
from ..timeline import Timeline
from .claims import Claims
from .comparison import Comparison

WIDTH, MOST_LISTED = 74, 12


@dataclass(frozen=True)
class Cause:
    id: str
    says: str


@dataclass(frozen=True)
class Difference:
    update: int
    name: str
    place: int  # in the batch
    line: int
    yours: float
    correct: float
    typed: str
    decimals: int  # enough to show the difference

    @staticmethod
    def of(claims: Claims, names: list[str], at: int) -> "Difference":
        decimals = min(max(9, round(-math.log10(claims.unit[at]))), 16)
        position = int(claims.update[at]), names[claims.name[at]], int(claims.place[at]), int(claims.line[at])
        return Difference(
            *position,
            float(claims.yours[at]),
            float(claims.right[at]),
            claims.text[at].decode().replace("-", MINUS),
            decimals,
        )

    @property
    def right(self) -> str:
        return (
            "absent at the start"
            if not self.update and math.isnan(self.correct)
            else show(self.correct, self.decimals)
        )

    def step_index(self, timeline: Timeline) -> int | None:
        """The calculation that gives this value, among its update's."""
        steps = Steps(timeline[self.update])
        step = steps.step_of(timeline.layout, self.name, self.place) if self.update else None
        return step and steps.index(step)


@dataclass(frozen=True)
class Verdict:
    comparison: Comparison
    differences: list[Difference] = field(default_factory=list)  # the first few, in the order of computation
    causes: list[Cause] = field(default_factory=list)
    has_tried_mistakes: bool = True

    @property
    def agrees(self) -> bool:
        return not self.differences

    @property
    def first(self) -> Difference | None:
        return self.differences[0] if self.differences else None

    @property
    def summary(self) -> str:
        nulls = self.comparison.nulls
        return self._outcome() + f" Passed over {counted(nulls, 'null')}, which may hide a NaN." * bool(nulls)

    def _outcome(self) -> str:
        counts = self.comparison
        if first := self.first:
            cause = self.causes[0].says if self.causes else "No known cause reproduces your numbers."
            return f"First difference: {first.name}. {cause}"
        allowed = {
            "only by rounding carried through a hand calculation": counts.by_hand,
            "only by float32 arithmetic": counts.by_float32,
        }
        parts = [
            f"{count:,} {'is' if count == 1 else 'are'} off {reason}"
            for reason, count in allowed.items()
            if count
        ]
        exact = counts.compared - sum(allowed.values())
        if not parts:
            return (
                f"Agrees: {'your value is' if exact == 1 else f'all {exact:,} values are'} right, "
                "rounded or cut at the digits given."
            )
        return (
            f"Agrees: of {counted(counts.compared, 'value')}, {exact:,} match to the digit, "
            f"and {' and '.join(parts)}."
        )

    def as_json(self) -> dict[str, Any]:
        first = self.first
        return {
            "agrees": self.agrees,
            "first_difference": first
            and {key: getattr(first, key) for key in ("update", "name", "yours", "correct")},
            "causes": [{"id": cause.id, "says": cause.says} for cause in self.causes],
            "compared": self.comparison.compared,
            "says": self.summary,
        }

    def report(self, timeline: Timeline) -> Iterator[str]:
        first, counts = self.first, self.comparison
        if first is None:
            yield from wrap(self.summary, WIDTH)
            return
        yield f"First difference: {first.name} at update {first.update:,} (line {first.line:,})"
        yield from (f"  yours    {first.typed}", f"  correct  {first.right}")
        if (index := first.step_index(timeline)) is not None:
            explainer = Explainer(timeline[first.update], estimates=False)
            step = explainer.steps[index]
            steps = [step._replace(kind="grad"), step] if step.kind == "delta" else [step]
            yield from ("", "The right calculation:")
            for equation in (equation for each in steps for equation in explainer.explain(each).equations):
                yield from (f"  {line}" for line in equation_lines(equation, WIDTH))
        yield ""
        yield (
            "Likely cause:"
            if len(self.causes) == 1
            else "Causes that fit, best first:"
            if self.causes
            else "No known cause reproduces your numbers."
        )
        for cause in self.causes:
            yield from wrap(f"{cause.id}: {cause.says}", WIDTH, initial_indent="  ", subsequent_indent="    ")
        yield from (
            line
            for hint in self._hints(timeline)
            for line in wrap(hint, WIDTH, initial_indent="  ", subsequent_indent="  ")
        )
        yield from (
            "",
            f"{counts.different:,} of {counted(counts.compared, 'value')} "
            f"{'differs' if counts.different == 1 else 'differ'}" + ("." if counts.different == 1 else ":"),
        )
        for each in self.differences[:MOST_LISTED] if counts.different > 1 else []:
            yield f"  update {each.update:<6,} {each.name:<14} yours {each.typed:<14} correct {each.right}"
        if counts.different > min(len(self.differences), MOST_LISTED) and counts.different > 1:
            yield "  …"

    def _hints(self, timeline: Timeline) -> Iterator[str]:
        if self.causes:
            return
        if not self.has_tried_mistakes:
            yield "This is too late in the run to replay each mistake, so only other settings were tried."
        if timeline.scenario.has_random_start or timeline.scenario.train.order == "shuffled":
            yield (
                "The scenario draws its weights or its row order at random. "
                "Write your own weights into it, and use the fixed order."
            )
        else:
            yield (
                "Check that the scenario has your weights and rows. Values from update 1, "
                "with its outputs and signals, tell the most."
            )
