"""Decides which suspects explain the user's numbers. A cause is named only if replaying it reproduces them.

Evidence is counted in digits: how much nearer a suspect comes to the user's values than the right ones do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

import numpy as np

from ..common.arrays import Flags, Floats
from ..model.layout import Layout
from .catalogue import CATALOGUE
from .claims import Claims
from .conventions import OUT_AFTERWARDS, conventions
from .evidence import array_numbers
from .lineup import Lineup, Origin
from .marks import RIGHT, Marks
from .quantities import KINDS
from .rates import with_solved_rates
from .run import Run
from .scene import Scene
from .suspects import Combination, Suspect

# The digits needed to name a cause at all, to be sure of it, and to name a pair. Chance gives a few.
TO_NAME = 0.3
TO_BE_SURE = 2.3
FOR_A_PAIR = 3.5
BEYOND_DOUBT = 2 * TO_BE_SURE

# Limits that keep the replays quick.
MOST_SECONDS = 12
PAIR_SECONDS = 3
MOST_CLAIMS = 1500
EARLY_ROWS = 200
MOST_PROMISING = 4
COMMONEST = 3

# The digits of a rate that is solved for. Beside a second suspect, only a round one is believable.
_DIGITS_OF_A_LONE_RATE = 6
_DIGITS_OF_A_PAIRED_RATE = 2

ROUNDING_MARGIN = 1.5  # a mistaken calculation rounds a little differently from the right one
_MOST_GROWTH = 100  # of the rounding, where the user's step is many times too large
_FLOAT64_NOISE = 1e-10  # as a share of a value, after a replay
_MOST_DIGITS = 12  # that one value can count for
_DIGITS_OF_A_ZERO = 2 * TO_NAME  # many mistakes end in 0, so it says little of which

Extent = Literal["all", "first_update", "some"]


@dataclass(frozen=True, eq=False)
class Fit:
    suspects: Combination
    claims: Claims
    values: Floats
    is_exact: Flags  # for each claim: reproduced to the digit
    is_near: Flags  # or within its rounding
    digits: Floats
    extent: Extent = "all"

    @property
    def evidence(self) -> float:
        return float(self.digits.sum()) - sum(suspect.spent_digits for suspect in self.suspects)


@dataclass(frozen=True)
class Findings:
    fits: list[Fit]  # the best first
    has_tried_mistakes: bool = True


def find_causes(
    run: Run,
    scene: Scene,
    marks: Marks,
    last_update: int,
    progress: Callable[[str], object],
    with_pairs: bool = True,
) -> Findings:
    """`marks` are the scene's, and some of them are wrong."""
    mistakes = [suspect for mistake in CATALOGUE for suspect in mistake.suspects(run.scenario)]
    others = list(conventions(run.scenario, last_update))
    marks = _sampled(marks, run.layout)
    found = Findings([])
    if is_early(run, scene) or not scene.follows_a_whole_line:
        earlier = scene.earlier.take(slice(MOST_CLAIMS))
        lineup = Lineup(run, Origin(), progress)
        found = _Inquiry(lineup, marks, earlier, scene, mistakes, others).findings(with_pairs)
    is_explained = bool(found.fits) and found.fits[0].extent == "all"
    if scene.follows_a_whole_line and scene.update > 1 and not is_explained:
        # A mistake may begin at any update, so this one is tried on its own, from the user's line before.
        lineup = Lineup(run, Origin(scene.update - 1, scene.state.middle), progress)
        others = [each for each in others if not each.reading and _keeps_the_batches(each, run)]
        local = _Inquiry(lineup, marks, scene.earlier.take([]), scene, mistakes, others).findings(with_pairs)
        is_better = bool(local.fits) and (local.fits[0].extent != "some" or not found.fits)
        if is_better or not is_early(run, scene):
            found = local
    return found


def is_early(run: Run, scene: Scene) -> bool:
    """Whether a replay from the very start is short."""
    return scene.update * run.scenario.batch <= EARLY_ROWS


def _keeps_the_batches(suspect: Suspect, run: Run) -> bool:
    return suspect.scenario is None or suspect.scenario.batch == run.scenario.batch


