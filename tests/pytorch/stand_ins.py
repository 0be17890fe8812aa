"""Objects with the classes and attributes that make_calls.py found on PyTorch's own."""

from types import SimpleNamespace

import numpy as np


class Tensor:
    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype)

    def __len__(self):
        return len(self.values)

    @property
    def shape(self):
        return np.shape(self.values)


class Container:
    def __iter__(self):
        return iter(self.items)


def revived(described, seen):
    if isinstance(described, list):
        return [revived(item, seen) for item in described]
    if not isinstance(described, dict):
        return described
    if "dict" in described:
        return {key: revived(item, seen) for key, item in described["dict"].items()}
    if "function" in described:
        module, name = described["function"]
        return SimpleNamespace(__module__=module, __name__=name)
    if "same" in described:
        return seen[described["same"]]
    kind = Tensor if "values" in described else Container
    for module, name, has_forward in reversed(described["classes"]):
        kind = type(name, (kind,), {"__module__": module} | ({"forward": None} if has_forward else {}))
    thing = seen[described["id"]] = kind()
    vars(thing).update({name: revived(value, seen) for name, value in described["has"].items()})
    thing.values = described.get("values")
    thing.items = revived(described.get("items"), seen)
    return thing
