"""From a calculation's name to its place in an update, and back."""

from ..common.errors import InputError
from ..model.calculations import Named, calculation_named, name_of_calculation
from ..run.update import Update
from .steps import Step, Steps


def step_named(update: Update, name: str) -> int:
    if not update.number:
        raise InputError("The start has no calculations. The first update is 1.")
    step = Step(*calculation_named(update.scenario, name))
    if step.row >= len(update.rows):
        raise InputError(f"Update {update.number:,} has no row {step.row + 1:,} in its batch.")
    return Steps(update).index(step)


def name_of(update: Update, place: int) -> str:
    return name_of_calculation(update.layout, Named(*Steps(update)[place]))
