"""The activations and training settings that the diagnosis tries, or suspects."""

from dataclasses import dataclass

from ..model.parts import Layer, Training

STRAIGHT = "linear"
BENT = "tanh"  # the hidden activation to try: it is centred on 0, and its slope there is 1
UNBOUNDED_BENT = "leaky_relu"
CLASS_LOSS = "cross_entropy"


def is_straight(layer: Layer) -> bool:
    return layer.activation == STRAIGHT


@dataclass(frozen=True)
class Brake:
    """A setting under `train` that is off by default, and can keep a run from learning."""

    key: str
    usual_up_to: float
    effect: str
    article: str = "A"


BRAKES = (
    Brake("decay", 0.001, "pulls the weights towards 0, whatever the error"),
    Brake("l1", 0.0001, "pulls every weight towards 0 with the same force, whatever the error", "An"),
    Brake("momentum", 0.9, "keeps the weights swinging past their best values"),
    Brake("dampening", 0.5, "shrinks every step"),
)


def stable_curvature_times_rate(train: Training) -> float | None:
    """On a quadratic loss, gradient descent is stable while rate × curvature stays below this."""
    if train.optimizer != "sgd" or train.schedule:
        return None
    return 2 * (1 + train.momentum) / (1 - train.dampening)
