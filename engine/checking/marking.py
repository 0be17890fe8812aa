"""Goes through a stream of the user's values, and keeps what the verdict needs."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..common.arrays import Floats, Integers
from .allowances import Allowances
from .claims import Claims
from .evidence import Doubt, Evidence, Reason
from .float32 import PRECISE
from .following import right_values
from .marks import Marks
from .quantities import LOSSES
from .rounding import Allowance
from .run import Run
from .scene import Scene

MOST_SHOWN = 12


@dataclass
class Tally:
    compared: int = 0
    updates: int = 0
    last_update: int = 0
    unbroken_until: int = 0  # every update up to this one has values
    counts: Counter[Allowance] = field(default_factory=Counter)
    wrong_updates: int = 0
    wrong_beyond_losses: int | None = None  # the first update with a wrong value that is not a loss
    has_weights: bool = False


class Marker:
    def __init__(self, run: Run, is_by_hand: bool) -> None:
        self.run = run
        self.is_by_hand = is_by_hand
        self.tally = Tally()
        self.allowances = Allowances(run, is_by_hand)
        self.evidence = Evidence(run)
        self.first: Marks | None = None  # the first update given
        self.allowed: list[Marks] = []
        self.doubt: Doubt | None = None
        self.scene: Scene | None = None
        self._recent: Claims | None = None

    def add(self, claims: Claims) -> None:
        """`claims` holds whole updates."""
        updates = np.unique(claims.update)
        self.tally.compared += len(claims)
        self.tally.updates += int(np.count_nonzero(updates))
        self.tally.last_update = max(self.tally.last_update, int(updates[-1]))
        later = updates[updates > self.tally.unbroken_until]
        self.tally.unbroken_until += int(
            np.count_nonzero(later - np.arange(len(later)) == self.tally.unbroken_until + 1)
        )
        self.tally.has_weights |= "weight" in claims.kinds
        if self._has_seen_enough:
            return
        claims, right = right_values(self.run, claims, self.run.before(updates))
        lines = Claims.joined([self._recent, claims]) if self._recent else claims
        allowances = self.allowances.needed(claims, right, lines)
        self._count(claims, allowances)
        self._keep_examples(Marks.all_right(claims, right), allowances)
        self._keep_scene(claims, right, allowances, lines)
        if not self.tally.wrong_updates:
            self.evidence.add(claims, right, self.is_by_hand)
        self._recent = _last_two_updates(lines)

    @property
    def _has_seen_enough(self) -> bool:
        """After a repeated error in the weights, the rest of a log adds nothing."""
        is_repeated = self.tally.wrong_updates > 1 and self.tally.wrong_beyond_losses is not None
        return is_repeated and self.scene is not None and self.scene.is_full

    def _count(self, claims: Claims, allowances: Integers) -> None:
        tally = self.tally
        for allowance, count in enumerate(np.bincount(allowances).tolist()):
            tally.counts[Allowance(allowance)] += count
        is_wrong = allowances == Allowance.WRONG
        tally.wrong_updates += len(np.unique(claims.update[is_wrong]))
        beyond_losses = claims.update[is_wrong & ~claims.is_kind(*LOSSES)]
        if len(beyond_losses) and tally.wrong_beyond_losses is None:
            tally.wrong_beyond_losses = int(beyond_losses.min())

    def _keep_examples(self, marks: Marks, allowances: Integers) -> None:
        claims = marks.claims
        if self.first is None or self.first.claims.update[0] == 0:
            later = claims.update[claims.update > 0]
            self.first = marks.take(claims.update == (later.min() if len(later) else 0))
        is_allowed = np.isin(allowances, (Allowance.FLOAT32, Allowance.BY_HAND))
        is_padded = (allowances == Allowance.NONE) & claims.is_padded(marks.correct)
        allowed = np.flatnonzero(is_allowed | is_padded)
        room = MOST_SHOWN - sum(map(len, self.allowed))
        if len(allowed) and room > 0:
            self.allowed.append(marks.take(allowed[:room]))
        doubtful = marks.take(np.flatnonzero(allowances == Allowance.DOUBTFUL)[:MOST_SHOWN])
        if len(doubtful) and self.doubt is None:
            is_early = self.allowances.may_be_rounded_by_hand(doubtful.claims).any()
            reason: Reason = "rounding" if is_early and doubtful.claims.digit.min() > PRECISE else "drift"
            self.doubt = Doubt(reason, doubtful)

    def _keep_scene(self, claims: Claims, right: Floats, allowances: Integers, lines: Claims) -> None:
        """The scene begins at the first wrong update or, until there is one, at the first allowance."""
        worst = Allowance(allowances.max())
        is_wrong = worst == Allowance.WRONG
        is_stray = allowances >= (Allowance.WRONG if is_wrong else Allowance.FLOAT32)
        if is_stray.any() and (self.scene is None or (is_wrong and self.scene.allowance < worst)):
            first = int(claims.update[is_stray].min())
            rounding = self.allowances.widest_rounding(claims, right, first)
            starts = self.allowances.starts(rounding)
            self.scene = Scene(
                update=first,
                allowance=worst,
                rounding=rounding,
                state=starts.before(np.array([first]), lines),
                follows_a_whole_line=starts.is_whole(max(first - 1, 0), lines),
                earlier=_last_two_updates(lines.take(lines.update < first)),
                claims=claims.take([]),
            )
        if self.scene:
            self.scene.extend(claims, right, is_stray, self.run.scenario.batch)


def _last_two_updates(claims: Claims) -> Claims:
    """Two, as the step between them is the momentum of the next."""
    return claims.take(np.isin(claims.update, np.unique(claims.update)[-2:]))
