"""A PyTorch optimiser and its scheduler as a scenario's `train` keys."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..common.errors import listed
from .torch_layers import Linear, has_hooks
from .values import as_numpy, class_name, comes_from

# The options of each that a scenario has too. Any other must be off.
_OPTIONS = {
    "SGD": ("lr", "momentum", "dampening", "nesterov"),
    "Adagrad": ("lr", "eps"),
    "RMSprop": ("lr", "alpha", "eps", "momentum"),
    "Adam": ("lr", "betas", "eps", "decoupled_weight_decay"),
    "AdamW": ("lr", "betas", "eps", "decoupled_weight_decay"),
}
_ONLY_ABOUT_SPEED = ("foreach", "fused", "capturable", "differentiable")

Group = Mapping[str, Any]


def training_of(
    optimizer: Any, scheduler: Any, layers: Sequence[Linear], refusals: list[str]
) -> dict[str, Any]:
    name = class_name(optimizer)
    if name not in _OPTIONS or not comes_from("torch.optim", type(optimizer)):
        refusals.append(f"The optimiser {name} has no match. PyTorch's own {listed(_OPTIONS)} have.")
        return {}
    # Each parameter that is trained, by its identity, with its group.
    groups = {
        id(tensor): group
        for group in optimizer.param_groups
        for tensor in group["params"]
        if tensor.requires_grad
    }
    causes = list(_unmatched(optimizer, groups, layers, is_model_whole=not refusals))
    refusals += [f"{name}: {cause}" for cause in causes]
    schedule = _schedule(scheduler, optimizer, refusals)
    if causes or not groups:
        return {}
    rule = _rule(name, next(iter(groups.values())))
    return rule | _decay(name, groups, layers, refusals) | schedule | _freeze(groups, layers)


def _plain(value: Any) -> Any:
    """An option may be a tensor."""
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else as_numpy(value).item()


def _unmatched(
    optimizer: Any, groups: Mapping[int, Group], layers: Sequence[Linear], is_model_whole: bool
) -> Iterator[str]:
    options = _OPTIONS[class_name(optimizer)]
    used = list({id(group): group for group in groups.values()}.values())
    for option in optimizer.defaults:
        values = dict.fromkeys(_plain(group.get(option)) for group in used)
        if option in options and len(values) > 1:
            yield f"its param groups have different {option}: {listed(values)}. A scenario has one."
        elif option not in (*options, *_ONLY_ABOUT_SPEED, "weight_decay") and any(values):
            yield f"{option}={next(filter(None, values))!r} has no match."
    if any(map(_has_begun, optimizer.state.values())):
        yield (
            "it already has state from earlier steps, and a run starts with none. Call from_torch before "
            "training, or give it a new optimiser."
        )
    if has_hooks(optimizer):
        yield "it has a hook, which may change its steps."
    own = {id(tensor) for layer in layers for tensor in layer.tensors}
    if is_model_whole and not own.issuperset(groups):
        yield "it trains parameters that are not this model's."
    if not groups:
        yield "it trains nothing, as no parameter has requires_grad."
    if sum(tensor.requires_grad for group in used for tensor in group["params"]) > len(groups):
        yield "it has a parameter twice."


def _has_begun(state: Mapping[str, Any]) -> bool:
    """Adagrad has a state from the start, but at step 0."""
    if "step" in state:
        return bool(_plain(state["step"]))
    return any(value is not None for value in state.values())


def _rule(name: str, group: Group) -> dict[str, Any]:
    options = {option: _plain(group[option]) for option in _OPTIONS[name] if option in group}
    rule = {"rate": options.pop("lr"), "optimizer": name.lower()}
    if name != "SGD":
        if options.pop("decoupled_weight_decay", False):
            rule["optimizer"] = "adamw"
        return rule | options
    if not options["momentum"]:  # then PyTorch does not dampen either
        return rule
    if options.pop("nesterov"):
        return rule | {"optimizer": "nesterov", "momentum": options["momentum"]}
    return rule | options | {"momentum_form": "velocity"}


def _decay(
    name: str, groups: Mapping[int, Group], layers: Sequence[Linear], refusals: list[str]
) -> dict[str, Any]:
    def decays(tensors: list[Any]) -> set[float]:
        return {_plain(groups[id(each)]["weight_decay"]) for each in tensors if id(each) in groups}

    of_weights = decays([layer.weight for layer in layers])
    of_biases = decays([layer.bias for layer in layers])
    decay = max(of_weights or of_biases, default=0.0)
    if len(of_weights) > 1 or of_biases not in (set(), {0.0}, {decay}):
        found = listed(sorted(of_weights | of_biases))
        refusals.append(
            f"{name}: its param groups have different weight_decay: {found}. "
            "A scenario has one for all weights, and the same or none for the biases."
        )
    return {"decay": decay, "decay_biases": any(of_biases)}


def _schedule(scheduler: Any, optimizer: Any, refusals: list[str]) -> dict[str, Any]:
    if scheduler is None:
        if any("initial_lr" in group for group in optimizer.param_groups):
            refusals.append("A scheduler changes this optimiser's rate. Pass it as scheduler=.")
        return {}
    name = class_name(scheduler)
    if name not in ("StepLR", "ExponentialLR") or not comes_from("torch.optim", type(scheduler)):
        refusals.append(f"The scheduler {name} has no match. StepLR and ExponentialLR have.")
    elif scheduler.optimizer is not optimizer:
        refusals.append(f"{name}: it belongs to another optimiser.")
    elif scheduler.last_epoch > 0:
        refusals.append(f"{name}: it has been stepped already. Give it a new one.")
    elif not 0 < scheduler.gamma <= 1:
        refusals.append(f"{name}: gamma={scheduler.gamma} has no match. A schedule can only lower the rate.")
    else:
        return {"schedule": {"every": getattr(scheduler, "step_size", 1), "times": scheduler.gamma}}
    return {}


def _freeze(groups: Mapping[int, Group], layers: Sequence[Linear]) -> dict[str, Any]:
    """A parameter stays as it is without requires_grad, or where the optimiser was not given it."""
    weights: list[str] = []
    biases: list[str] = []
    weights_before = 0
    hidden_before = 0
    for layer in layers:
        units, inputs = layer.weight.shape
        if id(layer.weight) not in groups:
            weights += [f"w{weights_before + place + 1}" for place in range(units * inputs)]
        if layer.bias is not None and id(layer.bias) not in groups:
            letter, first = ("o", 0) if layer is layers[-1] else ("h", hidden_before)
            biases += [f"b_{letter}{first + place + 1}" for place in range(units)]
        weights_before += units * inputs
        hidden_before += units
    if biases and not any(id(layer.bias) in groups for layer in layers):
        biases = ["biases"]
    return {"freeze": weights + biases} if weights or biases else {}
