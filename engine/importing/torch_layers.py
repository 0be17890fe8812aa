"""The layers of a PyTorch Sequential."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..kernel.activations import LEAK, STRAIGHT_SOFTPLUS
from .values import class_name, comes_from

LOG_SOFTMAX = "log_softmax"  # no activation of a scenario: it becomes a part of the loss
_OVER_THE_UNITS = (1, -1, None)
# Each module's activation, and the values that its settings may have.
_ACTIVATIONS: dict[str, tuple[str, dict[str, tuple[Any, ...]]]] = {
    "Sigmoid": ("sigmoid", {}),
    "Tanh": ("tanh", {}),
    "ReLU": ("relu", {}),
    "LeakyReLU": ("leaky_relu", {"negative_slope": (LEAK,)}),
    "Softplus": ("softplus", {"beta": (1,), "threshold": (STRAIGHT_SOFTPLUS,)}),
    "ELU": ("elu", {"alpha": (1,)}),
    "GELU": ("gelu", {"approximate": ("none",)}),
    "Softmax": ("softmax", {"dim": _OVER_THE_UNITS}),
    "LogSoftmax": (LOG_SOFTMAX, {"dim": _OVER_THE_UNITS}),
}
_FLATTENS_EACH_ROW = {"start_dim": (1,), "end_dim": (-1,)}
_HOOKS = (
    "_forward_hooks",
    "_forward_pre_hooks",
    "_backward_hooks",
    "_backward_pre_hooks",
    "_post_accumulate_grad_hooks",
    "_optimizer_step_pre_hooks",
    "_optimizer_step_post_hooks",
)


@dataclass
class Linear:
    place: str  # such as model[0]
    weight: Any
    bias: Any
    activation: str = "linear"

    @property
    def tensors(self) -> list[Any]:
        return [self.weight] if self.bias is None else [self.weight, self.bias]


@dataclass
class Stack:
    layers: list[Linear] = field(default_factory=list)
    flattens_x: bool = False


def kind_of(module: Any) -> str | None:
    """The PyTorch class whose `forward` this module runs, or None if it runs the user's own."""
    owners = [each for each in type(module).__mro__ if {"forward", "__call__"} & set(vars(each))]
    is_patched = "forward" in getattr(module, "__dict__", {})
    if is_patched or not owners or not comes_from("torch.nn.modules", owners[0]):
        return None
    return owners[0].__name__


def has_hooks(thing: Any) -> bool:
    return any(getattr(thing, name, None) for name in _HOOKS)


def stack_of(model: Any, refusals: list[str]) -> Stack:
    stack = Stack()
    for place, module in _modules(model, "model", refusals):
        kind = kind_of(module)
        name = f"{place}, {class_name(module)}"
        if kind == "Linear":
            _add_linear(stack, place, module, refusals)
        elif kind in _ACTIVATIONS:
            activation, allowed = _ACTIVATIONS[kind]
            refusals += _other_settings(name, module, allowed)
            _add_activation(stack, name, activation, refusals)
        elif kind == "Flatten":
            refusals += _other_settings(name, module, _FLATTENS_EACH_ROW)
            stack.flattens_x |= not stack.layers
        elif kind is None:
            refusals.append(
                f"{name}: its forward is not one of PyTorch's. List its layers in a Sequential, which "
                "shares their weights: nn.Sequential(model.fc1, nn.ReLU(), model.fc2)."
            )
        elif kind != "Identity" and not (kind == "Dropout" and module.p == 0):
            refusals.append(f"{name}: deltastep has only Linear layers and {', '.join(_ACTIVATIONS)}.")
    if not stack.layers and not refusals:
        refusals.append("The model has no Linear layer.")
    return stack


def _modules(module: Any, place: str, refusals: list[str]) -> Iterator[tuple[str, Any]]:
    if has_hooks(module):
        refusals.append(f"{place}, {class_name(module)}: it has a hook, which may change its numbers.")
    if kind_of(module) != "Sequential":
        yield place, module
        return
    for index, inner in enumerate(module):
        yield from _modules(inner, f"{place}[{index}]", refusals)


def _other_settings(name: str, module: Any, allowed: dict[str, tuple[Any, ...]]) -> list[str]:
    return [
        f"{name}: {setting}={getattr(module, setting)!r} has no match; only {values[0]!r} has."
        for setting, values in allowed.items()
        if getattr(module, setting) not in values
    ]


def _add_linear(stack: Stack, place: str, module: Any, refusals: list[str]) -> None:
    layer = Linear(place, module.weight, module.bias)
    name = f"{place}, {class_name(module)}"
    earlier = {id(tensor) for each in stack.layers for tensor in each.tensors}
    if hasattr(module, "parametrizations"):
        refusals.append(f"{name}: a parametrization computes its weights from others.")
    if any(id(tensor) in earlier for tensor in layer.tensors):
        refusals.append(f"{name}: it shares its parameters with an earlier layer.")
    if any(map(has_hooks, layer.tensors)):
        refusals.append(f"{name}: a hook on its parameters may change their gradients.")
    if str(layer.weight.dtype) not in ("torch.float32", "torch.float64"):
        refusals.append(f"{name}: {layer.weight.dtype} has no match. Use model.double().")
    if stack.layers and stack.layers[-1].activation in ("softmax", LOG_SOFTMAX):
        refusals.append(f"{name}: it follows a softmax, which can only come last.")
    stack.layers.append(layer)


def _add_activation(stack: Stack, name: str, activation: str, refusals: list[str]) -> None:
    if stack.layers and stack.layers[-1].activation == "linear":
        stack.layers[-1].activation = activation
    elif not refusals:  # or else the layer before it may be one that was refused
        refusals.append(f"{name}: an activation must come straight after a Linear layer.")
