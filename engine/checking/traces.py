"""What wrong steps betray of their origin. Each test gives None where the numbers cannot tell."""

import numpy as np

from ..common.arrays import Floats
from .marks import Marks
from .replay import LayerPass, Replay
from .run import MOST_CELLS, Part, Run

_MOST_UNITS = 20
_CLEAR = 4  # times the rounding
_FEWEST_STEPS = 6  # so many do not fall into one order by chance


class Traces:
    def __init__(self, run: Run, marks: Marks, part: Part) -> None:
        """`part` is the one update of the marks."""
        self.layout = run.layout
        self.part = part
        self.last = len(run.layout.blocks) - 1
        kind = "weight" if "weight" in marks.claims.kinds else "grad"
        self.marks = marks.take(marks.claims.is_kind(kind))
        self.record = part.replayed()

    def forward_layer(self) -> int | None:
        """The layer whose forward pass is wrong: the one that hands the first wrong inputs on."""
        for layer in range(1, self.last + 1):
            has_other_inputs = self.has_other_inputs(layer)
            if has_other_inputs is None:
                return self.last if self.is_from_a_signal(self.last) else None
            if has_other_inputs:
                return layer - 1
        return self.last

    def has_other_inputs(self, layer: int) -> bool | None:
        """Whatever the signals, a unit's step is a mixture of the rows that came into its layer."""
        inputs = self.record["out", layer - 1] if layer else self.record["x", 0]
        rows = np.column_stack([inputs[0], np.ones(inputs.shape[1])])
        marks = self.marks.take(self.marks.claims.layer == layer)
        answers = []
        for unit in np.unique(marks.claims.unit)[:_MOST_UNITS]:
            own = marks.take(marks.claims.unit == unit)
            answers.append(_is_a_mixture(own, rows[:, own.claims.first].T))
        if False in answers:
            return True
        return False if True in answers else None

    def is_from_a_signal(self, layer: int) -> bool | None:
        """Whether some other signal in this layer, sent back rightly, gives all the steps from it down."""
        marks = self.marks.take(self.marks.claims.layer <= layer)
        shape = self.record["signal", layer].shape[1:]
        count = shape[0] * shape[1]
        if count >= len(marks) or count * self.layout.weights > MOST_CELLS:
            return None
        signals = np.vstack([np.zeros(count), np.eye(count)]).reshape(-1, *shape)

        def with_signals(stage: str, at: LayerPass, value: Floats) -> Floats:
            return signals if (stage, at.number) == ("signal", layer) else value

        record = Replay(self.part.era, (), with_signals).update(self.part.before, self.part.batch)
        values = marks.claims.in_each_case(record, count + 1)
        return _is_a_mixture(marks, (values[1:] - values[0]).T)

    def is_elementwise(self) -> bool:
        """Whether each step depends on that weight and its own right step alone, as a wrong rule makes it."""
        marks = self.marks
        yours, right = marks.claims.yours - marks.base, marks.local - marks.base
        rounding = _CLEAR * (marks.tolerance + marks.claims.digit)
        is_telling = np.isfinite(yours) & (right != 0) & (marks.base != 0)
        if is_telling.sum() < _FEWEST_STEPS:
            return False
        for cause, effect in (
            (right, yours),
            (np.abs(right), yours),
            (1 / right, yours),
            (right, marks.claims.yours),
            (right, marks.claims.yours / marks.base),
        ):
            order = np.flatnonzero(is_telling)[np.argsort(cause[is_telling])]
            rises, slack = np.diff(effect[order]), rounding[order].max()
            if (rises >= -slack).all() or (rises <= slack).all():
                return bool(np.abs(yours - right)[order].max() > _CLEAR**2 * slack)
        return False


def _is_a_mixture(marks: Marks, basis: Floats) -> bool | None:
    """Whether the values' distances from the right ones are a mixture of the basis's columns."""
    excess = marks.claims.yours - marks.local
    is_finite = np.isfinite(excess).all() and np.isfinite(basis).all()
    if not is_finite or len(marks) <= np.linalg.matrix_rank(basis):
        return None
    noise = _CLEAR * np.linalg.norm(marks.tolerance + marks.claims.digit) + 1e-9 * np.linalg.norm(excess)
    if np.linalg.norm(excess - basis @ np.linalg.lstsq(basis, excess, rcond=None)[0]) > noise:
        return False
    return True if np.linalg.norm(excess) > _CLEAR**3 * noise else None
