"""A verdict's findings as sentences."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..common.errors import counted, listed, quoted
from ..common.numbers import brief, show
from ..model.scenario import Scenario
from .causes import TO_BE_SURE, Fit
from .claims import Claims
from .marks import FOLLOWS, Marks
from .patterns import Pattern
from .places import Place
from .rounding import Allowance
from .slips import Slips
from .suspects import Suspect
from .verdict import Verdict

MOST_CAUSES = 4
MOST_UNSURE_CAUSES = 3
_SURE_OF_A_COMMON_MISTAKE = TO_BE_SURE - 1  # digits; it is likely to begin with
_MOST_ROWS = 4  # in a heading
_MOST_NAMED = 1000  # values whose names are looked up
# A ratio reads as "1/4 of" if it is that to within float64's noise.
_LARGEST_DENOMINATOR = 1000
_FLOAT64_NOISE = 1e-9


@dataclass(frozen=True)
class Cause:
    id: str
    says: str


def summary(verdict: Verdict) -> str:
    """The verdict in a sentence or two."""
    if first := verdict.first:
        found = causes(verdict)
        explanation = found[0].says if found else where_to_look(verdict)
        return f"First difference: {first.name}. {explanation}"
    return f"Inconclusive: {_doubt(verdict)}" if verdict.doubt else _agreement(verdict)


def _agreement(verdict: Verdict) -> str:
    tally = verdict.tally
    allowed = {
        "only by rounding carried through a hand calculation": tally.counts[Allowance.BY_HAND],
        "only by float32 arithmetic": tally.counts[Allowance.FLOAT32],
    }
    parts = [f"{count:,} {_is(count)} off {reason}" for reason, count in allowed.items() if count]
    exact = tally.compared - sum(allowed.values())
    if parts:
        matching = f"{exact:,} {'matches' if exact == 1 else 'match'} to the digit"
        return f"Agrees: of {counted(tally.compared, 'value')}, {matching}, and {' and '.join(parts)}."
    subject = "your value is" if exact == 1 else f"all {exact:,} values are"
    return f"Agrees: {subject} right to the digits given."


def _is(count: int) -> str:
    return "is" if count == 1 else "are"


def _names(claims: Claims, chosen: np.ndarray | None = None, most: int = 6) -> str:
    places = np.arange(len(claims)) if chosen is None else np.flatnonzero(chosen)
    return listed(dict.fromkeys(claims.name(at) for at in places[:_MOST_NAMED].tolist()), most=most)


_DOUBTS = {
    "copied": ("these are the starting weights. Give the new ones, with enough digits to show the update."),
    "no_new_weights": (
        "your values are right so far, but the only weights are the starting ones. Give the new ones."
    ),
    "unread": (
        "the values that could be read are right, but no weight was among them. Name them W1, b1, W2, b2."
    ),
    "unmoved": "at these digits {names} did not move, so that work cannot be seen. Give more digits.",
    "zeros": "at these digits {names} cannot be told from 0. Give more digits.",
    "untrained": "a network that never learns has these values too. Give more digits, or the weights.",
    "too_short": (
        "these values are too few or too short to show the work. "
        "Give two digits or more of a value that the update changes."
    ),
    "rounding": "rounding along the way could account for {names}, but so could a mistake. {remedy}",
    "drift": (
        "a program's rounding could have carried the run this far by now, but so could a mistake. "
        "Log every parameter at every update."
    ),
    "also_fits": "rounding could account for {names}, but you get the same digits if you {did}. {remedy}",
    "unknown_rows": (
        "your program picks its own rows, and the log leaves out updates, whose rows are therefore unknown. "
        "Log every update, with its rows."
    ),
    "one_batch": (
        "the arithmetic is right, but every update takes the same batch. "
        "If the batch should move on, that is the bug. If it does, log more updates."
    ),
    "tie": (
        "all is right until update {update:,}, where a net is exactly 0 by hand. "
        "In binary arithmetic it may fall on either side, and yours took the other."
    ),
}


def _doubt(verdict: Verdict) -> str:
    assert verdict.doubt
    claims = verdict.doubt.marks.claims
    by_hand = "Give the values in between, or keep more digits."
    return _DOUBTS[verdict.doubt.reason].format(
        names=_names(claims),
        update=claims.update.max(initial=0),
        did=verdict.rival.suspects[0].did if verdict.rival else "",
        remedy=by_hand if verdict.reading.is_by_hand else "Log more digits.",
    )


def notes(verdict: Verdict) -> list[str]:
    """How the numbers were read."""
    source = verdict.marks.claims.source
    reading = verdict.reading
    found = []
    if reading.own_start:
        found.append("The run starts from your line for update 0.")
    if verdict.run.own:
        found.append(_own_batches(verdict))
    if "signal" in reading.negated:
        found.append("Your δ is +∂E/∂net throughout, as many books have it. Here `signal` is −∂E/∂net.")
    if "error" in reading.negated:
        found.append("Your error is out − target throughout. Here `error` is target − out.")
    if source.ignored:
        names = listed(map(quoted, source.ignored))
        verb = "names" if len(source.ignored) == 1 else "name"
        found.append(f"Ignored {names}, which {verb} no value of an update.")
    if source.nulls:
        found.append(f"Passed over {counted(source.nulls, 'missing value')}, which may hide a NaN.")
    return found


def _own_batches(verdict: Verdict) -> str:
    own = verdict.run.own
    scenario = verdict.timeline.scenario
    updates = counted(len(own.adopted), "update") if len(own.adopted) > 1 else f"update {own.adopted[0]:,}"
    sentences = [f"Took your own batch for {updates}, in place of the scenario's."]
    sizes = sorted({len(own.named[update].rows) for update in own.adopted})
    if sizes[-1] != scenario.batch and sizes != [len(scenario.data) % scenario.batch]:
        sentences.append(f"Its size is {listed(sizes, 'or')}, where train.batch is {scenario.batch:,}.")
    if own.foreign:
        sentences.append(
            f"In {counted(own.foreign, 'update')} it holds rows that the scenario does not have."
        )
    if unused := own.unused_rows(scenario):
        sentences.append(f"Your batches never take {unused:,} of the {counted(len(scenario.data), 'row')}.")
    return " ".join(sentences)


def on_own_batch(verdict: Verdict, update: int) -> str:
    """Ends the heading of a calculation."""
    batch = verdict.run.own.at(update)
    if batch is None:
        return ""
    if batch.given:
        return ", on your x and target (their rows count from 1)"
    return f", on your {'row' if len(batch.rows) == 1 else 'rows'} {listed(batch.rows + 1, most=_MOST_ROWS)}"


def causes(verdict: Verdict) -> list[Cause]:
    """The best first."""
    difference = verdict.difference
    if difference is None:
        return []
    if difference.slips:
        return [Cause("slip", _slips(difference.slips))]
    if difference.has_other_start:
        says = (
            "Each later update follows from your line before it, so you began from other weights. "
            "Log them as update 0, or write them into the scenario."
        )
        return [Cause("other_start", says)]
    found: dict[tuple[str, str], Cause] = {}
    common = [fit for fit in difference.fits if all(suspect.is_common for suspect in fit.suspects)]
    for fit in difference.fits:
        if _is_a_rare_twin(fit, common):
            continue
        for suspect in fit.suspects:
            key = suspect.id, suspect.did if suspect.id == "other_convention" else ""
            found.setdefault(key, Cause(suspect.id, _cause(verdict, fit, suspect)))
    return list(found.values())[: MOST_CAUSES if is_sure(verdict) else MOST_UNSURE_CAUSES]


def _is_a_rare_twin(fit: Fit, common: list[Fit]) -> bool:
    """Where a common mistake fits, a rare one in the same place is the same thing put another way."""
    first = fit.suspects[0]
    return not first.is_common and any(first.part == other.suspects[0].part for other in common)


def is_sure(verdict: Verdict) -> bool:
    """With few digits, a cause may fit by chance."""
    fits = verdict.difference.fits if verdict.difference else []
    if not fits:
        return True
    leaders = [fit.suspects[0] for fit in fits]
    is_one_common_mistake = leaders[0].is_common and len({suspect.id for suspect in leaders}) == 1
    needed = _SURE_OF_A_COMMON_MISTAKE if is_one_common_mistake else TO_BE_SURE
    return max(fit.evidence for fit in fits) >= needed


def _cause(verdict: Verdict, fit: Fit, suspect: Suspect) -> str:
    assert verdict.difference and verdict.first
    opening = "You" if is_sure(verdict) else "Perhaps you"
    if suspect.is_narrowed and suspect.blamed is not None:
        opening = f"In layer {suspect.blamed + 1} {opening.lower()}"
    sentences = [f"{opening} {suspect.did}."]
    sentences += [
        f"This fits together with a second cause: you {other.did}."
        for other in fit.suspects
        if other is not suspect
    ]
    at = _place_in(fit.claims, verdict.marks)
    if fit.extent == "first_update":
        sentences.append("This reproduces the first wrong update, but not those after it.")
    elif fit.extent == "some":
        explained = _names(fit.claims, fit.digits > 0)
        sentences.append(
            f"This reproduces your {explained}, but not your {_names(fit.claims, ~fit.is_near)}."
        )
    elif not is_sure(verdict) and at is not None:
        sentences.append(f"Then {verdict.first.name} is {brief(fit.values[at] * fit.claims.sign[at], 6)}.")
    return " ".join([*sentences, suspect.fix])


def _place_in(claims: Claims, marks: Marks) -> int | None:
    """Where the first wrong value stands among other claims."""
    at = int(marks.is_wrong.argmax())
    own = marks.claims
    same = np.flatnonzero(
        (claims.line == own.line[at]) & (claims.column == own.column[at]) & (claims.item == own.item[at])
    )
    return int(same[0]) if len(same) else None


def _slips(slips: Slips) -> str:
    looks = {"sign": " (its sign)", "digit": " (one digit)", "swap": " (two digits swapped)", None: ""}
    is_spread = len({value.update for value, _ in slips.values}) > 1
    names = listed(
        f"{value.name}{f' of update {value.update:,}' if is_spread else ''}{looks[kind]}"
        for value, kind in slips.values
    )
    is_one = len(slips.values) == 1
    sentence = f"One slip at {names}" if is_one else f"Slips at {names}"
    if slips.followers:
        verb = "follows" if slips.followers == 1 else "follow"
        sentence += f"; {counted(slips.followers, 'value')} {verb} from {'it' if is_one else 'them'}"
    return f"{sentence}. The rest of your working is right, so redo that arithmetic."


def pattern(scenario: Scenario, found: Pattern) -> str:
    block = scenario.layout.blocks[found.layer]
    step = "gradient" if found.kind == "grad" else "step"
    if found.shape == "multiple" or found.ratio == -1:
        return _multiple(scenario, found, step)
    names = block.layer.units if found.shape == "some_units" else block.sources
    right_ones = listed(names[place] for place in found.right_ones)
    return {
        "right": "right",
        "unseen": "too few digits to show its " + step,
        "follows": "follows from your earlier values",
        "never_moved": "all 0" if found.kind != "weight" else "never moved",
        "zero": "all 0",
        "should_stay": "moved, where it should stay",
        "not_finite": "not a finite number",
        "transposed": f"the right {step}, transposed",
        "same_for_units": f"the same {step} for every unit",
        "some_units": f"right only for {right_ones}",
        "some_inputs": f"right only from {right_ones}",
        "multiple_by_unit": f"each unit's {step}s are off by one factor, as from a wrong signal",
        "multiple_by_input": f"the {step}s from each input are off by one factor, as from a wrong input",
        "differs": "wrong, in no simple pattern"
        if found.ratio is None
        else f"{brief(found.ratio, 4)} times the right {step}",
    }[found.shape]


def _multiple(scenario: Scenario, found: Pattern, step: str) -> str:
    assert found.ratio is not None
    size = abs(found.ratio)
    if found.ratio == -1:
        return f"the right {step} with the wrong sign"
    inverse = Fraction(1 / size).limit_denominator(_LARGEST_DENOMINATOR)
    is_a_share = size < 1 and inverse.denominator == 1 and abs(size * inverse - 1) < _FLOAT64_NOISE
    words = f"1/{inverse} of the right {step}" if is_a_share else f"{brief(size, 6)} times the right {step}"
    if found.ratio < 0:
        words += ", with the wrong sign"
    if found.meaning == "rate":
        verb = "multiplied" if size == scenario.train.rate else "divided"
        return f"{words}, as if {verb} by the rate once more"
    meanings = {
        "batch": "the batch size",
        "batch_squared": "the batch size squared",
        "rows": "the number of rows",
        "inputs": "the layer's number of inputs",
        "units": "the layer's number of units",
    }
    if not found.meaning:
        return words
    return f"{words}, and {show(round(max(size, 1 / size)))} is {meanings[found.meaning]}"


def where_to_look(verdict: Verdict) -> str:
    assert verdict.difference
    place = verdict.difference.place
    tally = verdict.tally
    if place.part == "loss":
        if tally.wrong_beyond_losses is not None:
            return f"Only the loss differs until update {tally.wrong_beyond_losses:,}, where other values do."
        if tally.has_weights and any(each.shape == "right" for each in verdict.patterns):
            return "Your weights agree: only the loss that you give differs."
        return "Only the loss differs. The weights would show whether the update is right."
    if place.ratio is not None:
        return (
            f"Every step is {brief(place.ratio, 6)} times the right one: "
            "look at the rate, the momentum, and any factor in the output's signal."
        )
    if place.part in ("forward", "rows"):
        return _look_at(place)
    return f"{_right_layers(verdict)} {_look_at(place)}".strip() or "No known cause reproduces your numbers."


def _right_layers(verdict: Verdict) -> str:
    layers = {each.layer for each in verdict.patterns if each.shape == "right"}
    right = sorted(layers - {each.layer for each in verdict.patterns if each.is_wrong})
    return layers_are_right(right) if len(verdict.timeline.scenario.layers) > 1 else ""


def layers_are_right(layers: list[int]) -> str:
    """Empty if there are none."""
    if not layers:
        return ""
    numbers = listed(layer + 1 for layer in layers)
    return f"Layer {numbers} is right." if len(layers) == 1 else f"Layers {numbers} are right."


def _look_at(place: Place) -> str:
    layer = "" if place.layer is None else f" of layer {place.layer + 1}"
    return {
        "rows": "Look at the rows and the weights that this update starts from: they are not the scenario's.",
        "forward": f"Look at the forward pass{layer}: what goes into it, the nets and the activation.",
        "signal": f"Look at the signal{layer or 's'}: what comes back, and the slope.",
        "weights": f"Look at the gradient and the update of the weights{layer}.",
        "biases": f"Look at the gradient and the update of the biases{layer}.",
        "step": f"Look at the update{layer}: how the gradients are scaled, applied and stored.",
        None: f"Look at layer {place.layer + 1} first." if place.layer is not None else "",
    }.get(place.part, "")


def count_of_wrong(verdict: Verdict) -> str:
    marks = verdict.marks
    wrong = int(np.count_nonzero(marks.is_wrong))
    followers = int(np.count_nonzero(marks.status == FOLLOWS))
    sentence = f"At update {marks.claims.update[0]:,}, "
    sentence += f"{wrong:,} of {counted(len(marks), 'value')} {_is(wrong)} wrong"
    if followers:
        sentence += f", and {followers:,} {'follows' if followers == 1 else 'follow'} from your earlier ones"
    return sentence
