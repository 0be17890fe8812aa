"""`new` with no options, against logistic or ridge regression, on the folder $DELTASTEP_TABLES"""

import os
import warnings
from pathlib import Path

import numpy as np

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.files.starter import Wishes, for_data
from deltastep.engine.files.starter.plan import plan_for

from .tools import report

SEEDS = range(10)
ALLOWED = 0.02  # how far the network's score may be below the regression's
ANSWERS = "targets.txt"  # optional, with lines of `FILE COLUMN`: the target that each file is known for


def scores(scenario) -> tuple[float, float]:
    """The network's and the regression's score on the same test rows: accuracy, or R²."""
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.metrics import r2_score

    data, test = scenario.data, scenario.test
    outputs = Timeline(scenario)[-1].after.outputs(test.x)
    if not scenario.dataset.classes:
        ridge = Ridge().fit(data.x, data.targets)
        return r2_score(test.targets, outputs), ridge.score(test.x, test.targets)
    wanted = test.targets.argmax(axis=1)
    logistic = LogisticRegression(max_iter=1000).fit(data.x, data.targets.argmax(axis=1))
    return np.mean(outputs.argmax(axis=1) == wanted), logistic.score(test.x, wanted)


def mean_scores(path: Path, folder: Path) -> tuple[float, float] | None:
    """None where the table is too small to hold rows out."""
    written = folder / "table.yaml"
    written.write_text(for_data(path, written, Wishes()).text, encoding="utf-8")
    scenario = load(written)
    if not len(scenario.test):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return tuple(np.mean([scores(scenario.with_training(seed=seed)) for seed in SEEDS], axis=0))


def target_choice(path: Path, answer: str) -> str:
    """The answer is a name or a number, and −1 is the last column."""
    plan = plan_for(path, Wishes())
    number = str(len(plan.table.columns)) if answer == "-1" else answer
    for column, verdict in ((plan.target, "right"), (plan.runner_up, "runner-up")):
        if column and number in (str(column.number), column.header.strip("'")):
            return verdict
    return "wrong"


def tables_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and path.name != ANSWERS)


def run(folder) -> None:
    if not os.environ.get("DELTASTEP_TABLES"):
        report("Skipped", "set DELTASTEP_TABLES to a folder, and install scikit-learn")
        return
    tables = Path(os.environ["DELTASTEP_TABLES"])
    lines = (tables / ANSWERS).read_text("utf-8").splitlines() if (tables / ANSWERS).exists() else []
    answers = dict(line.split(maxsplit=1) for line in lines)
    choices = []
    leads = []
    for path in tables_in(tables):
        try:
            choice = target_choice(path, answers[path.name]) if path.name in answers else ""
            found = mean_scores(path, folder)
        except InputError as error:
            report(path.name, f"refused: {error.problems[0].cause}")
            choices.append("refused")
            continue
        if choice:
            choices.append(choice)
        figure = "too few rows to test"
        if found:
            leads.append(found[0] - found[1])
            figure = f"{found[0]:.3f} against {found[1]:.3f} ({leads[-1]:+.3f})"
        report(path.name, f"{figure}  {choice}")
    for verdict in sorted(set(choices)):
        report(f"Target: {verdict}", f"{choices.count(verdict)} of {len(choices)}")
    if leads:
        near = sum(lead >= -ALLOWED for lead in leads)
        report(f"Within {ALLOWED} or better", f"{near} of {len(leads)}; worst {min(leads):+.3f}", "all")
