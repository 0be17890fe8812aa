"""Where no known mistake gives the steps: whether the script is wrong, or only unusual."""

import math
from dataclasses import replace

import numpy as np

from ..tape import RESULT
from .case import Case
from .culprit import Marker, is_clipped
from .findings import CannotTell, Differs, Finding, Reason
from .marking import culprit_of
from .rates import rates_in
from .replaying import NEARLY, Array, Comparison, compared
from .rules import fitted_terms

_STEPS_TO_BEAR_OUT = 3


def unexplained(case: Case, number: int, array: Array) -> Finding:
    if not _is_rule_borne_out(case, array):
        return _by_the_gradients(case, number)
    comparison = case.comparisons[number]
    marker = case.marker(comparison, array)
    culprit = culprit_of(marker)
    differs = Differs(*case.facts, number, culprit, [])
    if culprit.is_proven:
        return differs
    cannot_tell = CannotTell(*case.facts, "other_rule", marker.stepping(), number)
    if culprit.is_clipped or _is_clipped(case, comparison, array):
        return replace(cannot_tell, reason="clipped")
    ratio = comparison.ratio(array)
    if ratio and _has_the_rate(case, comparison, ratio * case.rule.scenario.train.rate):
        return replace(cannot_tell, reason="other_rates")
    terms = fitted_terms(case.rule, case.comparisons, array, comparison.share)
    is_adaptive = case.rule.scenario.train.rule.scales_steps
    follows_another_rule = terms is not None and (len(terms) > 1 or is_adaptive) and terms["grad"] < 0
    return cannot_tell if follows_another_rule else differs


def _has_the_rate(case: Case, comparison: Comparison, rate: float) -> bool:
    """Whether the script multiplies by this second rate."""
    products = (each for each in comparison.update.operations if each.name == "mul")
    factors = {abs(value) for each in products for value in each.values[:RESULT] if type(value) is float}
    is_its_own = case.rule.scenario.train.rate in rates_in(case.updates)
    return is_its_own and any(math.isclose(each, rate, rel_tol=NEARLY) for each in factors - {1.0, 2.0})


def _is_rule_borne_out(case: Case, wrong: Array) -> bool:
    """Some array keeps to it in every update."""
    train = case.rule.scenario.train
    fewest = 1 if train.rate in rates_in(case.updates) else _STEPS_TO_BEAR_OUT
    witnesses = case.rule.arrays
    if train.rule.scales_steps and not wrong.is_bias:  # a bias says nothing of a penalty on the weights
        witnesses = [array for array in witnesses if not array.is_bias]
    return case.is_confirmed and any(
        all(each.is_right(array, NEARLY) for each in case.comparisons)
        and sum(each.clear_steps(array) for each in case.comparisons) >= fewest
        for array in witnesses
    )


def _by_the_gradients(case: Case, number: int) -> Finding:
    """The optimiser is unknown, or the output's signal is wrong. The script's own working tells which."""
    facts = (case.training, case.rule, case.comparisons, case.is_confirmed and number > 1)
    rate = case.rule.scenario.train.rate
    attempts = []
    for base in case.bases:
        rule = base.with_training(rate=rate)
        comparison = compared(rule, case.updates[number : number + 1], case.precision)[0]
        working = case.working(comparison)
        totals = comparison.right("total")
        weights = [array for array in rule.arrays if not array.is_bias and array.of(totals).any()]
        missing = [array for array in weights if not working.first_of(array.of(totals))]
        marker = Marker(case.training, comparison, working, (missing or rule.arrays)[0], [])
        attempts.append((len(missing), marker))
    missing_count, marker = min(attempts, key=lambda attempt: attempt[0])
    if case.is_confirmed and _is_clipped(case, case.comparisons[number], marker.array):
        return CannotTell(*facts, "clipped", marker.stepping(), number)
    if not missing_count:
        return CannotTell(*facts, "other_rule", marker.stepping(), number)
    culprit = culprit_of(marker)
    if culprit.is_proven:
        return Differs(*facts, number, culprit, [])
    reason: Reason = "other_loss" if marker.is_output else "other_rule"
    return CannotTell(*facts, reason, culprit.operation, number)


def _is_clipped(case: Case, comparison: Comparison, array: Array) -> bool:
    rate = case.rule.scenario.train.rate
    rows = len(comparison.update.x)
    rates = [rate, rate / rows, 1.0]
    steps = comparison.right_steps(array)
    all_yours, all_steps = (
        np.concatenate([each.of(side).ravel() for each in case.rule.arrays])
        for side in (comparison.yours, comparison.steps)
    )
    are_weights_clipped = is_clipped(array.of(comparison.update.after), comparison.right_after(array), [1.0])
    if are_weights_clipped:
        return True
    return is_clipped(array.of(comparison.yours), steps, rates) or is_clipped(all_yours, all_steps, rates)
