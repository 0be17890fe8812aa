"""What `why` tells before it ends, and that its scheduling never changes an answer."""

import pytest
from breaking import TUNED_ON, broken, end_of

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose import diagnose, runner, trials
from deltastep.engine.kernel import compiler

SOURCES = ["rate-too-high", "overfitting", "dead-relu", "noisy-data", *range(1000, 1006)]


def spec_of(source):
    return source if isinstance(source, str) else broken(TUNED_ON, source)[0]


def told(spec):
    early = []
    return early, diagnose(Timeline(load(spec)), on_found=early.append)


@pytest.mark.parametrize("source", SOURCES)
def test_what_is_told_early_is_true_and_stands(source):
    spec = spec_of(source)
    early, final = told(spec)
    advised = [finding for finding in early if finding.settings]
    assert early[0].evidence.startswith("As it is, ")
    assert early[len(early) - len(advised) :] == advised  # the evidence comes first
    assert bool(advised) == bool(final[0].settings)
    for finding in advised:
        assert end_of(spec, finding.settings).mse == finding.outcome.mse
    denied = {finding.id for finding in final if "Nothing tried for this helps" in finding.evidence}
    assert not denied & {finding.id for finding in advised if ", and " not in finding.advice}


def test_a_remedy_is_told_before_the_last_trial_begins(monkeypatch):
    monkeypatch.setattr(compiler, "cores", lambda: 1)
    events = []
    diagnose(Timeline(load("overfitting")), events.append, lambda finding: events.append(finding.settings))
    first_advice = next(place for place, event in enumerate(events) if isinstance(event, tuple) and event)
    assert any(str(event).startswith("Trying") for event in events[first_advice:])


@pytest.mark.parametrize("source", SOURCES)
def test_looking_ahead_and_keeping_runs_change_nothing(monkeypatch, source):
    compiler.load()
    monkeypatch.setattr(compiler, "cores", lambda: 6)
    monkeypatch.setattr(trials, "LEAST_WORK_TO_LOOK_AHEAD", 0)
    eager = told(spec_of(source))
    monkeypatch.setattr(compiler, "cores", lambda: 1)
    monkeypatch.setattr(runner, "KEPT_BYTES", 0)
    assert told(spec_of(source)) == eager
