"""What `why` tells before it ends, and that its scheduling never changes an answer."""

import pytest
from breaking import TUNED_ON, broken, end_of
from helpers import XOR, neuron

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


@pytest.mark.parametrize(("output_bias", "is_told"), [(1, True), (-1, False)])
def test_a_guess_is_told_only_if_it_is_the_best_so_far(output_bias, is_told):
    layers = [{"units": 8, "activation": "relu", "bias": -9}, {"units": 1, "bias": output_bias}]
    spec = neuron(XOR, 0.005, 200) | {"layers": layers}
    on_evidence = end_of(spec, ["layers.1.bias=0"]).mse
    guessed = end_of(spec, ["layers.1.bias=0", "layers.2.bias=0"]).mse
    assert guessed < 0.1  # so it helps: dead units leave at least the variance, 0.25
    assert (guessed < on_evidence) == is_told
    assert ("unlucky_start" in [finding.id for finding in told(spec)[0]]) == is_told


def test_progress_never_seems_to_begin_again(monkeypatch):
    monkeypatch.setattr(runner, "KEPT_BYTES", 0)
    labels = []
    layers = [{"units": 8, "activation": "relu", "bias": -9}, {"units": 1}]
    diagnose(Timeline(load(neuron(XOR, 1e-6, 10) | {"layers": layers})), labels.append)
    later = labels[next(place for place, label in enumerate(labels) if label.startswith("Trying")) :]
    assert any(label.startswith("Examining the run with ") for label in later)
    assert not any(label.startswith("Training") for label in later)
