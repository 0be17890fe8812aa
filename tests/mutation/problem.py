"""A random small network with its rows and settings, and the scenario that says the same."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

OUTPUTS_AND_LOSSES = [
    ("sigmoid", "half_squared"),
    ("sigmoid", "squared"),
    ("sigmoid", "mean_squared"),
    ("sigmoid", "cross_entropy"),
    ("linear", "half_squared"),
    ("linear", "squared"),
    ("linear", "mean_squared"),
    ("softmax", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


@dataclass(frozen=True)
class Problem:
    sizes: list  # the inputs, then each layer's units
    hidden: str
    output: str
    loss: str
    batch: int
    reduce: str
    rate: float
    momentum: float
    decay: float
    weights: list  # for each layer, a row for each unit
    biases: list
    inputs: list
    targets: list

    @property
    def depth(self):
        return len(self.sizes) - 1

    def units(self, layer):
        """The names of a layer's units. Layers count from 1."""
        if layer == self.depth:
            return [f"o{unit + 1}" for unit in range(self.sizes[layer])]
        before = sum(self.sizes[1:layer])
        return [f"h{before + unit + 1}" for unit in range(self.sizes[layer])]

    def weight_names(self, layer):
        """The names of a layer's weights, unit by unit."""
        counts = [inputs * units for inputs, units in pairwise(self.sizes)]
        before = sum(counts[: layer - 1])
        return [f"w{before + place + 1}" for place in range(counts[layer - 1])]

    def scenario(self, updates):
        """A scenario whose run has at least this many updates."""
        activations = [self.hidden for _ in range(self.depth - 1)] + [self.output]
        layers = zip(activations, self.weights, self.biases, strict=True)
        return {
            "layers": [
                {"units": len(bias), "activation": activation, "weights": weights, "bias": bias}
                for activation, weights, bias in layers
            ],
            "train": {
                "rate": self.rate,
                "epochs": math.ceil(updates / math.ceil(len(self.inputs) / self.batch)),
                "loss": self.loss,
                "batch": self.batch,
                "reduce": self.reduce,
                "momentum": self.momentum,
                "decay": self.decay,
            },
            "data": [{"x": x, "target": target} for x, target in zip(self.inputs, self.targets, strict=True)],
        }


def draw_problem(random, decimals=4):
    """`decimals` is the length of the starting numbers."""

    def table(rows, columns):
        return [[round(random.uniform(-1, 1), decimals) for _ in range(columns)] for _ in range(rows)]

    output, loss = random.choice(OUTPUTS_AND_LOSSES)
    sizes = [random.randint(2, 4) for _ in range(random.choice([3, 4]))]
    if output != "softmax" and random.random() < 0.4:
        sizes[-1] = 1
    rows = random.randint(4, 12)
    if output == "softmax":
        targets = np.eye(sizes[-1])[random.choices(range(sizes[-1]), k=rows)].tolist()
    elif output == "sigmoid":
        targets = [random.choices([0.0, 1.0], k=sizes[-1]) for _ in range(rows)]
    else:
        targets = table(rows, sizes[-1])
    biases = [table(1, units)[0] for units in sizes[1:]]
    if random.random() < 0.3:
        biases = [[0.0] * units for units in sizes[1:]]
    return Problem(
        sizes=sizes,
        hidden=random.choice(["sigmoid", "tanh", "relu"]),
        output=output,
        loss=loss,
        batch=random.choice([1, random.randint(2, 4), rows]),
        reduce=random.choice(["mean", "mean", "sum"]),
        rate=random.choice([0.01, 0.05, 0.1, 0.3, 0.5]),
        momentum=random.choice([0, 0, 0, 0.5, 0.9]),
        decay=random.choice([0, 0, 0, 0.001, 0.01]),
        weights=[table(units, inputs) for inputs, units in pairwise(sizes)],
        biases=biases,
        inputs=table(rows, sizes[0]),
        targets=targets,
    )
