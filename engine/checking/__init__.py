"""Finds where someone's own calculation first goes wrong, and names the mistake."""

from . import report
from .formats import lines_in, sheets_in
from .judging import check
from .verdict import Verdict

__all__ = ["Verdict", "check", "lines_in", "report", "sheets_in"]
