"""Findings about single units: copies of each other, dead, or saturated."""

from collections.abc import Iterator

import numpy as np

from ..errors import listed
from ..layout import Block
from ..memory import Floats
from ..numbers import brief
from .case import Case, Finding

_STEEPEST = {"sigmoid": 0.25, "tanh": 1.0}


def _on_all_rows(case: Case, block: Block, *sections: str) -> Iterator[list[Floats]]:
    """A layer's values at the end of the run, a bounded number of rows at a time."""
    layout, size = case.layout, max(1_000_000 // block.units, 1)
    for first in range(0, len(case.data), size):
        case.progress("looking at each unit")
        rows = np.arange(first, min(first + size, len(case.data)))
        cells = [
            np.r_[layout.sections[name]][slice(None) if name == "error" else block.nodes] for name in sections
        ]
        yield [case.end.after.inspect(rows, each) for each in cells]


def symmetric_units(case: Case) -> Finding | None:
    starts = case.timeline[0].section("weight")
    for index, block in enumerate(case.layout.blocks[:-1]):
        ends = block.matrix(case.end.section("weight")) if not case.has_diverged else block.matrix(starts)
        groups = np.unique(np.vstack([block.matrix(starts), ends]), axis=1, return_inverse=True)[1].ravel()
        same = np.flatnonzero(groups == np.bincount(groups).argmax())
        if len(same) > 1:
            return Finding(
                "symmetric_units",
                f"{listed(block.layer.units[place] for place in same)} start with the same weights, "
                "get the same "
                f"updates and end the same, so they work as one unit: {case.standing(case.result)}.",
                "Start from random weights",
                tuple(f"layers.{layer + 1}.weights=" for layer in range(index, len(case.layout.blocks))),
            )
    return None


def dead_units(case: Case) -> Finding | None:
    for index, block in enumerate(case.layout.blocks):
        if block.layer.activation == "relu":
            highest = np.max([nets.max(axis=0) for (nets,) in _on_all_rows(case, block, "net")], axis=0)
            if len(dead := np.flatnonzero(highest <= 0)):
                return Finding(
                    "dead_units",
                    f"No row gives {listed(block.layer.units[place] for place in dead)} "
                    "a net above 0 (the highest is "
                    f"{brief(highest[dead].max())}). There a ReLU's slope is 0, "
                    "so no error reaches its weights.",
                    "Use an activation that keeps a slope",
                    (f"layers.{index + 1}.activation=leaky_relu",),
                    is_minor=3 * len(dead) < block.units,
                )
    return None


def saturated_units(case: Case) -> Finding | None:
    for block in case.layout.blocks:
        is_output, steepest = block is case.layout.blocks[-1], _STEEPEST.get(block.layer.activation)
        if not steepest or (is_output and case.scenario.train.loss == "cross_entropy"):
            continue
        # A flat output matters only on the rows that it gets wrong.
        parts = _on_all_rows(case, block, "slope", "error")
        slopes = np.max(
            [np.where(np.abs(e) > 0.3 if is_output else True, s, -1.0).max(axis=0) for s, e in parts], axis=0
        )
        flat = np.flatnonzero((slopes >= 0) & (slopes < 0.04 * steepest))
        if len(flat) and (is_output or 2 * len(flat) >= block.units):
            rows = "every row with a large error" if is_output else "every row"
            return Finding(
                "saturated_units",
                f"On {rows}, the slope of {listed(block.layer.units[place] for place in flat)} is at most "
                f"{brief(slopes[flat].max())} ({block.layer.activation} can reach {brief(steepest)}), "
                "so almost no error gets through.",
                (
                    "Start from smaller weights, scale the inputs"
                    if np.abs(case.data.targets).max() < 30
                    else "Scale the targets down"
                )
                + (", or use cross_entropy" if is_output and steepest < 1 else ", or lower the rate"),
            )
    return None
