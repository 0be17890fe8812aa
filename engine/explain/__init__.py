"""One model of an update's arithmetic, under the panes, the worked solution and `check`."""

from .document import worked_solution

__all__ = ["worked_solution"]
