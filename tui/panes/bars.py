"""The lines around the panes: the header, the note, the timeline and the footer."""

from deltastep.engine.common.errors import counted
from deltastep.engine.facade import Steps

from ..render.drawing import Line, Span, cell_len, cut, filled, fit, restyled, width_of, wrap
from ..view.clicks import JumpTo, RunAction
from ..view.status import Hint, Progress, Status
from ..view.view import View

TITLE_WIDTH = 24  # the position gives way until this much of the title shows
MORE = " Enter: more"
LAST_HINTS = 2  # quit and help, which stay however narrow the footer is


def _step(view: View, inside: int) -> str:
    if view.notation != "matrix":
        return f"step {inside + 1:,} of {len(view.steps):,}"
    last = len(view.steps) - 1
    return f"step {_layer_steps_to(view.steps, inside):,} of {_layer_steps_to(view.steps, last):,}"


def _layer_steps_to(steps: Steps, place: int) -> int:
    """Up to the one that holds this place. Each row has as many, so a large batch need not be walked."""

    def walked(first: int, last: int) -> int:
        count = 0
        reached = first - 1
        while reached < last:
            reached = steps.layer_stop(reached, 1)
            count += 1
        return count

    rows = min(place // steps.per_row, steps.rows)
    return rows * walked(0, steps.per_row - 1) + walked(rows * steps.per_row, place)


def _position(view: View) -> list[str]:
    """The most needed part first."""
    update = view.update
    scenario = view.scenario
    timeline = view.timeline
    may_end_sooner = (
        scenario.train.until is not None
        and timeline.ending == "finished"
        and timeline.reached < timeline.last
    )
    parts = [f"update {update.number:,} of {'at most ' if may_end_sooner else ''}{timeline.last:,}"]
    if timeline.ending == "diverged":
        parts.append("cut short")
    if view.inside is not None:
        parts.append(_step(view, view.inside))
    if not update.number:
        return parts
    parts.append(f"epoch {update['epoch']:,}")
    if view.is_whole and len(update.rows) > 1:
        return [*parts, f"batch of {len(update.rows):,}"]
    among = "(shuffled)" if scenario.train.order == "shuffled" else f"of {len(scenario.data):,}"
    return [*parts, f"row {update.rows[view.place_in_batch] + 1:,} {among}"]


def header(view: View, width: int) -> Line:
    parts = _position(view)
    title = f"{view.scenario.title} (edited)" if view.status.has_unsaved_work else view.scenario.title
    while len(parts) > 1 and len(" · ".join(parts)) + min(cell_len(title), TITLE_WIDTH) + 4 > width:
        parts.pop()
    place = [Span(parts[0], "bold"), Span("".join(f" · {part}" for part in parts[1:]) + " ", "dim")]
    room = max(width - width_of(place), 0)
    named = fit([Span(f" {cut(title, room - 2)}", "accent bold")], room)
    return restyled(fit([*named, *place], width), "bar")


def note(view: View, width: int, height: int) -> list[Line]:
    told = note_of(view)
    mark = Span("   " if told.style == "dim" else " ▌ ", told.style or "accent")
    room = width - len(mark.text)
    texts = wrap(told.text, room)
    if len(texts) > height:
        texts[height - 1 :] = [cut(" ".join(texts[height - 1 :]), room - len(MORE)) + MORE]
    lines = [[mark, Span(text, told.style)] for text in texts]
    return filled(lines, width, height)


def note_of(view: View) -> Span:
    scenario = view.scenario
    timeline = view.timeline
    message = view.status.message
    if view.status.file_error and not (message and message.is_error):
        return Span(f"Not reloaded. {view.status.file_error}", "error")
    if message:
        return Span(message.text, "error" if message.is_error else "good")
    if view.is_at_end and timeline.ending == "diverged":
        return Span(
            f"Training diverged at update {timeline.last:,}: a value is no longer finite. "
            "Step back with ←, or press w for the cause.",
            "error",
        )
    stop = view.status.stop
    if stop and stop.note and view.status.is_as_written:
        return Span(stop.note)
    if not view.is_whole:
        return Span(scenario.about, "dim")
    if view.update.number in scenario.notes and view.status.is_as_written:
        return Span(scenario.notes[view.update.number])
    if not view.is_at_end:
        return Span(scenario.about, "dim")
    ending = "This is the end of the run."
    if timeline.ending == "until":
        ending = f"The run ends here, as {scenario.train.until} holds."
    return Span(f"{ending} Press t to try an input, w for a verdict, or r to replay.")


def timeline_bar(view: View, width: int) -> Line:
    last = view.timeline.last
    last_cell = max(width - 3, 1)

    def cell_of(number: int) -> int:
        return min(number, last) * last_cell // last

    noted = [number for number in view.scenario.notes if 0 < number <= last]
    notes = {cell_of(number): Span("•", "still", JumpTo(number)) for number in noted}
    edits = {cell_of(edit.after): Span("◆", "good", JumpTo(edit.after)) for edit in view.scenario.edits}
    here = cell_of(view.update.number)
    marks = notes | edits
    marks[here] = Span("◆" if here in edits else "●", "accent bold", JumpTo(view.update.number))
    line = [Span(" ")]
    for cell in range(last_cell + 1):
        click = JumpTo((cell * last + last_cell - 1) // last_cell)  # the first update that falls in this cell
        plain = Span("━", "accent", click) if cell <= here else Span("─", "edge", click)
        line.append(marks.get(cell, plain))
    return fit(line, width)


def footer(status: Status, width: int) -> Line:
    line = _progress(status.progress) if status.progress else _hints(status, width)
    return restyled(fit(line, width), "bar")


def _progress(progress: Progress) -> Line:
    share = "" if progress.share is None else f"; {progress.share:.0%} of a pass"
    cancel = "any key cancels" if progress.any_key_cancels else "Esc cancels"
    return [Span(f" {progress.label}{share}… ", "still bold"), Span(cancel, "dim")]


def hint_line(hint: Hint) -> Line:
    return restyled(
        [Span(f" {hint.keys}", "key"), Span(f" {hint.label} ", "dim")], click=RunAction(hint.action)
    )


def _hints(status: Status, width: int) -> Line:
    facts = []
    if status.stop:
        facts.append(f"stop {status.stop.number} of {status.stop.stops}")
    if status.speed:
        facts.append(f"▶ {status.speed:,}/s")
    if status.breakpoints:
        facts.append(counted(status.breakpoints, "break"))
    state = Span(" · ".join(facts) + " " if facts else "", "good bold")
    hints = [hint_line(hint) for hint in status.hints]
    room = max(width - len(state.text), 0)
    while len(hints) > LAST_HINTS + 1 and sum(map(width_of, hints)) > room:
        del hints[-LAST_HINTS - 1]
    return [*fit([span for hint in hints for span in hint], room), state]
