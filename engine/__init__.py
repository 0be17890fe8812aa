"""The maths and its history: `Timeline("mazur")[1]["w5"]`. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .common.errors import InputError

if TYPE_CHECKING:
    from .importing.arrays import from_arrays
    from .importing.pytorch import from_torch
    from .importing.scikit import from_sklearn
    from .interface.checks import CheckResult, check
    from .interface.diagnosis import WhyResult, why
    from .public import Scenario, Timeline, Update, load, save, worked_solution

__all__ = [
    "CheckResult",
    "InputError",
    "Scenario",
    "Timeline",
    "Update",
    "WhyResult",
    "check",
    "from_arrays",
    "from_sklearn",
    "from_torch",
    "load",
    "save",
    "why",
    "worked_solution",
]

# Those that `public` does not hold, as most programs need not wait for them.
_HOMES = {
    "CheckResult": "interface.checks",
    "WhyResult": "interface.diagnosis",
    "check": "interface.checks",
    "from_arrays": "importing.arrays",
    "from_sklearn": "importing.scikit",
    "from_torch": "importing.pytorch",
    "why": "interface.diagnosis",
}


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` and shell completion do not wait for NumPy and pydantic.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'public')}", __name__), name)


def __dir__() -> list[str]:
    return __all__
