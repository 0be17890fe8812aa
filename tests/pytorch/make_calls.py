"""Describes the calls of models.py, so that the tests can make stand-ins for them without PyTorch.

python tests/pytorch/make_calls.py > tests/pytorch/calls.jsonl
"""

import inspect
import json

import torch
from models import drawn, refused, trained

STORED = 40
# Large, and never read by `from_torch`.
LEFT_OUT = ("base_lrs", "step", "training", "generator", "data_source", "batch_sampler", "parametrizations")


def described(thing, seen):
    if thing is None or isinstance(thing, bool | int | float | str):
        return thing
    if isinstance(thing, list | tuple):
        return [described(item, seen) for item in thing]
    if isinstance(thing, dict):
        keys = [key if isinstance(key, str) else str(place) for place, key in enumerate(thing)]
        return {"dict": dict(zip(keys, described(list(thing.values()), seen), strict=True))}
    if inspect.isroutine(thing) or inspect.isclass(thing):
        return {"function": [thing.__module__, thing.__name__]}
    if id(thing) in seen:
        return {"same": seen[id(thing)][0]}
    seen[id(thing)] = (len(seen), thing)
    whole = {"id": len(seen) - 1, "classes": _classes(thing), "has": _attributes(thing, seen)}
    if isinstance(thing, torch.Tensor) and not torch.nn.parameter.is_lazy(thing):
        whole["values"] = thing.tolist()
    if isinstance(thing, torch.nn.Sequential):
        whole["items"] = described(list(thing), seen)
    return whole


def _classes(thing):
    """Its own class and, where that inherits `forward`, the one that defines it."""
    owners = [each for each in type(thing).__mro__ if "forward" in vars(each)]
    chain = dict.fromkeys([type(thing), *owners[:1]])
    return [[each.__module__, each.__name__, each in owners] for each in chain]


def _attributes(thing, seen):
    found = {name: value for name, value in vars(thing).items() if not name.startswith("_")}
    found |= {name: True for name, value in vars(thing).items() if name.endswith("_hooks") and value}
    found |= {name: getattr(thing, name) for name in ("weight", "bias", "pos_weight") if hasattr(thing, name)}
    found |= {name: None for name in LEFT_OUT if hasattr(thing, name)}
    if isinstance(thing, torch.Tensor):
        found = {"dtype": str(thing.dtype), "requires_grad": thing.requires_grad}
        found |= {"_backward_hooks": True} if thing._backward_hooks else {}
    return {name: described(value, seen) for name, value in found.items()}


if __name__ == "__main__":
    for seed in range(STORED):
        call = drawn(seed)
        line = {"name": f"seed {seed}", "call": described(call, {}), "run": trained(**call)}
        print(json.dumps(line, separators=(",", ":")))
    for words, call in refused().items():
        print(json.dumps({"name": words, "call": described(call, {})}, separators=(",", ":")))
