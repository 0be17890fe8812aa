"""Finds the script's first wrong value, by marking its working as a teacher would."""

from .culprit import Culprit, Marker
from .signals import has_unused_signal, in_the_signal, missing_signal, own_signal
from .steps import at_its_addition, has_short_numbers, in_the_step, never_moved, off_by


def culprit_of(marker: Marker) -> Culprit:
    ratio = marker.comparison.ratio(marker.array)
    if marker.is_wrong.size == 1:  # one number always has a ratio
        ratio = marker.working.scale_between(
            marker.array.of(marker.comparison.yours), marker.comparison.right_steps(marker.array)
        )
    if has_short_numbers(marker):
        return at_its_addition(marker)
    if not marker.array.of(marker.comparison.yours).any():
        return never_moved(marker)
    own = own_signal(marker)
    has_right_neighbour = any(each.layer == marker.array.layer for each in marker.right_arrays)
    is_signal_right = own is None or marker.working.scale_between(own[0], marker.value("signal")) is not None
    if own and not is_signal_right and not has_right_neighbour and not has_unused_signal(marker, own[1]):
        return in_the_signal(marker, *own)
    if ratio is not None and (culprit := off_by(marker, ratio)):
        return culprit
    has_right_signal = has_right_neighbour or marker.working.first_of(marker.value("signal")) is not None
    if own is None and not has_right_signal and (culprit := missing_signal(marker)):
        return culprit
    return in_the_step(marker, ratio)
