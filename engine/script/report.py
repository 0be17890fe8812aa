"""A script's verdict as text to read, and as JSON."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

import numpy as np

from ..checking.quantities import array_name
from ..checking.report import WIDTH
from ..checking.wording import Cause, layers_are_right
from ..common.arrays import without_negative_zero
from ..common.errors import counted, listed
from ..common.formulas import as_written
from ..common.numbers import brief, show, to_digits
from ..files.reading.text import printable
from ..model.scenario import Scenario
from . import describing, refusing
from .blame import Blame
from .judgement.findings import Agrees, CannotTell, Differs, Finding, Inconclusive
from .judgement.remarks import has_targets_out_of_range, other_loss_at
from .judgement.replaying import NEARLY, Array, Comparison
from .verdict import ScriptVerdict

MOST_CAUSES = 3
MOST_VALUES = 200
_PARTS = {"net": "forward", "out": "forward", "back": "signal", "slope": "signal", "signal": "signal"}
_MEANINGS = {"back": "what comes back", "slope": "the slope", "signal": "signal", "grad": "grad"}
_UNKNOWN_CAUSES = {
    "back": "It should be what comes back to layer {layer}: {back}.",
    "slope": "It should be the slope of {activation}, {slope}.",
    "signal": "It should be what comes back to layer {layer}, times the slope of {activation}, {slope}.",
    "grad": "It should be layer {layer}'s signal{times}, summed over the rows.",
    "weight": "Its step should be the rate times layer {layer}'s signal{times}.",
}


def lines(verdict: ScriptVerdict) -> Iterator[str]:
    finding = verdict.finding
    if isinstance(finding, CannotTell):
        yield from str(refusing.cannot_tell(verdict.watched, finding)).split("\n")
        return
    yield describing.found(finding)
    if isinstance(finding, Differs) and verdict.blame:
        yield from _difference(verdict, finding, verdict.blame)
    else:
        yield from wrap(summary(verdict), WIDTH)
    for note in _notes(verdict):
        yield from ("", *wrap(note, WIDTH))


def of_a_scenario(verdict: ScriptVerdict, scenario: Scenario) -> Iterator[str]:
    """What `new` says of the scenario that it wrote."""
    yield describing.found(verdict.finding)
    yield from wrap(scenario.about, WIDTH)
    if blame := verdict.blame:
        where = describing.where(blame.line)
        yield f"The scenario trains as it should. The script goes wrong at {where}."


def _difference(verdict: ScriptVerdict, finding: Differs, blame: Blame) -> Iterator[str]:
    tape = verdict.watched.tape
    yield code(verdict)
    yield from wrap(summary(verdict), WIDTH)
    yield ""
    yours, correct = shown_values(blame)
    yield f"  {item_name(blame)}  yours {yours}  correct {correct}"
    for line in blame.other_lines:
        yield f"  See also {describing.code_at(line, tape)}"
    for cause in causes(finding)[1:]:
        yield from ("", *wrap(f"This gives the same numbers: {cause.says}", WIDTH))
    yield from ("", f"Your step in each array, at update {finding.update + 1:,}:")
    names = describing.array_names(finding.training, finding.rule.arrays)
    width = max(map(len, names.values()))
    for array, name in names.items():
        yield f"  {name:<{width}}  {_pattern(finding.comparisons[finding.update], array)}"


def item_name(blame: Blame) -> str:
    index = f"[{', '.join(map(str, blame.index))}]" if blame.index else ""
    return printable(blame.name) + index


def meaning(blame: Blame) -> str:
    """What the value is in the screen's words, where that is not the calculation's own result."""
    words = _MEANINGS.get(blame.role, "")
    if not np.isclose(blame.scale, 1):
        return f"{brief(blame.scale, 6)} × {words}"
    return words if blame.role in ("back", "slope") else ""


def code(verdict: ScriptVerdict) -> str:
    return describing.code_at(verdict.blame.line, verdict.watched.tape) if verdict.blame else ""


def shown_values(blame: Blame) -> tuple[str, str]:
    """With enough digits to tell them apart."""
    pairs = [(show(blame.yours, digits), show(blame.correct, digits)) for digits in range(9, 18)]
    return next((pair for pair in pairs if pair[0][:-1] != pair[1][:-1]), pairs[0])


def summary(verdict: ScriptVerdict) -> str:
    finding = verdict.finding
    updates = counted(len(finding.comparisons), "update")
    if isinstance(finding, Differs) and verdict.blame:
        name = printable(verdict.blame.name)
        first = f"{name} is the first wrong value, at update {finding.update + 1:,}"
        opening = " ".join(filter(None, [_right_layers(finding), first]))
        if finding.causes:
            rest = "" if finding.explains_all else " That does not explain the layers before it."
            return f"{opening}: you {finding.causes[0].did}. {finding.causes[0].fix}{rest}"
        return f"{opening}. {_what_it_should_be(finding)}"
    if isinstance(finding, Inconclusive):
        if not finding.unseen:
            return f"Inconclusive: too few numbers moved in {updates} to tell a right step from a wrong one."
        names = listed(
            describing.array_names(finding.training, finding.rule.arrays)[each] for each in finding.unseen
        )
        return (
            "Inconclusive: all is right so far, "
            f"but in {updates} the right step of {names} was 0 or all but 0, so that "
            "work cannot be seen. Look for weights that start at 0, and for units that are dead or saturated."
        )
    if isinstance(finding, Agrees):
        digits = "" if finding.is_exact else ", to five digits or more"
        watched = "its first update" if len(finding.comparisons) == 1 else f"its first {updates}"
        return f"Agrees: in {watched} every step follows {describing.objective(finding)}{digits}."
    return "Cannot tell whether its steps are right."


def _right_layers(finding: Differs) -> str:
    if finding.culprit.role in ("net", "out"):
        return ""
    comparison = finding.comparisons[finding.update]
    arrays = finding.rule.arrays
    wrong = {each.layer for each in arrays if not comparison.is_right(each)}
    seen = {each.layer for each in arrays if comparison.clear_steps(each)}
    return layers_are_right(sorted(seen - wrong))


def _what_it_should_be(finding: Differs) -> str:
    culprit = finding.culprit
    layers = finding.rule.scenario.layers
    layer = layers[culprit.array.layer]
    is_output = layer is layers[-1]
    ratio = finding.comparisons[finding.update].ratio(culprit.array)
    if finding.rule.scenario.train.rule.scales_steps and culprit.role == "weight":
        return "Other arrays follow the optimiser, so look at what goes into this one's m and v."
    if layer.function.is_threshold:
        factor = "" if culprit.array.is_bias else ", times its input"
        return f"Its step should be the rate times the error{factor}."
    if ratio and culprit.yours.size > 1:
        return f"It makes the step {_multiple(ratio)}."
    if (
        is_output
        and culprit.role == "signal"
        and (layer.function.sums_to_one or finding.rule.scenario.train.objective.is_cross_entropy)
    ):
        return "With cross-entropy it should be the output less the target."
    return _UNKNOWN_CAUSES[culprit.role].format(
        layer=culprit.array.layer + 1,
        activation=layer.activation,
        slope=as_written(layer.function.slope),
        back="the error" if is_output else "the next layer's signal, through that layer's weights",
        times="" if culprit.array.is_bias else " times its inputs",
    )


def causes(finding: Finding) -> list[Cause]:
    """The best first. Beside a common mistake, a rare one that fits is the same thing put another way."""
    suspects = finding.causes if isinstance(finding, Differs) else []
    found: dict[str, Cause] = {}
    for suspect in suspects:
        if suspect.is_common or not found:
            found.setdefault(suspect.id, Cause(suspect.id, f"You {suspect.did}. {suspect.fix}"))
    return list(found.values())[:MOST_CAUSES]


def _pattern(comparison: Comparison, array: Array) -> str:
    if comparison.is_right(array):
        return "right" if comparison.clear_steps(array) else "right, but 0 or all but 0"
    if not array.of(comparison.yours).any():
        return "never moved"
    ratio = comparison.ratio(array)
    return "wrong" if ratio is None else _multiple(ratio)


def _multiple(ratio: float) -> str:
    if np.isclose(ratio, -1):
        return "the right one with the wrong sign"
    digits = 6 if abs(ratio - 1) > 100 * NEARLY else 10
    return f"{brief(ratio, digits)} times the right one"


def _notes(verdict: ScriptVerdict) -> Iterator[str]:
    finding = verdict.finding
    for variant in finding.rule.variants:
        yield f"You {variant.did}. That is sound, but not the usual form. {variant.fix}"
    if isinstance(finding, Agrees) and any(plan.output.gain < 0 for plan in finding.training.layers):
        yield "An activation takes −net in place of net. Your steps allow for that."
    is_a_frozen_bias = isinstance(finding, Differs) and finding.culprit.array.is_bias and finding.explains_all
    if is_a_frozen_bias and [cause.id for cause in causes(finding)][:1] == ["never_updated"]:
        yield "Some tutorials leave the biases alone on purpose. If you did too, nothing else is wrong."
    names = {name for plan in finding.training.layers for name in (plan.weights_name, plan.bias_name) if name}
    if isinstance(finding, Agrees) and (others := verdict.watched.tape.unreached_steps(names)):
        yield (
            f"Only its first run was watched. The update at {describing.where(others[0])} "
            "had not run yet, so it is not checked."
        )
    if isinstance(finding, Agrees) and (measuring := other_loss_at(finding)):
        is_cross_entropy = finding.rule.scenario.train.objective.is_cross_entropy
        loss, remedy = ("squared error", "needs") if is_cross_entropy else ("cross-entropy", "must not have")
        yield (
            f"At {describing.where(measuring.place.line)}, you measure {loss}. If you mean to minimise that, "
            f"the output's signal {remedy} the slope."
        )
    if has_targets_out_of_range(finding):
        function = finding.rule.scenario.layers[-1].function
        yield f"Some targets lie outside the range of {function.name}, so no output can reach them."
    ending = verdict.watched.ending
    if ending.how == "crashed" and ending.lines:
        says = printable(ending.says.partition("\n")[0][: describing.LONGEST_CODE])
        yield f"Later the script crashed, at {describing.where(ending.lines[0])}: {says}"


def as_json(verdict: ScriptVerdict) -> dict[str, Any]:
    finding = verdict.finding
    blame = verdict.blame
    training = finding.training
    train = finding.rule.scenario.train
    number = finding.update if isinstance(finding, Differs) else 0
    comparison = finding.comparisons[number]
    settings = {"rate": train.rate, "loss": train.loss, "reduce": train.reduce, "optimizer": train.optimizer}
    settings |= {"momentum": train.momentum, "decay": train.decay}
    first = blame and {
        "update": number + 1,
        "name": blame.name,
        "index": list(blame.index),
        "yours": blame.yours,
        "correct": blame.correct,
        "file": describing.file_name(blame.line.file),
        "line": blame.line.number,
        "code": verdict.watched.tape.text_of(blame.line),
    }
    return {
        "verdict": verdict.verdict,
        "agrees": verdict.verdict == "agrees",
        "network": {
            "shape": training.shape,
            "activations": [plan.output.activation for plan in training.layers],
        },
        "train": {"batch": len(training.updates[0].x)} | (settings if finding.is_rule_known else {}),
        "first_difference": first,
        "causes": [{"id": cause.id, "says": cause.says} for cause in causes(finding)],
        "patterns": [
            {
                "name": array_name("weight", *array),
                "ratio": _ratio(comparison, array),
                "says": _pattern(comparison, array),
            }
            for array in finding.rule.arrays
        ],
        "look_at": _look_at(finding),
        "values": list(_values(finding, comparison)),
        "compared": len(finding.comparisons)
        * sum(array.of(comparison.yours).size for array in finding.rule.arrays),
        "says": " ".join([describing.found(finding), summary(verdict), *_notes(verdict)]),
    }


def _ratio(comparison: Comparison, array: Array) -> float | None:
    if comparison.is_right(array):
        return 1.0
    ratio = comparison.ratio(array)
    return ratio if ratio is None else without_negative_zero(to_digits(ratio, 10))


def _look_at(finding: Finding) -> dict[str, Any] | None:
    if not isinstance(finding, Differs):
        return None
    culprit = finding.culprit
    part = _PARTS.get(culprit.role, "biases" if culprit.array.is_bias else "weights")
    return {"layer": culprit.array.layer + 1, "part": part}


def _values(finding: Finding, comparison: Comparison) -> Iterator[dict[str, Any]]:
    """The new parameters, under the scenario's names."""
    layout = finding.rule.scenario.layout
    update = comparison.update
    for array in finding.rule.arrays:
        yours = array.of(update.after)
        correct = comparison.right_after(array)
        allowed = comparison.tolerance(array) + (
            NEARLY * np.abs(array.of(comparison.yours)).max() if isinstance(finding, Agrees) else 0
        )
        for unit, source in list(np.ndindex(yours.T.shape))[:MOST_VALUES]:
            parameter = array.parameter(layout, source, unit)
            is_right = abs(yours[source, unit] - correct[source, unit]) <= allowed[source, unit]
            yield {
                "name": parameter.name if parameter else "",
                "yours": float(yours[source, unit]),
                "correct": float(correct[source, unit]),
                "status": "right" if is_right else "wrong",
            }
