"""A scenario: the network, the data and the training settings. A run is a pure function of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.expression import Expression
from ..kernel.memory import Floats

if TYPE_CHECKING:
    from ..files.loading import Reading
    from .dataset import Dataset
    from .layout import Layout


def frozen_array(values: Any) -> Floats:
    array = np.array(values, dtype=np.float64, order="C", copy=None)
    array.flags.writeable = False
    return array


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
class Scenario:
    inputs: tuple[str, ...]  # the features' names come last
    layers: tuple[Layer, ...]
    train: Training
    data: Rows = field(repr=False)
    test: Rows = field(repr=False)
    title: str = ""
    about: str = ""
    features: Mapping[str, Expression] = field(default_factory=dict)
    notes: Mapping[int, str] = field(default_factory=dict, repr=False)
    expect: tuple[Expectation, ...] = field(default=(), repr=False)
    breakpoints: tuple[Expression, ...] = ()
    edits: tuple[Edit, ...] = ()
    grid: int = 0  # columns, where the inputs form a picture
    dataset: "Dataset | None" = field(default=None, repr=False)
    typed_test: Rows | None = field(default=None, repr=False)  # beside a data file, in its units
    source: Source = Source()
    reading: "Reading | None" = field(default=None, repr=False)  # lets further settings be applied

    @cached_property
    def layout(self) -> "Layout":
        from .layout import Layout

        return Layout(self)

    @property
    def given_inputs(self) -> tuple[str, ...]:
        return self.inputs[: len(self.inputs) - len(self.features)]

    @property
    def batch(self) -> int:
        return min(self.train.batch, len(self.data))

    @property
    def updates_per_epoch(self) -> int:
        return -(-len(self.data) // self.batch)

    @property
    def planned_updates(self) -> int:
        """The length of the run, unless it diverges or `until` ends it."""
        return self.train.epochs * self.updates_per_epoch

    @property
    def has_random_start(self) -> bool:
        starts = [start for layer in self.layers for start in (layer.weights, layer.bias)]
        return any(isinstance(start, Uniform | Normal) for start in starts)

    def with_features(self, given: Floats) -> Floats:
        """Rows of given inputs, with the features' columns added."""
        if not self.features:
            return frozen_array(given)
        columns = dict(zip(self.given_inputs, given.T, strict=True))
        for name, feature in self.features.items():
            columns[name] = np.broadcast_to(feature.evaluate(columns), len(given))
        return frozen_array(np.column_stack(list(columns.values())))

    def with_training(self, **settings: Any) -> "Scenario":
        """The same scenario with other `train` settings. A data file's test rows follow the seed."""
        changed = replace(self, train=replace(self.train, **settings))
        return changed.with_dataset(self.dataset) if self.dataset and "seed" in settings else changed

    def with_dataset(self, dataset: "Dataset") -> "Scenario":
        dataset, data, test = dataset.split(self.train.seed)
        test = dataset.scaled(self.typed_test) if self.typed_test else test
        data, test = (Rows(self.with_features(rows.x), rows.targets) for rows in (data, test))
        return replace(self, dataset=dataset, data=data, test=test)
