"""From the user's numbers to a verdict: read them, mark them, and explain the first difference."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ..common.errors import InputError, Problem
from ..run.timeline import Timeline
from .allowances import FEW_UPDATES
from .causes import FOR_A_PAIR, TO_BE_SURE, Fit, find_causes, is_early
from .claims import Claims
from .evidence import Doubt
from .marking import Marker, Tally
from .marks import RIGHT, WRONG, Marks, in_order
from .patterns import Pattern, patterns_in
from .places import Place, place_to_look
from .quantities import GIVEN, LOSSES
from .reading import Reading, in_whole_updates, settle
from .rounding import Allowance, is_short
from .run import Run
from .scene import Scene, marks_of
from .slips import slips_in
from .traces import Traces
from .verdict import Difference, Verdict

Progress = Callable[[str], object]

_TIED_NET = 1e-6  # so near to 0, rounding decides on which side a net falls
_BINARY_STEP = 2.0**-10  # multiples of this add up exactly


@np.errstate(all="ignore")  # a run that overflows is checked like any other
def check(timeline: Timeline, sheets: Iterable[Claims], progress: Progress = lambda _: None) -> Verdict:
    marker, reading = _marked(Run(timeline), sheets, progress)
    run = marker.run
    scene = marker.scene
    assert marker.first is not None
    first = marker.first.take(in_order(run.layout, marker.first.claims))
    verdict = Verdict(run, reading, marker.tally, first, patterns=[])
    fits: list[Fit] = []
    doubt = marker.doubt
    if scene and scene.allowance == Allowance.WRONG:
        marks = marks_of(run, scene, reading.is_by_hand)
        wrong = marks.take(marks.is_wrong & (marks.claims.update == scene.update))
        if _is_a_tie(run, scene, reading):
            doubt = Doubt("tie", wrong)
        elif _follows_unknown_rows(run, scene, marker.tally, wrong):
            doubt = Doubt("unknown_rows", wrong.take([]))
        else:
            return _differs(verdict, run, scene, marks, progress)
    elif scene and (is_early(run, scene) or marker.tally.updates <= FEW_UPDATES):
        # An allowance gives way to a mistake that has the very digits.
        marks = _with_strays_as_wrong(marks_of(run, scene, reading.is_by_hand), reading)
        found = find_causes(run, scene, marks, marker.tally.last_update, progress, with_pairs=False).fits
        fits = [fit for fit in found if fit.extent == "all" and fit.is_exact.all()]
        if fits and fits[0].evidence >= (TO_BE_SURE if doubt else FOR_A_PAIR):
            return _differs(verdict, run, scene, marks, progress)
        if fits and scene.allowance >= Allowance.BY_HAND and not fits[0].suspects[0].rate:
            doubt = Doubt("also_fits", marks.take(marks.is_wrong))
    if not marker.tally.wrong_updates:
        doubt = marker.evidence.doubt() or doubt
    if not doubt and run.own.is_stuck(run.scenario):
        doubt = Doubt("one_batch", first.take([]))
    allowed = Marks.joined(marker.allowed) if marker.allowed else None
    patterns = patterns_in(run.scenario, replace(first, base=run.idle_values(first.claims)))
    return replace(verdict, patterns=patterns, allowed=allowed, doubt=doubt, rival=fits[0] if fits else None)


def _marked(run: Run, sheets: Iterable[Claims], progress: Progress) -> tuple[Marker, Reading]:
    marker = None
    reading = None
    has_results = False
    for claims in in_whole_updates(sheets):
        if marker is None or reading is None:
            reading, run = settle(_within_the_run(run.timeline, claims, True, progress), run)
            marker = Marker(run, reading.is_by_hand)
        claims = _within_the_run(run.timeline, claims, not marker.tally.compared, progress)
        if len(claims):
            progress(f"Comparing: update {claims.update.max():,}")
            has_results |= not set(claims.kinds) <= set(GIVEN)
            if reading.own_batches and marker.tally.compared:  # `settle` took the first part's
                run.adopt(reading.turned(claims))
            marker.add(reading.of(claims, run))
    if marker is None or reading is None or not has_results:
        raise InputError(
            "There is nothing to compare. Give values such as w1 = 0.15, or a log with such columns."
        )
    return marker, reading


def _within_the_run(timeline: Timeline, claims: Claims, is_first: bool, progress: Progress) -> Claims:
    """What a log holds after the run has diverged is passed over."""
    wanted = int(claims.update.max())
    last = timeline.reach(wanted, lambda done: progress(f"Training: update {done:,}"))
    if last == wanted:
        return claims
    is_past = claims.update > last
    if timeline.ending != "diverged" or (is_first and is_past.all()):
        at = int(np.where(is_past, claims.line, claims.line.max() + 1).argmin())
        cause = f"Update {claims.update[at]:,} lies past the run's last, {last:,}. Raise train.epochs."
        raise InputError(Problem(cause, claims.source.file, int(claims.line[at])))
    return claims.take(~is_past)


def _with_strays_as_wrong(marks: Marks, reading: Reading) -> Marks:
    is_exact = marks.claims.read_as(marks.correct, reading.is_by_hand)
    return replace(marks, status=np.where(is_exact, RIGHT, WRONG))


def _is_a_tie(run: Run, scene: Scene, reading: Reading) -> bool:
    """In binary, 0.1 + 0.2 − 0.3 is not 0, so a correct program may fall on either side of a threshold."""
    is_a_programs_perceptron = run.layout.is_perceptron and not reading.is_by_hand
    has_known_start = scene.follows_a_whole_line and scene.update > 0
    if not (is_a_programs_perceptron and has_known_start):
        return False
    (part,) = run.parts(scene.claims.take(scene.claims.update == scene.update), scene.state.middle)
    record = part.replayed()
    is_tie = np.abs(record["net", 0]) < _TIED_NET
    is_binary = all(is_short(record[stage, 0], _BINARY_STEP).all() for stage in ("before", "x"))
    return bool(is_tie.any() and not is_binary)


def _follows_unknown_rows(run: Run, scene: Scene, tally: Tally, wrong: Marks) -> bool:
    """A program that picks its own rows has left out an update, so nothing is known of those that it took."""
    if not run.own.has_other_rows or scene.follows_a_whole_line or wrong.claims.is_kind(*GIVEN).any():
        return False
    return tally.unbroken_until < scene.update


def _differs(verdict: Verdict, run: Run, scene: Scene, marks: Marks, progress: Progress) -> Verdict:
    tally = verdict.tally
    found = find_causes(run, scene, marks, tally.last_update, progress)
    updates = marks.claims.update
    first = marks.take(updates == updates[marks.is_wrong][0])
    # A loss that is only logged otherwise must not hide the first update whose weights are wrong.
    beyond_losses = updates[marks.is_wrong & ~marks.claims.is_kind(*LOSSES)]
    shown = marks.take(updates == beyond_losses[0]) if len(beyond_losses) else first
    if shown.claims.update[0] != first.claims.update[0]:
        shown = shown.take(~shown.claims.is_kind(*LOSSES))
    patterns = patterns_in(run.scenario, shown) if shown.claims.update[0] else []
    slips = slips_in(run.scenario, marks, patterns, tally, verdict.reading.is_by_hand)
    fits = found.fits
    if slips and fits and _is_weaker_than_a_slip(fits[0]):
        fits = []
    is_unexplained = not fits and not slips
    difference = Difference(
        marks,
        _span(scene, marks, int(shown.claims.update[0])),
        _place(fits, place_to_look(shown, patterns, _traces(run, scene, shown))),
        fits,
        slips=None if fits else slips,
        has_other_start=is_unexplained and _began_elsewhere(verdict, scene, patterns),
        has_tried_mistakes=found.has_tried_mistakes,
        is_on_the_run=bool(np.isin(first.correct[first.is_wrong][0], scene.right)),
    )
    return replace(verdict, marks=first, patterns=patterns, difference=difference)


def _span(scene: Scene, marks: Marks, update: int) -> tuple[int, int]:
    claims = Claims.joined([scene.earlier, marks.claims])
    return int(claims.update[claims.is_kind("weight") & (claims.update < update)].max(initial=0)), update


def _is_weaker_than_a_slip(fit: Fit) -> bool:
    """Some rate, or some other reading, can be found for a few of the values of any page."""
    is_made_to_fit = any(suspect.rate or suspect.reading for suspect in fit.suspects)
    return fit.evidence < TO_BE_SURE or (fit.extent == "some" and is_made_to_fit)


def _began_elsewhere(verdict: Verdict, scene: Scene, patterns: list[Pattern]) -> bool:
    """A program's first update is wrong all over, and several later ones follow from it."""
    tally = verdict.tally
    is_only_the_first = scene.update == 1 and tally.wrong_updates == 1 and tally.updates > 2
    is_wrong_all_over = all(pattern.is_wrong for pattern in patterns)
    return is_only_the_first and is_wrong_all_over and not verdict.reading.is_by_hand


def _traces(run: Run, scene: Scene, shown: Marks) -> Traces:
    update = shown.claims.update[:1]
    (part,) = run.parts(shown.claims, scene.state.middle if update[0] == scene.update else run.before(update))
    return Traces(run, shown, part)


def _place(fits: list[Fit], from_patterns: Place) -> Place:
    """What the causes have in common, where there are any."""
    mistakes = [
        fit.suspects[0]
        for fit in fits
        if len(fit.suspects) == 1 and fit.suspects[0].part and fit.extent != "some"
    ]
    if not mistakes or fits[0].evidence < TO_BE_SURE:
        return from_patterns
    parts = {suspect.part for suspect in mistakes}
    layers = {suspect.blamed for suspect in mistakes} - {None}
    part = parts.pop() if len(parts) == 1 else None
    return Place(layers.pop() if len(layers) == 1 and part != "loss" else None, part)
