"""Judges a script's updates.

Steps that match a known rule are right, whatever the code looks like. But steps that match none may come from
a loss or an optimiser that deltastep does not know. So a script is called wrong only on evidence: a known
mistake gives its very steps, or its own working contradicts itself.
"""

import numpy as np

from ...common.errors import InputError
from ..recognition.rows import has_parted_targets
from ..recognition.training import SeenTraining, SeenUpdate, first_move
from .case import Case
from .causes import Fit, causes_of
from .evidence import unexplained
from .findings import Agrees, CannotTell, Differs, Finding, Inconclusive
from .forward import in_the_forward_pass
from .leftovers import other_parameter
from .marking import culprit_of
from .rates import as_written, rates_in
from .replaying import NEARLY, Array, compared
from .rules import Fitted, best_rule
from .scenarios import plain_rules

MOST_UPDATES = 20  # that moved something
MOST_STILL = 300  # updates in all; a perceptron's often move nothing
MOST_WORK = 100_000_000  # multiplications in one replay of them
_ROWS_OF_OVERHEAD = 50  # to compare and to step a weight costs as much as so many rows
FEWEST_UPDATES = 3
MOST_READINGS = 4
FEWEST_STEPS = 2  # the rate is fitted to one


@np.errstate(all="ignore")
def judge(trainings: list[SeenTraining], precision: float) -> Finding:
    """A reading under which every step is right is the true one, as chance gives no such thing."""
    findings: list[Finding] = []
    errors = []
    for training in trainings[:MOST_READINGS]:
        try:
            finding = _judged(training, precision)
        except InputError as error:  # no scenario can have such a network
            errors.append(error)
            continue
        if isinstance(finding, Agrees):
            return finding
        findings.append(finding)
    if not findings:
        raise errors[0]
    return next((each for each in findings if each.is_rule_known or isinstance(each, Differs)), findings[0])


def _first_updates(training: SeenTraining) -> list[SeenUpdate]:
    """Up to the first that overflows."""
    chosen: list[SeenUpdate] = []
    moves = 0
    work = 0
    for update in training.updates[:MOST_STILL]:
        if chosen and not all(np.isfinite(each).all() for each in update.after):
            break
        chosen.append(update)
        moves += update.has_moved
        work += (len(update.x) + _ROWS_OF_OVERHEAD) * sum(each.size for each in update.before)
        if moves >= MOST_UPDATES or (work > MOST_WORK and moves >= FEWEST_UPDATES):
            break
    if not moves:
        raise InputError("Its first updates moved no weight.")
    return chosen


def _judged(training: SeenTraining, precision: float) -> Finding:
    updates = _first_updates(training)
    bases = plain_rules(training)
    fitted = best_rule(bases, updates, precision)
    if fitted.is_confirmed:
        rule = as_written(fitted.rule, updates)
        fitted = Fitted(rule, compared(rule, updates, precision), is_confirmed=True)
    case = Case(training, updates, fitted, bases, precision)
    return in_the_forward_pass(case) or _in_the_steps(case)


def _in_the_steps(case: Case) -> Finding:
    wrong = case.first_wrong(0.0)
    if wrong is None:
        return _all_right(case, is_exact=True)
    number, _ = wrong
    if not (case.updates[number].has_moved or case.rule.scenario.layout.is_perceptron):
        return CannotTell(*case.facts, "skipped", None, number)
    causes = _causes(case, *wrong)
    if not causes and (clearly_wrong := case.first_wrong(NEARLY)) != wrong:
        if clearly_wrong is None:
            return _all_right(case, is_exact=False)
        wrong = clearly_wrong
        causes = _causes(case, *wrong)
    if causes:
        return _explained(case, causes)
    return unexplained(case, *wrong)


def _all_right(case: Case, is_exact: bool) -> Finding:
    if operation := other_parameter(case.training):
        return CannotTell(*case.facts, "other_parameters", operation)
    if has_parted_targets(case.training):
        return CannotTell(*case.facts, "parted_targets", case.training.answers.operation)
    counts = {array: sum(each.clear_steps(array) for each in case.comparisons) for array in case.rule.arrays}
    unseen = [array for array, count in counts.items() if not count]
    if unseen or sum(counts.values()) < FEWEST_STEPS:
        return Inconclusive(*case.facts, unseen)
    return Agrees(*case.facts, is_exact)


def _causes(case: Case, number: int, array: Array) -> list[Fit]:
    if case.is_confirmed:
        found = causes_of([case.rule], case.updates, number, array.layer, case.precision, is_rate_known=True)
        is_well_borne_out = number > 1 or array.layer < len(case.training.layers) - 1
        if found or is_well_borne_out or case.rule.scenario.train.rule.scales_steps:
            return found
    rules = [base.with_training(rate=case.rule.scenario.train.rate) for base in case.bases]
    first = first_move(case.updates)
    last = len(case.training.layers) - 1
    return causes_of(rules, case.updates, max(first, number), last, case.precision, is_rate_known=False)


def _explained(case: Case, causes: list[Fit]) -> Finding:
    """Of the losses under which a mistake fits, one that goes with the script's own rate is meant."""
    written = [as_written(cause.rule, case.updates) for cause in causes]
    rates = rates_in(case.updates)
    best = next((at for at, rule in enumerate(written) if rule.scenario.train.rate in rates), 0)
    rule = written[best]
    alike = [cause for cause in causes if cause.rule.scenario.train == causes[best].rule.scenario.train]
    fitted = Fitted(rule, compared(rule, case.updates, case.precision), is_confirmed=True)
    case = Case(case.training, case.updates, fitted, case.bases, case.precision)
    number, array = case.first_wrong(0.0) or (0, rule.arrays[0])
    culprit = culprit_of(case.marker(case.comparisons[number], array))
    suspects = [cause.suspect for cause in alike]
    return Differs(*case.facts, number, culprit, suspects, explains_all=alike[0].is_whole)
