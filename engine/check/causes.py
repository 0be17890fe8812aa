"""Decides which suspects explain the user's numbers. A cause is named only if replaying it reproduces them.

Evidence is counted in digits: how much nearer a suspect comes to the user's values than the right ones do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from ..errors import listed
from ..layout import DELTA, PARAMETER
from ..memory import Flags
from ..timeline import Timeline
from .comparison import KEPT_VALUES, Comparison, differs
from .conventions import OUT_AFTERWARDS, Convention, conventions
from .mistakes import MISTAKES
from .slips import slip_in
from .suspects import Lineup, Part, Rate, Suspect
from .verdict import Cause, Difference, Verdict

# The digits needed to overrule an allowance, to name a pair, and to name a cause that explains only some.
TO_OVERRULE, FOR_A_PAIR, FOR_SOME = 2.3, 3.0, 2.3
MOST_SECONDS, PAIR_SECONDS = 30, 3


@dataclass(frozen=True)
class Fit:
    suspect: Suspect
    exact: Flags  # for each claim: reproduced to the digit
    near: Flags  # or within an allowance
    digits: np.ndarray

    @property
    def telling(self) -> Flags:
        return self.exact | (self.digits >= FOR_SOME)

    @property
    def evidence(self) -> float:
        """A rate that was solved for has used up as many digits as it has."""
        return float(self.digits.sum()) - sum(
            part.digits + 0.5 for part in self.suspect if isinstance(part, Rate)
        )


def explain_differences(
    timeline: Timeline, comparison: Comparison, progress: Callable[[str], object]
) -> Verdict:
    claims, names = comparison.kept, comparison.names
    assert claims is not None
    if claims.is_exact.all():
        return Verdict(comparison)
    with np.errstate(all="ignore"):
        first = int((differs(claims) if differs(claims).any() else ~claims.is_exact).argmax())
        # Values far beyond the first difference would only make each replay longer.
        is_close = claims.update <= claims.update[first] + max(200 // timeline.scenario.batch, 1)
        claims = claims.take(is_close & (np.abs(np.arange(len(claims)) - first) < KEPT_VALUES))
        return _Inquiry(timeline, comparison, Lineup(timeline.scenario, claims, names, progress)).verdict()


class _Inquiry:
    def __init__(self, timeline: Timeline, comparison: Comparison, lineup: Lineup) -> None:
        self.timeline, self.comparison, self.lineup, self.claims = timeline, comparison, lineup, lineup.claims
        self.wrong, self.strays = differs(self.claims), ~self.claims.is_exact
        self.mistakes = [mistake for mistake in MISTAKES if mistake.can_happen(timeline.scenario)]
        self.conventions = list(conventions(timeline.scenario))
        self.stages = np.array([timeline.layout.value(name).stage for name in lineup.names])[self.claims.name]

    def fits(self, suspects: Sequence[Suspect]) -> list[Fit]:
        claims, values = self.claims, self.lineup.values(suspects)
        exact = claims.matches(values) | claims.is_within_float64(values)
        near = exact | claims.is_allowed(values)
        reach = np.maximum(np.where(exact, claims.unit, 2 * claims.reach), 1e-13 * np.abs(claims.yours))
        # Short numbers that are the very same, as a perceptron's are, say more than their few digits.
        reach = np.where(claims.gap(values) <= 1e-13 * claims.unit, reach / 10, reach)
        digits = np.nan_to_num(np.log10(2 * claims.gap(claims.right) / reach)).clip(0, 12) * (
            near & self.strays
        )
        return [Fit(*parts) for parts in zip(suspects, exact, near, digits, strict=True)]

    def with_rates(self, suspects: Sequence[Suspect], most_digits: int) -> list[Suspect]:
        """Solved on the most telling value of the earliest update that a rate can affect."""
        claims = self.claims
        can_tell = self.strays & np.isfinite(claims.yours) & ((claims.update > 1) | (self.stages >= DELTA))
        can_tell &= self.wrong | ~(self.wrong & can_tell).any()
        if not can_tell.any():
            return []
        is_early = can_tell & (claims.update == claims.update[can_tell].min())
        is_linear = is_early & (self.stages <= PARAMETER) & (self.stages >= DELTA)
        clue = np.where(
            is_linear if is_linear.any() else is_early, claims.gap(claims.right) / claims.unit, -1
        ).argmax()
        return self.lineup.with_rates(suspects, int(clue), most_digits)

    def verdict(self) -> Verdict:
        # A lone wrong value late in a log that goes on rightly cannot come from a mistake in the method.
        is_lone = (
            self.comparison.compared > 200 * int(self.strays.sum())
            and self.comparison.different == self.wrong.sum() > 0
            and not self.strays[-1]
        )
        is_tried = self.lineup.replay_seconds(len(self.mistakes)) < MOST_SECONDS
        singles = _alone(self.mistakes * is_tried) + _alone(self.conventions)
        tried = [] if is_lone else self.fits(singles + self.with_rates([()], 6 if self.wrong.any() else 2))
        whole = self.whole(tried, 0.3 if self.wrong.any() else TO_OVERRULE - 0.3)
        is_settled = is_lone or any(fit.exact.all() for fit in whole)
        if not is_settled and (pairs := self.pairs()):
            needed = FOR_A_PAIR + max((fit.evidence for fit in whole), default=0)
            whole = self.whole(self.fits(pairs), needed) or whole
        named = whole or self.partial(tried)
        if not named and not self.wrong.any():
            return Verdict(self.comparison)
        # An allowance gives way where the best cause gives the very digits.
        wrong = self.wrong | (self.strays & named[0].exact) if named else self.wrong
        causes = self.worded(named, wrong, is_whole=bool(whole))
        if not named and (slip := slip_in(self.claims, self.lineup.names, self.timeline, wrong)):
            causes.append(Cause("slip", slip))
        differences = [
            Difference.of(self.claims, self.lineup.names, int(place)) for place in np.flatnonzero(wrong)
        ]
        return Verdict(
            replace(self.comparison, different=max(self.comparison.different, len(differences))),
            differences,
            causes,
            is_tried,
        )

    def pairs(self) -> list[Suspect]:
        firsts = list({mistake.did: mistake for mistake in reversed(self.mistakes)}.values())[::-1]
        if not self.wrong.any() or self.lineup.replay_seconds(600) > PAIR_SECONDS:
            # One pair is common enough to try even so: final outputs are often called out, not prediction.
            has_outs = any(
                name.removeprefix("out_") in self.timeline.layout.outputs for name in self.lineup.names
            )
            is_worth_it = has_outs and self.lineup.replay_seconds(len(firsts)) < MOST_SECONDS
            return [(mistake, OUT_AFTERWARDS) for mistake in firsts if is_worth_it]
        settings, readings = (
            [each for each in self.conventions if bool(each.scenario) == kind] for kind in (True, False)
        )
        suspects: list[Suspect] = [pair for pair in combinations(firsts, 2) if pair[0].id != pair[1].id]
        suspects += [*product(firsts, self.conventions), *product(settings, readings)]
        losses = [each for each in settings if "loss" in each.did]
        suspects += [(a, _with_loss(b, a)) for a, b in product(losses, settings) if "bias" in b.did]
        return suspects + self.with_rates(_alone(firsts) + _alone(settings), 2)

    def whole(self, fits: list[Fit], needed: float) -> list[Fit]:
        """Those that reproduce every value, best first. Where some do so to the digit, only those."""
        found = [fit for fit in fits if fit.near.all() and fit.evidence >= needed and self.is_convincing(fit)]
        best = max((fit.exact.sum() for fit in found), default=0)
        return sorted(
            (fit for fit in found if fit.exact.sum() == best or best != len(self.claims)),
            key=lambda fit: -int(fit.exact.sum()),
        )

    def is_convincing(self, fit: Fit) -> bool:
        """Coming within an allowance is easy, so that counts only where it closes most of the gap."""
        if not self.wrong.any():
            return bool(fit.exact.all())
        return bool(fit.exact[self.wrong].all() or fit.digits[self.wrong].sum() >= 1)

    def partial(self, fits: list[Fit]) -> list[Fit]:
        """Those that give some differing values to more digits than chance could."""
        differing = self.wrong if self.wrong.any() else self.strays
        named, left = [], differing.copy()
        for fit in sorted(
            fits, key=lambda fit: (-int((fit.telling & differing).sum()), -int(fit.near.sum()))
        ):
            cost, explained = float(fit.digits.sum()) - fit.evidence, fit.telling & left
            is_strong = (fit.digits * explained).max() - 2 * cost >= FOR_SOME
            # Negating, shifting or renumbering a single value is a slip, not a convention.
            is_reading = any(isinstance(part, Convention) and part.reading for part in fit.suspect)
            against = (~fit.near & np.isin(self.stages, self.stages[explained])).sum()
            is_enough = explained.sum() > max(is_reading or cost > 0, against)
            if is_strong and is_enough and (self.wrong.any() or fit.exact[differing].all()):
                named.append(fit)
                left &= ~explained
        return named[:2]

    def worded(self, fits: list[Fit], wrong: Flags, is_whole: bool) -> list[Cause]:
        def names(chosen: Flags) -> str:
            return listed(dict.fromkeys(self.lineup.names[name] for name in self.claims.name[chosen]), most=6)

        def described(hit: Flags, missed: Flags) -> str:
            if np.intersect1d(self.claims.name[hit], self.claims.name[missed]).size:
                return f"{hit.sum():,} of your differing values, but not {missed.sum():,} others"
            return f"your {names(hit)}, but not your {names(missed)}"

        causes: dict[object, Cause] = {}
        for fit in fits[:8]:
            for part in fit.suspect:
                others = "".join(
                    f" This fits together with a second cause: you {other.did}."
                    for other in fit.suspect
                    if other is not part
                )
                scope = "" if is_whole else f" This reproduces {described(wrong & fit.near, ~fit.near)}."
                key = part.did if isinstance(part, Convention) else part.id
                causes.setdefault(key, Cause(part.id, f"You {part.did}.{others}{scope} {part.fix}"))
        return list(causes.values())


def _alone(parts: Sequence[Part]) -> list[Suspect]:
    return [(part,) for part in parts]


def _with_loss(biases: Convention, loss: Convention) -> Convention:
    assert biases.scenario and loss.scenario
    return replace(biases, scenario=biases.scenario.with_training(loss=loss.scenario.train.loss))
