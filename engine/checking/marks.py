"""The user's values with their marks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from ..common.arrays import Flags, Floats, Integers, without_negative_zero
from ..common.numbers import MINUS, show
from ..explain.steps import Step
from ..model.layout import Layout
from ..model.scenario import Scenario
from .claims import Claims
from .quantities import KINDS, OF_PARAMETERS, OF_ROWS, OF_THE_RULE

Status = Literal["right", "follows", "wrong"]
STATUSES: tuple[Status, ...] = ("right", "follows", "wrong")
RIGHT, FOLLOWS, WRONG = range(3)

# The calculation on the screen that gives each kind of value.
_STEPS = {
    **{kind: kind for kind in ("net", "out", "error", "signal", "share", "grad", "delta", "loss_after")},
    **dict.fromkeys(["back", "slope"], "signal"),
    **dict.fromkeys(["unit_loss", "row_loss", "loss"], "loss"),
    **dict.fromkeys(["net_after", "out_after", "error_after"], "again"),
    **{kind: kind for kind in OF_THE_RULE},
    "share_sum": "share",
    "weight": "delta",
}


@dataclass(frozen=True)
class Value:
    """One of the user's numbers, with the sign and the name that they gave it."""

    name: str
    update: int
    line: int
    yours: float
    correct: float
    status: Status
    typed: str
    decimals: int  # enough to show the difference
    step: Step | None

    @property
    def right(self) -> str:
        if not self.update and math.isnan(self.correct):
            return "absent at the start"
        return show(self.correct, self.decimals)


@dataclass(frozen=True, eq=False)
class Marks:
    """Parallel arrays, with an entry for each claim."""

    claims: Claims
    correct: Floats
    status: Integers
    local: Floats  # correct, from the weights that the user began the update with
    tolerance: Floats  # how far rounding in this update can carry it
    base: Floats  # for a weight, its value when the user last gave it; else 0

    @staticmethod
    def all_right(claims: Claims, correct: Floats) -> "Marks":
        zeros = np.zeros(len(claims))
        return Marks(claims, correct, np.full(len(claims), RIGHT), correct, zeros, zeros)

    @staticmethod
    def joined(parts: Sequence["Marks"]) -> "Marks":
        arrays = (np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Marks)[1:])
        return Marks(Claims.joined([part.claims for part in parts]), *arrays)

    def __len__(self) -> int:
        return len(self.claims)

    def take(self, chosen: Any) -> "Marks":
        return Marks(
            self.claims.take(chosen), *(getattr(self, each.name)[chosen] for each in fields(self)[1:])
        )

    @property
    def is_wrong(self) -> Flags:
        return np.asarray(self.status == WRONG)

    def value(self, scenario: Scenario, at: int) -> Value:
        claims = self.claims
        sign = claims.sign[at]
        return Value(
            name=claims.name(at),
            update=int(claims.update[at]),
            line=int(claims.line[at]),
            yours=without_negative_zero(float(claims.yours[at] * sign)),
            correct=without_negative_zero(float(self.correct[at] * sign)),
            status=STATUSES[self.status[at]],
            typed=claims.text[at].decode().replace("-", MINUS),
            decimals=_decimals(float(claims.yours[at]), float(self.correct[at])),
            step=_step_of(scenario, claims, at),
        )

    def values(self, scenario: Scenario) -> Iterator[Value]:
        return (self.value(scenario, at) for at in range(len(self)))


def _decimals(yours: float, correct: float) -> int:
    gap = abs(yours - correct) / min(max(abs(correct), 1e-300) * 1000, 1)
    return min(max(9, 2 - int(math.log10(gap))), 17) if 0 < gap < math.inf else 9


def _step_of(scenario: Scenario, claims: Claims, at: int) -> Step | None:
    layout = scenario.layout
    kind = KINDS[claims.kind[at]]
    layer, first, unit = int(claims.layer[at]), int(claims.first[at]), int(claims.unit[at])
    block = layout.blocks[layer]
    if kind not in _STEPS or not claims.update[at]:
        return None
    if _STEPS[kind] in ("loss", "loss_after"):
        return Step("batch_loss") if kind == "loss" and scenario.batch > 1 else Step(_STEPS[kind], row=first)
    if kind in OF_PARAMETERS or _STEPS[kind] == "share":
        source, unit = (first, unit) if kind in OF_PARAMETERS else divmod(unit, block.units)
        parameter = (
            layout.weight(layer, unit, source) if source < len(block.sources) else layout.bias(layer, unit)
        )
        return parameter and Step(_STEPS[kind], layer, parameter.number, first if kind in OF_ROWS else 0)
    return Step(_STEPS[kind], layer, unit, first)


def in_order(layout: Layout, claims: Claims) -> Integers:
    """The claims' places in the order of computation, which is the order of the screen's calculations."""
    is_of_a_parameter = claims.is_kind("grad", *OF_THE_RULE, "delta", "weight")
    is_backward = claims.is_kind("back", "slope", "signal", "path", "share", "share_sum")
    is_afterwards = claims.kind > KINDS.index("weight")
    is_of_a_row = claims.is_kind(*OF_ROWS) & ~is_afterwards
    is_of_the_batch = claims.is_kind("loss") & (claims.first[is_of_a_row].max(initial=0) > 0)
    phase = np.select(
        [claims.is_kind("before"), is_of_the_batch, is_of_a_parameter, is_afterwards], [-1, 1, 2, 3], 0
    )
    # Within a row, or afterwards, some kinds go together unit by unit.
    first_kinds = {"out": "net", "slope": "back", "signal": "back", "delta": "grad", "weight": "grad"}
    first_kinds |= dict.fromkeys(OF_THE_RULE, "grad")
    first_kinds |= {"path": "back", "share_sum": "share", "out_after": "net_after"}
    stage = np.array([KINDS.index(first_kinds.get(kind, kind)) for kind in KINDS])[claims.kind]
    layer = np.where(is_backward | is_of_a_parameter, -claims.layer, claims.layer)
    is_bias = is_of_a_parameter & claims.is_bias(layout)
    row = np.where(is_of_a_row, claims.first, 0)
    return np.asarray(
        np.lexsort((claims.kind, claims.first, claims.unit, is_bias, layer, stage, row, phase, claims.update))
    )
