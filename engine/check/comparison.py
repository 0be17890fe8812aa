"""Compares a stream of the user's values with the run, keeping only what a diagnosis needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import InputError, Problem
from ..explain.steps import Steps
from ..layout import AFTER, POSITION
from ..memory import Flags, Integers
from ..timeline import Timeline
from .allowances import Allowances
from .claims import Claims
from .sheets import Sheet

KEPT_UPDATES, KEPT_VALUES = 8, 3000


@dataclass
class Comparison:
    file: str = ""
    names: list[str] = field(default_factory=list)
    kept: Claims | None = None  # from the first updates, and from where the values begin to stray
    compared: int = 0
    nulls: int = 0
    different: int = 0
    by_hand: int = 0
    by_float32: int = 0
    precise: int = 0  # right to more digits than float32 has


def differs(claims: Claims) -> Flags:
    return ~claims.is_exact & ~claims.is_allowed(claims.right)


def compare(timeline: Timeline, sheets: Iterable[Sheet], progress: Callable[[str], object]) -> Comparison:
    result, allowances, scenario = Comparison(), Allowances(timeline), timeline.scenario
    has_results = False
    for sheet in sheets:
        result.file, claims = sheet.file, Claims.of(sheet, result.names)
        result.nulls += sheet.nulls
        if not len(claims):
            continue
        last = timeline.reach(int(claims.update.max()), lambda done: progress(f"Training: update {done:,}"))
        if last < claims.update.max() and (
            timeline.ending != "diverged" or (claims.update.min() > last and not result.compared)
        ):
            line = int(claims.line[(claims.update > last).argmax()])
            cause = (
                f"Update {claims.update[claims.update > last][0]:,} lies past the run's last, {last:,}. "
                "Raise train.epochs."
            )
            raise InputError(Problem(cause, sheet.file, line))
        claims = claims.take(claims.update <= last) if last < claims.update.max() else claims
        if not len(claims):
            continue
        progress(f"Comparing: update {last:,}")
        has_results |= any(
            scenario.layout.value(result.names[name]).stage != POSITION for name in np.unique(claims.name)
        )
        with np.errstate(all="ignore"):
            _add(result, claims.judged(result.names, timeline), allowances)
    if result.kept is None or not has_results:
        raise InputError(
            Problem(
                "There is nothing to compare. Give values such as w1 = 0.15, or a log with such columns.",
                result.file,
            )
        )
    result.kept = result.kept.take(in_order(result.kept, result.names, timeline))
    return result


def _add(result: Comparison, claims: Claims, allowances: Allowances) -> None:
    has_many_digits = (claims.unit < 1e-8 * np.abs(claims.yours)) & (
        np.round(claims.right, 6) != claims.right
    )
    result.compared += len(claims)
    result.precise += int(np.count_nonzero(claims.is_exact & has_many_digits))
    if not claims.is_exact.all():
        claims = allowances.granted(claims, result.names)
        strays = ~claims.is_exact & ~claims.is_within_float64(claims.right)
        # Float64's own noise is no difference. Who is right to nine digits elsewhere did not use
        # float32, and carried all the digits that they printed.
        claims = replace(claims, is_exact=~strays)
        if result.precise >= 10 and result.precise > 5 * (
            np.count_nonzero(strays) + result.by_float32 + result.by_hand
        ):
            claims = replace(
                claims, by_hand=np.minimum(claims.by_hand, 5 * claims.unit), by_float32=claims.by_float32 * 0
            )
        is_different, is_float32 = (
            differs(claims),
            claims.gap(claims.right) <= claims.by_float32 + claims.unit,
        )
        is_float32 &= claims.by_float32 > np.minimum(claims.unit / 4, claims.by_hand)
        result.different += int(np.count_nonzero(is_different))
        result.by_float32 += int(np.count_nonzero(strays & ~is_different & is_float32))
        result.by_hand += int(np.count_nonzero(strays & ~is_different & ~is_float32))
    claims = claims.take(_worth_keeping(claims))
    claims = result.kept.joined(claims) if result.kept else claims
    result.kept = claims.take(_worth_keeping(claims))


def _worth_keeping(claims: Claims) -> Flags:
    updates, kept = np.unique(claims.update), np.zeros(len(claims), np.bool_)
    strays = claims.take(~claims.is_exact)
    for starts in (claims.update, strays.update, strays.update[differs(strays)]):
        if len(starts):
            span = updates[np.searchsorted(updates, starts.min()) :][:KEPT_UPDATES]
            kept |= (claims.update >= span[0]) & (claims.update <= span[-1])
    return kept


def in_order(claims: Claims, names: list[str], timeline: Timeline) -> Integers:
    """The claims' places, in the order of computation."""
    layout, steps = timeline.layout, Steps(timeline.nearest(1))

    def rank(name: int, place: int) -> float:
        step, value = steps.step_of(layout, names[name], place), layout.value(names[name])
        if step is None:
            return (
                place * steps.per_row - 1 if value.stage == POSITION else len(steps) + (value.stage == AFTER)
            )
        return steps.index(step) + value.stage / 10

    pairs = list(zip(claims.name.tolist(), claims.place.tolist(), strict=True))
    ranks = {pair: rank(*pair) for pair in set(pairs)}
    return np.lexsort((np.array([ranks[pair] for pair in pairs]), claims.update))
