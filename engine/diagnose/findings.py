"""Words what the search has measured."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from ..common.errors import counted
from ..common.numbers import brief
from .case import Outcome
from .judging import TRAINING_SHARE, Judge, Remedy
from .phrases import sentence, standing
from .rows import ContradictoryRows, Imbalance, NeverMoves, Overfitting
from .search import Search
from .start import UnluckyStart, survey_of_seeds
from .symptom import Strength, Symptom

MOST_REMEDIES = 3
MAIN_SHARE = 1 / 3  # contradictory rows lead the report only if they force this much of the error


@dataclass(frozen=True)
class Finding:
    id: str
    evidence: str
    advice: str = ""  # the change and its measured outcome
    settings: tuple[str, ...] = ()  # the whole change, as KEY=VALUE
    outcome: Outcome | None = None  # of the run with those settings

    @property
    def options(self) -> list[str]:
        return [word for setting in self.settings for word in ("--set", setting)]

    @property
    def says(self) -> str:
        return " ".join(filter(None, [self.evidence, self.advice, shlex.join(self.options)]))


def findings_of(search: Search, remedies: Sequence[Remedy]) -> list[Finding]:
    """Changes that help come first, the best at the top. What was seen and has no such change follows."""
    judge = search.judge
    shown = _worth_showing(judge, remedies)
    named = {step.symptom.id for remedy in shown for step in remedy.steps}
    is_cured = any(judge.cures(remedy.trial) for remedy in shown)
    is_good_enough = judge.is_as_good_as_rows_allow(judge.case.outcome)
    unnamed = [symptom for symptom in search.symptoms if symptom.id not in named]
    seen = [symptom for symptom in unnamed if is_worth_telling(judge, symptom, is_cured=is_cured)]
    if shown:
        advised = [_advised(search, remedy, is_first=remedy is shown[0]) for remedy in shown]
        return [*advised, *(_without_remedy(search, symptom) for symptom in seen)]
    causes = [_without_remedy(search, symptom) for symptom in seen if _explains_the_error(symptom)]
    asides = [_without_remedy(search, symptom) for symptom in seen if not _explains_the_error(symptom)]
    if judge.case.has_learned:
        opening = "Its given weights fit" if judge.case.train.is_forward_only else "It has learned"
        return [*causes, *asides] or [Finding("learned", f"{opening}: {standing(judge.case.outcome)}.")]
    if judge.is_at_floor and causes:
        return [*causes, *asides]
    if is_good_enough and not any(finding.id == ContradictoryRows.id for finding in causes):
        return [_verdict(search, "learned", "It is about as good as these rows allow"), *causes, *asides]
    return [*causes, _verdict(search, "stalled", "It has not learned"), *asides]


def is_worth_telling(judge: Judge, symptom: Symptom, *, is_cured: bool) -> bool:
    """Once the cause is settled, what else was seen is only its consequence, or harmless."""
    if isinstance(symptom.evidence, Overfitting | Imbalance):
        return not is_cured
    is_settled = is_cured or judge.is_as_good_as_rows_allow(judge.case.outcome)
    return symptom.strength <= (Strength.PROVEN if is_settled else Strength.SEEN)


def _worth_showing(judge: Judge, remedies: Sequence[Remedy]) -> list[Remedy]:
    """The best remedy, and those others that rest on evidence. Beside a cure, only other cures count."""
    best = list(remedies[:1])
    others = [remedy for remedy in remedies[1:] if remedy.symptom.strength < Strength.GUESS]
    if best and judge.cures(best[0].trial):
        # A neglected class is told all the same, as the run's accuracy hides it.
        others = [each for each in others if judge.cures(each.trial) or each.symptom.id == Imbalance.id]
        return [*best, *others][:MOST_REMEDIES]
    return sorted([*best, *others][:MOST_REMEDIES], key=lambda remedy: remedy.trial.outcome.error)


def _explains_the_error(symptom: Symptom) -> bool:
    if isinstance(symptom.evidence, ContradictoryRows):
        return symptom.evidence.share >= MAIN_SHARE
    return not isinstance(symptom.evidence, NeverMoves)


def _advised(search: Search, remedy: Remedy, is_first: bool) -> Finding:
    judge = search.judge
    case = judge.case
    outcome = remedy.trial.outcome
    evidence = remedy.symptom.evidence
    if isinstance(evidence, UnluckyStart) and len(remedy.steps) == 1:
        evidence = survey_of_seeds(case)
    further = {step.symptom.id for step in remedy.steps} - {evidence.id}
    also = [
        each.evidence for each in search.symptoms if each.id in further and each.strength < Strength.GUESS
    ]
    sentences = [each.words() for each in (evidence, *also)]
    if is_first and not isinstance(evidence, Overfitting) and not case.has_diverged:
        sentences.append(f"As it is, {standing(case.outcome)}.")
    advice = advice_of(remedy)
    if is_first and not judge.cures(remedy.trial):
        if judge.baselines:
            sentences.append(judge.baselines.words())
        if judge.is_as_good_as_rows_allow(outcome):
            advice += " By those baselines, that is about as good as these rows allow."
        elif not case.has_learned and not case.counts_as_learned(outcome):
            advice += " That is better, but nothing tried removes nearly all of the error."
    return Finding(evidence.id, " ".join(sentences), advice, remedy.trial.settings, outcome)


def advice_of(remedy: Remedy) -> str:
    advice = f"{sentence(_actions(remedy))} Then {standing(remedy.trial.outcome)}."
    asked_for = {setting for step in remedy.steps for setting in step.change.settings}
    if set(remedy.trial.settings) - asked_for and not any(step.change.dropped_edits for step in remedy.steps):
        advice += " The other settings drop or adapt what would no longer fit."
    return advice


def _actions(remedy: Remedy) -> str:
    """A step that a later one overwrites is no part of the advice."""
    final = set(remedy.trial.settings)
    changes = [step.change for step in remedy.steps]
    kept = [change.action for change in changes if change.dropped_edits or final & set(change.settings)]
    return ", and ".join(dict.fromkeys(kept))


def _least_error(remedies: Sequence[Remedy]) -> Remedy:
    return min(remedies, key=lambda remedy: remedy.trial.outcome.error)


def _without_remedy(search: Search, symptom: Symptom) -> Finding:
    case = search.judge.case
    sentences = [symptom.evidence.words()]
    tried = [remedy for remedy in search.tried if remedy.symptom is symptom and len(remedy.steps) == 1]
    if tried:
        helpful = list(filter(search.judge.helps, tried))
        best = _least_error(helpful or tried)
        verdict = "Mending only this is not enough" if helpful else "Nothing tried for this helps"
        sentences.append(f"{verdict}: if you {_actions(best)}, {standing(best.trial.outcome)}.")
    elif symptom.changes:
        sentences.append("No change for this was tried.")
    elif isinstance(symptom.evidence, NeverMoves) and case.has_learned:
        sentences.append("The rest has learned.")
    return Finding(symptom.id, " ".join(sentences))


def _verdict(search: Search, id_: str, opening: str) -> Finding:
    """For a run that nothing tried improves: how it compares, and what was tried."""
    case = search.judge.case
    if search.judge.baselines:
        comparison = search.judge.baselines.words()
    else:
        comparison = f"Always answering the mean gives {brief(case.data.targets.var(axis=0).mean())}."
    return Finding(id_, f"{opening}: {standing(case.outcome)}. {comparison} {_all_tried(search)}")


def _all_tried(search: Search) -> str:
    if not any(symptom.changes for symptom in search.symptoms):
        return "There is no change to try."
    if not search.tried:
        return "No change could be tried within the limit on work."
    # The last change tried for each symptom is its boldest.
    boldest = {
        each.symptom.evidence: each.steps[0].change.action for each in search.tried if len(each.steps) == 1
    }
    best = _least_error(search.tried).trial.outcome
    examples = "; ".join(boldest.values())
    text = f"Of {counted(len(search.tried), 'trial run')} ({examples}; …) none is a clear gain"
    if not math.isfinite(best.error):
        return f"{text}: they all diverge."
    if best.test_mse is not None:
        return f"{text}: the best test MSE is {brief(best.test_mse)}."
    text += f": the best MSE is {brief(best.mse)}."
    if best.mse < TRAINING_SHARE * search.judge.case.outcome.mse:
        text += " Without test rows, that may only be a closer fit to noise."
    return text
