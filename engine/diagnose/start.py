"""Symptoms of the starting weights: alike, too small, too large, or merely unlucky."""

from dataclasses import dataclass

import numpy as np

from ..common.errors import listed
from ..common.numbers import brief
from ..kernel import compiler
from ..kernel import memory as cells
from ..model.parts import Uniform
from ..model.scenario import Scenario
from ..run.machine import Machine, Snapshot, update_work
from . import changes
from .case import Case, Outcome, Progress, planned_work
from .phrases import percent
from .runner import on_all_cores
from .symptom import Change, Evidence, Strength, Symptom

# Against the size of the default start.
SMALL_SHARE = 0.15
LARGE_TIMES = 4
SEEDS_TRIED = 4
SEEDS_SURVEYED = 200
FEWEST_SURVEYED = 10
SURVEY_WORK = 3e9  # about a second
LOOKS = 8  # how often a surveyed run is measured, so that it can stop once it has learned
WORK_BETWEEN_LOOKS = 1e8  # at most, so that it can be given up


def _sizes(case: Case) -> list[tuple[float, float]]:
    """For each layer, the root mean square of its starting weights and of the default ones."""
    start = case.timeline[0].section("weight")
    return [
        (
            float(np.sqrt((block.matrix(start)[:-1] ** 2).mean())),
            Uniform.glorot(len(block.sources), block.units).high / 3**0.5,
        )
        for block in case.layout.blocks
    ]


def small_layers(case: Case) -> list[int]:
    return [
        place
        for place, (size, usual) in enumerate(_sizes(case))
        if size < SMALL_SHARE * usual and not changes.has_default_weights(case.scenario, place)
    ]


@dataclass(frozen=True)
class SymmetricUnits(Evidence):
    id = "symmetric_units"
    units: tuple[str, ...]

    def words(self) -> str:
        return (
            f"{listed(self.units)} start with the same weights, get the same updates and end the same, "
            "so they work as one unit."
        )


def symmetric_units(case: Case) -> Symptom | None:
    start = case.timeline[0].section("weight")
    end = start if case.has_diverged else case.end.section("weight")
    for place, block in enumerate(case.layout.blocks[:-1]):
        both = np.vstack([block.matrix(start), block.matrix(end)])
        groups = np.unique(both, axis=1, return_inverse=True)[1].ravel()
        same = np.flatnonzero(groups == np.bincount(groups).argmax())
        if len(same) > 1:
            evidence = SymmetricUnits(tuple(block.layer.units[unit] for unit in same))
            fixes = changes.default_start(
                case.scenario, range(place, len(case.layout.blocks)), biases_too=False
            )
            return Symptom(evidence, Strength.LIKELY if case.has_diverged else Strength.SEEN, fixes)
    return None


@dataclass(frozen=True)
class WeightsTooSmall(Evidence):
    id = "weights_too_small"
    layer: int
    size: float
    usual: float

    def words(self) -> str:
        return (
            f"The weights start too small: about {brief(self.size, 2)} in layer {self.layer + 1}, where "
            f"{brief(self.usual, 2)} is usual. "
            "They shrink the outputs going forward, and the signals coming back."
        )


def weights_too_small(case: Case) -> Symptom | None:
    places = small_layers(case)
    if not places or len(case.scenario.layers) == 1 or symmetric_units(case):
        return None
    evidence = WeightsTooSmall(places[0], *_sizes(case)[places[0]])
    fixes = changes.default_start(case.scenario, places, biases_too=False)
    # One small layer soon grows. Several keep each other small.
    return Symptom(evidence, Strength.SEEN if len(places) > 1 else Strength.LIKELY, fixes)


@dataclass(frozen=True)
class WeightsTooLarge(Evidence):
    id = "weights_too_large"
    layer: int
    size: float
    usual: float

    def words(self) -> str:
        return (
            f"The weights start too large: about {brief(self.size, 2)} in layer {self.layer + 1}, where "
            f"{brief(self.usual, 2)} is usual. So the nets start far from 0."
        )


def weights_too_large(case: Case) -> Symptom | None:
    sizes = _sizes(case)
    places = [place for place, (size, usual) in enumerate(sizes) if size > LARGE_TIMES * usual]
    if not places:
        return None
    evidence = WeightsTooLarge(places[0], *sizes[places[0]])
    return Symptom(evidence, Strength.SEEN, changes.default_start(case.scenario, places))


@dataclass(frozen=True)
class UnluckyStart(Evidence):
    id = "unlucky_start"
    surveyed: int = 0  # other seeds
    learned: int = 0

    def words(self) -> str:
        text = "Where it ends depends on its start."
        if self.learned:
            share = percent(self.learned / self.surveyed)
            text += f" Of {self.surveyed} other seeds, {self.learned} ({share}) learn it."
        return text


def _other_seeds(scenario: Scenario, number: int) -> list[int]:
    return [seed for seed in range(number + 1) if seed != scenario.train.seed][:number]


def _can_reseed(case: Case) -> bool:
    # Where the seed also draws the test rows, another seed would set another task.
    draws_rows = case.scenario.dataset is not None and case.scenario.dataset.test_share > 0
    return case.has_bent_hidden_layer and case.scenario.has_random_start and not draws_rows


def unlucky_start(case: Case) -> Symptom | None:
    if not case.has_bent_hidden_layer:
        return None  # one boundary or one line: the start does not decide where it ends
    fixes = changes.default_start(case.scenario, range(len(case.scenario.layers)))
    if _can_reseed(case) and not case.has_diverged:
        seeds = _other_seeds(case.scenario, SEEDS_TRIED)
        fixes += tuple(Change(f"start from seed {seed}", (f"train.seed={seed}",)) for seed in seeds)
    return Symptom(UnluckyStart(), Strength.GUESS, fixes) if fixes else None


def survey_of_seeds(case: Case) -> UnluckyStart:
    number = min(SEEDS_SURVEYED, int(SURVEY_WORK // planned_work(case.scenario)))
    if number < FEWEST_SURVEYED or not _can_reseed(case):
        return UnluckyStart()
    return UnluckyStart(number, sum(try_seeds(case, case.scenario, _other_seeds(case.scenario, number))))


def try_seeds(case: Case, scenario: Scenario, seeds: list[int]) -> list[bool]:
    """Whether each seed learns at some point of its run. These runs are counted, and never advised."""
    planned = scenario.planned_updates
    stride = max(min(planned // LOOKS, int(WORK_BETWEEN_LOOKS // update_work(scenario))), 1)

    def learns(seed: int, progress: Progress) -> bool:
        machine = Machine(scenario.with_training(seed=seed)).start()
        while machine.done < planned:
            progress(f"Trying seed {seed}")
            machine.advance(min(machine.done + stride, planned))
            network = machine.eras.following(machine.done - 1).network
            totals = Snapshot(case.layout, network, machine.memory.weight).measure(cells.ALL_ROWS)
            accuracy = None if case.layout.class_cut is None else totals[cells.ACCURACY]
            if case.counts_as_learned(Outcome(totals[cells.MSE], accuracy)):
                return True
        return False

    compiler.expect(planned_work(scenario) * len(seeds))
    return on_all_cores(learns, seeds, case.progress)
