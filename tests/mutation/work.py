"""Correct work, which must never be called wrong, and work not done, which must never agree."""

from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_HALF_UP
from functools import partial
from random import Random

import numpy as np

from .logs import PARAMETERS, Form, draw_form, every_update, logged, write_log
from .mutants import Case
from .problem import draw_problem
from .running import TRAINERS, draw_run, run, start_of
from .student import shortened, work_pages

MOST_UPDATES = 3000
MOST_DIGITS = 17
WAYS_NOT_DONE = ("zeros", "start copied", "network frozen", "layer frozen", "biases frozen")


def some_of(random, values_by_update):
    """The same few names, at every update."""
    names = list(next(iter(values_by_update.values())))
    kept = random.sample(names, random.randint(1, len(names) - 1))
    return {
        update: {name: value for name, value in values.items() if name in kept}
        for update, values in values_by_update.items()
    }


def correct_program(seed, trainer_name="tuning"):
    random = Random(f"program {trainer_name} {seed}")
    trainer = TRAINERS[trainer_name]
    dtype = random.choice([np.float64, np.float32])
    updates = round(MOST_UPDATES ** random.random())
    problem, records = draw_run(random, trainer, updates, dtype)
    form = replace(
        draw_form(random, problem), number=f"%.{random.randint(3, MOST_DIGITS)}{random.choice('fg')}"
    )
    every = min(updates, random.choice([1, 1, 1, 2, 10, 100]))
    values = {
        update: logged(records[update - 1], trainer, problem, form)
        for update in range(every, updates + 1, every)
    }
    extent = random.choice(["all", "all", "some"])
    if extent == "some":
        values = some_of(random, values)
    about = f"{updates} updates, every {every}, {extent} values, {form.layout}, {form.number}"
    return Case(seed, dtype.__name__, about, problem.scenario(updates), write_log(values, form))


def correct_page(seed):
    random = Random(f"hand {seed}")
    updates = random.randint(1, 3)
    decimals = random.randint(2, 6)
    sign = random.choice([1, -1])
    habit = random.choice(["rounds each step", "cuts each step", "rounds what is written"])
    shorten = partial(shortened, decimals=decimals, rounding=ROUND_HALF_UP)
    if habit == "cuts each step":
        shorten = partial(shortened, decimals=decimals, rounding=ROUND_DOWN)
    keep = float if habit == "rounds what is written" else shorten
    pages = None
    while pages is None:
        problem = replace(draw_problem(random, random.choice([1, 2])), batch=1, momentum=0, decay=0)
        try:
            pages = work_pages(problem, updates, keep, sign)
        except (ValueError, ArithmeticError):  # an output shortened to 0 has no logarithm
            continue
    pages = {update: {name: shorten(page[name]) for name in page} for update, page in pages.items()}
    extent = random.choice(["all", "some"])
    if extent == "some":
        pages = some_of(random, pages)
    lines = write_log(pages, Form("typed", f"%.{decimals}f", kinds=(), loss=True))
    about = f"{updates} updates, {decimals} decimals, {extent} values, δ times {sign}"
    return Case(seed, habit, about, problem.scenario(updates), lines)


def not_done(seed, trainer_name="tuning"):
    """Any 85 seeds in a row hold every way at every precision."""
    random = Random(f"not done {trainer_name} {seed}")
    trainer = TRAINERS[trainer_name]
    way = WAYS_NOT_DONE[seed % len(WAYS_NOT_DONE)]
    number = f"%.{seed % MOST_DIGITS + 1}{random.choice('fg')}"
    updates = random.choice([1, 2, 3, random.randint(4, 20)])
    problem, right = draw_run(random, trainer, updates)
    form = Form(random.choice(["arrays", "flat", "csv", "typed"]), number, PARAMETERS, random.random() < 0.5)
    if way == "start copied":
        form = replace(form, loss=False)

    frozen = start_of(trainer, problem)
    if way == "layer frozen":
        layer = random.randint(1, problem.depth)
        frozen = {name: frozen[name] for name in (f"W{layer}", f"b{layer}")}
    if way == "biases frozen":
        frozen = {name: array for name, array in frozen.items() if name.startswith("b")}
    records = run(trainer.train, problem, updates, frozen=frozen)
    if way == "zeros":
        records = [{name: np.zeros_like(value) for name, value in record.items()} for record in records]

    lines = write_log(every_update(records, trainer, problem, form), form)
    about = f"{updates} updates, {form.layout}, {number}"
    if lines == write_log(every_update(right, trainer, problem, form), form):
        about += ", the same text as correct work"
    return Case(seed, way, about, problem.scenario(updates), lines)


def correct_programs(count, trainer="tuning", first_seed=0):
    return (correct_program(seed, trainer) for seed in range(first_seed, first_seed + count))


def correct_by_hand(count, first_seed=0):
    return (correct_page(seed) for seed in range(first_seed, first_seed + count))


def work_not_done(count, trainer="tuning", first_seed=0):
    return (not_done(seed, trainer) for seed in range(first_seed, first_seed + count))
