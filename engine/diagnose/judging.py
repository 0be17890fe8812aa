"""Whether a trial helps, and which of several helps most."""

from dataclasses import dataclass
from functools import cached_property

from .baselines import Baselines, baselines_of, errors_look_like_noise
from .case import Case, Outcome, planned_work
from .rows import Overfitting, clash_floor
from .runner import Trial
from .symptom import Change, Symptom

# The share of the error that may be left, for a change to be worth advising.
HALF = 0.5
TRAINING_SHARE = 0.8
TEST_SHARE = 0.9
TEST_SLACK = 1.05  # a test error within this is no worse
NEAR_FLOOR = 1.2
# A run is as good as its rows allow if it is near the best baseline, and clearly better than the mean.
NEAR_BASELINE = 1.15
BELOW_MEAN = 0.95
FURTHER_CHANGE_COST = 1.15  # each further change must win this much
LONGER_RUN_POWER = 0.1  # and a run ten times as long must win 10^0.1, or a quarter


@dataclass(frozen=True)
class Step:
    symptom: Symptom
    change: Change


@dataclass(frozen=True)
class Remedy:
    """Changes that were tried together. The first step's symptom is one of the original run."""

    steps: tuple[Step, ...]
    trial: Trial

    @property
    def symptom(self) -> Symptom:
        return self.steps[0].symptom


@dataclass(frozen=True)
class Judge:
    """Its figures are worked out when first needed, as a run that has learned needs few of them."""

    case: Case

    @cached_property
    def floor(self) -> float:
        """The MSE that no network can beat."""
        return clash_floor(self.case)

    @cached_property
    def is_noisy(self) -> bool:
        """Whether the errors follow no pattern."""
        return not self.case.has_learned and errors_look_like_noise(self.case)

    @cached_property
    def baselines(self) -> Baselines | None:
        return baselines_of(self.case)

    def is_as_good_as_rows_allow(self, outcome: Outcome) -> bool:
        # The baselines may be weak. Only errors that follow no pattern show that little is left to learn.
        if not self.is_noisy or self.baselines is None:
            return False
        baselines = self.baselines
        is_near_best = outcome.error <= NEAR_BASELINE * min(baselines.linear, baselines.neighbours)
        return is_near_best and outcome.error < BELOW_MEAN * baselines.mean

    @property
    def is_at_floor(self) -> bool:
        return self.case.outcome.mse <= NEAR_FLOOR * self.floor

    def cures(self, trial: Trial) -> bool:
        """Whether it has learned, with at most half the error that can be removed."""
        case, new = self.case, trial.outcome
        has_learned = case.counts_as_learned(new) or new.mse <= NEAR_FLOOR * self.floor
        is_halved = new.mse - self.floor <= HALF * (case.outcome.mse - self.floor)
        return has_learned and is_halved and not case.has_test_gap(new) and self._gains(trial)

    def helps(self, remedy: Remedy) -> bool:
        """Only a cure for overfitting may fit the training rows worse. From another, that is luck."""
        fits_better = remedy.trial.outcome.mse < self.case.outcome.mse
        return self._gains(remedy.trial) and (fits_better or isinstance(remedy.symptom.evidence, Overfitting))

    def _gains(self, trial: Trial) -> bool:
        old, new = self.case.outcome, trial.outcome
        if not new.error < float("inf"):
            return False
        if new.test_mse is not None:
            is_no_worse = new.error <= TEST_SLACK * old.error
            learns_at_last = self.case.counts_as_learned(new) and not self.case.has_learned
            return new.error <= TEST_SHARE * old.error or (learns_at_last and is_no_worse)
        if trial.parameters > self.case.layout.parameter_count:
            # A larger network fits any rows better, noise too, and here no test rows can tell.
            return new.mse <= HALF * old.mse and (not self.is_noisy or self.case.counts_as_learned(new))
        return new.mse <= (HALF if self.is_noisy else TRAINING_SHARE) * old.mse

    def merit(self, remedy: Remedy) -> tuple[bool, float, float]:
        """Sorts the best first: cures by their size and their evidence, then the rest by the error left."""
        if self.cures(remedy.trial):
            return False, len(remedy.steps), remedy.symptom.strength
        error = remedy.trial.outcome.error * FURTHER_CHANGE_COST ** len(remedy.steps)
        longer = max(remedy.trial.work / planned_work(self.case.scenario), 1)
        return True, error * longer**LONGER_RUN_POWER, remedy.symptom.strength
