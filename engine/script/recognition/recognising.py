"""From a tape to the ways in which it can be read as the training of a network."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from ...common.arrays import Floats
from ..tape import Operation, Tape, by_place, constants_in
from .additions import is_added_to
from .layers import SeenLayer, seen_layers
from .passes import MOST_WEIGHTS, Passes, PassFinder
from .streams import Answers
from .sums import weighted_sums
from .targets import answers_for
from .training import SeenTraining, trainings_in

MOST_GAINS = 8
_LEAST_GAIN = 0.1  # with less, a tanh is a straight line; with more than its inverse, a step
MOST_ANSWERS = 4
_MOST_COMPARED = 2000
_CHANGES_TRACED = 4
_MOVES_OF_A_RUN = 3  # fewer may be a demonstration before the real run, or chance


@dataclass(frozen=True)
class Recognised:
    trainings: list[SeenTraining]  # readings of the first run, the likeliest first
    # If there is none, the furthest that recognition came.
    passes: Passes | None = None
    answers: Answers | None = None
    is_trained: bool = False  # the weights of those passes keep changing, so to watch on would not help


@np.errstate(all="ignore")
def recognise(tape: Tape, has_ended: bool) -> Recognised:
    operations = tape.operations
    places = by_place(operations)
    gains = _gains(operations)
    finder = PassFinder(seen_layers(weighted_sums(operations), operations), gains, operations)
    trainings: list[SeenTraining] = []
    attempts: list[tuple[Passes, Answers | None]] = []
    for kind, family in finder.families.items():
        anchor = next((each for each in trainings if each.moves >= _MOVES_OF_A_RUN), None)
        if (anchor and not _is_a_rival(family[0], anchor)) or not _may_take_data(family, operations):
            continue
        for passes in finder.passes_from(kind):
            found = _distinct(answers_for(passes, places, gains))
            attempts.append((passes, found[0] if found else None))
            for answers in found[:MOST_ANSWERS]:
                trainings += trainings_in(passes, answers, operations, has_ended)
    if trainings:
        return Recognised(_likeliest_first(trainings))
    trained = [each for each in attempts if _is_trained(each[0], operations)]
    likely = trained or [each for each in attempts if len(each[0].shape) > 2 or each[1]]
    if not likely:
        return Recognised([])
    passes, best_answers = max(likely, key=_progress)
    return Recognised([], passes, best_answers, is_trained=bool(trained))


def _is_trained(passes: Passes, operations: list[Operation]) -> bool:
    first_layers = [layers[0] for layers in passes.layers]
    return _is_added_to_in_turn(first_layers, lambda layer: layer.weights, operations) >= _CHANGES_TRACED


def _is_a_rival(layer: SeenLayer, training: SeenTraining) -> bool:
    """Another forward pass through the same network, in the same run."""
    first = training.layers[0]
    inputs = training.shape[0] + (first.constant_at is not None)
    return layer.weights.shape == (inputs, first.units) and layer.first.at <= training.span[1]


def _may_take_data(family: list[SeenLayer], operations: list[Operation]) -> bool:
    has_inputs = any(layer.inputs[:_MOST_COMPARED].any() for layer in family[:_MOST_COMPARED])
    is_too_large = family[0].weights.size > MOST_WEIGHTS
    return has_inputs and not is_too_large and not _has_trained_inputs(family, operations)


def _has_trained_inputs(family: list[SeenLayer], operations: list[Operation]) -> bool:
    """Then it was read the wrong way round. Whole numbers are the sum of anything, so they do not count."""
    is_whole = all(
        np.array_equal(layer.inputs[0], layer.inputs[0].round()) for layer in family[:_MOST_COMPARED]
    )
    return not is_whole and _is_added_to_in_turn(family, lambda layer: layer.inputs, operations) > 0


def _is_added_to_in_turn(
    layers: list[SeenLayer], read: Callable[[SeenLayer], Floats], operations: list[Operation]
) -> int:
    """How many of an array's first changes there are, if each came from an addition to it; else 0."""
    changes = (
        (before, after)
        for before, after in pairwise(layers[:_MOST_COMPARED])
        if read(before).shape == read(after).shape and not np.array_equal(read(before), read(after))
    )
    count = 0
    for before, after in islice(changes, _CHANGES_TRACED):
        between = operations[before.first.at : after.first.at]
        if read(before).size > MOST_WEIGHTS or not is_added_to(read(before), read(after), between):
            return 0
        count += 1
    return count


def _progress(attempt: tuple[Passes, Answers | None]) -> tuple[int, ...]:
    passes, answers = attempt
    return len(passes.layers) > 1, -passes.layers[0][0].first.at, answers is not None, len(passes.shape)


def _distinct(found: list[Answers]) -> list[Answers]:
    """The loss and the error both set the outputs against the same targets.

    A bias that stays 0 gives the same outputs as none. The reading with the bias comes first, and is kept.
    """
    kept: list[Answers] = []
    for each in found:
        rows = min([len(each.targets), *(len(other.targets) for other in kept)])
        if not any(
            np.array_equal(other.outs[:rows], each.outs[:rows])
            and np.array_equal(other.targets[:rows], each.targets[:rows])
            for other in kept
        ):
            kept.append(each)
    return kept


def _likeliest_first(trainings: list[SeenTraining]) -> list[SeenTraining]:
    """A pass that only measures the loss now and then sees fewer updates than the one that trains."""
    most_moves = max(each.moves for each in trainings)
    places = [each.layers[0].first.place for each in trainings if each.moves >= most_moves - 1]
    finest = [each for each in trainings if each.layers[0].first.place in places]
    return sorted(finest, key=_unlikeliness)


def _unlikeliness(training: SeenTraining) -> tuple[int, ...]:
    is_brief = training.moves < _MOVES_OF_A_RUN
    return is_brief, training.answers.operation.name != "sub", -len(training.layers), -len(training.updates)


def _gains(operations: list[Operation]) -> list[float]:
    factors = [abs(value) for value, _ in constants_in(operations, ("mul",)).most_common(MOST_GAINS)]
    divisors = [1 / abs(value) for value, _ in constants_in(operations, ("truediv",)).most_common(2)]
    return [
        gain
        for gain in dict.fromkeys([-1.0, 0.5, *factors, *divisors])
        if gain != 1 and _LEAST_GAIN <= abs(gain) <= 1 / _LEAST_GAIN
    ]
