"""Judges one answer in practice, where all the earlier values were right and are on the screen."""

from typing import Literal, NamedTuple

import numpy as np

from ..checking.claims import Claims
from ..checking.interval import Interval, Numbers
from ..checking.replay import Key, LayerPass, Record
from ..checking.rounding import is_short
from ..checking.suspects import Suspect
from ..common.arrays import Floats
from ..run.timeline import Timeline
from .arithmetic import read_answer
from .exercise import ENOUGH_DIGITS, Exercise, has_enough_digits
from .questions import Question

# A student reads these off the screen, and may work out and round those on the way.
_SHOWN = ("before", "x", "target", "net", "out", "error", "signal", "grad", "m", "v", "weight")
_SHOWN_OF_THE_RULE = ("momentum", "previous_v", "rate")
_ON_THE_WAY = ("unit_loss", "row_loss", "paths", "slope", "total", "m_hat", "v_hat", "step")
_ALWAYS_ASKED = ("out", "signal")

_SMALL = 1e-3  # the screen gives smaller values an exponent
_EXPRESSION_SHARE = 1e-3  # of the result: its operands may have been typed with three digits
_MOST_CHANCE = 0.04  # that a stray answer meets some mistake's value
_EXACT_BONUS = 10  # a short number that is the very same says more than its digits
_MOST_CELLS = 20_000  # weights times rows; above this, trying every mistake would hold up a key

_OTHER_SIGN = {
    "signal": "Some books give δ the other sign. Here it is −∂E/∂net, so the step adds rate × δ × input.",
    "error": "Some books give the error the other sign. Here it is target − out.",
    "grad": "Mind the sign: the gradient points uphill, against the signal.",
}


class Judgement(NamedTuple):
    status: Literal["right", "too_short", "wrong"]
    cause_id: str | None = None
    says: str = ""  # never holds the solution; empty where there is nothing to add


@np.errstate(all="ignore")  # a mistake may overflow
def judge(timeline: Timeline, number: int, question: Question, text: str) -> Judgement:
    """Raises InputError for text that is no answer."""
    answer = read_answer(text)
    exercise = Exercise(timeline, timeline[number], [question])
    typed = exercise.typed([answer])
    record = exercise.part.replayed()
    radius = _radius_from_the_screen(exercise, record)
    step = abs(float(exercise.right[0] - exercise.idle[0]))
    radius = min(radius, step / 2)
    if answer.decimals is None:
        radius += _EXPRESSION_SHARE * step

    if exercise.padded(typed).read_as(exercise.right, True, radius)[0]:
        return Judgement("right")
    is_idle = typed.equal(exercise.idle)[0]
    is_long = has_enough_digits(typed.yours, typed.digit)[0]
    if answer.value and typed.read_as(exercise.right, bool(is_long), radius)[0]:
        if is_idle:
            return Judgement("too_short", None, "At these digits that is the old value. Give more of them.")
        if is_long:
            return Judgement("right")
        return Judgement("too_short", None, f"Give at least {ENOUGH_DIGITS} significant digits.")
    return _wrong(exercise, record, typed, radius)


def _wrong(exercise: Exercise, record: Record, typed: Claims, radius: float) -> Judgement:
    quantity = exercise.quantities[0]
    is_telling = has_enough_digits(typed.yours, typed.digit)[0] or typed.equal(-exercise.right)[0]
    is_telling |= typed.digit[0] <= exercise.digit
    if quantity.kind in _OTHER_SIGN and is_telling and typed.read_as(-exercise.right, True, radius)[0]:
        return Judgement("wrong", "sign_reversed", _OTHER_SIGN[quantity.kind])
    if quantity.kind == "weight" and typed.equal(exercise.idle)[0]:
        return Judgement("wrong", "never_updated", "That is the value before the update. Add its step.")
    is_yes_or_no = quantity.kind == "out" and exercise.scenario.layers[quantity.layer].function.is_threshold
    is_large = exercise.timeline.layout.weights * exercise.scenario.batch > _MOST_CELLS
    if is_yes_or_no or is_large or not typed.yours[0]:
        return Judgement("wrong")
    suspect = _suspect(exercise, record, typed, radius)
    if suspect is None:
        return Judgement("wrong")
    return Judgement("wrong", suspect.id, f"That is what you get if you {suspect.did}. {suspect.fix}")


