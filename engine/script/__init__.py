"""Follows a training script by its values, and finds the line where its calculation first goes wrong."""

from . import report
from .verdict import ScriptVerdict, check_script, follow
from .watching import PATIENCE, Script

__all__ = ["PATIENCE", "Script", "ScriptVerdict", "check_script", "follow", "report"]
