"""What simpler methods make of the same rows: the mean, a linear fit, and the nearest rows."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Floats
from ..common.numbers import brief
from ..model.dataset import Scaling
from ..model.parts import Rows
from .case import Case

FEWEST_ROWS = 30  # with fewer, noise cannot be told from a pattern
ROWS_FOR_EACH_INPUT = 3
MOST_COMPARED_ROWS = 1500  # comparing every row with every other grows as the square
MOST_FITTED_CELLS = 5_000_000
MOST_FITTED_INPUTS = 1000
LARGEST_NUMBER = 1e100  # squares of larger ones overflow
NEIGHBOURS = 10
# Errors look like noise if the nearest row's are unlike them, and a line explains little of them.
MOST_LIKENESS = 0.25
LEAST_UNEXPLAINED = 0.75


@dataclass(frozen=True)
class Baselines:
    """MSEs, on the test rows where there are enough."""

    mean: float
    linear: float
    neighbours: float
    is_tested: bool

    def words(self) -> str:
        return (
            f"On the {'test' if self.is_tested else 'training'} rows, always answering the mean gives "
            f"{brief(self.mean)}, a linear fit {brief(self.linear)}, "
            f"and averaging the {NEIGHBOURS} nearest rows {brief(self.neighbours)}."
        )


def can_fit(rows: Rows) -> bool:
    is_small = rows.x.size <= MOST_FITTED_CELLS and rows.x.shape[1] <= MOST_FITTED_INPUTS
    return bool(is_small and max(np.abs(rows.x).max(), np.abs(rows.targets).max()) < LARGEST_NUMBER)


def linear_floor(rows: Rows, has_bias: bool, rank: int) -> float:
    """The least MSE of any linear map that passes only `rank` directions, as a narrow layer does."""
    x, targets = rows.x, rows.targets
    if has_bias:
        x = x - x.mean(axis=0)
        targets = targets - targets.mean(axis=0)
    sizes = np.abs(x).max(axis=0)
    x = x / np.where(sizes > 0, sizes, 1.0)
    fitted = x @ np.linalg.lstsq(x, targets, rcond=None)[0]
    lost = np.linalg.svd(fitted, compute_uv=False)[rank:]
    return float((((targets - fitted) ** 2).sum() + (lost**2).sum()) / targets.size)


def _sample(rows: Rows) -> Rows:
    step = -(-len(rows) // MOST_COMPARED_ROWS)
    return Rows(rows.x[::step], rows.targets[::step])


def _has_enough(rows: Rows) -> bool:
    return len(rows) >= max(FEWEST_ROWS, ROWS_FOR_EACH_INPUT * rows.x.shape[1]) and can_fit(rows)


def _nearest(known: Rows, asked: Rows, number: int) -> Floats:
    """For each asked row, the mean target of the nearest known rows. No row is its own neighbour."""
    scaling = Scaling.fitted("standard", known.x, [True])
    known_x = scaling.apply(known.x)
    distances = (known_x**2).sum(axis=1) - 2 * scaling.apply(asked.x) @ known_x.T
    if asked is known:
        np.fill_diagonal(distances, np.inf)
    return np.asarray(known.targets[np.argpartition(distances, number, axis=1)[:, :number]].mean(axis=1))


def baselines_of(case: Case) -> Baselines | None:
    is_tested = case.outcome.test_mse is not None
    data = case.data
    judged = case.scenario.test.answered if is_tested else data
    if not _has_enough(data) or not can_fit(judged):
        return None
    scaling = Scaling.fitted("standard", data.x, [True])
    if not (np.isfinite(scaling.apply(data.x)).all() and np.isfinite(scaling.apply(judged.x)).all()):
        return None
    mean = data.targets.mean(axis=0)
    slopes = np.linalg.lstsq(scaling.apply(data.x), data.targets - mean, rcond=None)[0]
    known = _sample(data)
    asked = _sample(judged) if is_tested else known
    return Baselines(
        mean=float(((judged.targets - mean) ** 2).mean()),
        linear=float(((judged.targets - mean - scaling.apply(judged.x) @ slopes) ** 2).mean()),
        neighbours=float(((asked.targets - _nearest(known, asked, NEIGHBOURS)) ** 2).mean()),
        is_tested=is_tested,
    )


def errors_look_like_noise(case: Case) -> bool:
    rows = _sample(case.data)
    if case.has_diverged or not _has_enough(rows) or not 0 < case.outcome.mse < case.variance:
        return False
    errors = Rows(rows.x, rows.targets - case.end.after.outputs(rows.x))
    size = (errors.targets**2).mean()
    likeness = (errors.targets * _nearest(errors, errors, 1)).mean() / size
    unexplained = linear_floor(errors, True, rows.targets.shape[1]) / size
    return bool(likeness < MOST_LIKENESS and unexplained > LEAST_UNEXPLAINED)
