"""A scenario from a PyTorch model, its optimiser and its loss."""

from typing import Any, Literal

from ..common.arrays import Floats
from ..common.errors import InputError, counted
from ..common.numbers import MOST_UPDATES, read_count
from ..files.loading import load
from ..model.scenario import Scenario
from .torch_layers import Linear, Stack, stack_of
from .torch_losses import Objective, objective_of
from .torch_optimizers import training_of
from .values import FLOAT32_NOTE, class_name, comes_from, numbers, x_and_y

Batch = int | Literal["all"]


def from_torch(
    model: Any,
    optimizer: Any,
    loss_fn: Any,
    X: Any,
    y: Any = None,
    *,
    epochs: int,
    batch: Batch | None = None,
    scheduler: Any = None,
    test: tuple[Any, Any] | None = None,
    title: str = "From PyTorch",
) -> Scenario:
    """The run of the usual loop from the model's present weights, over the rows in their order.

    X may be a DataLoader. A batch is all rows unless given. The scheduler steps after each epoch.
    """
    refusals: list[str] = []
    stack = stack_of(model, refusals)
    if not stack.layers or not all(map(_has_weights, stack.layers)):
        raise InputError(*refusals)
    train = training_of(optimizer, scheduler, stack.layers, refusals)
    objective = objective_of(loss_fn, stack.layers[-1], refusals)
    if hasattr(X, "batch_sampler"):
        if y is not None or batch is not None:
            raise InputError("A DataLoader has its own y and batch. Leave them out.")
        X, y, batch = _contents(X, refusals)
    elif y is None:
        refusals.append("y is missing. Only a DataLoader comes without one.")
    if refusals:
        raise InputError(*refusals)
    batch = "all" if batch is None else batch
    layers = [_layer(layer) for layer in stack.layers]
    layers[-1]["activation"] = objective.activation
    is_float32 = any(str(layer.weight.dtype) == "torch.float32" for layer in stack.layers)
    spec = {
        "title": title,
        "about": FLOAT32_NOTE if is_float32 else None,
        "layers": layers,
        "train": train
        | {"epochs": epochs, "batch": batch, "loss": objective.loss, "reduce": objective.reduce},
        "data": _rows(stack, objective, X, y, MOST_UPDATES if batch == "all" else read_count(batch)),
    }
    if test is not None:
        spec["test"] = _rows(stack, objective, *x_and_y(test), batch=1)
    return load(spec)


def _has_weights(layer: Linear) -> bool:
    """A lazy layer has none before its first use, and is refused for the hook that makes them."""
    return not class_name(layer.weight).startswith("Uninitialized")


def _layer(layer: Linear) -> dict[str, Any]:
    return {
        "units": len(layer.weight),
        "activation": layer.activation,
        "weights": numbers(layer.weight, f"{layer.place}.weight"),
        "bias": None if layer.bias is None else numbers(layer.bias, f"{layer.place}.bias"),
    }


def _rows(stack: Stack, objective: Objective, given_x: Any, given_y: Any, batch: int) -> dict[str, Floats]:
    x = numbers(given_x, "X")
    if stack.flattens_x and x.ndim > 2:
        x = x.reshape(len(x), -1)
    inputs = stack.layers[0].weight.shape[1]
    if x.shape[1:] != (inputs,):
        raise InputError(
            f"X has the shape {x.shape}, and the model takes rows of {counted(inputs, 'input')}."
        )
    return {"x": x, "target": objective.targets(numbers(given_y, "y"), len(x), batch)}


def _contents(loader: Any, refusals: list[str]) -> tuple[Any, Any, Batch | None]:
    """The X, y and batch of a DataLoader."""
    dataset = loader.dataset
    tensors = list(dataset.tensors) if _is_own(dataset, "TensorDataset") else []
    if len(tensors) != 2:
        refusals.append(f"DataLoader: its {class_name(dataset)} is no TensorDataset(X, y). Pass X and y.")
        return None, None, None
    rows = len(tensors[0])
    size = loader.batch_size
    if size is None or not comes_from("torch.utils.data", loader.collate_fn):
        refusals.append("DataLoader: its own batch_sampler or collate_fn has no match. Pass X, y and batch.")
        return None, None, None
    # Within one batch of all rows, their order changes nothing.
    is_order_harmless = size >= rows and _is_a_permutation(loader.sampler, rows)
    if not (_is_own(loader.sampler, "SequentialSampler") or is_order_harmless):
        refusals.append(
            f"DataLoader: shuffle=True, or its {class_name(loader.sampler)}, uses PyTorch's random numbers. "
            "Turn it off; or pass X, y and batch, and for `check` log each batch's inputs as x."
        )
    if loader.drop_last and rows % size:
        refusals.append(f"DataLoader: drop_last has no match. Pass the first {rows - rows % size:,} rows.")
    return tensors[0], tensors[1], size


def _is_own(thing: Any, name: str) -> bool:
    return class_name(thing) == name and comes_from("torch.utils.data", type(thing))


def _is_a_permutation(sampler: Any, rows: int) -> bool:
    return _is_own(sampler, "RandomSampler") and not sampler.replacement and len(sampler) == rows
