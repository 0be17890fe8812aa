"""Gives cases to `check`, and counts what it says."""

from collections import Counter
from dataclasses import dataclass
from random import Random

import numpy as np

from deltastep.engine import Timeline, load
from deltastep.engine.checking import check, report, sheets_in

from .logs import Form, every_update
from .mutants import Case
from .running import ARRAYS, TRAINERS, draw_steady_run

VERDICTS = ("agrees", "differs", "inconclusive", "error")


def judge(scenario, lines):
    timeline = Timeline(load(scenario))
    return report.as_json(check(timeline, sheets_in(lines, "log", timeline)))


def gap_from_timeline(count, trainer="tuning", updates=20):
    """The largest difference between the unmutated trainer and deltastep, over `count` problems."""
    gaps = []
    for seed in range(count):
        problem, records = draw_steady_run(Random(seed), TRAINERS[trainer], updates)
        timeline = Timeline(load(problem.scenario(updates)))
        kinds = ARRAYS if problem.batch == 1 else ("W", "b", "dW", "db")
        form = Form("flat", "%r", kinds, loss=True)
        for number, values in every_update(records, TRAINERS[trainer], problem, form).items():
            update = timeline[number]
            gaps.extend(update[name] - value for name, value in values.items())
    return np.abs(gaps).max()


@dataclass(frozen=True)
class Miss:
    case: Case
    result: dict

    def __str__(self):
        lines = [f"seed {self.case.seed}, {self.case.kind}: {self.case.about}"]
        if self.case.site:
            lines.append(f"    {self.case.site}, look_at {self.result.get('look_at')}")
        causes = [cause["id"] for cause in self.result.get("causes", [])]
        lines.append(f"    {self.result['verdict']} {causes} {self.result.get('says', '')}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Score:
    counts: Counter
    misses: list

    def __str__(self):
        cases = max(self.counts["cases"], 1)
        return "\n".join(f"{name:>14} {count:5} {count / cases:7.1%}" for name, count in self.counts.items())


def part_fits(part, site):
    return part == site.part or (part == "step" and site.every_array)


def is_located(look_at, site):
    return part_fits(look_at.get("part"), site) and site.layer in (None, look_at.get("layer"))


def is_misleading(look_at, site):
    layer = look_at.get("layer")
    part = look_at.get("part")
    if layer is not None and site.layer not in (None, layer):
        return True
    if part is None or (part == "biases" and site.every_array):
        return False
    return not part_fits(part, site)


def mutant_marks(case, result):
    differs = result["verdict"] == "differs"
    look_at = result.get("look_at") or {}
    named = differs and any(cause["id"] != "slip" for cause in result["causes"])
    located = differs and is_located(look_at, case.site)
    misleading = is_misleading(look_at, case.site)
    headline = located or (named and not misleading)
    return {"named": named, "located": located, "misleading": misleading, "headline": headline}


def outcomes(cases, judge):
    for case in cases:
        try:
            yield case, judge(case.scenario, case.lines)
        except Exception as error:  # a refusal or a crash is a result to count
            yield case, {"verdict": "error", "causes": [], "says": repr(error)}


def empty_score(*more):
    return Score(Counter(dict.fromkeys(("cases", *VERDICTS, *more), 0)), [])


def score_mutants(cases, judge=judge):
    """A miss is a mutant outside the headline."""
    score = empty_score("named", "located", "misleading", "headline")
    for case, result in outcomes(cases, judge):
        marks = mutant_marks(case, result)
        score.counts.update(["cases", result["verdict"], *(name for name in marks if marks[name])])
        if not marks["headline"]:
            score.misses.append(Miss(case, result))
    return score


def score_verdicts(cases, judge, unwanted):
    score = empty_score()
    for case, result in outcomes(cases, judge):
        score.counts.update(["cases", result["verdict"]])
        if result["verdict"] in (unwanted, "error"):
            score.misses.append(Miss(case, result))
    return score


def score_correct(cases, judge=judge):
    """A miss is a false alarm or an error."""
    return score_verdicts(cases, judge, unwanted="differs")


def score_not_done(cases, judge=judge):
    """A miss is a false pass or an error."""
    return score_verdicts(cases, judge, unwanted="agrees")
