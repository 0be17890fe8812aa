"""Checks a tree against the schema, and words each problem for the person who typed it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from ...common.errors import InputError, Problem, did_you_mean, excerpt, quoted
from . import hints, schema
from .tree import Keys, follow, key_in, problem_at

_MOST_PROBLEMS = 1000  # a long table may have a fault in every row, and placing each takes time
_SECTIONS: dict[str, type[schema.Section]] = {
    "": schema.ScenarioSpec,
    "train": schema.TrainSpec,
    "layers": schema.LayerSpec,
    "<list>": schema.RowSpec,
    "<rows>": schema.AllRowsSpec,
    "<file>": schema.ArrayFileSpec,
    "data": schema.DataFileSpec,
    "expect": schema.ExpectSpec,
    "edits": schema.EditSpec,
    "tour": schema.StopSpec,
    "schedule": schema.ScheduleSpec,
    "weights": schema.RandomSpec,
    "bias": schema.RandomSpec,
    "threshold": schema.RandomSpec,
}
# While the checks go on, a bad number is replaced by 1. Under these keys that would be a fault of its own.
_MENDED_WITH_ZERO = {"dampening", "betas", "alpha", "test", "grid", "after"}
_WORDING = {
    "greater_than": "It must be above {gt:,}.",
    "greater_than_equal": "It must be {ge:,} or more.",
    "less_than": "It must be below {lt:,}.",
    "less_than_equal": "It must be {le:,} or less.",
    "too_short": "It needs at least {min_length}, and has {actual_length}.",
    "too_long": "It takes at most {max_length}, and has {actual_length}.",
    "list_type": "It must be a list.",
    "dict_type": "It must hold keys and values, as in {{name: value}}.",
    "model_type": "It must hold keys and values, as in {{name: value}}.",
    "bool_parsing": "It must be true or false.",
    "bool_type": "It must be true or false.",
}


class Report:
    """Collects problems, each placed by its path in the tree, so that all are told in one go."""

    def __init__(self, tree: Any, file: str, problems: Sequence[Problem] = ()) -> None:
        self.tree = tree
        self.file = file
        self.problems = list(problems)

    def add(self, path: Sequence[Any], cause: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            place, trail = follow(self.tree, path)
            name = ".".join(str(key + 1) if isinstance(key, int) else excerpt(key) for _, key in trail)
            named = f"{name}: {cause}" if name and not isinstance(place, str) else cause
            self.problems.append(problem_at(place or (1 if self.file else None), self.file, named))

    @contextmanager
    def at(self, *path: Any) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            for problem in error.problems:
                if problem.file:
                    self.problems.append(problem)
                else:
                    self.add(path, problem.cause)

    def stop_if_any(self) -> None:
        if self.problems:
            in_order = sorted(
                self.problems, key=lambda problem: (problem.file != self.file, problem.line or 0)
            )
            raise InputError(*in_order)


def validate(report: Report) -> schema.ScenarioSpec:
    """The checked file. Small faults are reported and then mended, so that the checks after this can run."""
    for _ in range(2):
        try:
            return schema.ScenarioSpec.model_validate(report.tree)
        except ValidationError as failure:
            errors = failure.errors(include_url=False, include_input=False)[:_MOST_PROBLEMS]
        # A misspelt key is told once, and not as a missing one too.
        unknown = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
        meant = {(*path[:-1], _meant(path)) for path in unknown}
        errors = [error for error in errors if error["type"] != "missing" or error["loc"] not in meant]
        for error in errors:
            _tell(report, error)
        if not all([_mend(report, error) for error in errors]):  # noqa: C419  (mend them all)
            break
    _tell_of_values_as_names(report)
    report.stop_if_any()
    raise AssertionError("a failed validation reports a problem")


def _tell_of_values_as_names(report: Report) -> None:
    names = report.tree.get(key_in(report.tree, "inputs"))
    if key_in(report.tree, "data") not in report.tree and re.fullmatch(r"[-−0-9.,'\[\] ]+", str(names)):
        report.add(["inputs"], f"This key takes names. The values are a row's x. {hints.form_of('data')}")


def _section_of(path: Sequence[Any]) -> str:
    return next((step for step in reversed(path[:-1]) if step in _SECTIONS), "")


def _valid_keys(path: Sequence[Any]) -> list[str]:
    if tuple(path[-3:-1]) == ("weights", "<file>"):
        return list(schema.WeightsFileSpec.model_fields)
    if _SECTIONS[_section_of(path)] is schema.RandomSpec:
        return [*schema.RandomSpec.model_fields, "file"]
    return list(_SECTIONS[_section_of(path)].model_fields)


def _meant(path: Sequence[Any]) -> str:
    """The key of the same section that an unknown one stands for, if any."""
    return hints.nearest(str(path[-1]), _valid_keys(path))


def _choices(error: Any) -> list[str]:
    return re.findall(r"'(\w+)'", error["ctx"]["expected"])


def _value_at(tree: Any, path: Sequence[Any]) -> Any:
    _, trail = follow(tree, path)
    if not trail:
        return None
    container, key = trail[-1]
    return container[key]


def _tell(report: Report, error: Any) -> None:
    kind = error["type"]
    path = error["loc"]
    if kind == "extra_forbidden":
        key = str(path[-1])
        place, _ = follow(report.tree, path)
        hint = hints.for_unknown_key(key, _value_at(report.tree, path), _valid_keys(path))
        report.problems.append(problem_at(place, report.file, f"Unknown key {quoted(key)}. {hint}"))
    elif kind == "missing":
        report.add(path[:-1], f"'{path[-1]}' is missing. {hints.form_of(str(path[-1]))}".strip())
    elif kind in ("list_type", "dict_type", "model_type"):
        key = next((str(step) for step in reversed(path) if hints.form_of(str(step))), "")
        report.add(path, hints.form_of(key) or _WORDING[kind].format())
    elif kind == "literal_error":
        word = str(_value_at(report.tree, path))
        choices = _choices(error)
        meant = hints.nearest(word.lower(), choices) or word
        report.add(path, f"{quoted(word)} is not known. {did_you_mean(meant, choices)}")
    elif kind == "value_error":
        report.add(path, hints.for_array_file(_value_at(report.tree, path)) or str(error["ctx"]["error"]))
    elif kind in _WORDING:
        cause = _WORDING[kind].format(**error.get("ctx", {}))
        report.add(path, cause.replace(".0.", ".").replace(".0 ", " "))  # a limit of 1.0 reads as 1
    else:
        report.add(path, f"{error['msg']}.")


def _mend(report: Report, error: Any) -> bool:
    kind = error["type"]
    path = error["loc"]
    trail = follow(report.tree, path)[1]
    if not trail or "units" in path or "uniform" in path:
        return False
    container, key = trail[-1]
    if isinstance(container, list) and " " in str(container[key]).strip():
        return False  # it may be several values, and then the list's length means nothing
    if hints.for_array_file(container[key]):
        return False
    is_bad_scalar = kind == "value_error" and not isinstance(container[key], dict | list)
    if kind == "extra_forbidden" and isinstance(container, Keys) and str(path[-1]) != _meant(path):
        value = container.pop(key)
        if (meant := _meant(path)) and meant not in container:
            container[meant] = value
            container.places[meant] = container.places.get(key)
    elif kind == "literal_error":
        container[key] = hints.nearest(str(container[key]).lower(), _choices(error)) or _choices(error)[0]
    elif kind.startswith(("greater", "less", "bool")) or is_bad_scalar:
        name = next(step for step in reversed(path) if isinstance(step, str))
        container[key] = "0" if name in _MENDED_WITH_ZERO else "1"
    else:
        return False
    return True
