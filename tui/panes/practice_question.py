"""The question with its hints and the line to type in, and at the end the score."""

from deltastep.engine.common.errors import counted, listed
from deltastep.engine.facade import WorkedLine

from ..render.drawing import Drawing, Line, Span, cell_len, paragraph, wrap
from ..view.practice import Asking, Outcome, ProblemView
from ..view.status import Message
from .practice_facts import MARKS

MOST_LABELS = 4  # named for one topic
HOW_TO_ANSWER = "Type a number, or a sum such as 2*(3 - 1) + exp(-1)."


def question(view: ProblemView, asking: Asking, width: int, is_brief: bool = False) -> Drawing:
    """`is_brief` leaves out the formula where its numbers are shown."""
    lines = message_lines(view.message, width)
    for worked in asking.working:
        lines += _worked(worked, width, is_brief)
    if not lines:
        lines = paragraph(HOW_TO_ANSWER, width)
    lines.append(_answer_line(asking, width))
    digits = (
        f"to {counted(asking.decimals, 'decimal')}" if asking.decimals else "4 significant digits will do"
    )
    return Drawing(asking.title, lines, corner=digits)


def message_lines(message: Message | None, width: int) -> list[Line]:
    if message is None:
        return []
    return paragraph(message.text, width, "error" if message.is_error else "good")


def _worked(worked: WorkedLine, width: int, is_brief: bool) -> list[Line]:
    forms = [Span(worked.formula, "still")]
    if worked.numbers and worked.numbers != worked.formula:
        numbers = Span(worked.numbers)
        forms = [numbers] if is_brief else [*forms, numbers]
    line = [Span(worked.left, "still")]
    for form in forms:
        line += [Span(" = ", "dim"), form]
    if sum(cell_len(span.text) for span in line) <= width:
        return [line]
    indent = min(cell_len(worked.left), width // 3)
    lines: list[Line] = [[line[0]]] if indent < cell_len(worked.left) else []
    for form in forms:
        for place, text in enumerate(wrap(form.text, width - indent - len(" = "))):
            start = Span(" " * indent) if lines else line[0]
            lines.append([start, Span("   " if place else " = ", "dim"), form._replace(text=text)])
    return lines


def _answer_line(asking: Asking, width: int) -> Line:
    """A long answer slides left, so that the caret stays in sight."""
    prompt = f"{asking.label} = "
    room = max(width - cell_len(prompt) - 2, 1)
    before = asking.typed[: asking.caret]
    if cell_len(before) > room:
        while cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    after = asking.typed[asking.caret :] or (" " if asking.typed else "?")
    return [
        Span(prompt, "accent bold"),
        Span(before, "bold"),
        Span(after[0], "mark"),
        Span(after[1:], "bold"),
    ]


def score(view: ProblemView, width: int) -> Drawing:
    outcomes = [result.outcome for result in view.results]
    tally = [
        MARKS[Outcome.UNAIDED],
        Span(f"{outcomes.count(Outcome.UNAIDED)} of {view.questions} unaided", "bold"),
    ]
    for outcome, words in ((Outcome.HELPED, "after a hint or a second try"), (Outcome.SHOWN, "shown")):
        if outcome in outcomes:
            tally += [Span("   "), MARKS[outcome], Span(f"{outcomes.count(outcome)} {words}")]
    lines = [*message_lines(view.message, width), tally]
    if not view.revisions:
        lines.append([Span("Nothing to revise.", "good")])
    for revision in view.revisions:
        topic = revision.topic[0].lower() + revision.topic[1:]
        lines += paragraph(f"Revise {topic}: {listed(revision.labels, most=MOST_LABELS)}.", width, "still")
        for mistake in revision.mistakes:
            lines += [[Span("  "), *line] for line in paragraph(mistake, width - 2)]
    return Drawing("Score", lines)
