"""What a check found, whether of typed numbers, a log or a script."""

from typing import NamedTuple


class WrongValue(NamedTuple):
    update: int
    inside: int | None  # the calculation that gives it, among its update's
    name: str
    yours: str
    right: str
    meaning: str = ""  # how a script's value relates to the one on the screen
    code: str = ""  # the script's line


class Checked(NamedTuple):
    title: str
    report: str
    says: str
    agrees: bool
    wrong: WrongValue | None  # if the panes can show its calculation
