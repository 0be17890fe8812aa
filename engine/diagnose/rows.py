"""Symptoms of the rows: their sizes, order and classes, and how well they stand for the test rows."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats, Integers, without_negative_zero
from ..common.errors import listed
from ..common.numbers import brief
from ..files.reading.tree import as_word
from ..model.parts import Rows
from . import changes
from .case import SMALLEST_GOAL, Case
from .phrases import percent
from .symptom import Change, Evidence, Strength, Symptom

# Inputs are plainly out of scale beyond these, and worth a trial beyond a third of them.
UNEVEN_TIMES = 30
FAR_FROM_ONE_TIMES = 30
OFF_CENTRE_TIMES = 10  # the mean, over the standard deviation
MILDER = 3
FEWEST_SORTED_ROWS = 10
SORTED_LIKENESS = 0.6  # the correlation of each row's targets with the next row's
RARE_SHARE = 0.4  # of the share that each class would have, were they even
# The test error has risen if it ends this far above its lowest, by at least this share of the variance.
RISEN_TIMES = 1.1
RISEN_SHARE = 0.03
APART_TIMES = 1.25  # the test error over the training error
DECAYS = (0.01, 0.001, 0.1)


@dataclass(frozen=True)
class NeverMoves(Evidence):
    id = "never_moves"
    inputs: tuple[str, ...]
    weights: tuple[str, ...]

    def words(self) -> str:
        verb = "is" if len(self.inputs) == 1 else "are"
        return (
            f"{listed(self.inputs)} {verb} 0 on every row, so no error can ever move {listed(self.weights)}."
        )


def never_moves(case: Case) -> Symptom | None:
    layout = case.layout
    silent = np.flatnonzero(~(case.data.x.any(axis=0) | case.scenario.data.x.any(axis=0))).tolist()
    if not silent:
        return None
    units = range(layout.blocks[0].units)
    weights = tuple(layout.weight(0, unit, source).name for source in silent for unit in units)
    return Symptom(NeverMoves(tuple(layout.inputs[source] for source in silent), weights), Strength.PROVEN)


def _clashes(case: Case) -> tuple[Integers, Floats]:
    """Each row's group of rows with equal inputs, and its targets' squared distance from the group's mean."""
    x = without_negative_zero(case.data.x)  # −0 and 0 must have the same bytes
    groups = np.unique(x.view(f"V{x.shape[1] * 8}").ravel(), return_inverse=True)[1]
    means = [np.bincount(groups, column) / np.bincount(groups) for column in case.data.targets.T]
    return groups, (case.data.targets - np.column_stack(means)[groups]) ** 2


def clash_floor(case: Case) -> float:
    """The MSE that rows with equal inputs and different targets force on any network."""
    return float(_clashes(case)[1].mean())


def undisputed_rows(case: Case) -> Rows:
    """The rows that no other contradicts."""
    groups, gaps = _clashes(case)
    is_undisputed = np.bincount(groups, gaps.sum(axis=1))[groups] <= SMALLEST_GOAL
    return Rows(case.data.x[is_undisputed], case.data.targets[is_undisputed])


@dataclass(frozen=True)
class ContradictoryRows(Evidence):
    id = "contradictory_rows"
    rows: tuple[int, ...]
    floor: float
    share: float  # of the run's error

    def words(self) -> str:
        share = f", which is {percent(self.share)} of this run's error" if self.share > 0.001 else ""
        return (
            f"Rows {listed(self.rows)} have the same inputs and different targets. "
            f"No network can get the MSE below {brief(self.floor, 4)}{share}."
        )


def contradictory_rows(case: Case) -> Symptom | None:
    groups, gaps = _clashes(case)
    floor = float(gaps.mean())
    if not floor > case.goal / 2:
        return None
    rows = np.flatnonzero(groups == groups[gaps.sum(axis=1).argmax()]) + 1
    share = floor / max(case.outcome.mse, floor)
    return Symptom(ContradictoryRows(tuple(rows.tolist()), floor, share), Strength.PROVEN)


@dataclass(frozen=True)
class FeatureScales(Evidence):
    id = "feature_scales"
    ranges: tuple[tuple[str, float, float], ...]  # the inputs that stand out, with their lowest and highest

    def words(self) -> str:
        ranges = listed(
            f"{name} runs from {brief(low, 4)} to {brief(high, 4)}" for name, low, high in self.ranges
        )
        return f"{ranges}. One rate suits every weight only when the inputs are near 0 and spread by about 1."


def feature_scales(case: Case) -> Symptom | None:
    x = case.data.x
    used = np.flatnonzero(np.ptp(x, axis=0) > 0)
    if not len(used):
        return None
    sizes = np.abs(x).max(axis=0)
    offsets = np.nan_to_num(np.abs(x.mean(axis=0)) / x.std(axis=0), posinf=0.0)
    large = used[sizes[used].argmax()]
    small = used[sizes[used].argmin()]
    shifted = used[offsets[used].argmax()]
    signs = (
        (sizes[large] / sizes[small] / UNEVEN_TIMES, [large, small]),
        (max(sizes[large], 1 / sizes[large]) / FAR_FROM_ONE_TIMES, [large]),
        (offsets[shifted] / OFF_CENTRE_TIMES, [shifted]),
    )
    excess, columns = next((sign for sign in signs if sign[0] >= 1), max(signs))
    if excess < 1 / MILDER:
        return None
    ranges = tuple((case.layout.inputs[at], float(x[:, at].min()), float(x[:, at].max())) for at in columns)
    fixes = _scalings(case, large)
    strength = Strength.SEEN if excess >= 1 else Strength.LIKELY
    return Symptom(FeatureScales(ranges), strength, fixes) if fixes else None


