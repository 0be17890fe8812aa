"""Finds the settings of Adam and its relatives among the numbers that the script uses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from ...checking.rule_mistakes import RULE_MISTAKES
from ...kernel.losses import LOSSES
from ...kernel.memory import USUAL_TUNING
from ..recognition.training import SeenUpdate, first_move
from ..tape import ADDITIONS, constants_in
from .replaying import Array, Rule, compared, shortest

UPDATES_FITTED = 4
_LARGEST_EPS = 1e-3
_LEAST_BETA = 0.5
_MOST_CHOICES = 4
_ROUNDS = 2
_MOST_SEARCHES = 6
_NEAR_THE_LARGEST = 0.7  # a decay moves the steps apart
_SHARE_NEAR = 0.4
_SOUND_VARIANT = "put ε under the square root"
_EXACT = 1e-9
_NEAR = 0.01  # of the steps; only so near can the fine points be told
_FINE_POINTS = ("size", "eps")
_SETTINGS = {"adam": ("beta1", "beta2"), "adamw": ("beta1", "beta2"), "rmsprop": ("alpha",), "adagrad": ()}

Choice = dict[str, Any]


def adaptive_rules(bases: list[Rule], updates: Sequence[SeenUpdate], precision: float) -> Iterator[Rule]:
    first = first_move(updates)
    if not _moves_all_alike(updates[first]):
        return
    updates = updates[: first + UPDATES_FITTED]
    searches = [
        _Search(base.with_training(optimizer=optimizer), updates, precision, array)
        for base, optimizer in product(bases, _SETTINGS)
        for array in base.arrays[:2]
    ]
    searches.sort(key=lambda search: search.promise)
    for search in searches[:_MOST_SEARCHES]:
        yield from search.rules()
        if search.is_exact:
            return


def _moves_all_alike(update: SeenUpdate) -> bool:
    """Their first step is the same for every weight, whatever its gradient."""
    sizes = np.abs(np.concatenate([steps.ravel() for steps in update.steps]))
    sizes = sizes[sizes > 0]
    near = np.count_nonzero(sizes > _NEAR_THE_LARGEST * sizes.max(initial=0))
    return bool(near > 1 and near >= _SHARE_NEAR * len(sizes))


class _Search:
    """Improves one setting at a time, on the output layer: a mistake further back leaves that right."""

    def __init__(self, base: Rule, updates: Sequence[SeenUpdate], precision: float, array: Array) -> None:
        self.array = array
        self.is_exact = False
        self.misfits: dict[tuple[Any, ...], tuple[float, float]] = {}
        self.base = base
        self.updates = updates
        self.precision = precision
        operations = [each for update in updates for each in update.operations]
        factors = list(constants_in(operations, ("mul",)))
        terms = list(constants_in(operations, ADDITIONS))
        train = base.scenario.train
        betas = [value for value in factors if _LEAST_BETA <= value < 1][:_MOST_CHOICES]
        if not betas:  # as in m += (1 − β) × (g − m)
            betas = [round(1 - value, 12) for value in factors if 0 < value < _LEAST_BETA][:_MOST_CHOICES]
        small = [value for value in factors if 0 < value < _LEAST_BETA][: 2 * _MOST_CHOICES]
        rows = len(updates[0].x)
        count = len(_SETTINGS[train.optimizer])
        tunings = list(combinations(sorted(betas), count)) or [(*betas, *betas, 0.0, 0.0)[:count]]
        self.choices: dict[str, list[Any]] = {"betas": tunings}
        losses = [
            name for name, loss in LOSSES.items() if loss.is_cross_entropy == train.objective.is_cross_entropy
        ]
        self.choices |= {
            "decay": [
                0.0,
                *small,
                *(value / rows for value in small if rows > 1),
                *(2 * value for value in small),
            ],
            "mistake": [None, *(each for each in RULE_MISTAKES if each.where(base.scenario, 0))],
            "size": [(loss, reduce) for loss in losses for reduce in ("mean", "sum")],
            "eps": [value for value in terms if 0 < value <= _LARGEST_EPS] or [USUAL_TUNING.eps],
        }
        likeliest = {name: options[0] for name, options in self.choices.items()}
        # A missing bias correction passes for other betas, so those two are tried together.
        pairs = product(tunings, self.choices["mistake"][:2])
        starts = [likeliest | {"betas": betas, "mistake": mistake} for betas, mistake in pairs]
        self.start = min(starts, key=self._misfit)
        self.promise = self._misfit(self.start)[0]

    def rules(self) -> Iterator[Rule]:
        best = self.start
        least, rate = self._misfit(best)
        for name in list(self.choices) * _ROUNDS:
            if name in _FINE_POINTS and least > _NEAR:
                continue
            for option in self.choices[name]:
                if least > _EXACT and option != best[name]:
                    misfit, its_rate = self._misfit(best | {name: option})
                    if misfit < least:
                        least, rate = misfit, its_rate
                        best = best | {name: option}
        self.is_exact = least <= _EXACT
        if not (0 < rate < np.inf and least < _NEAR):
            return
        rate = shortest(rate, max(_EXACT, 1e3 * self.precision))
        rule = self._rule(best).with_training(rate=rate)
        # A mistake that was found on the way is left for the search for causes to name.
        is_sound = best["mistake"] is None or best["mistake"].did == _SOUND_VARIANT
        if not is_sound:
            rule = replace(rule, variants=(), is_shown=least <= _EXACT)
        yield rule
        if best["decay"]:
            yield rule.with_training(decay_biases=True)
        elif self.is_exact:  # a decay may show only in another array
            yield from (rule.with_training(decay=decay) for decay in self.choices["decay"])

    def _rule(self, choice: Choice) -> Rule:
        loss, reduce = choice["size"]
        betas = zip(_SETTINGS[self.base.scenario.train.optimizer], choice["betas"], strict=True)
        tuning = USUAL_TUNING._replace(eps=choice["eps"], **dict(betas))
        rule = self.base.with_training(loss=loss, reduce=reduce, tuning=tuning, decay=choice["decay"])
        if choice["mistake"]:
            return replace(rule, variants=(next(choice["mistake"].suspects(rule.scenario)),))
        return rule

    def _misfit(self, choice: Choice) -> tuple[float, float]:
        """What is left over, as a share of the steps, at the rate that fits best; and that rate."""
        key = tuple(choice.values())
        if key not in self.misfits:
            self.misfits[key] = self._measured(choice)
        return self.misfits[key]

    def _measured(self, choice: Choice) -> tuple[float, float]:
        comparisons = compared(self._rule(choice), self.updates, self.precision)
        array = self.array
        yours = np.concatenate([array.of(each.yours).ravel() for each in comparisons])
        steps = np.concatenate([array.of(each.steps).ravel() for each in comparisons])
        rate = float(yours @ steps / (steps @ steps))
        misfit = float(np.linalg.norm(yours - rate * steps) / np.linalg.norm(yours))
        return (misfit, rate) if np.isfinite(misfit) else (np.inf, 0.0)
