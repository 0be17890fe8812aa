"""Opening and saving scenarios from Python."""

import os
from pathlib import Path

from ..common.errors import InputError, Problem
from ..files import saving
from ..files.loading import Loadable, load
from ..files.reading.text import printable
from ..files.settings import Settings
from ..run import timeline


class Timeline(timeline.Timeline):
    """The run of anything that `load` takes.

    `timeline[n]` is update n, `timeline[0]` the start and `timeline[-1]` the end. Iterating gives updates
    1, 2, … as they are needed. Several threads may share a timeline.
    """

    def __init__(self, scenario: Loadable, settings: Settings = ()) -> None:
        super().__init__(load(scenario, settings))


def save(scenario: Loadable, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write the scenario's file, once that is seen to give the same run."""
    try:
        saving.save(load(scenario), Path(path), only_over=None if overwrite else [])
    except saving.WouldOverwrite:
        cause = "Nothing was saved, as the file exists. Pass overwrite=True to replace it."
        raise InputError(Problem(cause, printable(os.fspath(path)))) from None
