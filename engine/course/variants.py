"""Each student's own problem: one update of a scenario's network, with pleasant numbers.

A plan is made once, from the scenario alone: how numbers are drawn, and which mistakes must show. A student's
variant is the first good candidate in the stream that the seed and the name begin.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from ..checking.lineup import Saboteur
from ..checking.suspects import Suspect
from ..common.arrays import Floats
from ..common.errors import InputError, counted
from ..files.loading import load
from ..model.lesson import USUAL_DIGITS
from ..model.parts import Source
from ..model.scenario import Scenario
from .candidates import Candidates, Recipe, draw, labels_of, zero_inputs
from .limits import refuse_if_too_large
from .problem_file import as_yaml, problem_keys
from .quality import Examiner
from .roster import usual_form

DIGITS_BY_HAND = 4
MOST_DIGITS_BY_HAND = 12  # beyond these, a float's own rounding would show

_OTHER_RATES = (0.1, 0.5, 2.0)  # where the scenario's own makes steps too small or too large to see
_LARGEST_WEIGHTS = (90, 200, 40)  # in hundredths, in the order in which they are tried
# With fewer numbers to draw, they lie closer together, so that no two students are likely to get the same.
_FEWEST_NUMBERS_BY_SPACING = {10: 9, 5: 6, 1: 0}
_PROBED = 1024  # candidates, to try a recipe
_MOST_PROBED_FOR_MISTAKES = 96
_FEWEST_GOOD = 8  # among those probed; fewer would make the search for each student slow
_NOISE = 1e-6  # a mistake that changes no answer by more makes no difference to this update
_DRAWN = 128  # candidates at a time, for a student
_EXAMINED = 8  # of those at a time, with each mistake
_MOST_DRAWS = 400


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    recipe: Recipe
    examiner: Examiner
    shown: tuple[Suspect, ...]  # the common mistakes that change an answer visibly in every variant
    faint: tuple[Suspect, ...]  # those that change an answer, but in some variants too little to see
    saboteur: Saboteur


def variant_of(scenario: Scenario, seed: int, name: str) -> Scenario:
    return problem_of(variant_keys(scenario, seed, name))


def variant_keys(scenario: Scenario, seed: int, name: str) -> dict[str, Any]:
    plan = plan_of(scenario)
    numbers = _first_good(plan, _random(f"{seed}:{usual_form(name)}"))
    return problem_keys(scenario, numbers, plan.recipe.rate, plan.examiner.problem.digits)


def problem_of(keys: dict[str, Any]) -> Scenario:
    """Its `source.text` is its scenario file."""
    return replace(load(keys), source=Source("problem", text=as_yaml(keys)))


@lru_cache(maxsize=8)
def plan_of(scenario: Scenario) -> Plan:
    refuse_if_too_large(scenario)
    digits = _digits_of(scenario)
    if plan := _best_plan(scenario, digits):
        return plan
    cause = f"No numbers were found that make a good question at {counted(digits, 'decimal')}"
    more = max(digits + 2, DIGITS_BY_HAND)
    if more <= MOST_DIGITS_BY_HAND and _best_plan(scenario, more):
        raise InputError(
            f"{cause}: some answer would look like 0 or like a given number. Use --digits {more}."
        )
    raise InputError(
        f"{cause}: some unit is always saturated or off, or some answer looks like 0 or like a given number. "
        "Use fewer layers, units or rows, or name fewer values under `ask`."
    )


def _digits_of(scenario: Scenario) -> int:
    is_set = scenario.reading is not None and "digits" in scenario.reading.spec.model_fields_set
    if not is_set and scenario.digits == USUAL_DIGITS:
        return DIGITS_BY_HAND
    if scenario.digits > MOST_DIGITS_BY_HAND:
        raise InputError(f"A problem to work by hand may ask for at most {MOST_DIGITS_BY_HAND} decimals.")
    return scenario.digits


def _random(text: str) -> np.random.RandomState:
    # NumPy promises that RandomState, unlike Generator, draws the same numbers in every release.
    return np.random.RandomState(np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u4"))


def _best_plan(scenario: Scenario, digits: int) -> Plan | None:
    """The first in which all the common mistakes show, or else the one in which most do."""
    best = None
    for recipe in _recipes(scenario):
        plan = _tried(scenario, recipe, digits)
        if plan and not plan.faint:
            return plan
        if plan and (best is None or len(plan.faint) < len(best.faint)):
            best = plan
    return best


def _recipes(scenario: Scenario) -> Iterator[Recipe]:
    """The most pleasant first, and with the scenario's own rate before any other."""
    inputs = np.count_nonzero(~zero_inputs(scenario))
    targets = 0 if labels_of(scenario) else len(scenario.layout.outputs)
    numbers = scenario.layout.parameter_count + inputs + targets
    spacings = [spacing for spacing, fewest in _FEWEST_NUMBERS_BY_SPACING.items() if numbers >= fewest]
    own = scenario.train.rate
    rates = dict.fromkeys([own] if scenario.train.is_forward_only else [own, *_OTHER_RATES])
    for rate, has_negatives, spacing, largest in product(rates, (True, False), spacings, _LARGEST_WEIGHTS):
        yield Recipe(rate, spacing, largest, has_negatives)


