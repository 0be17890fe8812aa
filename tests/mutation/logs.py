"""Writes a trainer's records in the forms that people log."""

import json
from dataclasses import dataclass

import numpy as np

PARAMETERS = ("W", "b")


@dataclass(frozen=True)
class Form:
    layout: str  # "arrays" or "flat" JSON Lines, "csv", or "typed" lines of name = value
    number: str  # a % format
    kinds: tuple  # the arrays logged for each layer
    loss: bool


def draw_form(random, problem):
    layout = random.choice(["arrays", "flat", "csv"])
    extras = [(), (), (), ("dW", "db")]
    # A flat name such as out_h1 holds one row's value.
    if layout == "arrays" or problem.batch == 1:
        extras.append(("z", "a"))
    return Form(
        layout=layout,
        number=random.choices(["%r", "%.6f", "%.8g", "%.4f"], weights=[7, 1, 1, 1])[0],
        kinds=PARAMETERS + random.choice(extras),
        loss=random.random() < 0.8,
    )


def flat_names(problem, kind, layer):
    if kind == "W":
        return problem.weight_names(layer)
    if kind == "dW":
        return [f"grad_{name}" for name in problem.weight_names(layer)]
    prefix = {"b": "b", "db": "grad_b", "z": "net", "a": "out"}[kind]
    return [f"{prefix}_{unit}" for unit in problem.units(layer)]


def logged(record, trainer, problem, form):
    """The values of one line, by name: numbers, or nested lists of them."""
    values = {}
    for layer in range(1, problem.depth + 1):
        for kind in form.kinds:
            array = record[f"{kind}{layer}"]
            if form.layout == "arrays":
                values[f"{kind}{layer}"] = array.tolist()
                continue
            by_unit = array if trainer.ROW_FOR_EACH_UNIT else array.T
            values.update(zip(flat_names(problem, kind, layer), by_unit.ravel().tolist(), strict=True))
    if form.loss:
        values["loss"] = float(record["loss"])
    return values


def written(value, form):
    if isinstance(value, list):
        return "[" + ", ".join(written(each, form) for each in value) + "]"
    if form.layout in ("arrays", "flat") and not np.isfinite(value):
        return json.dumps(value)
    return form.number % value


def write_log(values_by_update, form):
    """The lines of a log, without line ends."""
    lines = []
    for update, values in values_by_update.items():
        texts = {name: written(value, form) for name, value in values.items()}
        if form.layout == "csv":
            if not lines:
                lines.append(",".join(["update", *texts]))
            lines.append(",".join([str(update), *texts.values()]))
        elif form.layout == "typed":
            lines.append(f"update {update}")
            lines.extend(f"{name} = {text}" for name, text in texts.items())
        else:
            fields = ", ".join(f'"{name}": {text}' for name, text in texts.items())
            lines.append(f'{{"update": {update}, {fields}}}')
    return lines


def every_update(records, trainer, problem, form):
    return {update: logged(record, trainer, problem, form) for update, record in enumerate(records, 1)}


def numbers_as_written(values_by_update, form):
    arrays = [np.ravel(value) for values in values_by_update.values() for value in values.values()]
    return np.array([float(form.number % number) for number in np.concatenate(arrays).tolist()])
