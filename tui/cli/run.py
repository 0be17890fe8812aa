"""`deltastep run`."""

from collections.abc import Iterator, Sequence
from itertools import islice

from deltastep.engine import Timeline, Update
from deltastep.engine.analysis.expectations import Outcome, check_expectations
from deltastep.engine.analysis.predictions import test_rows
from deltastep.engine.common.errors import counted, listed
from deltastep.engine.common.numbers import plain

from . import output

MOST_PARAMETERS, MOST_TEST_ROWS = 100, 12


def run(name: str, settings: Sequence[str], as_json: bool) -> int:
    timeline = Timeline(output.read_scenario(name, settings))
    last = output.reach(timeline, timeline.last)
    with output.status_line("Measuring"):
        update = timeline[last]
        outcomes = list(check_expectations(timeline))
        lines = [output.as_json(update)] if as_json else list(_report(timeline, update, outcomes))
    output.write(lines)
    failures = [outcome for outcome in outcomes if not outcome.holds]
    for outcome in failures if as_json else []:
        output.tell(_outcome(outcome).strip())
    if failures:
        output.tell(f"{len(failures):,} of {counted(len(outcomes), 'expectation')} failed.")
    if timeline.ending == "diverged":
        output.tell(output.divergence(timeline))
    return int(bool(failures) or timeline.ending == "diverged")


def _outcome(outcome: Outcome) -> str:
    return f"  {'ok    ' if outcome.holds else 'FAILED'} at {outcome.at}: {outcome.claim} ({outcome.found})"


def _report(timeline: Timeline, update: Update, outcomes: list[Outcome]) -> Iterator[str]:
    scenario, layout = timeline.scenario, timeline.layout
    ending = {"until": f", until {scenario.train.until}", "diverged": ", diverged"}.get(timeline.ending, "")
    yield (
        f"{scenario.title}: {counted(update.number, 'update')} in {counted(update['epoch'], 'epoch')}{ending}"
    )
    if scenario.dataset and scenario.dataset.left_out:
        yield f"Left out for missing values: {counted(len(scenario.dataset.left_out), 'row')}"
    if scenario.dataset and scenario.dataset.totals:
        yield f"Left out as totals: line {listed(scenario.dataset.totals)}"
    yield "\nParameters"
    shown = list(
        islice(layout.parameters(), MOST_PARAMETERS if layout.parameter_count <= MOST_PARAMETERS else 10)
    )
    width = max(len(parameter.name) for parameter in shown)
    for parameter in shown:
        value = plain(update[parameter.name])
        yield (
            f"  {parameter.name:<{width}} {value if value[0] == '-' else ' ' + value:<15} "
            f"{layout.link(parameter)}"
        )
    if len(shown) < layout.parameter_count:
        yield f"  and {layout.parameter_count - len(shown):,} more; --json has them all"
    yield ""
    yield from (f"{name:<14} {plain(update[name])}" for name in layout.measures)
    if len(scenario.test):
        yield "\nTest rows"
        for trial in test_rows(
            timeline.scenario, update.after, range(min(len(scenario.test), MOST_TEST_ROWS))
        ):
            line = f"  {trial.inputs} → {trial.prediction}" + (
                f"  (target {trial.target})" if trial.target else ""
            )
            yield line.replace("−", "-")
        if len(scenario.test) > MOST_TEST_ROWS:
            yield f"  and {len(scenario.test) - MOST_TEST_ROWS:,} more"
    if outcomes:
        yield "\nExpectations"
        yield from map(_outcome, outcomes)
