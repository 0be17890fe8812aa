"""What can be told before the search ends. It is only what was measured, so no later trial can undo it."""

from collections.abc import Callable, Sequence

from .findings import Finding, advice_of, is_worth_telling
from .judging import Judge, Remedy
from .phrases import standing
from .symptom import Symptom

OnFound = Callable[[Finding], object]

EARLY_AFTER_SECONDS = 1.5  # a quicker answer is worth waiting for in silence


class Early:
    def __init__(self, judge: Judge, on_found: OnFound) -> None:
        self.judge = judge
        self.on_found = on_found
        self._best: dict[str, Remedy] = {}  # by the id of its symptom

    def tell_standing(self) -> None:
        self.on_found(Finding("standing", f"As it is, {standing(self.judge.case.outcome)}."))

    def tell_symptoms(self, symptoms: Sequence[Symptom]) -> None:
        """Those that the report would tell even if no change helped. The rest are guesses until tried."""
        for symptom in symptoms:
            if is_worth_telling(self.judge, symptom, is_cured=False):
                self.on_found(Finding(symptom.id, symptom.evidence.words()))

    def tell_remedy(self, remedy: Remedy) -> None:
        """Only if it helps, and does better than those already told for its symptom."""
        judge = self.judge
        id_ = remedy.symptom.id
        is_outdone = id_ in self._best and judge.merit(self._best[id_]) <= judge.merit(remedy)
        if judge.helps(remedy) and not is_outdone:
            self._best[id_] = remedy
            self.on_found(Finding(id_, "", advice_of(remedy), remedy.trial.settings, remedy.trial.outcome))
