"""Which candidate problems are good questions. It works them all at once, with the trainer of `check`."""

from collections.abc import Sequence

import numpy as np

from ..checking.catalogue import CATALOGUE
from ..checking.lineup import Saboteur
from ..checking.replay import AFTERWARDS, Batch, LayerPass, Observer, Record, Replay, unobserved
from ..checking.run import as_record
from ..checking.suspects import Suspect
from ..checking.track import state_kinds
from ..common.arrays import Flags, Floats
from ..model.calculations import Named, calculation_named
from ..model.layout import Parameter
from ..model.scenario import Scenario
from ..run.timeline import Timeline
from .candidates import Candidates
from .questions import questions_of

# Each bound is a little off a round number. Pleasant numbers could meet a round one exactly, and then the
# last bit of a float, which differs between platforms, would decide.
_VISIBLE = 2.98765  # units of the last decimal; rounding on the way may cost one or two
_SMALLEST_NET = 0.0498765  # so that no unit is at a tie or a kink
_LEAST_SLOPE = 0.198765  # as a share of the steepest; below it a unit is saturated
_LEAST_SHARE = 0.148765  # of an even share, for a softmax output
_LARGEST_VALUE = 99.8765
_OF_A_ROW = ("net", "out", "error", "signal")


class Examiner:
    """For the candidates of one problem, which differ from it in weights, inputs and targets alone."""

    def __init__(self, problem: Scenario, is_always_zero: Flags) -> None:
        """`is_always_zero` has a flag for each input, with the features."""
        timeline = Timeline(problem)
        self.problem = problem
        self._is_always_zero = is_always_zero
        self.margin = _VISIBLE * 10.0**-problem.digits
        self.mistakes = [
            suspect for mistake in CATALOGUE for suspect in mistake.suspects(problem) if suspect.is_common
        ]
        self._era = timeline.eras.following(0)
        self._asked = [self._source_of(each.name) for each in questions_of(timeline[1], problem.ask)]
        self._must_be_new = np.array([self._can_be_new(source) for source in self._asked])
        self._wanted = {source.kind for source in self._asked}

    def are_sound(self, candidates: Candidates) -> Flags:
        """Whether every unit is in its working range, and every answer is a new number."""
        record = self._worked(candidates, unobserved)
        answers = self._answers(record)
        is_sound = (np.abs(answers) < _LARGEST_VALUE).all(axis=1) & self._are_new(answers, candidates)
        for layer in range(len(self.problem.layers)):
            is_sound &= self._are_working(record, layer).all(axis=(1, 2))
        errors = record["error", len(self.problem.layers) - 1]
        return np.asarray(is_sound & np.any(np.asarray(errors) != 0, axis=(1, 2)))

    def effects(self, candidates: Candidates, saboteur: Saboteur, mistakes: int) -> Floats:
        """[candidate, mistake]: the most that the mistake changes an answer by."""
        count = len(candidates.weights)
        copies = candidates.take(np.repeat(np.arange(count), mistakes + 1))
        answers = self._answers(self._worked(copies, saboteur)).reshape(count, mistakes + 1, -1)
        with np.errstate(all="ignore"):
            changes = np.abs(answers[:, 1:] - answers[:, :1])
        return np.asarray(np.nan_to_num(changes, nan=np.inf).max(axis=2))

    @staticmethod
    def saboteur_of(mistakes: Sequence[Suspect], candidates: int) -> Saboteur:
        """For `effects`: each candidate is worked rightly, and then with each mistake."""
        return Saboteur([(), *((mistake,) for mistake in mistakes)] * candidates)

    def _source_of(self, name: str) -> Named:
        """Where a replay's record has this value."""
        last = len(self.problem.layers) - 1
        if name in ("loss", "loss_after"):
            return Named(name, last)
        named = calculation_named(self.problem, name)
        if self.problem.layout.find_parameter(name):
            return named._replace(kind="weight")
        if named.kind == "again":
            return named._replace(kind="out" + AFTERWARDS, row=self.problem.batch - 1)
        return named

    def _can_be_new(self, source: Named) -> bool:
        if _is_of_a_parameter(source):
            return self._can_move(self.problem.layout.parameter(source.place))
        # A threshold unit has only a few outputs, errors and losses.
        return source.kind == "net" or not self.problem.layers[source.layer].function.is_threshold

    def _can_move(self, parameter: Parameter) -> bool:
        if parameter.layer == 0 and parameter.source is not None and self._is_always_zero[parameter.source]:
            return False
        return bool(self.problem.layout.free[parameter.at])

    def _worked(self, candidates: Candidates, observer: Observer) -> Record:
        layout = self.problem.layout
        count = len(candidates.weights)
        before = as_record(layout, np.zeros((count, 1 + len(state_kinds(layout)) * layout.weights)))
        for number, block in enumerate(layout.blocks):
            places = block.matrix(np.arange(layout.weights))
            before["weight", number] = candidates.weights[:, places]
        own_rows = {"x": candidates.x, "target": candidates.targets}

        def with_own_rows(stage: str, layer: LayerPass, value: Floats) -> Floats:
            return np.asarray(observer(stage, layer, own_rows.get(stage, value)))

        rows = np.tile(np.arange(self.problem.batch), (count, 1))
        batch = Batch(rows, seen=np.zeros(count, np.int64), numbers=np.ones(count, np.int64))
        with np.errstate(all="ignore"):
            return Replay(self._era, self._wanted, with_own_rows).update(before, batch)

    def _answers(self, record: Record) -> Floats:
        """[candidate, question]. A threshold has the sign of a bias."""
        columns = []
        for source in self._asked:
            values = np.asarray(record[source.kind, source.layer])
            if _is_of_a_parameter(source):
                first = self.problem.layout.blocks[source.layer].first_weight
                place = self.problem.layout.places[source.place] - first
                columns.append(values.reshape(len(values), -1)[:, place])
            else:
                columns.append(values[:, source.row, source.place])
        return np.stack(columns, axis=1)

    def _are_new(self, answers: Floats, candidates: Candidates) -> Flags:
        """Whether no answer looks like 0 or like a number of the question, of either sign."""
        count = len(answers)
        constants = np.tile([0.0, self.problem.train.rate], (count, 1))
        givens = np.abs(np.hstack([constants, *(array.reshape(count, -1) for array in candidates)]))
        with np.errstate(all="ignore"):
            distances = np.abs(np.abs(answers[:, self._must_be_new, None]) - givens[:, None])
        return np.asarray((distances > self.margin).all(axis=(1, 2)))

    def _are_working(self, record: Record, number: int) -> Flags:
        """[candidate, row, unit]."""
        layer = self.problem.layers[number]
        net = np.asarray(record["net", number])
        is_working = (np.abs(net) > _SMALLEST_NET) & (np.abs(net) < _LARGEST_VALUE)
        if layer.function.is_threshold:
            return np.asarray(is_working)
        if layer.function.sums_to_one:
            shares = np.asarray(record["out", number]) * len(layer.units)
            return np.asarray(is_working & (shares > _LEAST_SHARE))
        if layer.function.switches_off and layer.function.leaky_form is None:
            return np.asarray(is_working)  # it leaks, and its small slope is the point of it
        slope = np.asarray(record["slope", number]) / layer.gain
        return np.asarray(is_working & (slope > _LEAST_SLOPE * (layer.function.steepest or 1.0)))


def _is_of_a_parameter(source: Named) -> bool:
    return source.kind.removesuffix(AFTERWARDS) not in (*_OF_A_ROW, "loss")
