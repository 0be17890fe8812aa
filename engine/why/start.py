"""Whether other random starts succeed where this one failed."""

import copy
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

from .. import compiler
from ..scenario import Scenario, Uniform
from .case import Case, Finding, Result

SEEDS = 200
MOST_WORK = 1e11  # about a minute


def try_seeds(case: Case, scenario: Scenario, seeds: list[int]) -> list[Result]:
    """Each seed's result, on all cores. A run stops as soon as it has learned."""

    has_ended = threading.Event()

    def progress(label: str) -> None:
        if has_ended.is_set():  # after Ctrl+C, the trials under way must not hold up the exit
            raise CancelledError
        case.progress(label)

    watched = copy.copy(case)
    watched.progress = progress

    def trial(place: int) -> Result:
        reseeded = scenario.with_training(seed=seeds[place])
        return watched.trial(reseeded, f"trying seed {place + 1} of {len(seeds)}", stop_when_good=True)

    compiler.expect(case.work_of(scenario) * len(seeds))
    with ThreadPoolExecutor(compiler.cores()) as pool:
        try:
            return list(pool.map(trial, range(len(seeds))))
        finally:
            has_ended.set()


def unlucky_start(case: Case) -> Finding | None:
    scenario, settings = case.scenario, list[str]()
    if all(layer.activation == "linear" for layer in scenario.layers[:-1]):
        return None  # one boundary or one line: the start does not decide where it ends
    if not scenario.has_random_start:
        layers = [
            replace(b.layer, weights=Uniform.glorot(len(b.sources), b.units)) for b in case.layout.blocks
        ]
        scenario, settings = (
            replace(scenario, layers=tuple(layers)),
            [f"layers.{i + 1}.weights=" for i in range(len(layers))],
        )
    count = int(min(SEEDS, max(MOST_WORK // case.work_of(scenario), 4)))
    seeds = [seed for seed in range(count + 1) if seed != scenario.train.seed][:count]
    results = try_seeds(case, scenario, seeds)
    good = [seed for seed, result in zip(seeds, results, strict=True) if case.is_good(result)]
    for seed in good[:5]:
        result = case.trial(scenario.with_training(seed=seed), f"confirming seed {seed}")
        if case.is_good(result) and result.mse < case.result.mse / 2:
            starts = "random starts" if settings else "other seeds"
            return Finding(
                "unlucky_start",
                f"This start is stuck: {case.standing(case.result)}. Of {count} {starts}, {len(good)} "
                f"({len(good) / count:.0%}) learn it. With seed {seed} {case.standing(result)}.",
                "Start elsewhere",
                (*settings, f"train.seed={seed}"),
                is_minor=bool(settings) or 4 * len(good) < count,
            )
    return None
