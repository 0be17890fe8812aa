"""How a scenario is shown. None of this changes a computed value."""

from dataclasses import dataclass

USUAL_DIGITS = 9
MOST_DIGITS = 15
NOTATIONS = ("units", "matrix")
VIEWS = ("diagram", "landscape", "gradients", "runs", "history", "map", "try", "matrix")
MOST_RUNS = 5  # on one cursor, with the scenario's own
SHOWING_KEYS = ("digits", "notation", "compare", "tour", "ask")


@dataclass(frozen=True)
class Stop:
    """One stop of a tour."""

    at: int
    step: str = ""  # a calculation inside that update
    select: str = ""  # a parameter or a unit; or two parameters, which are then the landscape's axes
    view: str = ""
    note: str = ""


def changes_the_run(setting: str) -> bool:
    return setting.partition("=")[0].partition(".")[0].strip().lower() not in SHOWING_KEYS
