"""All that the diagnosis knows of particular activations and training settings."""

from dataclasses import dataclass
from math import inf

from ..model.parts import Layer, Training


@dataclass(frozen=True)
class Traits:
    low: float = -inf  # the range of its outputs
    high: float = inf
    steepest: float | None = None  # its largest slope, if it flattens at both ends
    switches_off: bool = False  # below a net of 0 it passes little or nothing
    leaky_form: str | None = None  # its relative that keeps a slope there
    smooth_form: str | None = None  # for a threshold: its relative that can follow a hidden layer
    sums_to_one: bool = False
    takes_cross_entropy: bool = False


STRAIGHT = "linear"
BENT = "tanh"  # the hidden activation to try: it is centred on 0, and its slope there is 1
UNBOUNDED_BENT = "leaky_relu"
CLASS_LOSS = "cross_entropy"

_TRAITS = {
    "sigmoid": Traits(0, 1, steepest=0.25, takes_cross_entropy=True),
    "tanh": Traits(-1, 1, steepest=1.0),
    "relu": Traits(0, inf, switches_off=True, leaky_form="leaky_relu"),
    "leaky_relu": Traits(switches_off=True),
    "softmax": Traits(0, 1, sums_to_one=True, takes_cross_entropy=True),
    "step": Traits(0, 1, smooth_form="sigmoid"),
    "sign": Traits(-1, 1, smooth_form="tanh"),
}


def traits_of(layer: Layer) -> Traits:
    """An activation that is not listed is taken to reach any value, and never to go flat."""
    return _TRAITS.get(layer.activation, Traits())


def is_straight(layer: Layer) -> bool:
    return layer.activation == STRAIGHT


@dataclass(frozen=True)
class Brake:
    """A setting under `train` that is off by default, and can keep a run from learning."""

    key: str
    usual_up_to: float
    effect: str


BRAKES = (
    Brake("decay", 0.001, "pulls the weights towards 0, whatever the error"),
    Brake("momentum", 0.9, "keeps the weights swinging past their best values"),
    Brake("dampening", 0.5, "shrinks every step"),
)


def stable_curvature_times_rate(train: Training) -> float:
    """On a quadratic loss, the update rule is stable while rate × curvature stays below this."""
    return 2 * (1 + train.momentum) / (1 - train.dampening)
