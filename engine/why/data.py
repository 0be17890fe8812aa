"""Findings about what the rows allow."""

import numpy as np

from ..dataset import Scaling
from ..errors import listed
from ..memory import Floats
from ..numbers import brief, show
from .case import Case, Finding
from .separability import overlap

_RANGES = {
    "sigmoid": (0, 1),
    "softmax": (0, 1),
    "step": (0, 1),
    "tanh": (-1, 1),
    "sign": (-1, 1),
    "relu": (0, np.inf),
}


def never_moves(case: Case) -> Finding | None:
    layout = case.layout
    silent = np.flatnonzero(~case.data.x.any(axis=0)).tolist()
    if not silent:
        return None
    weights = [
        layout.weight(0, unit, source).name
        for source in silent[:20]
        for unit in range(min(layout.blocks[0].units, 9))
    ]
    names, several = listed(layout.inputs[source] for source in silent), len(silent) > 1
    return Finding(
        "never_moves",
        f"{names} {'are' if several else 'is'} 0 on every row, "
        f"so no error can ever move {listed(weights[:6] + ['others'] * (len(weights) > 6))}."
        + (" The rest has learned." if case.has_learned else ""),
        f"Add rows where {'they are' if several else 'it is'} not 0, or drop the input{'s' * several}",
        is_minor=True,
    )


def out_of_range(case: Case) -> Finding | None:
    activation, targets = case.scenario.layers[-1].activation, case.data.targets
    low, high = _RANGES.get(activation, (-np.inf, np.inf))
    nearest = (
        np.where(targets > (low + high) / 2, high, low)
        if case.layout.is_perceptron
        else targets.clip(low, high)
    )
    gaps = (targets - nearest) ** 2
    if gaps.mean() <= case.goal:
        return None
    case.floor = max(case.floor, float(gaps.mean()))
    row, output = np.unravel_index(gaps.argmax(), gaps.shape)
    return Finding(
        "out_of_range",
        f"Row {row + 1:,} wants {show(targets[row, output])}, which a {activation} unit cannot give. "
        f"The MSE cannot fall below {brief(gaps.mean(), 4)}.",
        "Rescale the targets, or make the output linear",
    )


def _same_inputs(case: Case) -> tuple[np.typing.NDArray[np.intp], Floats]:
    """Each row's group of rows with equal inputs, and its targets' distance from the group's mean."""
    x, targets = case.data.x + 0.0, case.data.targets
    groups = np.unique(x.view(f"V{x.shape[1] * 8}").ravel(), return_inverse=True)[1]
    means = np.column_stack([np.bincount(groups, column) / np.bincount(groups) for column in targets.T])
    return groups, (targets - means[groups]) ** 2


def contradictory_rows(case: Case) -> Finding | None:
    groups, gaps = _same_inputs(case)
    floor = float(gaps.mean())
    if not floor > case.goal / 2:
        return None
    case.floor = max(case.floor, floor)
    rows = np.flatnonzero(groups == groups[gaps.sum(axis=1).argmax()]) + 1
    return Finding(
        "contradictory_rows",
        f"Rows {listed(rows.tolist())} have the same inputs and different targets. "
        f"No network can get the MSE below {brief(floor, 4)}, and {case.standing(case.result)}.",
        "Correct or merge such rows, or add an input that tells them apart",
    )


def _linear_floor(x: Floats, targets: Floats, has_bias: bool, rank: int) -> float:
    """The least MSE of any linear map that passes only `rank` directions, as a narrow layer does."""
    if has_bias:
        x, targets = x - x.mean(axis=0), targets - targets.mean(axis=0)
    x = x / np.maximum(np.abs(x).max(axis=0), 1e-300)
    if not (np.isfinite(x).all() and np.abs(targets).max() < 1e100):
        return 0.0
    fitted = x @ np.linalg.lstsq(x, targets, rcond=None)[0]
    lost = np.linalg.svd(fitted, compute_uv=False)[rank:]
    return float((((targets - fitted) ** 2).sum() + (lost**2).sum()) / targets.size)


