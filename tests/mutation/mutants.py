"""Draws mutated trainers that run, and whose logs differ from the right one."""

import warnings
from dataclasses import dataclass
from random import Random

import numpy as np

from .logs import draw_form, every_update, numbers_as_written, write_log
from .mutator import Site, mutations
from .running import TRAINERS, draw_steady_run, run

# Sums taken in another order differ by far less than this, even after 20 updates.
FLOAT64_NOISE = 1e-9
# Most changes crash or do nothing. After this many, the kind has none to offer on this problem.
ATTEMPTS_FOR_A_KIND = 25
# Drawing the kind first keeps the many changes of name from swamping the rest.
KIND_WEIGHTS = {"operator": 5, "name": 5, "constant": 2, "call": 2, "axis": 2, "transpose": 2}


@dataclass(frozen=True)
class Case:
    seed: int
    kind: str
    about: str
    scenario: dict
    lines: list
    site: Site | None = None


def records_of(mutation, trainer, problem, right):
    """None if the mutant crashes. An array that changes its shape counts as a crash."""
    try:
        with warnings.catch_warnings(action="ignore"):
            records = run(mutation.train(trainer), problem, len(right))
    except (ArithmeticError, AttributeError, IndexError, NameError, TypeError, ValueError):
        return None
    for record, expected in zip(records, right, strict=True):
        if any(record[name].shape != expected[name].shape for name in expected):
            return None
    return records


def mutant(seed, trainer_name="tuning"):
    random = Random(f"mutant {trainer_name} {seed}")
    trainer = TRAINERS[trainer_name]
    updates = random.randint(3, 20)
    problem, right = draw_steady_run(random, trainer, updates)
    form = draw_form(random, problem)
    right_numbers = numbers_as_written(every_update(right, trainer, problem, form), form)
    while True:
        [kind] = random.choices(list(KIND_WEIGHTS), list(KIND_WEIGHTS.values()))
        candidates = [each for each in mutations(trainer) if each.kind == kind]
        for mutation in random.sample(candidates, min(len(candidates), ATTEMPTS_FOR_A_KIND)):
            records = records_of(mutation, trainer, problem, right)
            if records is None:
                continue
            values = every_update(records, trainer, problem, form)
            gap = np.abs(numbers_as_written(values, form) - right_numbers).max()
            if gap <= FLOAT64_NOISE:
                continue
            about = (
                f"{trainer_name}.py:{mutation.line}  {mutation.before}  ->  {mutation.after}"
                f"  ({form.layout}, {form.number}, off by up to {gap:.2g})"
            )
            site = mutation.site(trainer, problem.depth)
            return Case(seed, kind, about, problem.scenario(updates), write_log(values, form), site)


def mutants(count, trainer="tuning", first_seed=0):
    return (mutant(seed, trainer) for seed in range(first_seed, first_seed + count))
