"""The teacher's key to one student's problem: the answers, and then the working."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from deltastep.engine.common.numbers import MINUS
from deltastep.engine.facade import (
    PARAMETER_KINDS,
    Explainer,
    Question,
    Student,
    Update,
    equation_lines,
    worked_solution,
)

from .printed_page import blanks, page, tagged
from .question_sheet import givens, title_of

_WIDTH = 96  # letters that fit on a printed line
_SURE_DIGITS = 15  # of a float


def answer_text(value: float, decimals: int) -> str:
    """To exactly these decimals, and as on paper, where a half goes up."""
    rounded = Decimal(f"{value:.{_SURE_DIGITS}g}").quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)
    return f"{rounded:f}".replace("-", MINUS)


def answer_key(student: Student, update: Update, questions: Sequence[Question], seed: int) -> str:
    problem = update.scenario
    parts = [
        tagged("p", f"Not to be handed out. Seed {seed}. To step through it, open {student.stem}.yaml."),
        tagged("h2", "Answers"),
        blanks((each.name, answer_text(each.value, problem.digits)) for each in questions),
        tagged("h2", "Given"),
        *givens(update),
        tagged("h2", "Working"),
    ]
    if problem.notation == "matrix":
        _title, *lines = worked_solution(update)
        parts += [tagged("pre", block + "\n\n") for block in "\n".join(lines).strip().split("\n\n")]
    else:
        parts += _working(update, {question.place for question in questions})
    return page(f"Key: {title_of(problem)}", student.name, parts)


def _working(update: Update, asked: set[int]) -> Iterator[str]:
    """Every calculation up to that of the last answer, but not those of frozen parameters."""
    yield tagged(
        "p", "Each result comes from unrounded numbers. ≈ marks one that the rounded ones do not give."
    )
    explainer = Explainer(update, estimates=False)
    steps = explainer.steps
    reasons = update.unchanged
    frozen = {each.number for each in update.layout.parameters() if reasons.get(each.name) == "frozen"}
    for place in range(max(asked) + 1):
        step = steps[place]
        if step.kind in PARAMETER_KINDS and step.place in frozen and place not in asked:
            continue
        calculation = explainer.explain(step)
        is_of_a_row = len(update.rows) > 1 and place < steps.per_row * steps.rows
        yield tagged("h3", f"Row {step.row + 1}: {calculation.title}" if is_of_a_row else calculation.title)
        # Before a gradient stands the sum of its paths, which the unit's signal has shown already.
        equations = calculation.equations[-1:] if step.kind == "grad" else calculation.equations
        lines = [
            line
            for equation in equations
            for line in equation_lines(equation, _WIDTH, update.scenario.digits)
        ]
        if calculation.remark:
            lines.append(f"({calculation.remark})")
        yield tagged("pre", "\n".join(lines))
