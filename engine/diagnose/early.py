"""What can be told before the search ends. It is only what was measured, so no later trial can undo it."""

from collections.abc import Callable, Sequence

from .findings import Finding, advice_of, is_worth_telling
from .judging import Judge, Remedy
from .phrases import standing
from .symptom import Strength, Symptom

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
        if self.judge.helps(remedy) and not self._is_outdone(remedy):
            id_ = remedy.symptom.id
            self._best[id_] = remedy
            self.on_found(Finding(id_, "", advice_of(remedy), remedy.trial.settings, remedy.trial.outcome))

    def _is_outdone(self, remedy: Remedy) -> bool:
        """By one told for its symptom. A guess has no evidence to show, so it must beat them all."""
        is_guess = remedy.symptom.strength == Strength.GUESS
        rivals = [told for id_, told in self._best.items() if is_guess or id_ == remedy.symptom.id]
        return any(self.judge.merit(rival) <= self.judge.merit(remedy) for rival in rivals)
