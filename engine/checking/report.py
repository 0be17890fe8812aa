"""A verdict as text to read, and as JSON."""

from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import Any

import numpy as np

from ..explain.calculation import Explainer
from ..explain.document import equation_lines
from ..explain.steps import Steps
from . import wording
from .marks import RIGHT, Marks, Value
from .places import Place
from .rounding import Allowance
from .verdict import Verdict

WIDTH = 74  # leaves a margin in 80 columns
MOST_LISTED = 12


def summary(verdict: Verdict) -> str:
    return " ".join([wording.summary(verdict), *wording.notes(verdict)])


def as_json(verdict: Verdict) -> dict[str, Any]:
    first = verdict.first
    scenario = verdict.timeline.scenario
    place = verdict.difference and verdict.difference.place
    return {
        "verdict": verdict.verdict,
        "agrees": verdict.agrees,
        "first_difference": first
        and {key: getattr(first, key) for key in ("update", "name", "yours", "correct")},
        "causes": [{"id": cause.id, "says": cause.says} for cause in wording.causes(verdict)],
        "patterns": [
            {"name": each.name, "ratio": each.ratio, "says": wording.pattern(scenario, each)}
            for each in verdict.patterns
        ],
        "look_at": place and {"layer": None if place.layer is None else place.layer + 1, "part": place.part},
        "values": [
            {key: getattr(value, key) for key in ("name", "yours", "correct", "status")}
            for value in verdict.values
        ],
        "compared": verdict.tally.compared,
        "says": summary(verdict),
    }


def step_index(verdict: Verdict) -> int | None:
    """The calculation that gives the first wrong value, among its update's."""
    first = verdict.first
    if first is None or first.step is None or verdict.update is None:
        return None
    return Steps(verdict.update).index(first.step)


def lines(verdict: Verdict) -> Iterator[str]:
    if verdict.difference:
        yield from _difference(verdict)
    else:
        yield from wrap(wording.summary(verdict), WIDTH)
        shown = verdict.doubt.marks if verdict.doubt else verdict.allowed
        counts = verdict.tally.counts
        total = 0 if verdict.doubt else counts[Allowance.BY_HAND] + counts[Allowance.FLOAT32]
        if shown:
            yield from _table(verdict, shown, total)
    for note in wording.notes(verdict):
        yield from ("", *wrap(note, WIDTH))


def _difference(verdict: Verdict) -> Iterator[str]:
    first = verdict.first
    difference = verdict.difference
    assert first and difference
    yield f"First difference: {first.name} at update {first.update:,} (line {first.line:,})"
    yield f"  yours    {first.typed}"
    yield f"  correct  {first.right}"
    yield ""
    yield from _causes(verdict)
    if any(each.is_wrong for each in verdict.patterns) and not difference.slips:
        since, until = difference.patterns_span
        span = f"from update {since:,} to {until:,}" if since < until - 1 else f"at update {until:,}"
        yield from ("", f"Your step in each array, {span}:")
        for each in verdict.patterns:
            says = wording.pattern(verdict.timeline.scenario, each)
            yield from wrap(says, WIDTH, initial_indent=f"  {each.name:<5}", subsequent_indent=" " * 7)
    yield from _calculation(verdict, first)
    yield ""
    strays = verdict.marks.take(verdict.marks.status != RIGHT)
    if len(strays) > 1:
        yield f"{wording.count_of_wrong(verdict)}:"
        yield from _table(verdict, strays, len(strays))
    else:
        yield f"{wording.count_of_wrong(verdict)}."
    wrong_updates = np.unique(difference.marks.claims.update[difference.marks.is_wrong])
    if verdict.tally.wrong_updates > 1 and len(wrong_updates) > 1:
        yield "Later updates have wrong values too."


def _causes(verdict: Verdict) -> Iterator[str]:
    assert verdict.difference
    causes = wording.causes(verdict)
    if not causes:
        yield "No known cause reproduces your numbers."
    elif not wording.is_sure(verdict):
        fit = "this fits" if len(causes) == 1 else "these fit"
        yield f"Too few digits to be sure, but {fit}:"
    else:
        yield "Likely cause:" if len(causes) == 1 else "Causes that fit, best first:"
    for cause in causes:
        yield from wrap(f"{cause.id}: {cause.says}", WIDTH, initial_indent="  ", subsequent_indent="    ")
    for hint in filter(None, _hints(verdict, bool(causes))):
        yield from wrap(hint, WIDTH, initial_indent="  ", subsequent_indent="  ")


def _hints(verdict: Verdict, has_causes: bool) -> Iterable[str]:
    difference = verdict.difference
    scenario = verdict.timeline.scenario
    assert difference
    is_placed = difference.place != Place()
    is_about_the_loss = difference.place.part == "loss" and not difference.slips
    if is_placed and (is_about_the_loss or not has_causes):
        yield wording.where_to_look(verdict)
    if has_causes or difference.place.part == "loss":
        return
    if not difference.has_tried_mistakes:
        yield "This is too late in the run to replay each mistake. Log every parameter at every update."
    is_all_wrong = all(each.is_wrong for each in verdict.patterns)
    if is_all_wrong and scenario.has_random_start and not verdict.reading.own_start:
        yield "The scenario draws its weights at random. Write yours into it, or log them as update 0."
    if is_all_wrong and scenario.train.order == "shuffled" and not verdict.run.own.named:
        yield "The scenario shuffles its rows in its own way. Log yours as `rows`, or fix the order in both."
    if (
        difference.place.part == "rows"
        and verdict.run.own
        and "target" in verdict.marks.take(verdict.marks.is_wrong).claims.kinds
    ):
        yield "These targets belong to other rows than these inputs. Shuffle both in the same order."
    if not is_placed:
        yield "The loss, the outputs and the signals of this update would tell more."


def _calculation(verdict: Verdict, first: Value) -> Iterator[str]:
    """Only where it gives the value shown as correct: a long log may have drifted off the run."""
    index = step_index(verdict)
    if (
        index is None
        or verdict.update is None
        or not verdict.difference
        or not verdict.difference.is_on_the_run
    ):
        return
    explainer = Explainer(verdict.update, estimates=False)
    step = explainer.steps[index]
    yield from ("", f"The right calculation{wording.on_own_batch(verdict, first.update)}:")
    for each in [step._replace(kind="grad"), step] if step.kind == "delta" else [step]:
        for equation in explainer.explain(each).equations:
            yield from (f"  {line}" for line in equation_lines(equation, WIDTH))


def _table(verdict: Verdict, marks: Marks, total: int) -> Iterator[str]:
    values = list(marks.take(slice(MOST_LISTED)).values(verdict.timeline.scenario))
    is_late = not verdict.difference and any(value.update > 1 for value in values)
    names = [f"{value.name} at update {value.update:,}" if is_late else value.name for value in values]
    name_width = max(map(len, names))
    typed_width = max(len(value.typed) for value in values)
    right_width = max(len(value.right) for value in values)
    for name, value in zip(names, values, strict=True):
        status = value.status if verdict.difference else ""
        line = (
            f"  {name:<{name_width}}  yours {value.typed:<{typed_width}}  correct "
            f"{value.right:<{right_width}}  {status}"
        )
        yield line.rstrip()
    if total > len(values):
        yield f"  … and {total - len(values):,} more"
