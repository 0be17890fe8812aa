"""The lines around the panes: the header, the note, the timeline and the footer."""

from collections.abc import Callable
from functools import partial

from rich.cells import cell_len

from deltastep.engine.common.errors import counted

from ..render.drawing import Line, Span, cut, fit, restyled, width_of, wrap
from ..state.actions import footer_actions
from ..state.changes import Changes
from ..state.session import SPEEDS, Session


def header(changes: Changes, width: int) -> Line:
    session = changes.session
    update, scenario, timeline = session.update, session.scenario, session.timeline
    is_open_ended = (
        scenario.train.until is not None
        and timeline.ending == "finished"
        and timeline.reached < timeline.last
    )
    parts = [f"update {update.number:,} of {'at most ' * is_open_ended}{timeline.last:,}"]
    parts += ["cut short"] * (timeline.ending == "diverged")
    if session.inside is not None:
        parts.append(f"step {session.inside + 1:,} of {len(session.steps):,}")
    if update.number:
        parts.append(f"epoch {update['epoch']:,}")
        is_one_row = len(update.rows) == 1 or session.step is not None
        row = update.rows[session.step.row if session.step else -1] + 1
        of = " (shuffled)" if scenario.train.order == "shuffled" else f" of {len(scenario.data):,}"
        parts.append(f"row {row:,}{of}" if is_one_row else f"batch of {len(update.rows):,}")
    title = f"{scenario.title} (edited)" if changes.has_unsaved_work else scenario.title
    while len(parts) > 1 and len(" · ".join(parts)) + min(cell_len(title), 24) + 4 > width:
        parts.pop()
    place = [Span(parts[0], "bold"), Span("".join(f" · {part}" for part in parts[1:]) + " ", "dim")]
    room = max(width - width_of(place), 0)
    return restyled(
        fit([*fit([Span(f" {cut(title, room - 2)}", "accent bold")], room), *place], width), "bar"
    )


def note(changes: Changes, width: int, height: int) -> list[Line]:
    text, style = _note_text(changes)
    lines = wrap(text, width - 3)
    if len(lines) > height:
        lines[height - 1 :] = [cut(" ".join(lines[height - 1 :]), width - 15) + " Enter: more"]
    mark = Span(" ▌ " if style != "dim" else "   ", style or "accent")
    return [fit([mark, Span(lines[row], style)] if row < len(lines) else [], width) for row in range(height)]


def note_text(changes: Changes) -> str:
    return _note_text(changes)[0]


def _note_text(changes: Changes) -> tuple[str, str]:
    session = changes.session
    scenario, timeline = session.scenario, session.timeline
    if changes.file_error and not (session.message and session.message.is_error):
        return f"Not reloaded. {changes.file_error}", "error"
    if session.message:
        return session.message.text, "error" if session.message.is_error else "good"
    if session.is_at_end and timeline.ending == "diverged":
        return (
            f"Training diverged at update {timeline.last:,}: a value is no longer finite. "
            "Step back with ←, or press w for the cause.",
            "error",
        )
    if session.inside is not None:
        rows = "  . and , add a whole row." * (scenario.batch > 1)
        return f"s: next calculation.  S: previous.  →: finish the update.{rows}", "dim"
    # A note describes the run as its file has it, so it is withheld where the user's changes reach.
    own = set(scenario.edits) ^ set(changes.stored.edits)
    has_settings = changes.stored.source.settings or changes.applied
    is_as_written = not has_settings and all(edit.after >= session.number for edit in own)
    if session.number in scenario.notes and is_as_written:
        return scenario.notes[session.number], ""
    if session.is_at_end:
        ending = (
            f"The run ends here, as {scenario.train.until} holds."
            if timeline.ending == "until"
            else "This is the end of the run."
        )
        return f"{ending} Press t to try an input, w for a verdict, or r to replay.", ""
    return scenario.about, "dim"


def timeline_bar(session: Session, width: int) -> Line:
    timeline, cells = session.timeline, max(width - 2, 2)
    last = timeline.last

    def cell_of(number: int) -> int:
        return min(number, last) * (cells - 1) // last

    here = cell_of(session.number)
    marks = {
        cell_of(number): (number, "•", "still") for number in session.scenario.notes if 0 < number <= last
    }
    marks |= {cell_of(edit.after): (edit.after, "◆", "good") for edit in session.scenario.edits}
    marks[here] = (session.number, "◆" if "◆" in marks.get(here, ()) else "●", "accent bold")
    line = [Span(" ")]
    for cell in range(cells):
        plain = (-(-cell * last // (cells - 1)), *(("━", "accent") if cell <= here else ("─", "edge")))
        number, sign, style = marks.get(cell, plain)
        line.append(Span(sign, style, partial(session.jump, number)))
    return fit(line, width)


def footer(session: Session, width: int, run: Callable[[str], object]) -> Line:
    job = session.jobs.current
    if job and job.is_noticeable and not session.is_playing:
        cancel = "any key cancels" if job.kind == "search" else "Esc cancels"
        label = job.label if job.share is None else f"{job.label}; {job.share:.0%} of a pass"
        return restyled(fit([Span(f" {label}… ", "still bold"), Span(cancel, "dim")], width), "bar")
    status = [f"▶ {SPEEDS[session.speed]:,}/s"] * session.is_playing
    status += [counted(len(session.breakpoints), "break")] * bool(session.breakpoints)
    state = Span(" · ".join(status) + " " * bool(status), "good bold")
    hints = [
        [
            Span(f" {keys}", "key", partial(run, name)),
            Span(f" {label} ", "dim", partial(run, name)),
        ]
        for name, keys, label in footer_actions(session.is_playing)
    ]
    while len(hints) > 3 and sum(map(width_of, hints)) + len(state.text) > width:
        del hints[-3]  # quit and help stay
    room = max(width - len(state.text), 0)
    return restyled(fit([*fit([span for hint in hints for span in hint], room), state], width), "bar")
