"""Every symptom that is looked for."""

from . import capacity, pace, rows, start, units
from .baselines import errors_look_like_noise
from .case import Case
from .symptom import Symptom


def symptoms_of(case: Case) -> list[Symptom]:
    """The strongest first. Among equals, a cause comes before what it brings about."""
    if case.has_learned:
        return list(filter(None, [rows.overfitting(case), rows.imbalance(case), rows.never_moves(case)]))
    if case.train.is_forward_only:
        return [pace.forward_only(case)]
    overfitting = rows.overfitting(case)
    # More training or more units would only fit more of the noise.
    fits_noise = overfitting is not None and errors_look_like_noise(case)
    found = [
        capacity.out_of_range(case),
        capacity.no_biases(case),
        capacity.not_linear(case),
        capacity.not_separable(case),
        rows.contradictory_rows(case),
        rows.feature_scales(case),
        start.symmetric_units(case),
        start.weights_too_small(case),
        *pace.held_back(case),
        units.saturated_units(case),
        start.weights_too_large(case),
        units.vanishing_gradients(case),
        start.unlucky_start(case),
        pace.rate_too_high(case),
        units.dead_units(case),
        overfitting,
        rows.imbalance(case),
        rows.sorted_rows(case),
        None if fits_noise else pace.too_few_epochs(case),
        None if fits_noise else capacity.too_few_units(case),
        rows.never_moves(case),
    ]
    return sorted(filter(None, found), key=lambda symptom: symptom.strength)
