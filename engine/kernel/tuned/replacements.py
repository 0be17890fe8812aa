"""Which tuned function stands in for which plain one."""

from collections.abc import Callable
from typing import Any

from .. import activations, entries, passes, rows, training
from . import one_row, products, sharing

REPLACEMENTS: dict[Callable[..., Any], Callable[..., Any]] = {
    passes.nets_and_outputs: one_row.nets_and_outputs,
    passes.hidden_signals: one_row.hidden_signals,
    passes.step_at_once: one_row.step_at_once,
    passes.add_up: one_row.add_up,
    passes.add_up_and_step: products.add_up_and_step,
    activations.exponentials: products.exponentials,
    passes.sums_to_gradients: products.sums_to_gradients,
    entries.help_out: sharing.help_out,
    rows.fill_all_lines: sharing.fill_all_lines,
    training.learn_all_spans: sharing.learn_all_spans,
}
