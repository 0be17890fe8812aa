"""Figures as the findings word them."""

import math

from ..common.numbers import brief
from .case import Outcome


def percent(share: float) -> str:
    """Never 100% for less than all, nor 0% for more than none."""
    decimals = 1
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:.{decimals}f}".removesuffix(".0") + "%"


def standing(outcome: Outcome) -> str:
    if not math.isfinite(outcome.mse):
        return "it diverges"
    text = f"the MSE ends at {brief(outcome.mse)}"
    if outcome.accuracy is not None:
        text += f", with {percent(outcome.accuracy)} of the rows right"
    if outcome.test_mse is not None and outcome.test_accuracy is not None:
        text += f" (test rows: {brief(outcome.test_mse)}, {percent(outcome.test_accuracy)} right)"
    elif outcome.test_mse is not None:
        text += f" (test rows: {brief(outcome.test_mse)})"
    return text


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
