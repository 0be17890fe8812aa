"""What was recognised in a script, in words."""

import os
import re
from pathlib import Path

from ..checking.quantities import array_name
from ..common.errors import counted, listed
from ..common.numbers import brief
from ..files.reading.text import printable
from .judgement.findings import Finding
from .judgement.replaying import Array
from .recognition.rows import rows_of
from .recognition.training import SeenTraining
from .tape import Line, Tape

LONGEST_CODE = 200  # characters of a line
_DIGITS = 6
_VARIABLE_INDEX = re.compile(r"\[[^]'\"0-9]")  # as in weights[i], which is each layer's in turn
_LOSSES = {
    "half_squared": "half the squared error",
    "squared": "the squared error",
    "mean_squared": "the mean squared error",
    "cross_entropy": "cross-entropy",
}


def file_name(file: str) -> str:
    """From the present folder, if the file is in or below it."""
    path = Path(file)
    return printable(os.fspath(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def where(line: Line) -> str:
    return f"{file_name(line.file)}, line {line.number}"


def code_at(line: Line, tape: Tape) -> str:
    return f"{where(line)}:  {printable(tape.text_of(line)[:LONGEST_CODE])}".rstrip(": ")


def shape_and_kind(shape: list[int], activations: list[str]) -> str:
    """'a 2-4-1 sigmoid network'."""
    sizes = "-".join(map(str, shape))
    is_said_with_a_vowel = sizes.startswith("8") or shape[0] in (11, 18)
    article = "an" if is_said_with_a_vowel else "a"
    if len(set(activations)) == 1:
        return f"{article} {sizes} {activations[0]} network"
    return f"{article} {sizes} network ({', '.join(activations)})"


def network(training: SeenTraining) -> str:
    return shape_and_kind(training.shape, [plan.output.activation for plan in training.layers])


def found(finding: Finding) -> str:
    parts = [f"Found {network(finding.training)}", f"trained on {_batch(finding.training)}"]
    if not finding.is_rule_known:
        return ", ".join(parts) + "."
    train = finding.rule.scenario.train
    parts.append(f"at the rate {brief(train.rate, _DIGITS)}{' and falling' if finding.rule.paces else ''}")
    extras = [train.rule.title.partition(" ")[0]] if train.rule.scales_steps else []
    momentum = "Nesterov momentum" if train.optimizer == "nesterov" else "momentum"
    settings = {momentum: train.momentum, "decay": train.decay, "an L1 penalty of": train.l1}
    extras += [f"{name} {brief(value, _DIGITS)}" for name, value in settings.items() if value]
    if extras:
        parts.append(f"with {listed(extras)}")
    return ", ".join(parts) + "."


def _batch(training: SeenTraining) -> str:
    rows = len(training.updates[0].x)
    if rows == 1:
        return "one row at a time"
    seen = rows_of(training)
    if len(training.updates) > 1 and len(seen.x) == rows:
        return f"all {rows:,} rows at once"
    return f"{counted(rows, 'row')} at a time"


def objective(finding: Finding) -> str:
    """What the steps follow."""
    scenario = finding.rule.scenario
    if scenario.layout.is_perceptron:
        return "the perceptron rule"
    words = f"the gradient of {_LOSSES[scenario.train.loss]}"
    if len(finding.training.updates[0].x) == 1:
        return words
    return f"{words}, {'averaged' if scenario.train.reduce == 'mean' else 'summed'} over the rows"


def array_names(training: SeenTraining, arrays: list[Array]) -> dict[Array, str]:
    """The script's own, where each has one to itself."""
    own = {each: each.name_in(training) for each in arrays}
    names = list(own.values())
    return {
        each: printable(name)
        if name and names.count(name) == 1 and not _VARIABLE_INDEX.search(name)
        else array_name("weight", *each)
        for each, name in own.items()
    }
