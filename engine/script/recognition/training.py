"""Cuts forward passes into updates. The next pass's weights are this update's result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...common.arrays import Floats
from ...kernel.activations import ACTIVATIONS
from ..tape import ADDITIONS, LEFT, Operation, flattened, size_of
from .additions import is_added_to
from .passes import Passes
from .plans import MOST_CONFIRMED, LayerPlan, parameters_of, plans_of
from .streams import Answers


@dataclass(frozen=True)
class SeenUpdate:
    """Parameters are as `checking.replay` has them: [input, unit], and the last input is the bias's."""

    x: Floats
    targets: Floats
    outs: Floats
    before: list[Floats]
    after: list[Floats]
    operations: list[Operation]

    @property
    def steps(self) -> list[Floats]:
        return [after - before for before, after in zip(self.before, self.after, strict=True)]

    @property
    def has_moved(self) -> bool:
        return not _are_equal(self.before, self.after)


def first_move(updates: Sequence[SeenUpdate]) -> int:
    """The place of the first that moved something."""
    return next(number for number, update in enumerate(updates) if update.has_moved)


@dataclass(frozen=True)
class SeenTraining:
    layers: list[LayerPlan]
    answers: Answers
    updates: list[SeenUpdate]
    operations: list[Operation]  # the whole tape

    @property
    def shape(self) -> list[int]:
        return [self.updates[0].x.shape[1], *(layer.units for layer in self.layers)]

    @property
    def moves(self) -> int:
        return sum(update.has_moved for update in self.updates)

    @property
    def span(self) -> tuple[int, int]:
        return self.updates[0].operations[0].at, self.updates[-1].operations[-1].at


@dataclass(frozen=True)
class _Pass:
    start: int
    x: Floats
    targets: Floats
    outs: Floats
    parameters: list[Floats]


def trainings_in(
    passes: Passes, answers: Answers, operations: list[Operation], has_ended: bool
) -> Iterator[SeenTraining]:
    """Passes with the same weights may be one batch, or updates that moved nothing. Both are offered."""
    plans = plans_of(passes, answers)
    stages = _stages(list(_passes(passes, answers, plans)))
    if has_ended and len(stages) == 1:
        stages += _last_stage(stages[0], plans, operations)
    if len(stages) > 1 and answers.operation.at > stages[1][0].start:
        return  # an update needs its errors first
    stages = _one_run(stages, operations)
    if len(stages) < 2:
        return
    sizes = [len(stage) for stage in stages[:-1]]
    batches = [_update(stage, following[0], operations) for stage, following in pairwise(stages)]
    may_stand_still = ACTIVATIONS[answers.output.activation].is_threshold or min(sizes) == 1
    if max(sizes) > 1 and (may_stand_still or len(set(sizes)) > 2):
        each_pass = [each for stage in stages for each in stage]
        singles = [_update([each], following, operations) for each, following in pairwise(each_pass)]
        yield SeenTraining(plans, answers, singles, operations)
    yield SeenTraining(plans, answers, batches, operations)


def _passes(passes: Passes, answers: Answers, plans: list[LayerPlan]) -> Iterator[_Pass]:
    row = 0
    for layers in passes.layers:
        if len(layers[-1].addends) < answers.output.addends:
            return
        x = layers[0].inputs
        if plans[0].constant_at is not None:
            x = x[:, 1:] if plans[0].constant_at == 0 else x[:, :-1]
        rows = slice(row, row + len(x))
        row += len(x)
        parameters = [parameters_of(layer, plan) for layer, plan in zip(layers, plans, strict=True)]
        yield _Pass(layers[0].first.at, x, answers.targets[rows], answers.outs[rows], parameters)
        if row > len(answers.targets):  # it has no targets, but shows the weights after the update before
            return


def _are_equal(first: list[Floats], second: list[Floats]) -> bool:
    return all(np.array_equal(one, other, equal_nan=True) for one, other in zip(first, second, strict=True))


def _stages(passes: list[_Pass]) -> list[list[_Pass]]:
    stages: list[list[_Pass]] = []
    for each in passes:
        if stages and _are_equal(stages[-1][0].parameters, each.parameters):
            stages[-1].append(each)
        else:
            stages.append([each])
    return stages


def _one_run(stages: list[list[_Pass]], operations: list[Operation]) -> list[list[_Pass]]:
    """The first stages that follow from one another. Weights that are drawn afresh start another run."""
    run = stages[:1]
    for stage in stages[1:]:
        between = operations[run[-1][0].start : stage[0].start]
        is_update = len(run) > MOST_CONFIRMED or _is_update(
            run[-1][0].parameters, stage[0].parameters, between
        )
        if is_update and all(len(each.targets) == len(each.x) for each in run[-1]):
            run.append(stage)
        elif len(run) > 1:
            break
        else:
            run = [stage]
    return run


def _is_update(before: list[Floats], after: list[Floats], between: list[Operation]) -> bool:
    """Whether some array's new values came from an addition to its old ones, or to a multiple of them."""
    parts = (slice(None, -1), slice(-1, None))
    pairs = [(old[part], new[part]) for old, new in zip(before, after, strict=True) for part in parts]
    return any(is_added_to(old, new, between) for old, new in pairs)


def _last_stage(stage: list[_Pass], plans: list[LayerPlan], operations: list[Operation]) -> list[list[_Pass]]:
    """A script that works one update, as a book does, never uses the new weights. Its additions have them."""
    news: dict[float, float] = {}
    for operation in operations[stage[0].start :]:
        old, step, new = operation.values
        site = operation.place.site
        is_a_step = operation.name in ADDITIONS and site.is_whole and not site.is_literal(LEFT)
        if is_a_step and size_of(old) == size_of(step) == size_of(new):
            news.update(zip(flattened([old]).tolist(), flattened([new]).tolist(), strict=True))
    before = stage[0].parameters
    weights = np.concatenate([each[:-1].ravel() for each in before]).tolist()
    if len(set(weights)) < len(weights) or not all(weight in news for weight in weights):
        return []
    updated = np.vectorize(lambda value: news.get(value, value) if value else 0.0, otypes=[float])
    with_biases = (each for each, plan in zip(before, plans, strict=True) if plan.has_bias)
    biases = [value for each in with_biases for value in each[-1].tolist()]
    if any(value in news and (biases + weights).count(value) > 1 for value in biases):
        return []
    return [[replace(stage[0], start=len(operations), parameters=[updated(each) for each in before])]]


def _update(batch: list[_Pass], following: _Pass, operations: list[Operation]) -> SeenUpdate:
    def joined(parts: list[Floats]) -> Floats:
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    return SeenUpdate(
        x=joined([each.x for each in batch]),
        targets=joined([each.targets for each in batch]),
        outs=joined([each.outs for each in batch]),
        before=batch[0].parameters,
        after=following.parameters,
        operations=operations[batch[0].start : following.start],
    )
