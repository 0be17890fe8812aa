"""Looks for a cure: single changes first, then further changes on top of the most promising."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from .judging import FURTHER_CHANGE_COST, Judge, Remedy, Step
from .symptom import Strength, Symptom, key_of
from .symptoms import symptoms_of
from .trials import Plan, Trials

MOST_STEPS = 4
FOLLOWED = 4  # remedies of each length that get a further change


def _takes_back(plan: Sequence[Step]) -> bool:
    """Whether the last step sets a key that another symptom has set, as in raising a lowered rate."""
    *earlier, last = plan
    return any(step.symptom.id != last.symptom.id and step.change.keys & last.change.keys for step in earlier)


def _changes(plan: Sequence[Step]) -> Plan:
    return tuple(step.change for step in plan)


def _turns(symptoms: Sequence[Symptom]) -> list[list[Step]]:
    """Every symptom's first change comes before any second, so that a small budget is shared out."""
    each_ones = ([Step(symptom, change) for change in symptom.changes] for symptom in symptoms)
    return [list(filter(None, turn)) for turn in zip_longest(*each_ones)]


class Search:
    def __init__(
        self, judge: Judge, symptoms: Sequence[Symptom], on_tried: Callable[[Remedy], object]
    ) -> None:
        self.judge = judge
        self.symptoms = symptoms
        self.on_tried = on_tried
        self.trials = Trials(judge.case)
        self.tried: list[Remedy] = []

    def run(self) -> list[Remedy]:
        """For each symptom that has one, its best remedy that helps. The best comes first."""
        latest = self._extend((), self.symptoms)
        for _ in range(MOST_STEPS - 1):
            longer = []
            for remedy in self._promising(latest):
                if self._is_finished():
                    break
                longer += self._extend(remedy.steps, symptoms_of(self.trials.examine(remedy.trial)))
            latest = longer
        best = self._best_of_each([remedy for remedy in self.tried if self.judge.helps(remedy)])
        return self._best_of_each([self._shortened(remedy) for remedy in best])

    def _is_finished(self) -> bool:
        judge = self.judge
        outcomes = [judge.case.outcome, *(each.trial.outcome for each in self.tried if judge.helps(each))]
        is_good_enough = judge.case.has_learned or any(map(judge.is_as_good_as_rows_allow, outcomes))
        return is_good_enough or self._has_cure() or self.trials.is_spent

    def _has_cure(self) -> bool:
        return any(self.judge.cures(remedy.trial) for remedy in self.tried)

    def _extend(self, steps: tuple[Step, ...], symptoms: Sequence[Symptom]) -> list[Remedy]:
        """Tries each symptom's changes after these steps. Weak evidence waits until the strong has failed."""
        known = len(self.tried)
        strong = [symptom for symptom in symptoms if symptom.strength <= Strength.SEEN]
        weak = [symptom for symptom in symptoms if symptom.strength > Strength.SEEN]
        plans = [(*steps, step) for turn in (*_turns(strong), *_turns(weak)) for step in turn]
        self.trials.foresee([_changes(plan) for plan in plans if not _takes_back(plan)])
        for group in (strong, weak):
            if self._has_cure():
                break
            for turn in _turns(group):
                cured = [remedy.steps[-1].symptom for remedy in self.tried if self.judge.cures(remedy.trial)]
                if cured and steps:
                    break
                if cured:
                    self.trials.foresee([])  # most of them will not be asked for now
                self._try([(*steps, step) for step in turn if step.symptom not in cured])
        self.trials.foresee([])
        return self.tried[known:]

    def _try(self, plans: Sequence[tuple[Step, ...]]) -> None:
        plans = [plan for plan in plans if not _takes_back(plan)]
        found = {}
        # Where two symptoms propose the same change, it belongs to the stronger, which came first.
        for place, trial in self.trials.run(list(map(_changes, plans))):
            if all(trial is not remedy.trial for remedy in self.tried):
                found[place] = Remedy(plans[place], trial)
                self.on_tried(found[place])
        self.tried += [found[place] for place in sorted(found)]

    def _promising(self, remedies: Sequence[Remedy]) -> list[Remedy]:
        """By turns, those with the strongest evidence and those with the least error.

        Removing a real cause may show no gain while another remains.
        """
        best: dict[frozenset[str], Remedy] = {}
        for remedy in sorted(remedies, key=self.judge.merit):
            best.setdefault(frozenset(map(key_of, remedy.trial.settings)), remedy)
        by_error = list(best.values())
        by_evidence = sorted(by_error, key=lambda remedy: sum(step.symptom.strength for step in remedy.steps))
        by_turns = (remedy for pair in zip_longest(by_evidence, by_error) for remedy in pair)
        return list({remedy.trial.settings: remedy for remedy in by_turns}.values())[:FOLLOWED]

    def _best_of_each(self, remedies: Sequence[Remedy]) -> list[Remedy]:
        places = {symptom.evidence: place for place, symptom in enumerate(self.symptoms)}

        def rank(remedy: Remedy) -> tuple[object, ...]:
            return *self.judge.merit(remedy), places[remedy.symptom.evidence]

        best: dict[str, Remedy] = {}
        for remedy in sorted(remedies, key=rank):
            named = {step.symptom.id for other in best.values() for step in other.steps}
            if not any(step.symptom.id in named for step in remedy.steps):
                best[remedy.symptom.id] = remedy
        return list(best.values())

    def _shortened(self, remedy: Remedy) -> Remedy:
        """The remedy without the steps that it does as well without."""
        for place in range(len(remedy.steps) - 1):
            first, *others = remedy.steps[:place] + remedy.steps[place + 1 :]
            own = [symptom for symptom in self.symptoms if symptom.id == first.symptom.id]
            if not own:
                continue
            steps = (first if place else Step(own[0], first.change), *others)
            trial = dict(self.trials.run([_changes(steps)], past_budget=True)).get(0)
            if trial is None or not self.judge.helps(Remedy(steps, trial)):
                continue
            is_near = trial.outcome.error <= FURTHER_CHANGE_COST * remedy.trial.outcome.error
            if self.judge.cures(trial) or (is_near and not self.judge.cures(remedy.trial)):
                return self._shortened(Remedy(steps, trial))
        return remedy
