"""What a timeline remembers of a run, in bounded memory: checkpoints and the error curve."""

import numpy as np

from ..common.arrays import Floats, Integers

CHECKPOINT_BYTES = 32_000_000
FEWEST_CHECKPOINTS = 4  # however large the network is
MOST_CHECKPOINTS = 4096
FIRST_SPACING = 16  # updates; it doubles whenever the checkpoints would be too many
MOST_RECENT = 48  # states near the last jumps, and never more than a quarter of the capacity
EXACT = 1024  # the curve keeps each of the first updates, then half as many buckets for each doubling


class Checkpoints:
    """States at evenly spaced updates, thinned as the run grows, and a few near the last jump.

    Readers take no lock: an entry never changes, and thinning swaps in a new dictionary.
    """

    def __init__(self, start: Floats) -> None:
        self.capacity = min(max(CHECKPOINT_BYTES // start.nbytes, FEWEST_CHECKPOINTS), MOST_CHECKPOINTS)
        self.spacing = FIRST_SPACING
        self._even = {0: start}
        self._recent: dict[int, Floats] = {}

    def make_room(self, last: int) -> None:
        spacing = self.spacing
        while last // spacing >= self.capacity:
            spacing *= 2
        if spacing != self.spacing:
            self.spacing = spacing
            self._even = {done: state for done, state in self._even.items() if done % spacing == 0}

    def add(self, marks: Integers, states: Floats) -> None:
        # Copies, as one surviving view would keep its whole table alive.
        self._even.update(zip(marks.tolist(), map(np.copy, states), strict=True))

    def remember(self, done: int, state: Floats) -> None:
        room = min(self.capacity // 4, MOST_RECENT)
        kept = list(self._recent.items())[-room:]
        self._recent = dict([*kept, (done, state.copy())])

    def nearest(self, done: int) -> tuple[int, Floats]:
        """The latest state that is no later than `done`."""
        even = self._even
        recent = self._recent
        best = done
        width = 1
        while best not in even:  # the spacing is a power of two, and 0 is always there
            width *= 2
            best = done - done % width if width <= self.spacing else best - self.spacing
            best = max(best, 0)
        later = max((at for at in recent if best < at <= done), default=None)
        return (best, even[best]) if later is None else (later, recent[later])

    def until(self, last: int) -> "Checkpoints":
        """A copy without the states after `last`."""
        copy = Checkpoints(self._even[0])
        copy.spacing = self.spacing
        copy._even = {at: state for at, state in list(self._even.items()) if at <= last}
        return copy


def _bucket_ends() -> Integers:
    doublings = [np.arange(EXACT // 2 + 1, EXACT + 1) << shift for shift in range(1, 32)]
    return np.concatenate([np.arange(1, EXACT + 1), *doublings])


BUCKET_ENDS = _bucket_ends()


class Curve:
    """running_mse in buckets of updates: its last value in each, and its range at the ends of epochs."""

    def __init__(self) -> None:
        self._table = np.full((3, len(BUCKET_ENDS)), [[np.nan], [np.inf], [-np.inf]])

    @staticmethod
    def marks(done: int, last: int) -> Integers:
        """Where buckets end after `done`, up to `last`."""
        first, end = np.searchsorted(BUCKET_ENDS, [done, last], "right")
        return BUCKET_ENDS[first:end]

    def add(self, marks: Integers, points: Floats) -> None:
        running, low, high = self._table
        buckets = np.searchsorted(BUCKET_ENDS, marks)
        is_end = BUCKET_ENDS[buckets] == marks
        running[buckets[is_end]] = points[is_end, 0]
        np.minimum.at(low, buckets, points[:, 1])
        np.maximum.at(high, buckets, points[:, 2])

    def up_to(self, last: int) -> tuple[Integers, Floats]:
        """Each whole bucket's last update, and its values. With no epoch's end the range is infinite."""
        count = len(self.marks(0, last))
        return BUCKET_ENDS[:count], self._table[:, :count]

    def until(self, last: int) -> "Curve":
        """A copy that holds the buckets which end by `last`."""
        _, kept = self.up_to(last)
        copy = Curve()
        copy._table[:, : kept.shape[1]] = kept
        return copy
