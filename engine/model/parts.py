"""The parts of a scenario: layers, training settings, rows, edits and expectations."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..common.arrays import Floats, frozen_array
from ..common.expression import Expression


@dataclass(frozen=True)
class Uniform:
    low: float
    high: float

    @staticmethod
    def glorot(inputs: int, units: int) -> "Uniform":
        """The default start for a layer of a deeper network (Glorot and Bengio, 2010)."""
        limit = math.sqrt(6 / (inputs + units))
        return Uniform(-limit, limit)


@dataclass(frozen=True)
class Normal:
    deviation: float


# Starting values: one for all, each given, or drawn from the seed.
Start = float | Floats | Uniform | Normal


@dataclass(frozen=True, eq=False)
class Layer:
    units: tuple[str, ...]
    activation: str = "linear"
    weights: Start = 0.0  # given ones have a row for each unit
    bias: Start | None = 0.0  # with `threshold`, these are the thresholds
    threshold: bool = False
    shared_bias: bool = False
    fires_at_zero: bool = True


@dataclass(frozen=True)
class Training:
    rate: float
    epochs: int
    loss: str = "half_squared"
    batch: int = 1
    reduce: str = "mean"
    momentum: float = 0.0
    dampening: float = 0.0
    decay: float = 0.0
    freeze: tuple[str, ...] = ()
    order: str = "fixed"
    seed: int = 0
    until: Expression | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # the features too
    targets: Floats  # NaN where a test row has none

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def answered(self) -> "Rows":
        """The rows that have targets."""
        known = ~np.isnan(self.targets[:, 0])
        return self if known.all() else Rows(frozen_array(self.x[known]), frozen_array(self.targets[known]))


@dataclass(frozen=True)
class Edit:
    """A what-if change. Update `after` stays as it was, and the next one starts from the new value."""

    after: int
    key: str
    value: float


@dataclass(frozen=True)
class Expectation:
    at: int | None  # None is the end
    values: Mapping[str, float]
    within: float
    that: tuple[Expression, ...]


@dataclass(frozen=True)
class Source:
    """Where a scenario came from, for saving and reloading it."""

    name: str = ""
    path: Path | None = None
    text: str = field(default="", repr=False)
    bundled: bool = False
    settings: tuple[str, ...] = ()  # KEY=VALUE overrides
    raw: bytes | None = field(default=None, repr=False)  # the file as it was read


@dataclass(frozen=True, eq=False)
class Reading:
    """What a scenario was loaded from, so that further settings can be applied without reading again."""

    keys: Any  # the file's tree
    spec: Any  # the same, checked
    train: Training
    edits: tuple[Edit, ...]
