"""The command line and the app. They show what the engine computes."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .debugging import debug

__all__ = ["debug"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line does not wait for it.
    if name != "debug":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .debugging import debug

    return debug
