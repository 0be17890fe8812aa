"""Problems from one neuron up to Adam, and fresh numbers for any problem."""

from typing import Any, NamedTuple

from ..files.loading import load
from ..model.scenario import Scenario
from ..run.timeline import Timeline
from .drill import Drill, drill_of
from .variants import variant_of


class Rung(NamedTuple):
    title: str
    about: str
    layers: list[dict[str, Any]]
    train: dict[str, Any]
    row: dict[str, Any]

    def scenario(self, settings: tuple[str, ...] = ()) -> Scenario:
        """The pattern for its problems. The numbers are drawn afresh for each."""
        parts = {"layers": self.layers, "train": self.train | {"epochs": 1}, "data": [self.row]}
        return load({"title": self.title, **parts}, settings)


_NEURON = {"units": 1, "activation": "linear", "weights": [[0.4, -0.3]], "bias": 0.2}
_ROW = {"x": [0.5, 1.5], "target": 1.2}

RUNGS = (
    Rung("One neuron", "A weighted sum, its error, and the delta rule", [_NEURON], {"rate": 0.1}, _ROW),
    Rung(
        "The perceptron",
        "A threshold, and a step after a wrong answer",
        [_NEURON | {"activation": "step"}],
        {"rate": 0.5},
        {"x": [0.5, 1.5], "target": 1},
    ),
    Rung(
        "A hidden layer",
        "Backpropagation through sigmoids",
        [
            {"units": 2, "activation": "sigmoid", "weights": [[0.4, -0.3], [0.2, 0.6]], "bias": "none"},
            {"units": 1, "activation": "sigmoid", "weights": [[0.7, -0.5]], "bias": 0.1},
        ],
        {"rate": 0.5},
        {"x": [0.5, 1.5], "target": 1},
    ),
    Rung(
        "Softmax",
        "Three classes and cross-entropy",
        [
            {
                "units": 3,
                "activation": "softmax",
                "weights": [[0.4, -0.3], [0.2, 0.6], [-0.5, 0.1]],
                "bias": "none",
            }
        ],
        {"rate": 0.5, "loss": "cross_entropy"},
        {"x": [0.5, 1.5], "target": [1, 0, 0]},
    ),
    Rung(
        "Momentum", "A step that keeps part of the last one", [_NEURON], {"rate": 0.1, "momentum": 0.9}, _ROW
    ),
    Rung(
        "Adam",
        "Running means of the gradient and of its square",
        [_NEURON | {"bias": "none"}],
        {"rate": 0.1, "optimizer": "adam", "betas": [0.9, 0.99]},
        _ROW,
    ),
)


def fresh_drill(scenario: Scenario, seed: int, attempt: int) -> Drill:
    """The same network with other numbers. Raises InputError where there are none that suit."""
    variant = variant_of(scenario, seed, f"practice {attempt}")
    if not variant.train.momentum:
        return drill_of(Timeline(variant), 1)
    # The first update has no earlier step to keep, so it would not show momentum.
    return drill_of(Timeline(variant.with_training(epochs=2, until=None)), 2)
