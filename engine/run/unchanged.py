"""Why a parameter did not move."""

from collections.abc import Callable

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from ..model.layout import Layout
from ..model.parts import Training

REASONS = (
    "",
    "frozen",
    "zero_input",
    "zero_error",
    "flat_activation",
    "no_signal",
    "cancelled",
    "too_small",
    "zero_rate",
)
MOVED, FROZEN, ZERO_INPUT, ZERO_ERROR, FLAT, NO_SIGNAL, CANCELLED, TOO_SMALL, ZERO_RATE = range(9)
PULLS = 9  # not a reason: the row does ask the weight to move


def row_codes(layout: Layout, weights: Floats, section: Callable[[str], Floats]) -> Integers:
    """For each row and each of the kernel's weights, the first zero factor of its gradient, or PULLS.

    `section` gives one of the kernel's arrays for each row, and `weights` has one line or one for each row.
    """
    out, slope, back, signal, error = map(section, ("out", "slope", "back", "signal", "error"))
    codes = []
    for index, block in enumerate(layout.blocks):
        nodes = block.nodes
        is_output = index == len(layout.blocks) - 1
        no_error = (error == 0) if is_output else np.all(error == 0, axis=1, keepdims=True)
        unit = np.where(signal[:, nodes] != 0, PULLS, TOO_SMALL)
        if not is_output:
            # The paths back cancel if any of them carries something.
            above = layout.blocks[index + 1]
            outgoing = weights[:, above.first_weight : above.first_weight + above.weights]
            is_joined = outgoing.reshape(-1, block.units, above.units) != 0
            has_a_path = (is_joined & (signal[:, None, above.nodes] != 0)).any(axis=2)
            unit = np.where(back[:, nodes] == 0, np.where(has_a_path, CANCELLED, NO_SIGNAL), unit)
        elif block.layer.function.sums_to_one:
            unit = np.where(signal[:, nodes] == 0, CANCELLED, unit)
        # Each of these overrules the ones before it.
        unit = np.where(slope[:, nodes] == 0, FLAT, unit)
        unit = np.where(no_error, ZERO_ERROR, unit)
        unit = np.where(signal[:, nodes] != 0, PULLS, unit)
        is_zero = out[:, block.input_nodes, None] == 0
        of_weights = np.where(is_zero, np.int8(ZERO_INPUT), unit[:, None, :].astype(np.int8))
        codes.append(of_weights.reshape(len(out), -1))
    return np.concatenate(codes, axis=1)


def settle(
    layout: Layout, codes: Integers, moved: Flags, delta: Floats, other_terms: Flags | bool
) -> Integers:
    """Each parameter's reason, from the latest code of its rows. All have a line for each update."""
    for block in layout.blocks:
        if block.layer.shared_bias:
            first_bias = block.first_weight + block.weights
            biases = slice(first_bias, first_bias + block.units)
            codes[:, biases] = codes[:, biases].max(axis=1, keepdims=True)
    # Where a row, momentum or decay did pull, a delta of exactly 0 means that the pulls cancelled.
    pulled = np.where((delta == 0) & other_terms, CANCELLED, TOO_SMALL)
    reasons = np.where(codes == PULLS, pulled, codes)
    reasons = np.where(layout.free, reasons, FROZEN)
    reasons = np.where(moved, MOVED, reasons)
    return np.asarray(reasons[:, layout.places])


def has_other_terms(layout: Layout, batch: int, train: Training) -> Flags | bool:
    """Which weights have a delta that is a sum, and so can cancel."""
    several = np.full(
        layout.weights, batch > 1 or any((train.momentum, train.decay, train.l1, "m" in train.rule.state))
    )
    for block in layout.blocks:
        block.matrix(several)[-1] |= block.shares_its_bias
    return several


def row_sections(layout: Layout, table: Floats) -> Callable[[str], Floats]:
    """Reads the kernel's arrays from a table that has all of a row's cells on each line."""

    def section(name: str) -> Floats:
        part = layout.sections[name]
        return table[:, part.start - layout.first_row_cell : part.stop - layout.first_row_cell]

    return section
