"""The documented names that nearly every program needs. `deltastep.engine` hands them out on first use."""

from .files.loading import load
from .interface.notebook import worked_solution
from .interface.scenarios import Timeline, save
from .model.scenario import Scenario
from .run.update import Update

__all__ = ["Scenario", "Timeline", "Update", "load", "save", "worked_solution"]
