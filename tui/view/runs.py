"""The runs that stand on one cursor."""

from typing import NamedTuple

from deltastep.engine.facade import Timeline

STYLES = ("accent", "up", "down", "still", "error")  # green is for the test rows
UNEDITED = "unedited"


class Run(NamedTuple):
    label: str
    timeline: Timeline
    style: str
