"""From a script to its verdict, and to the scenario of its network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..common.errors import InputError, counted
from ..files.reading.text import printable
from ..model.scenario import Scenario
from . import describing, refusing
from .blame import Blame, blame_for
from .judgement.findings import Agrees, CannotTell, Differs, Finding
from .judgement.judging import judge
from .judgement.scenarios import scenario_of
from .recognition.rows import USUAL_EPOCHS, SeenRows, epochs_of, has_all_rows, rows_as_seen, rows_of
from .watching import Script, Watched, watched

_ORDERS = {
    "fixed": "",
    "shuffled": "The script shuffles its rows. These keep the order of its first epoch.",
    "drawn": "The script draws its rows at random. Here they come in a fixed order.",
    "unfinished": "These are the {rows} that it was seen to train on, in its order.",
}


@dataclass(frozen=True)
class ScriptVerdict:
    watched: Watched
    finding: Finding

    @property
    def verdict(self) -> Literal["agrees", "differs", "inconclusive"]:
        if isinstance(self.finding, Differs):
            return "differs"
        return "agrees" if isinstance(self.finding, Agrees) else "inconclusive"

    @cached_property
    def blame(self) -> Blame | None:
        return blame_for(self.finding, self.watched.tape) if isinstance(self.finding, Differs) else None

    def scenario(self, must_reach_the_mistake: bool = False) -> Scenario:
        """The right run from the script's start."""
        finding = self.finding
        training = finding.training
        rows = rows_of(training)
        if (
            must_reach_the_mistake
            and isinstance(finding, Differs)
            and not self._keeps_its_order(rows, finding.update)
        ):
            rows = rows_as_seen(training)
        epochs = epochs_of(training, rows)
        name = printable(self.watched.script.path.name)
        sentences = [
            f"The network of {name}, with the start and the settings of its first updates.",
            _ORDERS[rows.order].format(rows=counted(len(rows.x), "row")),
        ]
        if not finding.is_rule_known:
            sentences.append("Its rate and its loss could not be confirmed.")
        if finding.rule.variants or isinstance(finding, CannotTell):
            sentences.append("Its own steps are not quite this scenario's.")
        if finding.rule.paces:
            sentences.append(
                f"Its rate falls, which the edits follow for {counted(len(finding.rule.paces), 'update')}."
            )
        about = " ".join(filter(None, sentences))
        return scenario_of(training, finding.rule, rows, epochs or USUAL_EPOCHS, title=name, about=about)

    def _keeps_its_order(self, rows: SeenRows, last: int) -> bool:
        seen = np.vstack([update.x for update in self.finding.training.updates[: last + 1]])
        return np.array_equal(np.resize(rows.x, seen.shape), seen)


def follow(script: Script, wants_all_rows: bool, progress: Callable[[str], object]) -> ScriptVerdict:
    """Runs the script. Raises InputError if no network was recognised in it."""
    with watched(script, has_all_rows if wants_all_rows else None, progress) as seen:
        if not seen.recognised.trainings:
            raise refusing.no_training(seen)
        progress(f"Checking {describing.network(seen.recognised.trainings[0])}")
        try:
            return ScriptVerdict(seen, judge(seen.recognised.trainings, seen.tape.precision))
        except InputError as error:
            raise refusing.inexpressible(seen, error) from None


def check_script(script: Script, progress: Callable[[str], object]) -> ScriptVerdict:
    """As `follow`, but it also raises InputError where it cannot tell."""
    verdict = follow(script, False, progress)
    if isinstance(verdict.finding, CannotTell):
        raise refusing.cannot_tell(verdict.watched, verdict.finding)
    return verdict
