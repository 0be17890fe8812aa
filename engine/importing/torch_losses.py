"""A PyTorch loss as a scenario's loss, last activation and targets."""

from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Floats
from ..common.errors import InputError, counted, listed
from .torch_layers import LOG_SOFTMAX, Linear, has_hooks, kind_of
from .values import class_name, comes_from, one_hot

_FUNCTIONS = {
    "mse_loss": "MSELoss",
    "cross_entropy": "CrossEntropyLoss",
    "nll_loss": "NLLLoss",
    "binary_cross_entropy": "BCELoss",
    "binary_cross_entropy_with_logits": "BCEWithLogitsLoss",
}
_USUAL_IGNORED = -100


class CrossEntropy(NamedTuple):
    follows: tuple[str, ...]  # the model's last activation
    activation: str  # the scenario's
    needs: str


_CROSS_ENTROPIES = {
    # The log-softmax of a log-softmax is the same again.
    "CrossEntropyLoss": CrossEntropy(
        ("linear", LOG_SOFTMAX), "softmax", "applies softmax itself, so the model must end with a Linear"
    ),
    "NLLLoss": CrossEntropy((LOG_SOFTMAX,), "softmax", "is a cross-entropy only after LogSoftmax"),
    "BCEWithLogitsLoss": CrossEntropy(
        ("linear",), "sigmoid", "applies the sigmoid itself, so the model must end with a Linear"
    ),
    "BCELoss": CrossEntropy(("sigmoid",), "sigmoid", "has a match only after Sigmoid"),
}


class Objective(NamedTuple):
    loss: str
    reduce: str
    activation: str  # of the last layer
    outputs: int
    smoothing: float = 0.0
    ignored: int = _USUAL_IGNORED

    def targets(self, y: Floats, rows: int, batch: int) -> Floats:
        takes_classes = self.loss == "cross_entropy" and self.activation == "softmax"
        if takes_classes and y.shape in ((rows,), (rows, 1)):
            if np.any(y == self.ignored):
                raise InputError(f"y holds the loss's ignore_index, {self.ignored}. Leave those rows out.")
            y = one_hot(y, self.outputs)
        if self.outputs == 1 and y.shape == (rows,):
            if self.loss != "cross_entropy" and min(rows, batch) > 1:
                raise InputError(
                    f"y has the shape {y.shape} and the model's output {(rows, 1)}, so MSELoss would compare "
                    "every output with every target. Give y.reshape(-1, 1), in your own loop too unless "
                    "it squeezes the output."
                )
            y = y.reshape(rows, 1)
        if y.shape != (rows, self.outputs):
            raise InputError(f"y has the shape {y.shape}, and the model's output {(rows, self.outputs)}.")
        return y * (1 - self.smoothing) + self.smoothing / self.outputs


def objective_of(loss_fn: Any, last: Linear, refusals: list[str]) -> Objective:
    name = getattr(loss_fn, "__name__", class_name(loss_fn))
    is_a_function = getattr(loss_fn, "__module__", "") == "torch.nn.functional"
    kind = _FUNCTIONS.get(name) if is_a_function else kind_of(loss_fn)
    reduction = getattr(loss_fn, "reduction", "mean")
    outputs = len(last.weight)
    objective = Objective(
        "mean_squared" if reduction == "mean" else "squared", reduction, last.activation, outputs
    )
    if isinstance(loss_fn, type) and comes_from("torch", loss_fn):
        refusals.append(f"The loss {name} is a class. Pass {name}().")
        return objective
    if kind not in _FUNCTIONS.values():
        refusals.append(f"The loss {name} has no match. These have: {listed(_FUNCTIONS.values())}.")
        return objective
    refusals += [f"{name}: {cause}" for cause in _unmatched_settings(loss_fn, reduction)]
    if kind not in _CROSS_ENTROPIES:
        if last.activation == LOG_SOFTMAX:
            refusals.append(f"LogSoftmax has a match only before NLLLoss, and not before {name}.")
        return objective
    form = _CROSS_ENTROPIES[kind]
    if last.activation not in form.follows:
        ending = "a Linear" if last.activation == "linear" else last.activation
        refusals.append(f"{name} {form.needs}. It ends with {ending}.")
    if form.activation == "sigmoid" and reduction == "mean" and outputs > 1:
        refusals.append(
            f"{name}: reduction='mean' also averages over the {counted(outputs, 'output')}, where "
            "deltastep sums over them. reduction='sum' has a match."
        )
    smoothing = getattr(loss_fn, "label_smoothing", 0.0)
    ignored = getattr(loss_fn, "ignore_index", _USUAL_IGNORED)
    return Objective("cross_entropy", reduction, form.activation, outputs, smoothing, ignored)


def _unmatched_settings(loss_fn: Any, reduction: str) -> list[str]:
    causes = [
        f"class weights ({setting}) have no match."
        for setting in ("weight", "pos_weight")
        if getattr(loss_fn, setting, None) is not None
    ]
    if reduction not in ("mean", "sum"):
        causes.append(f"reduction={reduction!r} has no match. Use 'mean' or 'sum'.")
    if has_hooks(loss_fn):
        causes.append("it has a hook, which may change its numbers.")
    return causes