def _scalings(case: Case, largest: int) -> tuple[Change, ...]:
    scenario = case.scenario
    dataset = scenario.dataset
    fixes = []
    name = scenario.inputs[largest]
    if name in scenario.features:  # computed after the scaling, so that does not reach it
        size = f"{np.abs(case.data.x[:, largest]).max():.1g}"
        formula = as_word(f"({scenario.features[name]}) / {size}")
        fixes.append(Change(f"divide {name} by {brief(float(size))}", (f"features.{name}={formula}",)))
    if dataset is None or dataset.scale == "none":
        key = "data.scale" if dataset and dataset.has_file else "scale"
        fixes.append(Change("scale every input", (f"{key}=standard",)))
    return tuple(fixes)


@dataclass(frozen=True)
class SortedRows(Evidence):
    id = "sorted_rows"
    likeness: float

    def words(self) -> str:
        return (
            f"Like targets come together (a correlation of {brief(self.likeness, 2)} from row to row), "
            "so every epoch ends fitted to its last rows, at the cost of the first."
        )


def sorted_rows(case: Case) -> Symptom | None:
    rows = len(case.data)
    if case.train.order != "fixed" or rows < FEWEST_SORTED_ROWS or case.scenario.batch == rows:
        return None
    centred = case.data.targets - case.data.targets.mean(axis=0)
    likeness = float((centred[1:] * centred[:-1]).sum() / (centred**2).sum())
    if not likeness > SORTED_LIKENESS:
        return None
    fix = Change("shuffle the rows in each epoch", ("train.order=shuffled",))
    return Symptom(SortedRows(likeness), Strength.LIKELY, (fix,))


@dataclass(frozen=True)
class Imbalance(Evidence):
    id = "imbalance"
    rows: int
    rare_rows: int
    rare_right: int

    def words(self) -> str:
        return (
            f"The rarest class has {self.rare_rows:,} of the {self.rows:,} rows, and the network gets "
            f"{self.rare_right:,} of those right. Neglecting it costs little, so accuracy flatters the run."
        )


def imbalance(case: Case) -> Symptom | None:
    layout = case.layout
    targets = case.data.targets
    if layout.class_cut is None or case.has_diverged or not (layout.one_of_many or len(layout.outputs) == 1):
        return None
    classes = targets.argmax(axis=1) if layout.one_of_many else targets[:, 0] > layout.class_cut
    labels, sizes = np.unique(classes, return_counts=True)
    if sizes.min() > RARE_SHARE * len(targets) / len(labels):
        return None
    is_rare = classes == labels[sizes.argmin()]
    are_right = layout.are_right(case.end.after.outputs(case.data.x), targets)
    if not are_right[is_rare].mean() < 0.5 < are_right[~is_rare].mean():
        return None
    evidence = Imbalance(len(targets), int(is_rare.sum()), int(are_right[is_rare].sum()))
    losses = changes.class_loss(case.scenario)
    longer = changes.epochs(10 * case.train.epochs)
    both = (Change(f"{loss.action}, and {longer.action}", loss.settings + longer.settings) for loss in losses)
    fixes = (*losses, longer, *both)
    return Symptom(evidence, Strength.SEEN, fixes)


@dataclass(frozen=True)
class Overfitting(Evidence):
    id = "overfitting"
    best_epoch: int | None  # where the test error has risen since
    mse: tuple[float, float]  # at that epoch, and at the end
    test_mse: tuple[float, float]

    def words(self) -> str:
        if self.best_epoch is None:
            return (
                f"It fits the training rows (MSE {brief(self.mse[1])}) but not "
                f"the test rows (MSE {brief(self.test_mse[1])})."
            )
        return (
            f"After epoch {self.best_epoch:,} the training MSE fell from {brief(self.mse[0])} to "
            f"{brief(self.mse[1])}, while the test MSE rose from {brief(self.test_mse[0])} to "
            f"{brief(self.test_mse[1])}."
        )


def overfitting(case: Case) -> Symptom | None:
    if case.outcome.test_mse is None or case.has_diverged:
        return None
    has_gap = case.has_learned and case.has_test_gap(case.outcome)
    # The history costs thirty passes over the rows, and the end alone often rules a rise out.
    may_have_risen = case.outcome.test_mse > max(RISEN_SHARE * case.variance, APART_TIMES * case.outcome.mse)
    if not (has_gap or may_have_risen) or case.history.test_mse is None:
        return None
    train = case.history.mse
    test = case.history.test_mse
    best = int(test[1:].argmin()) + 1
    risen_above = max(RISEN_TIMES * test[best], test[best] + RISEN_SHARE * case.variance)
    has_risen = may_have_risen and test[-1] > risen_above and train[-1] < train[best]
    if not has_risen and not has_gap:
        return None
    best_epoch = int(case.history.epochs[best]) if has_risen else None
    fixes = [changes.epochs(best_epoch)] if best_epoch else []
    for decay in DECAYS:
        if decay > case.train.decay:
            fixes.append(Change(f"use a decay of {decay:g}", (f"train.decay={decay:g}",)))
    evidence = Overfitting(best_epoch, (train[best], train[-1]), (test[best], test[-1]))
    return Symptom(evidence, Strength.SEEN, tuple(fixes))
