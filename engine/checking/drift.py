"""How far rounding can carry a correct run over updates that the user did not write down.

Intervals would grow without bound over many updates. So this is measured: twins of the run take the
rounding as noise, and their distance from it, with a margin, is the radius.
"""

import numpy as np

from ..common.arrays import Floats, Integers
from .interval import Interval, joined
from .rounding import Rounding, is_short
from .run import Run, state_part
from .track import Track

TWINS = 3
MARGIN = 10.0  # a program's errors are random
MARGIN_BY_HAND = 2.0  # by hand the noise is already the worst case
FIRST_STRETCH = 64
SHORTEST_LEG = 32  # updates
LEGS = 16  # in a long stretch
LONGEST_MEMORY = 1000  # updates, of a running mean such as Adam's v


class Drift:
    def __init__(self, run: Run, rounding: Rounding) -> None:
        self.run = run
        self.rounding = rounding
        self.weights = state_part(run.layout, "weight")
        self.centre = Track(run.timeline, run.own)
        # Noise would turn a perceptron's ties, and then excuse any answer.
        self.twins = [] if run.layout.is_perceptron else [Track(run.timeline, run.own) for _ in range(TWINS)]
        self.random = np.random.RandomState(0)
        self.restart(0, Interval.of(run.start))

    def restart(self, done: int, state: Interval) -> None:
        """Go on from this state, which is a table of one line."""
        self.origin = done
        self.origin_state = state
        self.done = self.leg_end = self.stretch_end = done
        self.fresh = 0.0
        self.centre.restart(done, state.middle[0])
        for twin in self.twins:
            twin.restart(done, (state.middle + self._signs(state.radius) / self._margin)[0])

    def states(self, dones: Integers) -> Interval:
        """After each of these rising counts of updates."""
        if dones[0] < self.done and not (dones == self.origin).all():
            self.restart(0, Interval.of(self.run.start))
        parts = [self.origin_state] * int(np.count_nonzero(dones == self.origin))
        dones = dones[len(parts) :]
        while len(dones):
            if self.done == self.stretch_end:
                self._begin_stretch(int(dones[0]))
            elif self.done == self.leg_end:
                self._begin_leg()
            within, dones = np.split(dones, [np.searchsorted(dones, self.leg_end, "right")])
            spread = self._spread(within if len(within) else np.array([self.leg_end]))
            parts += [spread] if len(within) else []
        states: Interval = joined(parts, axis=0)
        return states

    @property
    def _margin(self) -> float:
        return MARGIN_BY_HAND if self.rounding.is_by_hand else MARGIN

    def _signs(self, sizes: Floats) -> Floats:
        return np.asarray(sizes * self.random.choice([-1.0, 1.0], sizes.shape))

    def _begin_stretch(self, wanted: int) -> None:
        """Each stretch is half as long as all before it. The twins take its noise in one go."""
        count = max((self.done - self.origin) // 2, min(wanted - self.done, FIRST_STRETCH), 1)
        self.stretch_end = self.done + count
        self.leg = count if self.rounding.is_by_hand else max(count // LEGS, SHORTEST_LEG)
        self.leg_end = min(self.done + self.leg, self.stretch_end)
        self.fresh = self._disturb(count)

    def _begin_leg(self) -> None:
        """A calm run forgets its noise. If it then turns unstable, it is the latest rounding that grows."""
        self.leg_end = min(self.done + self.leg, self.stretch_end)
        self._disturb(1)

    def _disturb(self, count: int) -> float:
        """Gives the twins the noise of so many updates, and returns its largest size."""
        noise = self._noise(count) * self.run.layout.free
        for twin in self.twins:
            twin.machine.memory.weight[:] += self._signs(noise)
        return float(noise.max())

    def _noise(self, count: int) -> Floats:
        memory, scenario = self.centre.machine.memory, self.run.scenario
        if self.rounding.is_by_hand:
            # A signal's rounding reaches the weights too, times the rate and the input.
            reach = scenario.train.rate * max(float(np.abs(scenario.data.x).max()), 1.0)
            each = self.rounding.weight_digit + self.rounding.unit_digit * reach
            return np.full(len(memory.weight), each * count**0.75)
        last_bit = self.rounding.share * np.maximum(np.abs(memory.weight), np.abs(memory.delta) * count**0.5)
        # Roundings add up at random, but a step that is smaller than the last bit is lost every time.
        lost = np.where(
            np.abs(memory.delta) < 4 * last_bit, np.minimum(np.abs(memory.delta), last_bit / 2), 0
        )
        return np.asarray(last_bit * count**0.5 + lost * count / 2)

    def _spread(self, dones: Integers) -> Interval:
        centre = self.centre.states(dones)
        apart = np.zeros_like(centre)
        for twin in self.twins:
            apart = np.maximum(apart, np.abs(twin.states(dones) - centre))
        self.done = int(dones[-1])
        radius = self._margin * np.nan_to_num(apart, nan=np.inf)
        for kind in ("weight", "delta", "grad"):
            # One weight's twins may stay close by chance, so all get the widest distance.
            part = state_part(self.run.layout, kind)
            radius[:, part] = radius[:, part].max(axis=1, keepdims=True)
        for kind in self.run.layout.state:
            # These differ too much in size for that, and gather a rounding of their own with each update.
            part = state_part(self.run.layout, kind)
            own = self.rounding.share * np.minimum(dones, LONGEST_MEMORY)[:, None] * np.abs(centre[:, part])
            radius[:, part] = TWINS * radius[:, part] + own
        radius[:, self.weights] += self.fresh
        if not self.twins:
            radius[:, self.weights] += self.rounding.share * dones[:, None] * np.abs(centre).max(initial=1)
        radius[:, self.weights] *= self.run.layout.free
        if self.rounding.is_by_hand:
            radius[is_short(centre[:, self.weights], self.rounding.weight_digit).all(axis=1)] = 0
        return Interval(centre, radius)
