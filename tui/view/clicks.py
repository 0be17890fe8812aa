"""What a click on a span asks for. The panes only name it, and the app does it."""

from dataclasses import dataclass

from deltastep.engine.facade import Parameter, Unit


@dataclass(frozen=True)
class Select:
    chosen: Parameter | Unit


@dataclass(frozen=True)
class SelectRow:
    row: int


@dataclass(frozen=True)
class FlipCell:
    place: int


@dataclass(frozen=True)
class JumpTo:
    number: int


@dataclass(frozen=True)
class RunAction:
    name: str
