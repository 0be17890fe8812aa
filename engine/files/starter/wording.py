"""Says in a few lines what `new` decided."""

from collections.abc import Iterator, Sequence

from ...common.errors import counted, excerpt, listed, quoted
from ..reading.column import Column
from ..reading.delimited import SEPARATORS
from .columns import Unfit
from .plan import Plan

_MOST_NAMED = 5
_FEW_VALUES = 20  # a number with no more might be meant as classes


def decisions(plan: Plan) -> list[str]:
    return [_reading(plan), _target(plan), *_left_out(plan), *_cells(plan), *_gaps(plan), _testing(plan)]


def _reading(plan: Plan) -> str:
    table = plan.table
    layout = table.layout
    facts = [f"Read {counted(len(table.lines), 'row')} of {len(table.columns):,} columns"]
    if layout.format == "arff":
        return f"{facts[0]}, as ARFF."
    if layout.format == "xlsx":
        facts.append(f"from the sheet {quoted(layout.sheet)}")
    else:
        facts.append(f"separated by {SEPARATORS[layout.separator]}")
    facts.append("with a header" if layout.names else "with no header")
    if table.decimal == "comma":
        facts.append("with decimal commas (1.150 is 1150)")
    sentences = [", ".join(facts) + "."]
    if layout.other_sheets and not plan.hints.sheet:
        sentences.append(f"--sheet chooses {listed(map(quoted, layout.other_sheets), 'or', _MOST_NAMED)}.")
    if layout.skipped:
        sentences.append(f"Skipped {_lines(layout.skipped)} as title or units.")
    if table.totals:
        sentences.append(f"Skipped {_lines(table.totals)} as totals.")
    if table.three_decimals:
        sentences.append(f"{table.three_decimals} has a decimal point, unless you say --decimal comma.")
    return " ".join(sentences)


def _target(plan: Plan) -> str:
    target = plan.target
    if plan.classes:
        names = listed((excerpt(name) for name in plan.classes), most=_MOST_NAMED + 1)
        kind = f"{counted(len(plan.classes), 'class')} ({names})"
    else:
        kind = "a number"
    sentences = [f"The target is {target.label}: {kind}."]
    if plan.wishes.kind is None and not target.words:
        if len(plan.classes) > 2:
            sentences.append("--as number predicts it as a number.")
        elif not plan.classes and _has_few_values(target):
            sentences.append("--as classes predicts it as classes.")
    if plan.runner_up:
        sentences.append(f"The runner-up is {plan.runner_up.label}: --target {plan.runner_up.number}.")
    elif not plan.wishes.target:
        sentences.append("--target chooses another.")
    return " ".join(sentences)


def _has_few_values(column: Column) -> bool:
    return len(column.distinct_numbers) <= min(column.number_count / 2, _FEW_VALUES)


def _left_out(plan: Plan) -> Iterator[str]:
    groups: dict[Unfit, list[Column]] = {}
    for column, reason in plan.unfit:
        groups.setdefault(reason, []).append(column)
    if groups:
        told = "; ".join(f"{_names(columns)} as {reason.value}" for reason, columns in groups.items())
        yield f"Left out {told}. To use one, add it to data.inputs."


def _cells(plan: Plan) -> Iterator[str]:
    if converted := [column for column in plan.used if column.as_written]:
        examples = (f"{_name(column)} ({_converted_cell(column)})" for column in converted)
        yield f"Read as numbers: {listed(examples, most=_MOST_NAMED)}."
    varied = plan.in_mixed_case
    if apart := [column for column in varied if column.tells_case_apart]:
        example = listed(map(quoted, apart[0].spellings[0]))
        yield f"Letter case tells values apart in {_names(apart)}, as with {example}."
    merged = [
        f"{' = '.join(map(quoted, group))} in {_name(column)}"
        for column in varied
        if not column.tells_case_apart
        for group in column.spellings
    ]
    if merged:
        yield f"Merged {listed(merged, most=_MOST_NAMED)}. --match-case COLUMN keeps them apart."
    if found := [mark for mark in plan.hints.missing if mark not in plan.wishes.hints.missing]:
        yield f"Took {listed(map(quoted, found))} for a missing value."
    if len(plan.hints.not_missing) > len(plan.wishes.hints.not_missing):
        yield "Took 'NA' for a value, as it stands among regions. --missing NA makes it a gap."


def _converted_cell(column: Column) -> str:
    assert column.as_written is not None
    written = column.as_written
    strays = set(column.words)
    place = next((place for place, word in enumerate(written.words) if word not in strays), None)
    if place is None:
        return "plain"
    return f"{quoted(written.words[place])} is {column.values[written.codes == place][0]:.12g}"


def _gaps(plan: Plan) -> Iterator[str]:
    gappy = plan.gappy_inputs
    ways = []
    if numeric := [column for column in gappy if not column.is_text]:
        ways.append(f"in {_names(numeric)} a gap gets the training rows' median")
    if textual := [column for column in gappy if column.is_text]:
        ways.append(f"in {_names(textual)} a gap is a value of its own")
    if ways:
        yield f"Kept the rows with gaps: {'; '.join(ways)}."
    target = plan.target
    if lines := target.lines[~target.present].tolist():
        sentence = f"Left out {counted(len(lines), 'row')} with no target: {_lines(lines)}."
        marks = [mark for mark in target.gap_marks if mark.isalpha()]
        if target.is_text and marks:
            sentence += f" If {marks[0]} is a class, say --not-missing {marks[0]}."
        yield sentence


def _testing(plan: Plan) -> str:
    if plan.test_share:
        return f"{plan.test_share:.0%} of the rows are held out for testing."
    return "There are too few rows to hold any out for testing."


def _name(column: Column) -> str:
    return excerpt(column.header) if column.header else f"column {column.number}"


def _names(columns: Sequence[Column]) -> str:
    return listed(map(_name, columns), most=_MOST_NAMED)


def _lines(numbers: Sequence[int]) -> str:
    return f"{'lines' if len(numbers) > 1 else 'line'} {listed(numbers)}"
