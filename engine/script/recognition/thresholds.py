"""Finds a perceptron's outputs and targets. Both are 0s and 1s, so every pass has to bear a reading out."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...common.arrays import Flags, Floats
from ...kernel.activations import ACTIVATIONS, TIE
from .passes import Output
from .streams import COMPARISONS, SHARE_COVERED, Answers, Stream, may_begin_with, orientations, targets_in


def threshold_answers(addends: int, nets: Floats, streams: list[Stream]) -> Iterator[Answers]:
    is_tied = np.abs(nets) < TIE
    thresholds = (each for each in ACTIVATIONS.values() if each.is_threshold)
    outputs = [(each, np.where(nets > 0, float(each.high), float(each.low))) for each in thresholds]
    for (function, outs), stream in product(outputs, streams):
        readings = []
        if stream.name in ("sub", *COMPARISONS):
            readings = [_against_thresholds(stream, outs, is_tied, each) for each in orientations(stream)]
        elif stream.name == "mul" and function.low < 0:
            readings = [_by_the_margin(stream, nets, outs, is_tied)]
        for answered, targets in filter(None, readings):
            if np.isin(targets, (function.low, function.high)).all():
                at_ties = answered[is_tied[: len(answered)]]
                fires_at_zero = not len(at_ties) or bool(at_ties[0] > 0)
                output = Output(addends, function.name)
                yield Answers(output, answered, targets, stream.operations[0], fires_at_zero)
                break


def _by_the_margin(
    stream: Stream, nets: Floats, outs: Floats, is_tied: Flags
) -> tuple[Floats, Floats] | None:
    """`label * net <= 0` has no output, and counts a net of 0 as a wrong answer."""
    labels = targets_in(stream, nets, is_turned=False) if may_begin_with(stream, nets[:1]) else None
    if labels is None:
        return None
    rows = len(labels)
    return np.where(is_tied[:rows], -labels, outs[:rows]), labels


def _against_thresholds(
    stream: Stream, outs: Floats, is_tied: Flags, is_turned: bool
) -> tuple[Floats, Floats] | None:
    """The script's own outputs and their targets. At a net of 0 it may give either output."""
    value = stream.operations[0].values[stream.side]
    if not is_tied[0, 0] and np.ravel(value)[0] != outs[0, 0]:
        return None
    try:
        seen = stream.rows(stream.side, outs.shape[1], is_turned)
        targets = stream.rows(1 - stream.side, outs.shape[1], is_turned)
    except (ValueError, TypeError):
        return None
    rows = min(len(seen), len(outs), len(targets))
    if rows < SHARE_COVERED * len(outs) or not ((seen[:rows] == outs[:rows]) | is_tied[:rows]).all():
        return None
    return seen[:rows], targets[:rows]
