"""One paint of practice: freeze what may be shown into a view, and draw."""

from dataclasses import replace
from functools import lru_cache

from deltastep.engine.facade import PARAMETER_KINDS, RUNGS, UNIT_KINDS, Operand, Question, givens_of, start_of

from ..panes.page import Page
from ..panes.practice_page import NUMBERS, ladder_page, problem_page
from ..view.practice import Asking, LadderView, Outcome, ProblemView, Result, RungView
from ..view.status import Hint
from ..view.view import View
from .attempt import Attempt, Help, Record
from .changes import Changes
from .painting import view_of
from .practice import Practice
from .session import Session


def paint_practice(practice: Practice, width: int, height: int) -> Page:
    hints = tuple(Hint(each.keys[0], each.shown, each.label) for each in practice.commands() if each.label)
    if practice.attempt:
        page = problem_page(_problem(practice, practice.attempt, hints), width, height)
        practice.scroll = page.scrolls.get(NUMBERS)
        return page
    rungs = [
        RungView(rung.title, rung.about, practice.scores.get(place, "")) for place, rung in enumerate(RUNGS)
    ]
    return ladder_page(LadderView(tuple(rungs), practice.rung or 0, practice.message, hints), width, height)


def _problem(practice: Practice, attempt: Attempt, hints: tuple[Hint, ...]) -> ProblemView:
    update = attempt.drill.update
    record = attempt.present
    asking = _asking(practice, attempt, record) if record else None
    return ProblemView(
        title=practice.pattern.title if practice.pattern else "",
        place=f"update {update.number:,}" if practice.rung is None else "",
        givens=givens_of(attempt.drill),
        start=_lit(_start(attempt), attempt),
        is_matrix=attempt.is_matrix,
        decimals=attempt.decimals,
        results=_results(attempt, asking.uses if asking else frozenset()),
        questions=len(attempt.records),
        scroll=practice.scroll,
        asking=asking,
        revisions=() if record else tuple(attempt.revisions()),
        message=practice.message,
        hints=hints,
    )


def _asking(practice: Practice, attempt: Attempt, record: Record) -> Asking:
    working = attempt.working(record)
    lines = {
        Help.NONE: (),
        Help.FORMULA: tuple(line._replace(numbers="") for line in working.lines),
        Help.NUMBERS: working.lines,
    }
    return Asking(
        label=attempt.label(record.question),
        title=working.title,
        working=lines[record.help],
        uses=working.uses,
        decimals=attempt.asked_decimals,
        typed=practice.line.text,
        caret=practice.line.caret,
    )


def _results(attempt: Attempt, uses: frozenset[Operand]) -> tuple[Result, ...]:
    outcomes = [(question, Outcome.SEEN) for question in attempt.drill.seen]
    outcomes += [(record.question, record.outcome) for record in attempt.records if record.outcome]
    return tuple(
        Result(attempt.label(question), question.value, outcome, is_needed=_operand(question) in uses)
        for question, outcome in outcomes
    )


def _operand(question: Question) -> Operand:
    return Operand(question.name.partition(":")[0], abs(question.value))


@lru_cache(maxsize=1)
def _start(attempt: Attempt) -> View:
    session = Session(start_of(attempt.drill.update), post=lambda work: None)
    session.choose(digits=attempt.decimals, notation="units")
    return view_of(Changes(session))


def _lit(start: View, attempt: Attempt) -> View:
    """With the unit or the weight that is asked about selected."""
    record = attempt.present
    step = attempt.drill.step_of(record.question) if record else None
    selection = start.selection
    if step and step.kind in PARAMETER_KINDS:
        selection = replace(selection, parameter=start.layout.parameter(step.place))
    elif step and step.kind in UNIT_KINDS:
        name = start.layout.blocks[step.layer].layer.units[step.place]
        selection = replace(selection, unit=start.layout.units[name])
    return replace(start, selection=selection)
