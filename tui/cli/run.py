"""`deltastep run`."""

from collections.abc import Iterator, Sequence
from itertools import islice

from deltastep.engine.common.errors import counted, listed
from deltastep.engine.common.numbers import plain
from deltastep.engine.facade import (
    Outcome,
    Timeline,
    Update,
    check_expectations,
    compared_runs,
    own_label,
    reports_its_loss,
    test_rows,
)

from . import output
from .versus import with_versus

MOST_PARAMETERS = 100  # of more, only the first few are printed
FIRST_PARAMETERS = 10
MOST_TEST_ROWS = 12


def run(name: str, settings: Sequence[str], versus: Sequence[str], as_json: bool) -> int:
    scenario = with_versus(output.read_scenario(name, settings), versus)
    timeline = Timeline(scenario)
    others = {label: Timeline(each) for label, each in compared_runs(scenario, scenario.compare).items()}
    for each in (timeline, *others.values()):
        output.reach(each, each.last)
    with output.status_line("Measuring"):
        update = timeline[timeline.last]
        outcomes = list(check_expectations(timeline))
        if as_json:
            compared = {label: each[each.last] for label, each in others.items()}
            lines = [output.as_json({**update, "compared": compared} if others else update)]
        else:
            lines = list(_report(timeline, update, outcomes))
            if others:
                lines += _comparison({own_label(scenario, scenario.compare): timeline} | others)
    output.write(lines)
    failures = [outcome for outcome in outcomes if not outcome.holds]
    if as_json:
        for outcome in failures:
            output.tell(_outcome(outcome).strip())
    if failures:
        output.tell(f"{len(failures):,} of {counted(len(outcomes), 'expectation')} failed.")
    if timeline.ending == "diverged":
        output.tell(output.divergence(timeline))
    return 1 if failures or timeline.ending == "diverged" else 0


def _outcome(outcome: Outcome) -> str:
    return f"  {'ok    ' if outcome.holds else 'FAILED'} at {outcome.at}: {outcome.claim} ({outcome.found})"


def _report(timeline: Timeline, update: Update, outcomes: list[Outcome]) -> Iterator[str]:
    scenario = timeline.scenario
    ending = {"until": f", until {scenario.train.until}", "diverged": ", diverged"}.get(timeline.ending, "")
    yield (
        f"{scenario.title}: {counted(update.number, 'update')} in {counted(update['epoch'], 'epoch')}{ending}"
    )
    if scenario.dataset and scenario.dataset.left_out:
        yield f"Left out for missing values: {counted(len(scenario.dataset.left_out), 'row')}"
    if scenario.dataset and scenario.dataset.totals:
        yield f"Left out as totals: line {listed(scenario.dataset.totals)}"
    yield "\nParameters"
    yield from _parameters(update)
    yield ""
    measures = timeline.layout.measures
    if reports_its_loss(scenario):
        measures = list(dict.fromkeys(["mean_loss", *measures]))
    yield from (f"{name:<14} {plain(update[name])}" for name in measures)
    if len(scenario.test):
        yield "\nTest rows"
        yield from _test_rows(timeline, update)
    if outcomes:
        yield "\nExpectations"
        yield from map(_outcome, outcomes)


def _comparison(runs: dict[str, Timeline]) -> Iterator[str]:
    """The losses may differ from run to run, but the MSE is one measure for all."""
    yield "\nCompared"
    width = max(map(len, runs))
    for label, timeline in runs.items():
        update = timeline[timeline.last]
        names = [name for name in ("mse", "test_mse", "accuracy") if name in timeline.layout.measures]
        figures = "".join(f"  {name} {plain(update[name]):<13}" for name in names)
        ending = ", diverged" if timeline.ending == "diverged" else ""
        yield f"  {label:<{width}}{figures}  {counted(update.number, 'update')}{ending}"


def _parameters(update: Update) -> Iterator[str]:
    layout = update.layout
    count = layout.parameter_count
    shown = list(islice(layout.parameters(), count if count <= MOST_PARAMETERS else FIRST_PARAMETERS))
    width = max(len(parameter.name) for parameter in shown)
    for parameter in shown:
        value = update[parameter.name]
        text = plain(value) if value < 0 else f" {plain(value)}"
        yield f"  {parameter.name:<{width}} {text:<15} {layout.link(parameter)}"
    if len(shown) < count:
        yield f"  and {count - len(shown):,} more; --json has them all"


def _test_rows(timeline: Timeline, update: Update) -> Iterator[str]:
    count = len(timeline.scenario.test)
    for trial in test_rows(timeline.scenario, update.after, range(min(count, MOST_TEST_ROWS))):
        target = f"  (target {trial.target})" if trial.target else ""
        yield f"  {trial.inputs} → {trial.prediction}{target}".replace("−", "-")
    if count > MOST_TEST_ROWS:
        yield f"  and {count - MOST_TEST_ROWS:,} more"
