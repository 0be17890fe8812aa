"""The maths and its history: `Timeline(load("mazur"))[1]["w5"]`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .common.errors import InputError

if TYPE_CHECKING:
    from .public import Scenario, Timeline, Update, load

__all__ = ["InputError", "Scenario", "Timeline", "Update", "load"]


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` and shell completion do not wait for NumPy and pydantic.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".public", __name__), name)


def __dir__() -> list[str]:
    return __all__
