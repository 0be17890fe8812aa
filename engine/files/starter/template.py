"""Writes a plan as a scenario, with each choice as a key that can be changed."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ...common.errors import counted
from ..reading.column import Column
from ..reading.data_file import ColumnFinder, class_names, word_of
from ..saving import path_from
from .plan import Plan
from .sizing import sizing_for

_MOST_LISTED = 100  # inputs. More are listed only if some column is left out.
_TEMPLATE = """\
{decisions}
title: {title}
about: {about}

layers:
  - units: {hidden}  # more units fit more, and overfit sooner
    activation: tanh
  - units: {outputs}
    activation: {activation}

train:
  rate: {rate}
  epochs: {epochs}
  loss: {loss}
  decay: {decay}  # keeps the weights small, against overfitting
  order: shuffled
  seed: 0  # draws the starting weights, the order and the test rows

data:
  file: {file}  # relative to this file
{data}
"""


def scenario_text(plan: Plan, decisions: list[str], path: Path, destination: Path) -> str:
    width = sum(len(column.categories()[0]) + 1 if column.is_text else 1 for column in plan.inputs)
    sizing = sizing_for(plan.rows, width, len(plan.classes), plan.test_share > 0)
    target = plan.target.header or plan.target.label
    return _TEMPLATE.format(
        decisions="\n".join(f"# {decision}" for decision in decisions),
        title=_yaml(path.stem),
        about=_yaml(f"Predicts {target} from {counted(len(plan.inputs), 'column')} of {path.name}."),
        hidden=sizing.hidden,
        outputs=_outputs(plan),
        activation="softmax" if plan.classes else "linear",
        loss="cross_entropy" if plan.classes else "half_squared",
        rate=np.format_float_positional(sizing.rate, trim="-"),
        decay=np.format_float_positional(sizing.decay, trim="-"),
        epochs=sizing.epochs,
        file=_yaml(path_from(destination.parent, path)),
        data="\n".join(f"  {line}" for line in (*_column_keys(plan), *_reading_keys(plan))),
    )


def _outputs(plan: Plan) -> str:
    if plan.classes:
        return _list(class_names(plan.classes))
    name = word_of(plan.target.header)
    return _list([name]) if name and not re.fullmatch(r"h\d+", name) else "1"


def _column_keys(plan: Plan) -> Iterator[str]:
    finder = ColumnFinder(plan.table.columns)

    def references(columns: Iterable[Column]) -> str:
        return _list(map(finder.reference, columns))

    yield f"target: {_yaml(finder.reference(plan.target))}"
    if plan.unfit or len(plan.inputs) <= _MOST_LISTED:
        yield f"inputs: {references(plan.inputs)}"
    if numbered := [column for column in plan.used if column.holds_categories]:
        yield f"categories: {references(numbered)}  # though they look like numbers"
    if varied := plan.in_mixed_case:
        apart = [column for column in varied if column.tells_case_apart]
        yield f"match_case: {references(apart)}  # the columns in which A and a differ"
    if plan.gappy_inputs:
        yield "gaps: fill  # or drop, to leave out the rows that lack an input"
    yield "scale: standard  # or minmax, none; fitted on the training rows"
    if not plan.classes:
        yield "scale_target: true"
    yield f"test: {plan.test_share}"


def _reading_keys(plan: Plan) -> Iterator[str]:
    hints = plan.hints
    if plan.table.layout.sheet:
        yield f"sheet: {_yaml(plan.table.layout.sheet)}"
    if hints.encoding:
        yield f"encoding: {_yaml(hints.encoding)}"
    if hints.header is not None:
        yield f"header: {str(hints.header).lower()}"
    if hints.decimal or plan.table.decimal == "comma":
        yield f"decimal: {hints.decimal or 'comma'}"
    if hints.totals or plan.table.totals:
        yield f"totals: {hints.totals or 'skip'}  # skip or keep the rows that sum up the others"
    if hints.missing:
        yield f"missing: {_list(hints.missing)}"
    if hints.not_missing:
        yield f"not_missing: {_list(hints.not_missing)}"


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_yaml, texts))}]"


def _yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z][\w ./-]*\w|[A-Za-z]|[1-9][0-9]{0,8}", text)
    if is_plain and text.lower() not in ("null", "true", "false"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
