"""One update as a problem to practise: which of its values are asked for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..common.errors import InputError
from ..explain.parameters import follows_delta_rule, has_the_error_as_signal
from ..explain.steps import PARAMETER_KINDS, Step, Steps
from ..run.timeline import Timeline
from ..run.update import Update
from .limits import refuse_if_too_large
from .questions import Question, every_question, questions_of

MOST_QUESTIONS = 32  # unless the scenario's `ask` lists more


@dataclass(frozen=True)
class Drill:
    timeline: Timeline
    update: Update
    questions: tuple[Question, ...]
    seen: tuple[Question, ...]  # what the lesson had worked out before practice began

    def step_of(self, question: Question) -> Step:
        return Steps(self.update)[question.place]


class _Candidate(NamedTuple):
    question: Question
    step: Step


def drill_of(timeline: Timeline, number: int, after: int = -1) -> Drill:
    """The questions of an update that come after the calculation at this place. There may be none."""
    refuse_if_too_large(timeline.scenario, "`deltastep practice` has small problems.")
    update = timeline[number]
    every = every_question(update)
    if not all(math.isfinite(question.value) for question in every):
        raise InputError(f"Update {number:,} has values that are not finite, so it cannot be worked by hand.")
    asked = questions_of(update, update.scenario.ask) if update.scenario.ask else _usual(update, every)
    return Drill(
        timeline,
        update,
        tuple(question for question in asked if question.place > after),
        tuple(question for question in every if question.place <= after),
    )


def _usual(update: Update, every: tuple[Question, ...]) -> tuple[Question, ...]:
    steps = Steps(update)
    candidates = [_Candidate(question, steps[question.place]) for question in every]
    expected = [each for each in candidates if _is_expected(update, each.step)]
    for selection in _ever_fewer(update, expected):
        if len(selection) <= MOST_QUESTIONS:
            break
    return tuple(each.question for each in selection[:MOST_QUESTIONS])


def _is_expected(update: Update, step: Step) -> bool:
    """Leaves out what only repeats another answer, and what the simplest rules never mention."""
    layout = update.layout
    train = update.scenario.train
    layer = layout.blocks[step.layer].layer
    is_shallow = len(layout.blocks) == 1
    if step.kind == "net":
        return layer.activation != "linear" or layer.gain != 1
    if step.kind == "error":
        return not train.objective.is_cross_entropy or train.is_forward_only
    if step.kind in ("loss", "batch_loss"):
        return not layout.is_perceptron
    if step.kind == "signal":
        return not (layout.is_perceptron or (is_shallow and has_the_error_as_signal(update)))
    if step.kind == "grad":
        is_plain = train.is_plain or follows_delta_rule(update)
        return not (is_shallow and is_plain and update.scenario.batch == 1)
    return True


def _ever_fewer(update: Update, candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    """Parameters go first, as they are all worked alike. Signals stay long, as gradients rest on them."""
    yield candidates
    candidates = _with_sampled_parameters(update, candidates, keeps_the_last=True)
    yield candidates
    candidates = [each for each in candidates if each.step.kind not in ("net", "error")]
    yield candidates
    candidates = _with_sampled_parameters(update, candidates, keeps_the_last=False)
    yield candidates
    candidates = [each for each in candidates if each.step.kind != "signal"]
    yield candidates
    yield [each for each in candidates if each.step.kind != "out" or each.step.row == 0]


def _with_sampled_parameters(
    update: Update, candidates: list[_Candidate], keeps_the_last: bool
) -> list[_Candidate]:
    """Each layer's first, and perhaps its last, which is a bias if it has one."""
    samples = set()
    for layer in range(len(update.layout.blocks)):
        places = [step.place for _, step in candidates if step.kind == "delta" and step.layer == layer]
        samples.update(places[:1])
        if keeps_the_last:
            samples.update(places[-1:])
    return [
        each for each in candidates if each.step.kind not in PARAMETER_KINDS or each.step.place in samples
    ]
