"""A scenario from scikit-learn's MLPClassifier or MLPRegressor: the run that `fit` makes."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..common.arrays import Floats
from ..common.errors import InputError, listed, quoted
from ..files.loading import load
from ..files.reading.data_file import class_names
from ..model.scenario import Scenario
from .arrays import OTHER_NAMES
from .values import FLOAT32_NOTE, as_numpy, class_name, comes_from, numbers, x_and_y

_MODELS = ("MLPClassifier", "MLPRegressor")
_LARGEST_AUTOMATIC_BATCH = 200
_RATE_THAT_MOVES_NOTHING = 1e-300  # each step is lost in rounding; a rate of 0 is refused
_SAME_FIT = 1e-6  # as a share; threads may add up in another order


def from_sklearn(
    model: Any,
    X: Any,
    y: Any,
    *,
    epochs: int | None = None,
    start: Literal["initial", "fitted"] | None = None,
    exact: bool = True,
    test: tuple[Any, Any] | None = None,
    title: str = "From scikit-learn",
) -> Scenario:
    """The run of `model.fit(X, y)`. Only copies of the model are fitted.

    `start="fitted"` goes on from the model's weights, as warm_start does. `exact=False` takes the nearest
    run where the same one is out of reach, and the scenario's `about` lists the differences.
    """
    if refusals := list(_unmatched(model)):
        raise InputError(*refusals)
    original = _copy_to_fit(model, start)
    first = _at_its_start(original, X, y)
    data = _rows(first, X, y)
    rows = len(data["x"])
    batch = min(_LARGEST_AUTOMATIC_BATCH if model.batch_size == "auto" else model.batch_size, rows)
    differences = list(_differences(model, original.warm_start, rows, batch))
    if exact and differences:
        raise InputError(*differences, "For the nearest run in place of the same one, pass exact=False.")
    is_a_replay = hasattr(model, "coefs_") and not original.warm_start
    must_match = is_a_replay and start is None and not differences
    may_stop_early = model.n_iter_no_change < model.max_iter or original.warm_start
    if must_match or (epochs is None and may_stop_early):
        with suppress(ValueError):  # it diverged, which is worth seeing
            _fit(original, X, y)
        epochs = original.n_iter_ if epochs is None else epochs
    if must_match and not _has_same_weights(original, model):
        raise InputError(
            "Fitting these rows afresh does not give the model's weights, so its training cannot be "
            "replayed. Pass start='fitted' to go on from them, or start='initial' for a new fit."
        )
    notes = [FLOAT32_NOTE] if first.coefs_[0].dtype == np.float32 else []
    if differences:
        notes += ["This run is not the same as scikit-learn's.", *differences]
    length = {"epochs": model.max_iter if epochs is None else epochs, "batch": batch}
    spec = {
        "title": title,
        "about": " ".join(notes) or None,
        "layers": _layers(first),
        "train": _training(model, rows, batch) | length,
        "data": data,
    }
    if test is not None:
        spec["test"] = _rows(first, *x_and_y(test))
    return load(spec)


def _unmatched(model: Any) -> Iterator[str]:
    """What no scenario comes near."""
    if isinstance(model, type):
        yield f"{model.__name__} is a class. Pass a model: {model.__name__}(…)."
        return
    name = class_name(model)
    if name not in _MODELS or not comes_from("sklearn", type(model)):
        hint = " Pass its last step, with X as the steps before it leave it." if name == "Pipeline" else ""
        yield f"{name} has no match. scikit-learn's own {listed(_MODELS)} have.{hint}"
        return
    if model.solver == "lbfgs":
        yield "solver='lbfgs' has no match. Use 'sgd'."
    if model.solver == "sgd" and model.learning_rate != "constant":
        yield f"learning_rate={model.learning_rate!r} has no match. Use 'constant'."
    if model.early_stopping:
        yield "early_stopping=True has no match: it holds out random rows, and goes back to the best weights."
    if model.loss not in ("squared_error", "log_loss"):
        yield f"loss={model.loss!r} has no match."


def _differences(model: Any, goes_on: bool, rows: int, batch: int) -> Iterator[str]:
    """What a scenario can only come near."""
    if model.solver == "adam":
        yield (
            "solver='adam' adds epsilon before the bias correction, and deltastep's Adam after it. "
            "solver='sgd' has a match."
        )
    if model.random_state is None and not goes_on:
        yield "random_state=None draws other starting weights at each fit. Set it to a number."
    if model.shuffle and batch < rows:
        yield "shuffle=True orders the rows by scikit-learn's random numbers. shuffle=False has a match."
    if model.alpha and rows % batch:
        yield (
            f"alpha decays the last batch, of {rows % batch:,}, more than those of {batch:,}. "
            f"alpha=0 has a match, and so has a batch_size that divides {rows:,}."
        )


def _copy_to_fit(model: Any, start: str | None) -> Any:
    """Its warm_start tells whether it goes on from fitted weights."""
    is_fitted = hasattr(model, "coefs_")
    if start not in (None, "initial", "fitted"):
        raise InputError("start is 'initial' or 'fitted'.")
    if start == "fitted" and not is_fitted:
        raise InputError("start='fitted' needs a model that has been fitted.")
    goes_on = start == "fitted" or (start is None and is_fitted and model.warm_start)
    twin = copy.deepcopy(model).set_params(warm_start=bool(goes_on), verbose=False)
    if model.random_state is None:  # or it would draw from the user's own NumPy generator
        twin.set_params(random_state=0)
    return twin


def _at_its_start(original: Any, X: Any, y: Any) -> Any:
    """A copy with its starting weights and its classes. Only `fit` makes those."""
    twin = copy.deepcopy(original)
    twin.set_params(solver="sgd", learning_rate_init=_RATE_THAT_MOVES_NOTHING, max_iter=1)
    try:
        _fit(twin, X, y)
    except ValueError as error:
        raise InputError(f"scikit-learn cannot fit this: {error}") from None
    return twin


def _fit(model: Any, X: Any, y: Any) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, y)
    # scikit-learn turns Ctrl+C into this warning, and a run cut short would pass for the whole.
    if any("interrupted" in str(each.message) for each in caught):
        raise KeyboardInterrupt


def _has_same_weights(one: Any, other: Any) -> bool:
    return len(one.coefs_) == len(other.coefs_) and all(
        mine.shape == theirs.shape and np.abs(mine - theirs).max() <= _SAME_FIT * np.abs(theirs).max()
        for mine, theirs in zip(one.coefs_, other.coefs_, strict=True)
    )


def _layers(fitted: Any) -> list[dict[str, Any]]:
    layers = []
    for number, (weights, bias) in enumerate(zip(fitted.coefs_, fitted.intercepts_, strict=True), 1):
        activation = fitted.out_activation_ if number == len(fitted.coefs_) else fitted.activation
        layers.append(
            {
                "units": len(bias),
                "activation": OTHER_NAMES.get(activation, activation),
                "weights": numbers(weights, "coefs_").T,
                "bias": numbers(bias, "intercepts_"),
            }
        )
    if fitted.out_activation_ == "softmax":
        layers[-1]["units"] = class_names([str(label) for label in fitted.classes_])
    return layers


def _training(model: Any, rows: int, batch: int) -> dict[str, Any]:
    train = {
        "rate": model.learning_rate_init,
        "loss": "cross_entropy" if model.loss == "log_loss" else "half_squared",
        "decay": model.alpha / batch,
    }
    if model.shuffle and batch < rows:
        train["order"] = "shuffled"
    if model.solver == "adam":
        return train | {"optimizer": "adam", "betas": [model.beta_1, model.beta_2], "eps": model.epsilon}
    if model.momentum and model.nesterovs_momentum:
        train["optimizer"] = "nesterov"
    return train | {"momentum": model.momentum}


def _rows(fitted: Any, X: Any, y: Any) -> dict[str, Floats]:
    x = numbers(X, "X")
    labels = as_numpy(y)
    has_several_labels = labels.ndim == 2 and labels.shape[1] > 1
    if not hasattr(fitted, "classes_") or has_several_labels:
        return {"x": x, "target": numbers(y, "y").reshape(len(labels), -1)}
    is_in_class = labels.reshape(-1, 1) == fitted.classes_
    strays = labels.ravel()[~is_in_class.any(axis=1)]
    if len(strays):
        raise InputError(f"y holds {quoted(strays[0])}, which is not among the model's classes.")
    if len(fitted.classes_) == 1:
        raise InputError("y holds only one class.")
    # Of two classes, the only output stands for the second.
    return {"x": x, "target": np.asarray(is_in_class[:, -fitted.n_outputs_ :], np.float64)}