def _tried(scenario: Scenario, recipe: Recipe, digits: int) -> Plan | None:
    """The plan with this recipe, if enough of its candidates are good."""
    candidates = draw(scenario, recipe, _random("plan"), _PROBED)
    usable = np.flatnonzero(np.isfinite(candidates.x).all(axis=(1, 2)))  # a feature may have no value
    if not len(usable):
        return None
    problem = load(problem_keys(scenario, candidates.take(usable), recipe.rate, digits))
    examiner = Examiner(problem, is_always_zero=np.asarray(~candidates.x.any(axis=(0, 1))))
    sound = np.flatnonzero(examiner.are_sound(candidates))[:_MOST_PROBED_FOR_MISTAKES]
    if len(sound) < _FEWEST_GOOD:
        return None
    mistakes = examiner.mistakes
    saboteur = examiner.saboteur_of(mistakes, len(sound))
    effects = examiner.effects(candidates.take(sound), saboteur, len(mistakes))
    places = _shown_together(effects, examiner.margin)
    shown = tuple(mistakes[place] for place in places)
    matters = np.median(effects, axis=0) > _NOISE
    faint = tuple(each for place, each in enumerate(mistakes) if matters[place] and place not in places)
    return Plan(scenario, recipe, examiner, shown, faint, examiner.saboteur_of(shown, _EXAMINED))


def _shown_together(effects: Floats, margin: float) -> list[int]:
    """The places of as many mistakes as enough candidates show at once, the most often visible first."""
    is_visible = effects > margin
    is_good = np.ones(len(effects), np.bool_)
    places = []
    for place in np.argsort(-is_visible.sum(axis=0), kind="stable").tolist():
        if (is_good & is_visible[:, place]).sum() >= _FEWEST_GOOD:
            is_good &= is_visible[:, place]
            places.append(place)
    return places


def _first_good(plan: Plan, random: np.random.RandomState) -> Candidates:
    examiner = plan.examiner
    for _ in range(_MOST_DRAWS):
        candidates = draw(plan.scenario, plan.recipe, random, _DRAWN)
        sound = np.flatnonzero(examiner.are_sound(candidates))
        for first in range(0, len(sound), _EXAMINED):
            # The saboteur is made for a fixed number of candidates, so a last few are repeated.
            some = candidates.take(np.resize(sound[first : first + _EXAMINED], _EXAMINED))
            effects = examiner.effects(some, plan.saboteur, len(plan.shown))
            good = np.flatnonzero((effects > examiner.margin).all(axis=1))
            if len(good):
                return some.take(good[:1])
    raise InputError("No numbers were found that make a good question. Try another --seed.")
