"""The maths and its history: `Timeline(load("mazur"))[1]["w5"]`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .common.errors import InputError
    from .files.loading import load
    from .model.scenario import Scenario
    from .run.timeline import Timeline
    from .run.update import Update

__all__ = ["InputError", "Scenario", "Timeline", "Update", "load"]
_HOMES = dict(
    zip(
        __all__,
        ["common.errors", "model.scenario", "run.timeline", "run.update", "files.loading"],
        strict=True,
    )
)


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` and shell completion do not wait for NumPy and pydantic.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
