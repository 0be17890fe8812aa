"""The documented names. `deltastep.engine` hands them out on first use."""

from .common.errors import InputError
from .files.loading import load
from .model.scenario import Scenario
from .run.timeline import Timeline
from .run.update import Update

__all__ = ["InputError", "Scenario", "Timeline", "Update", "load"]

MOST_IN_A_NOTEBOOK = 400  # calculations


def _worked_solution(update: Update) -> str:
    from .explain import worked_solution

    return "\n".join(worked_solution(update, "markdown", most=MOST_IN_A_NOTEBOOK))


Update.in_a_notebook = staticmethod(_worked_solution)
