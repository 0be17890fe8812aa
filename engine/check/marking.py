"""Goes through a stream of the user's values, and keeps what the verdict needs."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..memory import Flags, Floats, Integers
from . import rounding as roundings
from .claims import Claims
from .evidence import Doubt, Evidence
from .following import fits, followed, right_values
from .interval import Interval
from .marks import Marks
from .quantities import LOSSES
from .reading import MOST_UPDATES_BY_HAND
from .rounding import Allowance, Rounding
from .run import Run, state_part
from .starts import CARRIED_KINDS, Starts

KEPT_UPDATES, KEPT_ROWS = 8, 200
MOST_ROWS_BY_HAND = 200
MOST_ALLOWED_SHOWN = 12
BEYOND_FLOAT32 = 1e-8  # float32 does not hold a value to this share
PRECISE = 1e-10  # and no float32 has entered a step that is right to this one
VAGUE = 0.01  # a drift of this share of the weights would excuse real mistakes
WIDE = 0.03  # and so would an allowance of this share of the step, unless it is just the last digit
FEW_BITS = 4  # so many last bits are the rounding of a single update


@dataclass
class Scene:
    """The updates from the first that strays, and what led up to them."""

    allowance: Allowance
    rounding: Rounding
    state: Interval  # before the first of them
    follows_a_whole_line: bool
    earlier: Claims
    claims: Claims
    right: Floats
    is_stray: Flags

    @property
    def update(self) -> int:
        return int(self.claims.update.min())


@dataclass
class Tally:
    compared: int = 0
    updates: int = 0
    last_update: int = 0
    counts: Counter[Allowance] = field(default_factory=Counter)
    wrong_updates: int = 0
    wrong_beyond_losses: int | None = None  # the first update with a wrong value that is not a loss
    has_weights: bool = False


class Marker:
    def __init__(self, run: Run, is_by_hand: bool) -> None:
        self.run = run
        self.is_by_hand = is_by_hand
        self.tally = Tally()
        self.evidence = Evidence(run)
        self.first: Marks | None = None  # the first update given
        self.allowed: list[Marks] = []
        self.doubt: Doubt | None = None
        self.scene: Scene | None = None
        self._starts: dict[Rounding, Starts] = {}
        self._recent: Claims | None = None

    def add(self, claims: Claims) -> None:
        """`claims` holds whole updates."""
        updates = np.unique(claims.update)
        self.tally.compared += len(claims)
        self.tally.updates += int(np.count_nonzero(updates))
        self.tally.last_update = max(self.tally.last_update, int(updates[-1]))
        self.tally.has_weights |= "weight" in claims.kinds
        if self._has_seen_enough:
            return
        claims, right = right_values(self.run, claims, self.run.before(updates))
        lines = Claims.joined([self._recent, claims]) if self._recent else claims
        allowances = self._allowances(claims, right, lines)
        self._count(claims, right, allowances)
        self._keep_scene(claims, right, allowances, lines)
        if not self.tally.wrong_updates:
            self.evidence.add(claims, right, self.is_by_hand)
        if self.first is None or self.first.claims.update[0] == 0:
            first = updates[min(int(updates[0] == 0), len(updates) - 1)]
            self.first = Marks.all_right(claims, right).take(claims.update == first)
        self._recent = lines.take(np.isin(lines.update, np.unique(lines.update)[-2:]))

    @property
    def _has_seen_enough(self) -> bool:
        """After a repeated error in the weights, the rest of a log adds nothing."""
        scene, tally = self.scene, self.tally
        is_full = scene is not None and len(np.unique(scene.claims.update)) >= KEPT_UPDATES
        return is_full and tally.wrong_updates > 1 and tally.wrong_beyond_losses is not None

    def _allowances(self, claims: Claims, right: Floats, lines: Claims) -> Integers:
        """The least allowance under which each value is right."""
        is_exact = fits(claims, Interval.of(right), self.is_by_hand)
        allowances = np.where(is_exact, Allowance.NONE, Allowance.WRONG)
        for rounding, may_use in self._roundings(claims, right, is_exact):
            is_open = (allowances == Allowance.WRONG) & may_use
            if is_open.any():
                places = np.flatnonzero(np.isin(claims.update, claims.update[is_open]))
                granted = self._granted(claims.take(places), right[places], rounding, lines)
                allowances[places] = np.where(is_open[places], granted, allowances[places])
        return allowances

    def _roundings(self, claims: Claims, right: Floats, is_exact: Flags) -> list[tuple[Rounding, Flags]]:
        """Each way of rounding, and the values that it may excuse."""
        if is_exact.all():
            return []
        float64, float32 = roundings.of_programs(self.run.scenario)
        options = [(float64, ~is_exact), (float32, self._may_be_float32(claims, right, is_exact))]
        is_early = claims.update * self.run.scenario.batch <= max(
            MOST_ROWS_BY_HAND, 2 * self.run.scenario.batch
        )
        by_hand = roundings.by_hand(claims, right)
        if self.is_by_hand:
            is_mostly_off = _is_mostly_off(claims, right, is_exact)
            options += [(by_hand, is_early), (roundings.unseen(by_hand), is_early & is_mostly_off)]
        elif self.tally.updates <= MOST_UPDATES_BY_HAND and claims.digit[~is_exact].min() > PRECISE:
            options.append((roundings.doubted(by_hand), is_early))
        return options

    def _may_be_float32(self, claims: Claims, right: Floats, is_exact: Flags) -> Flags:
        """Not in an update where most weights are right to more digits than float32 could give."""
        moved = np.abs(right - self.run.idle_values(claims))
        has_many_digits = claims.digit < BEYOND_FLOAT32 * np.abs(right)
        is_a_float32 = has_many_digits & claims.read_as(claims.yours.astype(np.float32).astype(float), False)
        is_telling = claims.is_kind("weight") & has_many_digits & (moved > 0)
        is_telling &= ~roundings.is_short(right, 1e-7)
        is_precise = is_telling & is_exact & ~is_a_float32
        if claims.source.form != "typed":
            # A program may keep float64 weights beside float32 data, which shows only in the steps.
            is_precise &= np.maximum(claims.gap(right), claims.digit) < PRECISE * moved
        cases = np.unique(claims.update, return_inverse=True)[1]
        is_float64 = 2 * np.bincount(cases, is_precise) > np.bincount(cases, is_telling)
        return np.asarray(is_a_float32 | ~is_float64[cases])

    def _starts_of(self, rounding: Rounding) -> Starts:
        if rounding not in self._starts:
            self._starts[rounding] = Starts(self.run, rounding)
        return self._starts[rounding]

    def _granted(self, claims: Claims, right: Floats, rounding: Rounding, lines: Claims) -> Integers:
        updates, cases = np.unique(claims.update, return_inverse=True)
        states = self._starts_of(rounding).before(updates, lines.take(lines.is_kind(*CARRIED_KINDS)))
        is_fit = np.zeros(len(claims), np.bool_)
        for part in self.run.parts(claims, states):
            expected = followed(self.run.layout, part, rounding)[0]
            is_fit[part.places] = fits(part.claims, expected, self.is_by_hand)
        weights = states[:, state_part(self.run.layout, "weight")]
        if rounding.is_by_hand:
            is_doubtful = _is_wide(self.run, claims, right)
        else:
            size = np.abs(weights.middle).max(axis=1)
            is_vague = ~(weights.radius.max(axis=1) <= np.maximum(VAGUE * size, claims.digit.max()))
            # Where rounding alone can lead anywhere, a value that does not fit proves nothing either.
            is_doubtful = is_vague[cases]
            is_fit |= is_doubtful & np.isfinite(size)[cases]
            if self.tally.updates <= KEPT_UPDATES:
                # A few late values have no earlier lines to show that their drift began as rounding.
                own_rounding = claims.digit + FEW_BITS * rounding.share * np.maximum(np.abs(right), 0.25)
                is_drifted = (
                    weights.radius.max(axis=1) > FEW_BITS * rounding.share * size + claims.digit.max()
                )
                is_doubtful = is_doubtful | (is_drifted[cases] & (claims.gap(right) > own_rounding))
        return np.asarray(
            np.select([~is_fit, is_doubtful], [Allowance.WRONG, Allowance.DOUBTFUL], rounding.allowance)
        )

    def _count(self, claims: Claims, right: Floats, allowances: Integers) -> None:
        tally = self.tally
        tally.counts.update(
            {Allowance(kind): count for kind, count in enumerate(np.bincount(allowances).tolist())}
        )
        is_wrong = allowances == Allowance.WRONG
        tally.wrong_updates += len(np.unique(claims.update[is_wrong]))
        beyond_losses = claims.update[is_wrong & ~claims.is_kind(*LOSSES)]
        if len(beyond_losses) and tally.wrong_beyond_losses is None:
            tally.wrong_beyond_losses = int(beyond_losses.min())
        marks = Marks.all_right(claims, right)
        is_padded = (allowances == Allowance.NONE) & claims.is_padded(right)
        allowed = np.flatnonzero(
            (allowances == Allowance.FLOAT32) | (allowances == Allowance.BY_HAND) | is_padded
        )
        room = MOST_ALLOWED_SHOWN - sum(map(len, self.allowed))
        if len(allowed) and room > 0:
            self.allowed.append(marks.take(allowed[np.argsort(claims.update[allowed], kind="stable")[:room]]))
        doubtful = np.flatnonzero(allowances == Allowance.DOUBTFUL)
        if len(doubtful) and self.doubt is None:
            is_early = claims.update[doubtful].min() * self.run.scenario.batch <= MOST_ROWS_BY_HAND
            is_rounding = is_early and claims.digit[doubtful].min() > PRECISE
            self.doubt = Doubt(
                "rounding" if is_rounding else "drift", marks.take(doubtful[:MOST_ALLOWED_SHOWN])
            )

    def _keep_scene(self, claims: Claims, right: Floats, allowances: Integers, lines: Claims) -> None:
        """The scene is the first wrong update or, until there is one, the first that needs an allowance."""
        worst = Allowance(allowances.max())
        scene = self.scene
        is_stray = allowances >= Allowance.FLOAT32
        if worst >= Allowance.FLOAT32 and (scene is None or scene.allowance < worst == Allowance.WRONG):
            is_stray = allowances == Allowance.WRONG if worst == Allowance.WRONG else is_stray
            first = int(claims.update[is_stray].min())
            rounding = self._rounding_for(claims, right, first)
            known = lines.take(lines.is_kind(*CARRIED_KINDS))
            starts = self._starts_of(rounding)
            earlier = lines.take(np.isin(lines.update, np.unique(lines.update[lines.update < first])[-2:]))
            state = starts.before(np.array([first]), known)
            is_whole = starts.is_whole(max(first - 1, 0), known)
            scene = Scene(worst, rounding, state, is_whole, earlier, claims.take([]), right[:0], is_stray[:0])
        elif scene is None:
            return
        else:
            first = scene.update
        later = np.unique(claims.update[claims.update >= first])[
            : KEPT_UPDATES - len(np.unique(scene.claims.update))
        ]
        is_kept = np.isin(
            claims.update, later[later <= first + max(KEPT_ROWS // self.run.scenario.batch, KEPT_UPDATES)]
        )
        scene.claims = Claims.joined([scene.claims, claims.take(is_kept)])
        scene.right = np.concatenate([scene.right, right[is_kept]])
        scene.is_stray = np.concatenate([scene.is_stray, is_stray[is_kept]])
        self.scene = scene

    def _rounding_for(self, claims: Claims, right: Floats, update: int) -> Rounding:
        """The widest rounding that the values of an update may have had, without any doubt."""
        is_exact = fits(claims, Interval.of(right), self.is_by_hand)
        options = self._roundings(claims, right, is_exact)
        usable = [
            rounding
            for rounding, may_use in options
            if rounding.allowance < Allowance.DOUBTFUL
            and may_use[(claims.update == update) & ~is_exact].all()
        ]
        return usable[-1]


def _is_mostly_off(claims: Claims, right: Floats, is_exact: Flags) -> bool:
    """Who carried fewer digits than they wrote has few values that match to that many."""
    is_alike = claims.digit <= claims.digit[~is_exact].max()
    return bool((~is_exact).sum() > (is_exact & is_alike & ~claims.equal(right)).sum())


def _is_wide(run: Run, claims: Claims, right: Floats) -> Flags:
    moved = np.abs(right - run.idle_values(claims))
    return np.asarray(
        claims.gap(right)
        > np.maximum(WIDE * moved, roundings.LAST_DIGITS * claims.digit * np.maximum(claims.update, 1))
    )
