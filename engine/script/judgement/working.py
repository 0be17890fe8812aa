"""The script's working in one update, in which values can be looked up whatever their shape or scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...common.arrays import Floats
from ..tape import RESULT, Operation, Place, by_place, flattened, size_of

_MOST_LAYERS_ON_A_LINE = 8
_PROBES = 8  # values of an array that are looked for
_ROUNDINGS_IN_FLOAT64 = 1e-9
_ROUNDINGS_IN_FLOAT32 = 1e-4
_MOST_ROWS_OF_SIGNALS = 64  # units or passes, into which a place's values may be split


@dataclass(frozen=True)
class Found:
    """Where the script has some values, each times `scale`."""

    operation: Operation
    scale: float
    since: int  # when its line first ran in this update

    @property
    def is_named(self) -> bool:
        return self.operation.place.site.is_named


class Working:
    """Scripts differ in sign, in a factor of 2, and in where they divide by the batch or apply the rate."""

    def __init__(
        self, operations: list[Operation], sizes: Sequence[int], rates: Sequence[float], is_float32: bool
    ) -> None:
        self.operations = operations
        self.share = _ROUNDINGS_IN_FLOAT32 if is_float32 else _ROUNDINGS_IN_FLOAT64
        self.places = by_place(each for each in operations if each.values[RESULT] is not None)
        counts = [1.0, *sizes, *(1 / size for size in sizes)]
        paces = [1.0, *rates, *(1 / rate for rate in rates)]
        scales = (
            sign * pace * count * twice
            for pace, count, twice, sign in product(paces, counts, (1, 2, 0.5), (1, -1))
        )
        self.scales = np.array(list(dict.fromkeys(scales)))
        self._sorted: dict[Place, Floats] = {}

    def all_of(self, values: Floats) -> Iterator[Found]:
        """Each place that has these values, in the order of computation."""
        distinct = np.unique(values[np.isfinite(values) & (values != 0)])
        probes = distinct[np.argsort(-np.abs(distinct))][:_PROBES]
        if not len(probes):
            return
        wanted = self.scales[:, None] * probes
        allowed = self.share * np.abs(wanted[:, :1])
        found = []
        for place, group in self.places.items():
            if size_of(group[0].values[RESULT]) > 2 * values.size:
                continue
            numbers = self._numbers(place)
            if len(numbers) < np.count_nonzero(values):
                continue
            nearest = numbers[np.minimum(np.searchsorted(numbers, wanted - allowed), len(numbers) - 1)]
            for scale in self.scales[(np.abs(nearest - wanted) <= allowed).all(axis=1)][:1].tolist():
                holder = next(each for each in group if self._holds(each, scale * probes[0]))
                found.append(Found(holder, scale, group[0].at))
        yield from sorted(found, key=lambda each: each.operation.at)

    def first_of(self, values: Floats) -> Found | None:
        return next(self.all_of(values), None)

    def named(self, values: Floats) -> Found | None:
        """The first statement that assigns these values."""
        return next((each for each in self.all_of(values) if each.is_named), None)

    def _holds(self, operation: Operation, number: float) -> bool:
        gaps = np.abs(operation.values[RESULT] - number)
        return bool(np.any(gaps <= 2 * self.share * abs(number)))

    def _numbers(self, place: Place) -> Floats:
        if place not in self._sorted:
            self._sorted[place] = np.sort(flattened([each.values[RESULT] for each in self.places[place]]))
        return self._sorted[place]

    def scale_between(self, yours: Floats, right: Floats, tolerance: Floats | float = 0.0) -> float | None:
        """The usual factor, if there is one, by which the first is a multiple of the second."""
        largest = np.abs(yours).max()
        if not (0 < largest < np.inf and right.any()):
            return None
        ratio = float((yours * right).sum() / (right * right).sum())
        if not (np.abs(yours - ratio * right) <= self.share * largest + tolerance).all():
            return None
        gaps = np.abs(self.scales / ratio - 1)
        is_usual = gaps.min() <= self.share + np.max(tolerance) / largest
        return float(self.scales[gaps.argmin()]) if is_usual else None

    def matrices(self, rows: int, units: int) -> Iterator[tuple[Floats, Operation]]:
        """All that the script computed with a number for each row and unit, as [row, unit]."""
        for group in self.places.values():
            by_size: dict[int, list[Operation]] = {}
            for operation in group:
                by_size.setdefault(size_of(operation.values[RESULT]), []).append(operation)
            for size, alike in by_size.items():
                count, rest = divmod(rows * units, size)
                if rest or len(alike) < count:
                    continue
                # One line may serve several layers, and one of them is wanted.
                starts = range(0, len(alike) - count + 1, count if rows > 1 else 1)
                parts = [alike[start : start + count] for start in starts[:_MOST_ROWS_OF_SIGNALS]]
                layers = len(alike) // count
                if 1 < layers <= _MOST_LAYERS_ON_A_LINE and count > 1:  # row by row, the layers take turns
                    parts += [alike[start::layers][:count] for start in range(layers)]
                for part in parts:
                    numbers = flattened([each.values[RESULT] for each in part])
                    yield numbers.reshape(rows, units), part[0]
                    if min(rows, units) > 1:
                        yield numbers.reshape(units, rows).T, part[0]
