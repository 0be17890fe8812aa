"""Tells isolated wrong values from a wrong method."""

import numpy as np

from ..errors import listed
from ..layout import DELTA, GRADIENT, PARAMETER, POSITION
from ..memory import Flags
from ..timeline import Timeline
from .claims import Claims


def _kind(yours: float, right: float, unit: float) -> str:
    """What sort of slip it looks like, if any."""
    if not (abs(yours) < 1e15 * unit and abs(right) < 1e15 * unit):
        return "its sign" if abs(yours + right) <= 1e-12 * abs(right) else ""
    if abs(yours + right) <= unit:
        return "its sign"
    typed, correct = (str(round(abs(value) / unit)) for value in (yours, right))
    places = [at for at, (a, b) in enumerate(zip(typed, correct, strict=False)) if a != b]
    if len(typed) != len(correct) or len(typed) < 4 or yours * right < 0:
        return ""
    is_swap = (
        len(places) == 2 and typed[places[0] : places[0] + 2] == correct[places[0] : places[0] + 2][::-1]
    )
    return "one digit" if len(places) == 1 else "two digits swapped" if is_swap else ""


def slip_in(claims: Claims, names: list[str], timeline: Timeline, wrong: Flags) -> str:
    """The words for a slip, if each wrong value stands among right ones that the same method gave."""
    layout, groups = timeline.layout, []
    for name in names:
        value = layout.value(name)
        owner = value.name if value.stage == PARAMETER else value.name.partition("_")[2]
        holder = (
            layout.find_parameter(owner) if GRADIENT <= value.stage <= PARAMETER else layout.units.get(owner)
        )
        groups.append((value.stage, holder.layer if holder else -1))
    stage, layer = np.array(groups)[claims.name].T
    # A value that is 0, or a weight that is still at its start, is right under almost any method.
    start = timeline[0]
    is_idle = (
        claims.right
        == np.array(
            [
                start.get(name, 0.0) if each == PARAMETER else 0.0
                for name, (each, _) in zip(names, groups, strict=True)
            ]
        )[claims.name]
    )
    right = (claims.is_exact | claims.is_allowed(claims.right)) & ~wrong & ~is_idle & (stage != POSITION)
    if not 0 < wrong.sum() <= min(right.sum(), 12):
        return ""
    described = []
    for at in np.flatnonzero(wrong):
        kind = _kind(claims.yours[at], claims.right[at], claims.unit[at])
        is_step = (
            (stage >= DELTA) & (stage <= PARAMETER) if DELTA <= stage[at] <= PARAMETER else stage == stage[at]
        )
        has_sibling = (right & is_step & (layer == layer[at]) & (claims.update == claims.update[at])).any()
        if not (kind or has_sibling or (wrong.sum() == 1 and right.sum() >= 3)):
            return ""
        where = f" at update {claims.update[at]:,}" * bool(np.ptp(claims.update))
        described.append(names[claims.name[at]] + where + f" ({kind})" * bool(kind))
    verb = (
        "is wrong while the values around it"
        if len(described) == 1
        else "are wrong while the values around them"
    )
    return (
        f"Your {listed(described, most=12)} {verb} are right. That is a slip, not a wrong method: "
        "redo that arithmetic."
    )