def not_linear(case: Case) -> Finding | None:
    if not case.is_linear:
        return None
    layers, x, targets = case.scenario.layers, case.data.x, case.data.targets
    has_bias, rank = (
        any(layer.bias is not None for layer in layers),
        min(len(layer.units) for layer in layers),
    )
    floor, known = _linear_floor(x, targets, has_bias, rank), case.floor
    case.floor = max(known, floor)
    if not floor > max(case.goal, 1.2 * known):
        return None
    stack = (
        f"Its {len(layers)} linear layers add up to one linear map"
        if len(layers) > 1
        else "The network is linear"
    )
    evidence = (
        f"{stack}, and the best such fit to these rows has an MSE of {brief(floor, 4)}. "
        f"No training can beat that: {case.standing(case.result)}."
    )
    if not has_bias and (with_bias := _linear_floor(x, targets, True, rank)) < floor / 2:
        evidence += f" It has no bias, so it must answer 0 at 0. With one the floor is {brief(with_bias)}."
        return Finding("not_linear", evidence, "Give it a bias", (f"layers.{len(layers)}.bias=0",))
    if len(layers) == 1:
        return Finding(
            "not_linear", evidence, "Add a hidden layer of tanh units, or a feature such as x1 * x2"
        )
    return Finding("not_linear", evidence, "Make a hidden layer nonlinear", ("layers.1.activation=tanh",))


def is_down_to_noise(case: Case) -> bool:
    """Whether a small error is left that no pattern explains: neither a line, nor the nearest row's error."""
    step = len(case.data) // 1000 + 1
    x, targets = case.data.x[::step], case.data.targets[::step]
    is_small = case.result.mse <= 0.2 * case.baseline < 1e100 and case.layout.class_cut is None
    if not is_small or len(x) < max(30, 5 * x.shape[1]) or contradictory_rows(case):
        return False
    errors = targets - case.end.after.outputs(x)
    x = Scaling.fitted("standard", x, [True]).apply(x)
    distances = (x**2).sum(axis=1) - 2 * x @ x.T + np.diag(np.full(len(x), np.inf))
    likeness = (errors * errors[distances.argmin(axis=1)]).mean() / (errors**2).mean()
    unexplained = _linear_floor(x, errors, True, targets.shape[1]) / (errors**2).mean()
    return bool(likeness < 0.25 and unexplained > 0.75)


def not_separable(case: Case) -> Finding | None:
    layers, cut = case.scenario.layers, case.layout.class_cut
    is_one_boundary = all(layer.activation == "linear" for layer in layers[:-1]) and not case.is_linear
    if cut is None or not is_one_boundary or case.layout.one_of_many or case.result.accuracy == 1:
        return None
    has_bias = any(layer.bias is not None for layer in layers)
    if not has_bias and not case.layout.is_perceptron:
        return None
    for output, name in enumerate(case.layout.outputs):
        case.progress("looking for a boundary")
        is_yes = case.data.targets[:, output] > cut
        rows = overlap(case.data.x, is_yes, has_bias, layers[-1].fires_at_zero)
        if rows is not None:
            yes, no = (listed((rows[is_yes[rows] == side] + 1).tolist()) for side in (True, False))
            proof = f"some average of rows {no} (no) is also an average of rows {yes} (yes)"
            if not has_bias:
                proof = (
                    "without a bias it passes through 0, "
                    f"which gets row {listed((rows + 1).tolist(), 'or')} wrong"
                )
            return Finding(
                "not_separable",
                f"{name} draws one straight boundary, and none separates these rows: {proof}. "
                f"It ends with {case.result.accuracy:.0%} of the rows right.",
                "Add a feature such as x1 * x2, or use a hidden layer of tanh units"
                if has_bias
                else "Give it a bias",
            )
    return None


def overfitting(case: Case) -> Finding | None:
    if len(case.scenario.test.answered) < 3 or case.has_diverged:
        return None
    epochs, train, test = (case.history[name][1:] for name in ("epoch", "mse", "test_mse"))
    best = int(np.nan_to_num(test, nan=np.inf).argmin())
    has_risen = test[-1] > max(1.25 * test[best], test[best] + 5 * case.goal) and train[-1] < train[best]
    if has_risen and test[-1] > 1.5 * train[-1]:
        return Finding(
            "overfitting",
            f"After epoch {epochs[best]:,.0f} the training MSE fell from "
            f"{brief(train[best])} to {brief(train[-1])}, "
            f"while the test MSE rose from {brief(test[best])} to {brief(test[-1])}.",
            "Add decay or rows, or stop there",
            (f"train.epochs={epochs[best]:.0f}",),
        )
    if case.has_learned and test[-1] > max(10 * train[-1], 30 * case.goal):
        evidence = (
            f"It fits the training rows (MSE {brief(train[-1])}) but not "
            f"the test rows (MSE {brief(test[-1])})."
        )
        return Finding("overfitting", evidence, "Add rows like the test rows, add decay, or use fewer units")
    return None
