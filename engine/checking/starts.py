"""The state that the user began each update from: their own line before, or else the run's, give or take."""

import numpy as np

from ..common.arrays import Flags, Integers
from .claims import Claims
from .drift import Drift
from .interval import Interval, joined, where
from .rounding import Rounding, as_operand, written
from .run import Run, places_in_state, state_part

CARRIED_KINDS = ("weight", "delta", "m", "v", "running_mse")


class Starts:
    def __init__(self, run: Run, rounding: Rounding) -> None:
        self.run = run
        self.rounding = rounding
        self.drift = Drift(run, rounding)
        self.weights = state_part(run.layout, "weight")
        self.lost_at: int | None = None  # from this update on, the run says nothing of the user's weights

    def before(self, updates: Integers, known: Claims) -> Interval:
        """`known` holds the user's values, from the lines up to these updates."""
        known = known.take(known.is_kind(*CARRIED_KINDS))
        dones = np.maximum(updates - 1, 0)
        anchors = self._anchors(dones, known)
        anchor_lines = self._lines(anchors, known)
        stretches = np.split(dones, np.searchsorted(dones, anchors))
        parts = []
        for place, stretch in enumerate(stretches):
            if place:
                self._go_on_from(int(anchors[place - 1]), anchor_lines[place - 1 : place])
            if len(stretch):
                parts.append(self.drift.states(stretch))
        return self._narrowed(dones, joined(parts, axis=0), self._lines(dones, known))

    def is_whole(self, done: int, known: Claims) -> bool:
        """Whether the user gave every parameter after this update."""
        known = known.take(known.is_kind(*CARRIED_KINDS))
        return done == 0 or bool(self._are_whole(self._lines(np.array([done]), known))[0])

    def _are_whole(self, lines: Interval) -> Flags:
        return np.asarray(~np.isnan(lines.middle[:, self.weights][:, self.run.layout.free]).any(axis=1))

    def _anchors(self, dones: Integers, known: Claims) -> Integers:
        """The lines with all the parameters that come last before each gap."""
        logged = np.unique(known.update[known.update > 0])
        places = np.searchsorted(logged, dones, "right") - 1
        latest = logged[places[places >= 0]]
        candidates = np.unique(latest[latest < dones[places >= 0]])
        return np.asarray(candidates[self._are_whole(self._lines(candidates, known))])

    def _go_on_from(self, done: int, line: Interval) -> None:
        dones = np.array([done])
        drifted = self.drift.states(dones)
        state = self._narrowed(dones, drifted, line)
        is_lost = self.lost_at is not None and self.lost_at <= done
        if is_lost or (state.radius[:, self.weights] < drifted.radius[:, self.weights] / 4).any():
            self.drift.restart(done, state)

    def _narrowed(self, dones: Integers, drifted: Interval, lines: Interval) -> Interval:
        """Few digits leave a weight wide open, and a program that is still on the run's path narrows it."""
        is_given = ~np.isnan(lines.middle) & (dones > 0)[:, None]
        if self.run.layout.is_perceptron:
            lines = lines.widened(drifted.radius)  # so that a tie stays a tie
        is_apart = np.abs(lines.middle - drifted.middle) > lines.radius + drifted.radius
        apart = dones[(is_apart & is_given)[:, self.weights].any(axis=1)]
        if len(apart) and (self.lost_at is None or apart[0] < self.lost_at):
            self.lost_at = int(apart[0])
        is_lost = dones[:, None] >= (np.inf if self.lost_at is None else self.lost_at)
        own = where(is_lost, lines, as_operand(lines, drifted, self.rounding))
        narrowed: Interval = where(is_given, own, drifted)
        return narrowed

    def _lines(self, dones: Integers, known: Claims) -> Interval:
        """The user's own states, with NaN for what they did not give."""
        lines = self._given(dones, known)
        if self.run.scenario.train.keeps_deltas:
            deltas = state_part(self.run.layout, "delta")
            moved = (
                lines[:, self.weights]
                - self.run.edited(self._given(dones - 1, known), dones)[:, self.weights]
            )
            moved = moved.widened(self.rounding.share * np.abs(lines.middle[:, self.weights]))
            lines[:, deltas] = where(np.isnan(lines.middle[:, deltas]), moved, lines[:, deltas])
        return lines

    def _given(self, dones: Integers, known: Claims) -> Interval:
        layout = self.run.layout
        distinct, places = np.unique(dones, return_inverse=True)
        table = Interval.of(np.full((len(distinct), self.run.start.shape[1]), np.nan))
        claims = known.take(np.isin(known.update, distinct))
        table[np.searchsorted(distinct, claims.update), places_in_state(layout, claims)] = written(
            claims, self.rounding
        )
        for block in layout.blocks:
            if block.layer.shared_bias:
                first = self.weights.start + block.first_weight + block.weights
                copies = slice(first, first + block.units)
                table[:, copies] = where(
                    np.isnan(table.middle[:, copies]), table[:, first, None], table[:, copies]
                )
        return table[places]
