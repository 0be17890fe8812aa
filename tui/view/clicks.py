"""What a click on a span asks for. The panes only name it, and the app does it."""

from typing import NamedTuple

from deltastep.engine.facade import Parameter, Unit


class Select(NamedTuple):
    chosen: Parameter | Unit


class SelectRow(NamedTuple):
    row: int


class FlipCell(NamedTuple):
    place: int


class JumpTo(NamedTuple):
    number: int


class RunAction(NamedTuple):
    name: str