def _suspect(exercise: Exercise, record: Record, typed: Claims, radius: float) -> Suspect | None:
    """The mistake that gives this answer in this very calculation, unless chance would do as well."""
    saboteur = exercise.catalogue.saboteur
    asked = _key_of(exercise)

    def from_right_values(stage: str, layer: LayerPass, value: Floats) -> Numbers:
        key = stage + layer.phase, layer.number
        if stage in _ALWAYS_ASKED and key != asked and not layer.phase:
            return record[key]
        return saboteur(stage, layer, value)

    values = exercise.mistaken_under(from_right_values)
    gaps = typed.gap(values)[:, 0]
    matches = np.flatnonzero(typed.read_as(values, True, 2 * radius)[:, 0])
    if not len(matches):
        return None
    digit = float(typed.digit[0])
    best = min(matches, key=lambda at: max(gaps[at], digit / 2))
    reach = digit / _EXACT_BONUS if typed.equal(values[best])[0] else max(digit, 2 * gaps[best])
    distance = float(typed.gap(exercise.right)[0])
    offsets = np.abs(values[:, 0] - exercise.right[0])
    rivals = np.unique(np.round(values[(offsets > distance / 2) & (offsets < 2 * distance), 0] / reach))
    # Stray answers of this size spread over half to twice the distance, on either side.
    chance = max(len(rivals), 1) * reach / (3 * distance)
    return exercise.suspects[best] if chance <= _MOST_CHANCE else None


def _key_of(exercise: Exercise) -> Key:
    return exercise.quantities[0].kind, exercise.quantities[0].layer


def _radius_from_the_screen(exercise: Exercise, record: Record) -> float:
    """How far the answer can move when it is worked from the rounded numbers that are shown."""
    asked = _key_of(exercise)
    decimals = exercise.scenario.digits

    def as_on_screen(stage: str, layer: LayerPass, value: Numbers) -> Numbers:
        key = stage + layer.phase, layer.number
        if key == asked or stage not in (*_SHOWN, *_SHOWN_OF_THE_RULE, *_ON_THE_WAY):
            return Interval.of(value)
        right = np.asarray(record[key], np.float64)
        if stage in _ON_THE_WAY:
            return Interval.of(value).widened(_half_of_the_last_digit(right, decimals))
        return Interval(right, _half_of_the_last_digit(right, decimals))

    part = exercise.part
    found = exercise.claims.looked_up(part.replayed(as_on_screen), part.cases)
    radius = float(found.radius[0] + abs(found.middle[0] - exercise.right[0]))
    if asked[0] == "net" and not is_short(exercise.right, exercise.digit)[0]:
        products = len(exercise.timeline.layout.blocks[asked[1]].sources)
        radius += products * exercise.digit / 2
    return radius if np.isfinite(radius) else np.inf


def _half_of_the_last_digit(values: Floats, decimals: int) -> Floats:
    """As `show` rounds. It is 0 for a value that is shown in full."""
    first = np.floor(np.log10(np.where(values == 0, 1.0, np.abs(values))))
    with_a_point = np.minimum(np.maximum(first - 1, 0) - decimals, first)
    with_an_exponent = np.maximum(first - max(decimals - 3, 1), -decimals)
    digit = 10.0 ** np.where(np.abs(values) < _SMALL, np.minimum(with_an_exponent, first - 1), with_a_point)
    return np.where(is_short(values / digit, 1.0), 0.0, digit / 2)
