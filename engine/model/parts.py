"""The parts of a scenario: layers, training settings, rows, edits and expectations."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Floats, frozen_array
from ..common.expression import Expression
from ..common.formulas import names_in
from ..kernel.activations import ACTIVATIONS, Activation
from ..kernel.losses import LOSSES, Loss
from ..kernel.memory import USUAL_TUNING, Tuning
from ..kernel.optimizers import OPTIMIZERS, Optimizer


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

    @staticmethod
    def he(inputs: int) -> "Normal":
        """The start for ReLU units (He et al., 2015)."""
        return Normal(math.sqrt(2 / inputs))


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
    gain: float = 1.0  # out = f(gain × net)

    @property
    def function(self) -> Activation:
        return ACTIVATIONS[self.activation]


class Schedule(NamedTuple):
    """The rate is multiplied by `times` after every so many epochs."""

    every: int
    times: float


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
    optimizer: str = "sgd"
    momentum_form: str = "delta"
    tuning: Tuning = USUAL_TUNING
    decay_biases: bool = False
    l1: float = 0.0
    schedule: Schedule | None = None

    @cached_property
    def rule(self) -> Optimizer:
        named = (each for each in OPTIMIZERS if each.name == self.optimizer)
        return next(each for each in named if not each.only_with or self._has(*each.only_with))

    def _has(self, setting: str, value: object) -> bool:
        return bool(getattr(self, setting) == value)

    @property
    def objective(self) -> Loss:
        return LOSSES[self.loss]

    @property
    def is_forward_only(self) -> bool:
        return self.rate == 0

    @property
    def keeps_deltas(self) -> bool:
        """Whether an update reads the one before's steps."""
        return self.momentum != 0 and "previous_delta" in names_in(self.rule.formulas[-1].text)

    @property
    def is_plain(self) -> bool:
        """Whether each step is just a constant times the loss's gradient. A new setting makes it not so."""
        harmless = {name: getattr(self, name) for name in _LEAVE_THE_RULE_PLAIN}
        return self == Training(**harmless)

    def decay_of(self, is_bias: bool) -> float:
        return 0.0 if is_bias and not self.decay_biases else self.decay

    def decay_in_gradient(self, is_bias: bool) -> float:
        return 0.0 if self.rule.has_own_decay else self.decay_of(is_bias)

    def l1_of(self, is_bias: bool) -> float:
        return 0.0 if is_bias else self.l1


_LEAVE_THE_RULE_PLAIN = (
    "rate",
    "epochs",
    "loss",
    "batch",
    "reduce",
    "dampening",
    "freeze",
    "order",
    "seed",
    "until",
)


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

    @property
    def folder(self) -> Path:
        """Where the paths in the scenario start from."""
        return self.path.parent if self.path else Path()


@dataclass(frozen=True, eq=False)
class Reading:
    """What a scenario was loaded from, so that further settings can be applied without reading again."""

    keys: Any  # the file's tree
    spec: Any  # the same, checked
    train: Training
    edits: tuple[Edit, ...]
    arrays: Mapping[Path, Floats]  # what its .npy files held
