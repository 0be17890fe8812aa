"""Finds where to look, from the values of one update and with no catalogue.

A layer's signal enters its weights, its biases and every layer below. So the highest wrong layer is the
place, and what is right around it tells which part.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .marks import RIGHT, Marks
from .patterns import Pattern
from .quantities import GIVEN, KINDS, LOSSES, OF_THE_RULE
from .traces import Traces

Part = Literal["rows", "forward", "signal", "weights", "biases", "step", "loss"]
_SAME_RATIO = 0.02


@dataclass(frozen=True)
class Place:
    """None stands for "cannot tell", or for "in every layer"."""

    layer: int | None = None
    part: Part | None = None
    ratio: float | None = None  # where every array's step is off by this one factor


def place_to_look(marks: Marks, patterns: list[Pattern], traces: Traces) -> Place:
    claims = marks.claims
    is_wrong = marks.is_wrong & ~claims.is_kind(*LOSSES)
    if not is_wrong.any():
        return Place(None, "loss")
    first = int(is_wrong.argmax())
    kind = KINDS[claims.kind[first]]
    layer = int(claims.layer[first])
    if kind in GIVEN:
        return Place(None, "rows")
    if kind in ("net", "out"):
        is_right_below = layer == 0 or (claims.is_kind("net", "out") & (claims.layer == layer - 1)).any()
        return Place(layer if is_right_below else traces.forward_layer(), "forward")
    if kind.endswith("_after"):
        return Place(None, "forward")
    if kind in OF_THE_RULE:
        return Place(None, "step")
    if kind == "path":
        return Place(layer - 1, "signal")
    is_of_the_output = claims.is_kind("loss", "row_loss", "out") & (claims.layer == traces.last)
    if layer == traces.last and (marks.is_wrong & is_of_the_output).any():
        return Place(None, "rows") if traces.has_other_inputs(0) else Place(traces.forward_layer(), "forward")
    is_forward_right = layer < traces.last or bool((is_of_the_output & (marks.status == RIGHT)).any())
    if kind in ("error", "back", "slope", "signal"):
        return Place(layer, "signal") if is_forward_right or kind == "error" else Place(layer)
    alike = [pattern for pattern in patterns if pattern.kind == ("grad" if "share" in kind else kind)]
    return _among_arrays(alike, layer, traces) or _behind_both_arrays(layer, is_forward_right, kind, traces)


def _among_arrays(patterns: list[Pattern], layer: int, traces: Traces) -> Place | None:
    """The place, where some arrays are right beside the wrong ones, or all are wrong alike."""
    wrong = [pattern for pattern in patterns if pattern.is_wrong]
    right = [pattern for pattern in patterns if pattern.shape == "right" and pattern.layer <= layer]
    if not wrong:
        return Place(layer)
    only_layer = layer if all(pattern.layer == layer for pattern in wrong) else None
    if all(pattern.shape == "never_moved" for pattern in wrong) and len({each.is_bias for each in wrong}) > 1:
        return Place(only_layer, "step")
    if _has_one_ratio(patterns):
        is_in_the_gradient = patterns[0].kind == "grad"
        return Place(traces.last, "signal") if is_in_the_gradient else Place(ratio=wrong[0].ratio)
    for is_bias in (False, True):
        if all(each.is_bias == is_bias for each in wrong) and any(each.is_bias != is_bias for each in right):
            # Behind dead units, a wrong signal moves nothing but its own bias.
            is_visible = any(each.is_bias != is_bias and each.ratio and each.has_step for each in right)
            return Place(only_layer, ("biases" if is_bias else "weights") if is_visible else None)
    if only_layer is not None and any(pattern.layer < layer and pattern.has_step for pattern in right):
        return Place(layer, "step")
    return None


def _has_one_ratio(patterns: list[Pattern]) -> bool:
    ratios = [each.ratio for each in patterns if each.is_wrong or (each.shape == "right" and each.has_step)]
    known = [ratio for ratio in ratios if ratio is not None]
    return len(known) == len(ratios) > 1 and bool(np.ptp(known) < _SAME_RATIO * abs(known[0]))


def _behind_both_arrays(layer: int, is_forward_right: bool, kind: str, traces: Traces) -> Place:
    """A layer's weights and biases are both wrong: by its signal, its forward pass or the update rule."""
    is_from_the_signal = traces.is_from_a_signal(layer)
    if is_from_the_signal:
        return Place(layer, "signal" if is_forward_right else None)
    if layer < traces.last:
        return Place(layer, "signal")
    if kind != "grad" and traces.is_elementwise():
        return Place(None, "step")
    if not is_forward_right:
        suspect = traces.forward_layer()
        return Place(suspect, "forward") if suspect is not None and suspect < layer else Place()
    has_other_inputs = traces.has_other_inputs(layer)
    if has_other_inputs:
        return Place(None, None if kind == "grad" else "step")
    if is_from_the_signal is None:
        return Place(layer, "signal")
    # The output's signal alone does not account for it, so the slopes below are wrong too.
    return Place(None, "signal") if kind == "grad" or has_other_inputs is False else Place()
