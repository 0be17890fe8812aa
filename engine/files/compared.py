"""The other runs that a scenario is compared with."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..common.errors import InputError, Problem, quoted
from ..model.lesson import MOST_RUNS
from ..model.scenario import Scenario
from .loading import file_of, with_settings
from .reading import tree
from .reading.text import one_line
from .reading.validation import Report

Compare = Mapping[str, tuple[str, ...]]
OWN_LABEL = "this run"
LONGEST_LABEL = 60
_LEFT_OUT = ("edits=", "expect=", "breakpoints=", "compare=", "tour=", "ask=")


def compared_runs(scenario: Scenario, compare: Compare) -> dict[str, Scenario]:
    """Each is the scenario under its settings, without any edit."""
    runs = {}
    for label, settings in compare.items():
        try:
            if settings:
                runs[label] = with_settings(replace(scenario, edits=()), [*_LEFT_OUT, *settings])
        except InputError as error:
            raise _placed(scenario, label, error) from None
    return runs


def _placed(scenario: Scenario, label: str, error: InputError) -> InputError:
    """At the label's line, or else under the label, which is then what the user typed."""
    keys = scenario.reading.keys if scenario.reading else tree.Keys()
    report = Report(keys, file_of(scenario.source))
    for problem in error.problems:
        report.add(["compare", label], problem.cause)
    if label in scenario.compare and all(problem.line for problem in report.problems):
        return InputError(*report.problems)
    return InputError(*(Problem(problem.cause, quoted(label)) for problem in error.problems))


def own_label(scenario: Scenario, compare: Compare) -> str:
    """The label with no keys; or else the scenario's own value of the one setting that the others change."""
    if named := next((label for label, settings in compare.items() if not settings), None):
        return named
    keys = {each.partition("=")[0].strip() for settings in compare.values() for each in settings}
    key = keys.pop() if len(keys) == 1 else ""
    value = getattr(scenario.train, key.removeprefix("train."), None) if key.startswith("train.") else None
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}"
    return OWN_LABEL


def with_another(compare: Compare, text: str) -> Compare:
    """`text` is one KEY=VALUE or several, with spaces between. It is the new run's label too."""
    label = one_line(text).replace("`", "'")
    words = label.split()
    settings = tuple(words) if all("=" in word.strip("=") for word in words) else (label,)
    if not all("=" in setting for setting in settings) or not label:
        raise InputError(f"Write {quoted(label)} as KEY=VALUE, as in train.rate=0.1.")
    changed = {**compare, label[:LONGEST_LABEL].strip(): settings}
    if sum(map(bool, changed.values())) >= MOST_RUNS:
        raise InputError(f"At most {MOST_RUNS} runs fit on one cursor.")
    return changed


def compare_setting(compare: Compare) -> str:
    """The setting that gives a scenario exactly these runs."""

    def entry(settings: Sequence[str]) -> str:
        pairs = (setting.partition("=") for setting in settings)
        return ", ".join(
            f"{tree.as_word(key.strip())}: {_as_value(value.strip())}" for key, _, value in pairs
        )

    entries = [
        f"{json.dumps(label, ensure_ascii=False)}: {{{entry(each)}}}" for label, each in compare.items()
    ]
    return f"compare={{{', '.join(entries)}}}" if entries else "compare="


def _as_value(text: str) -> str:
    if not text:
        return "null"
    return text if text[0] in "[{'\"" else tree.as_word(text)
