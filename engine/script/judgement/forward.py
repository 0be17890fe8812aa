"""Mistakes on the way forward, which the recognised network has built in."""

import numpy as np

from ...checking.catalogue import CATALOGUE
from ...checking.suspects import Suspect
from ..recognition.slips import MIRRORED
from ..tape import ADDITIONS, RESULT, Operation, size_of
from .case import Case
from .culprit import Culprit
from .findings import Differs
from .leftovers import unused_bias
from .replaying import NEARLY, Array, is_round


def in_the_forward_pass(case: Case) -> Differs | None:
    is_right = case.first_wrong(NEARLY) is None
    for layer, plan in enumerate(case.training.layers):
        if plan.bias_for_each_row:
            return _in_a_bias(case, layer, plan.bias_for_each_row)
        if plan.output.slip or (plan.output.gain < 0 and not is_right):
            found = _in_an_activation(case, layer)
            is_by_chance = all(is_round(value) for value in found.culprit.yours.ravel().tolist())
            return None if is_by_chance else found
    if case.is_confirmed and (unused := unused_bias(case.training, case.comparisons)):
        return _without_its_bias(case, *unused)
    return None


def _in_a_bias(case: Case, layer: int, operation: Operation) -> Differs:
    """Each row has got its own bias, as the step was not summed over the rows."""
    array = Array(layer, is_bias=True)
    update = case.updates[0]
    right = case.comparisons[0].right_after(array)
    units = right.size
    widening = [each for each in update.operations if size_of(each.values[RESULT]) == len(update.x) * units]
    first_row = array.of(update.after)
    steps = (
        each for each in widening if each.name in ADDITIONS and np.isin(first_row, each.values[RESULT]).all()
    )
    stepping = next((each for each in steps if each.at > operation.at), operation)
    culprit = Culprit("weight", array, stepping, first_row, right, is_proven=True)
    fix = "A bias is one number for each unit. Sum its gradient over the rows, and keep its shape."
    return Differs(
        *case.facts, 0, culprit, [Suspect("sum_axis", "gave each row of the batch its own bias", fix)]
    )


def _in_an_activation(case: Case, layer: int) -> Differs:
    output = case.training.layers[layer].output
    cause = output.slip.cause if output.slip else MIRRORED
    # A mirrored layer's parameters were turned round when they were read.
    all_nets = [each.right("net")[layer] * np.sign(output.gain) for each in case.comparisons]
    number = next((number for number, nets in enumerate(all_nets) if nets.any()), 0)
    yours = output.of(all_nets[number])
    right = output._replace(gain=abs(output.gain), slip=None).of(all_nets[number])
    found = case.working(case.comparisons[number]).first_of(yours)
    operation = found.operation if found else case.training.layers[layer].first
    culprit = Culprit("out", Array(layer, False), operation, yours, right, is_proven=True)
    return Differs(case.training, case.rule, case.comparisons, False, number, culprit, [cause])


def _without_its_bias(case: Case, layer: int, stepping: Operation) -> Differs:
    cause = next(each for each in CATALOGUE if each.id == "no_bias")
    number = 0 if np.any(stepping.values[0]) else 1
    stepping = next(
        (each for each in case.updates[number].operations if each.place is stepping.place), stepping
    )
    nets = case.comparisons[number].right("net")[layer]
    biases = [each.values[0] for each in case.updates[number].operations if each.place is stepping.place]
    right = nets + np.resize(np.concatenate([np.ravel(each) for each in biases]), nets.shape[1])
    culprit = Culprit(
        "net", Array(layer, True), case.training.layers[layer].first, nets, right, True, stepping
    )
    return Differs(*case.facts, number, culprit, [Suspect(cause.id, cause.did, cause.fix)])
