"""The practice screens as lines of text: a problem, and the ladder."""

from collections.abc import Sequence

from ..render.drawing import (
    Drawing,
    Line,
    Span,
    cell_len,
    filled,
    fit,
    frame_size,
    framed,
    paragraph,
    restyled,
    width_of,
    window,
)
from ..view.clicks import RunAction
from ..view.practice import LadderView, Outcome, ProblemView
from ..view.status import Hint
from . import network, practice_facts, practice_question
from .bars import hint_line
from .diagram import card_plan
from .diagram.scene import Scene
from .page import LEAST_HEIGHT, LEAST_WIDTH, Page, too_small

NUMBERS = "numbers"  # the part that scrolls
BARS = 2  # the header and the footer
BOXED_FROM = (100, 36)  # columns and lines
USUAL_RESULT_WIDTH = 26  # columns
USUAL_QUESTION_HEIGHT = 3  # lines
LADDER_WIDTH = 78
LADDER_INTRODUCTION = (
    "You do the arithmetic of one update, a value at a time. A wrong answer is told which mistake "
    "would give it. Every problem has fresh numbers."
)


def problem_page(view: ProblemView, width: int, height: int) -> Page:
    if width < LEAST_WIDTH or height < LEAST_HEIGHT:
        return too_small("Practice needs", width, height)
    is_boxed = width >= BOXED_FROM[0] and height >= BOXED_FROM[1]
    frame = frame_size(is_boxed)
    margin = 0 if is_boxed else 1
    inner = width - frame.columns - 2 * margin
    room = height - BARS
    drawings = _fitted(view, inner, room - 3 * frame.lines)
    spare = room - sum(len(drawing.lines) + frame.lines for drawing in drawings)
    if diagram := _diagram(view, inner, room - _reserved(view, inner, frame.lines), spare - frame.lines):
        drawings.insert(0, diagram)
    blocks = [
        framed(
            each,
            width - 2 * margin,
            len(each.lines) + frame.lines,
            boxed=is_boxed,
            has_focus=each is drawings[-1],
        )
        for each in drawings
    ]
    # The last pane stands on the footer, so that the line to type in never moves.
    *upper, last = [[[Span(" " * margin), *line] for line in block] for block in blocks]
    last = last[-room:] if view.asking else last[:room]
    above = [line for block in upper for line in block]
    shown = window(len(above), room - len(last), view.scroll or 0)
    above = filled(above[shown.start : shown.stop], width, room - len(last))
    hints = list(view.hints)
    if len(shown) < sum(map(len, upper)):
        hints.append(Hint("down", "↑ ↓", "more numbers"))
    page = _page(_header(view.title, _progress(view), width), [*above, *last], hints, width)
    return page if view.scroll is None else page._replace(scrolls={NUMBERS: shown.start})


def _fitted(view: ProblemView, width: int, room: int) -> list[Drawing]:
    """The three panes, in the fullest form for which these lines are enough."""
    if view.scroll is not None:
        last = (
            practice_question.question(view, view.asking, width)
            if view.asking
            else practice_question.score(view, width)
        )
        return [practice_facts.given(view, width), practice_facts.found(view, width, len(view.results)), last]
    if not view.asking:
        score = practice_question.score(view, width)
        given = practice_facts.given(view, width)
        has_room = len(given.lines) + len(score.lines) < room
        kept = [given] if has_room else []
        left = room - len(score.lines) - sum(len(each.lines) for each in kept)
        return [*kept, practice_facts.found(view, width, left), score]
    for only_needed, is_brief in ((False, False), (False, True), (True, False), (True, True)):
        given = practice_facts.given(view, width, only_needed)
        question = practice_question.question(view, view.asking, width, is_brief)
        left = room - len(given.lines) - len(question.lines)
        found = practice_facts.found(view, width, left)
        if len(found.lines) <= left:
            break
    return [given, found, question]


def _reserved(view: ProblemView, width: int, frame: int) -> int:
    """Lines that the diagram leaves free from the start, so that it seldom has to change its size."""
    results_to_a_line = max(width // USUAL_RESULT_WIDTH, 1)
    found = -(-view.questions // results_to_a_line)
    return len(practice_facts.given(view, width).lines) + found + USUAL_QUESTION_HEIGHT + 4 * frame


def _diagram(view: ProblemView, width: int, *limits: int) -> Drawing | None:
    height = min(network.wanted_size(view.start)[1], *limits)
    if not card_plan.plan(Scene(view.start), width, height):
        return None
    lines = network.draw(view.start, width, height).lines
    return Drawing("Network, before the update", filled(lines, width, height))


def _progress(view: ProblemView) -> Line:
    done = sum(result.outcome is not Outcome.SEEN for result in view.results)
    state = f"question {done + 1} of {view.questions}" if view.asking else "finished"
    return [Span(f"{view.place} · " if view.place else "", "dim"), Span(f"{state} ", "bold")]


def ladder_page(view: LadderView, width: int, height: int) -> Page:
    if width < LEAST_WIDTH or height < LEAST_HEIGHT:
        return too_small("Practice needs", width, height)
    inner = min(width - 2, LADDER_WIDTH)
    title_width = max(cell_len(rung.title) for rung in view.rungs) + 2
    lines: list[Line] = [[], *paragraph(LADDER_INTRODUCTION, inner, ""), []]
    for place, rung in enumerate(view.rungs):
        is_chosen = place == view.chosen
        line = [
            Span("▶ " if is_chosen else "  ", "accent"),
            Span(f"{place + 1} ", "key"),
            Span(rung.title.ljust(title_width), "bold"),
            Span(rung.about, "dim"),
        ]
        line = [*fit(line, inner - cell_len(rung.score) - 1), Span(f"{rung.score} ", "good")]
        lines.append(restyled(line, "selected" if is_chosen else "", RunAction(str(place + 1))))
    lines += [[], *practice_question.message_lines(view.message, inner)]
    body = [[Span(" " * ((width - inner) // 2)), *line] for line in lines]
    return _page(_header("", [], width), filled(body, width, height - BARS), view.hints, width)


def _header(title: str, place: Line, width: int) -> Line:
    name = [Span(f" Practice: {title}" if title else " Practice", "accent bold")]
    return restyled([*fit(name, max(width - width_of(place) - 1, 0)), Span(" "), *place], "bar")


def _page(header: Line, body: list[Line], hints: Sequence[Hint], width: int) -> Page:
    footer = [span for hint in hints for span in hint_line(hint)]
    lines = [header, *body, restyled(fit(footer, width), "bar")]
    return Page([fit(line, width) for line in lines], {}, {})
