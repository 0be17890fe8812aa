"""A scenario: the network, the data and the training settings. A run is a pure function of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..common.arrays import Floats, frozen_array
from ..common.errors import counted, listed, quoted
from ..common.expression import Expression
from .dataset import Dataset
from .layout import Layout
from .lesson import USUAL_DIGITS, Stop
from .parts import Edit, Expectation, Layer, Normal, Reading, Rows, Source, Training, Uniform

FEWEST_TEST_ROWS = 3  # fewer are examples, not a measurement
_MOST_SIZES_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    inputs: tuple[str, ...]  # the features' names come last
    layers: tuple[Layer, ...]
    train: Training
    data: Rows
    test: Rows
    title: str = ""
    about: str = ""
    features: Mapping[str, Expression] = field(default_factory=dict)
    notes: Mapping[int, str] = field(default_factory=dict)
    expect: tuple[Expectation, ...] = ()
    breakpoints: tuple[Expression, ...] = ()
    edits: tuple[Edit, ...] = ()
    digits: int = USUAL_DIGITS
    notation: str = "units"
    compare: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each run's settings, by label
    tour: tuple[Stop, ...] = field(default=(), repr=False)
    ask: tuple[str, ...] = ()  # what practice and homework ask for, if not the usual
    grid: int = 0  # columns, where the inputs form a picture
    dataset: Dataset | None = None
    typed_test: Rows | None = None  # beside a data file, in its units
    source: Source = field(default_factory=Source)
    reading: Reading | None = None  # lets further settings be applied

    def __repr__(self) -> str:
        return f"<Scenario {self.summary}>"

    @property
    def summary(self) -> str:
        """One line, however large the network is."""
        sizes = [str(len(self.inputs)), *(str(len(layer.units)) for layer in self.layers)]
        if len(sizes) > _MOST_SIZES_SHOWN:
            sizes[_MOST_SIZES_SHOWN - 2 : -1] = ["…"]
        activations = listed(dict.fromkeys(layer.activation for layer in self.layers))
        parts = [
            f"{'-'.join(sizes)} {activations}",
            counted(len(self.data), "row"),
            self.train.loss,
            f"{self.train.optimizer} at rate {self.train.rate:g}",
            counted(self.planned_updates, "update"),
        ]
        title = f"{quoted(self.title)}: " if self.title else ""
        return title + ", ".join(parts)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.inputs, self.layers, self.train, self.data, self.test)

    @property
    def data_files(self) -> list[Path]:
        """The files that it names: a table, and arrays."""
        tables = [self.dataset.path] if self.dataset and self.dataset.has_file else []
        arrays = self.reading.arrays if self.reading else {}
        return [*tables, *arrays]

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
    def has_enough_test_rows(self) -> bool:
        return len(self.test.answered) >= FEWEST_TEST_ROWS

    @property
    def has_random_start(self) -> bool:
        starts = [start for layer in self.layers for start in (layer.weights, layer.bias)]
        return any(isinstance(start, Uniform | Normal) for start in starts)

    @property
    def has_thresholds_in_depth(self) -> bool:
        """Such a network can run forward, but has no slope to learn through."""
        return len(self.layers) > 1 and any(layer.function.is_threshold for layer in self.layers)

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

    def with_dataset(self, dataset: Dataset) -> "Scenario":
        dataset, data, test = dataset.split(self.train.seed)
        test = dataset.scaled(self.typed_test) if self.typed_test else test
        data, test = (Rows(self.with_features(rows.x), rows.targets) for rows in (data, test))
        return replace(self, dataset=dataset, data=data, test=test)