def _sampled(marks: Marks, layout: Layout) -> Marks:
    """Of a large network's values, some from every array tell as much as all."""
    if len(marks) <= MOST_CLAIMS:
        return marks
    is_kept = np.zeros(len(marks), np.bool_)
    is_kept[marks.is_wrong.argmax()] = True
    claims = marks.claims
    arrays = array_numbers(claims, layout)
    codes = (claims.update - claims.update.min()) * (arrays.max() + 1) + arrays
    groups = np.unique(codes, return_inverse=True)[1]
    quota = max(MOST_CLAIMS // (groups.max() + 1), 1)
    order = np.random.RandomState(0).permutation(len(marks))
    order = order[np.argsort(groups[order], kind="stable")]
    place_in_group = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    is_kept[order[place_in_group < quota]] = True
    return marks.take(is_kept)


class _Inquiry:
    def __init__(
        self,
        lineup: Lineup,
        marks: Marks,
        earlier: Claims,
        scene: Scene,
        mistakes: list[Suspect],
        others: list[Suspect],
    ) -> None:
        self.lineup = lineup
        self.mistakes = mistakes
        self.others = others
        self.may_be_cut = scene.rounding.is_by_hand
        self.claims = Claims.joined([earlier, marks.claims])
        none_earlier = np.zeros(len(earlier), np.bool_)
        self.is_wrong = np.concatenate([none_earlier, marks.is_wrong])
        self.strays = np.concatenate([none_earlier, marks.status != RIGHT])
        self.is_first = self.claims.update <= marks.claims.update[0]
        right_earlier, right_now = np.split(lineup.values([()], self.claims)[0], [len(earlier)])
        right_now = np.where(np.isfinite(right_now), right_now, marks.correct)
        self.right = np.concatenate([right_earlier, right_now])
        # A step that is 40 times too large has 40 times the rounding.
        growth = np.nan_to_num(marks.claims.gap(right_now) / np.abs(right_now - marks.base), posinf=0)
        tolerance_now = marks.tolerance * (ROUNDING_MARGIN + growth.clip(0, _MOST_GROWTH))
        tolerance_earlier = np.nan_to_num(earlier.gap(right_earlier), posinf=0) + earlier.digit
        self.tolerance = np.concatenate([tolerance_earlier, tolerance_now])

    def findings(self, with_pairs: bool) -> Findings:
        tried: list[Fit] = []
        has_tried_all = True
        for group in self._groups_of_singles():
            if self.lineup.seconds(group, self.claims) > MOST_SECONDS:
                has_tried_all = False
                continue
            tried += self.fits(group, self.is_first)
            whole = self.whole(tried, TO_NAME)
            is_settled = whole and whole[0].is_exact.all() and whole[0].evidence > BEYOND_DOUBT
            if is_settled and self.is_slow:
                return Findings(whole)
        whole = self.whole(tried, TO_NAME)
        if with_pairs and not any(fit.is_exact.all() and fit.evidence >= TO_BE_SURE for fit in whole):
            needed = FOR_A_PAIR + max((fit.evidence for fit in whole), default=0)
            whole = self.whole(self.fits(self.pairs(tried), self.is_first), needed) or whole
        return Findings(whole or self.first_update_only(tried) or self.partial(tried), has_tried_all)

    @property
    def is_slow(self) -> bool:
        return self.lineup.seconds([(each,) for each in self.mistakes], self.claims) > PAIR_SECONDS

    def _groups_of_singles(self) -> list[list[Combination]]:
        """Where replays take long, the commonest mistakes go first."""
        mistakes: list[Combination] = [(each,) for each in self.mistakes]
        cheap: list[Combination] = [(each,) for each in self.others if not each.changes]
        losses: list[Combination] = [(each,) for each in self.others if each.changes]
        rates = self.with_rates([()], _DIGITS_OF_A_LONE_RATE)
        if not self.is_slow:
            return [mistakes + cheap + losses + rates]
        common = [each for each in mistakes if each[0].is_common]
        rare = [each for each in mistakes if not each[0].is_common]
        groups = [cheap + rates, common[:COMMONEST]]
        if "out" in self.claims.kinds:  # final outputs are often called out, not prediction
            groups.append([(*each, OUT_AFTERWARDS) for each in common[:COMMONEST]])
        return [*groups, common[COMMONEST:], rare + losses]

    def with_rates(self, suspects: Sequence[Combination], most_digits: int) -> list[Combination]:
        is_clue = self.is_wrong & self.is_first
        return with_solved_rates(
            self.lineup, suspects, self.claims.take(is_clue), self.right[is_clue], most_digits
        )

    def fits(self, suspects: Sequence[Combination], chosen: Flags) -> list[Fit]:
        claims = self.claims.take(chosen)
        right = self.right[chosen]
        tolerance = self.tolerance[chosen]
        values = self.lineup.values(suspects, claims)
        distance = claims.gap(right)
        noise = _FLOAT64_NOISE * np.nan_to_num(np.abs(claims.yours) + distance, posinf=0)
        is_exact = claims.read_as(values, self.may_be_cut, noise)
        is_near = claims.read_as(values, self.may_be_cut, noise + tolerance)
        reach = np.maximum(np.where(is_exact, claims.digit, claims.digit + 2 * tolerance), noise)
        # Short numbers that are the very same, as a perceptron's are, say more than their few digits.
        reach = np.where(claims.equal(values), reach / 10, reach)
        digits = np.nan_to_num(np.log10(2 * distance / reach), posinf=_MOST_DIGITS).clip(0, _MOST_DIGITS)
        digits = np.where(claims.yours == 0, np.minimum(digits, _DIGITS_OF_A_ZERO), digits)
        # Many mistakes end in an overflow too, so that counts for nothing.
        is_telling = is_near & self.strays[chosen] & np.isfinite(claims.yours)
        digits = np.where(is_telling, digits, 0.0)
        return [
            Fit(each, claims, *arrays)
            for each, *arrays in zip(suspects, values, is_exact, is_near, digits, strict=True)
        ]

    def whole(self, first_fits: list[Fit], needed: float) -> list[Fit]:
        """Those that reproduce every value, best first. Where some do so to the digit, only those."""
        survivors = [fit for fit in first_fits if fit.is_near.all()]
        if survivors and not self.is_first.all():
            survivors = self.fits([fit.suspects for fit in survivors], np.ones(len(self.claims), np.bool_))
        return _best(
            [
                fit
                for fit in survivors
                if fit.is_near.all() and fit.evidence >= needed and self.is_convincing(fit)
            ]
        )

    def is_convincing(self, fit: Fit) -> bool:
        """Coming within the rounding is easy, so that counts only where it closes most of the gap."""
        return bool(fit.is_exact[self.is_wrong].all() or fit.evidence >= TO_BE_SURE)

    def first_update_only(self, fits: list[Fit]) -> list[Fit]:
        """A setting holds for every update, so one that fits only the first is no cause."""
        mistakes = [fit for fit in fits if all(suspect.changes for suspect in fit.suspects)]
        found = [fit for fit in mistakes if fit.is_near.all() and fit.evidence >= BEYOND_DOUBT]
        return [replace(fit, extent="first_update") for fit in _best(found)]

    def pairs(self, tried: list[Fit]) -> list[Combination]:
        """Two common suspects, or any one with a suspect that explains a part."""
        common = [each for each in self.mistakes if each.is_common]
        settings = [each for each in self.others if each.scenario and not each.reading]
        readings = [each for each in self.others if not each.scenario]
        everyone = [each for each in self.mistakes if not each.is_narrowed] + readings
        by_digits = sorted(
            (fit for fit in tried if fit.evidence >= TO_BE_SURE), key=lambda fit: -int(fit.is_near.sum())
        )
        promising = [fit.suspects for fit in by_digits[:MOST_PROMISING]]
        pairs: list[Combination] = [(*first, second) for first, second in product(promising, everyone)]
        pairs += [*combinations(common, 2), *product(common, self.others), *product(settings, readings)]
        pairs += _pairs_of_settings(self.lineup.run, settings)
        pairs = [pair for pair in pairs if _is_a_true_pair(pair)]
        first = self.claims.take(self.is_first)
        if self.lineup.seconds(pairs, first) > PAIR_SECONDS:
            pairs = pairs[: len(promising) * len(everyone)]
            return pairs if self.lineup.seconds(pairs, first) <= PAIR_SECONDS else []
        return pairs + self.with_rates([(each,) for each in common + settings], _DIGITS_OF_A_PAIRED_RATE)

    def partial(self, fits: list[Fit]) -> list[Fit]:
        """The one that gives the most of the wrong values, to more digits than chance could."""
        is_wrong = self.is_wrong[self.is_first]
        ranked = sorted(
            fits, key=lambda fit: ((fit.is_near & is_wrong).sum(), fit.is_near.sum()), reverse=True
        )
        ranked = [fit for fit in ranked if not fit.is_near.all()]
        return [replace(fit, extent="some") for fit in ranked if _explains_a_part(fit, is_wrong)][:1]


def _is_a_true_pair(suspects: Combination) -> bool:
    """Two different suspects, and not two forms of one mistake."""
    if len(suspects) != 2:
        return False
    first, second = suspects
    is_one_mistake = first.id == second.id and first.changes
    return first is not second and not is_one_mistake


def _explains_a_part(fit: Fit, is_wrong: Flags) -> bool:
    claims = fit.claims
    explained = is_wrong & (fit.digits >= TO_BE_SURE)
    arrays = claims.layer * len(KINDS) + claims.kind
    missed = is_wrong & ~fit.is_near & np.isin(arrays, arrays[explained])
    spent = sum(suspect.spent_digits for suspect in fit.suspects)
    needed = TO_BE_SURE if fit.suspects[0].is_common else FOR_A_PAIR
    if fit.digits[explained].sum() - 2 * spent < needed or explained.sum() <= missed.sum():
        return False
    if any(suspect.reading or suspect.rate for suspect in fit.suspects):
        # Some rate, or some other sign or number, explains any one value.
        return bool(explained.sum() > 1 and fit.is_near[~is_wrong].all())
    return True


def _pairs_of_settings(run: Run, settings: list[Suspect]) -> list[Combination]:
    """Books differ in the loss and in the biases at once, so each such pair gets a scenario with both."""
    loss = run.scenario.train.loss
    losses = [
        (each, each.scenario.train.loss)
        for each in settings
        if each.scenario and each.scenario.train.loss != loss
    ]
    others = [
        (each, each.scenario) for each in settings if each.scenario and each.scenario.train.loss == loss
    ]
    return [
        (first, replace(second, scenario=scenario.with_training(loss=other_loss)))
        for (first, other_loss), (second, scenario) in product(losses, others)
    ]


def _best(fits: list[Fit]) -> list[Fit]:
    exact = [fit for fit in fits if fit.is_exact.all()]
    return exact or sorted(fits, key=lambda fit: -int(fit.is_exact.sum()))
