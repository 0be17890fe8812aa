"""The outputs against their targets, and the loss before and after the update."""

import numpy as np
from rich.cells import cell_len

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Layer, Scenario, Style, worst_output

from ..render.drawing import (
    MEASURED,
    NUMBER_MARGIN,
    Drawing,
    Line,
    Span,
    decimals_for,
    fit,
    hidden_counts,
    left,
    number,
    paragraph,
    restyled,
    sign_style,
    window,
)
from ..view.clicks import Select
from ..view.view import View

UNKNOWN = Span("?", "accent bold")
LABEL_WIDTH = 7
RESULT_WIDTH = 16  # with its equals sign
WIDEST_FORMULA = 44
SHORTER_DECIMALS = (4, 2)  # for a sum that does not fit in full
# With several outputs
NUMBERS_WIDTH = 37  # names get what this leaves
LEAST_NAME_WIDTH = 3
TARGET_DECIMALS = 4
TARGETS_MEASURED = 20  # rows and columns


def wanted_height(scenario: Scenario) -> int:
    outputs = len(scenario.layout.outputs)
    if outputs > 1:
        return outputs + 1
    return 3 if _passes_its_net(scenario.layers[-1]) else 4


def draw(view: View, width: int, height: int) -> Drawing:
    if not view.update.number:
        return Drawing("Error", paragraph("No row has been seen yet. Press → for the first update.", width))
    if len(view.layout.outputs) == 1:
        return Drawing("Error", [*_one_output(view, width, height - 1), _loss(view)], corner=_which_row(view))
    return _several_outputs(view, width, height)


def _passes_its_net(layer: Layer) -> bool:
    return layer.activation == "linear" and layer.gain == 1


def _which_row(view: View) -> str:
    """Named where it could be mistaken: in a batch, or while another row is chosen."""
    row = int(view.update.rows[view.place_in_batch])
    return f"row {row + 1:,}" if view.scenario.batch > 1 or view.shown_row != row else ""


def _value(value: float, is_known: bool) -> Span:
    return Span(show(value)) if is_known else UNKNOWN


def _line(label: str, formula: str, room: int, result: Span, sign: str = "=") -> Line:
    return [
        Span(label.ljust(LABEL_WIDTH), "dim"),
        Span(left(formula, room)),
        Span(f" {sign} ", "dim"),
        result,
    ]


def _first_to_fit(formulas: list[str], room: int) -> str:
    return next((formula for formula in formulas if cell_len(formula) <= room), "")


def _net_line(view: View, label: str, room: int, result: Span) -> Line:
    """With its numbers if they fit, rounded if they must be, and else in words."""
    last = view.row.last
    if last == 0 or view.knows("net", last):
        terms = view.row.net(last, 0).right
        styles = [Style(numbers=True), *(Style(numbers=True, decimals=each) for each in SHORTER_DECIMALS)]
        sums = [style.write(terms).replace(" × ", "×") for style in styles]
        if formula := _first_to_fit(sums, room):
            return _line(label, formula, room, result, "=" if formula == sums[0] else "≈")
    layer = view.scenario.layers[-1]
    words = "Σ weight × input"
    if layer.bias is not None:
        words += " − θ" if layer.threshold else " + b"
    return _line(label, _first_to_fit([words], room), room, result)


def _output_formulas(view: View) -> list[str]:
    layer = view.scenario.layers[-1]
    nets = ["net"]
    if view.knows("net", view.row.last):
        net = view.row.value("net", view.row.last, 0).value
        nets.insert(0, show(net) if layer.gain == 1 else _bracketed(net))
    if layer.gain != 1:
        nets = [*(f"{show(layer.gain)}×{each}" for each in nets), "gain×net"]
    return [f"{layer.activation}({each})" for each in nets]


def _bracketed(value: float) -> str:
    return f"({show(value)})" if value < 0 else show(value)


def _one_output(view: View, width: int, height: int) -> list[Line]:
    last = view.row.last
    net, out, target, error = (
        view.row.value(kind, last, 0).value for kind in ("net", "out", "target", "error")
    )
    has_out = view.knows("out", last)
    room = max(min(width - LABEL_WIDTH - RESULT_WIDTH, WIDEST_FORMULA), 0)
    if _passes_its_net(view.scenario.layers[-1]):
        lines = [_net_line(view, "output", room, _value(net, has_out))]
    else:
        lines = [
            _net_line(view, "net", room, _value(net, view.knows("net", last))),
            _line("output", _first_to_fit(_output_formulas(view), room), room, _value(out, has_out)),
        ]
    formulas = [f"{show(target)} − {_bracketed(out) if has_out else '?'}", "target − output"]
    result = Span(show(error, signed=True), f"{sign_style(error)} bold")
    lines.append(
        _line("error", _first_to_fit(formulas, room), room, result if view.knows("error", last) else UNKNOWN)
    )
    click = Select(view.layout.units[view.layout.outputs[0]])
    return [restyled(line, click=click) for line in lines[-max(height, 1) :]]


def _output_to_keep_in_sight(view: View) -> int | None:
    step = view.step
    unit = view.selection.unit
    if "error" in view.selection.scrolls:
        return None
    if step and step.kind in ("net", "out", "error") and step.layer == view.row.last:
        return step.place
    if unit and unit.layer == view.row.last:
        return unit.place
    if view.is_whole and not view.layout.one_of_many:
        return worst_output(view.update)
    targets = view.update.scenario.data.targets[view.update.rows[view.place_in_batch]]
    return int(np.abs(targets).argmax())


def _several_outputs(view: View, width: int, height: int) -> Drawing:
    outputs = view.layout.outputs
    last = view.row.last
    room = width - NUMBERS_WIDTH
    longest = max(map(cell_len, outputs[:MEASURED])) + 1
    name_width = max(min(longest, room), min(room - 1, LABEL_WIDTH), LEAST_NAME_WIDTH)
    some_targets = view.scenario.data.targets[:TARGETS_MEASURED, :TARGETS_MEASURED].ravel()
    target_width = max(len("target"), *(len(show(value, TARGET_DECIMALS)) + 1 for value in some_targets))
    first_number = name_width + target_width
    decimals = decimals_for((width - first_number - len(" − =")) // 2)
    unknown = UNKNOWN._replace(text="  ?".ljust(decimals + NUMBER_MARGIN))
    shown = window(
        len(outputs), height - 1, view.selection.scrolls.get("error", 0), _output_to_keep_in_sight(view)
    )
    lines = []
    for place in shown:
        unit = view.layout.units[outputs[place]]
        target, out, error = (view.row.value(kind, last, place).value for kind in ("target", "out", "error"))
        difference = Span(number(error, signed=True, decimals=decimals), sign_style(error))
        line = [
            Span(left(unit.name, name_width), "dim"),
            Span(show(target, TARGET_DECIMALS).rjust(target_width)),
            Span(" −", "dim"),
            Span(number(out, decimals=decimals)) if view.knows("out", last, place) else unknown,
            Span(" =", "dim"),
            difference if view.knows("error", last, place) else unknown,
        ]
        lines.append(
            restyled(fit(line, width), "selected" if unit == view.selection.unit else "", Select(unit))
        )
    output_at = first_number + len(" −  ")
    headings = [
        (max(first_number - len("target"), len("Error ")), "target"),
        (output_at, "output"),
        (output_at + decimals + NUMBER_MARGIN + len(" ="), "error"),
    ]
    corner = _which_row(view) or hidden_counts(shown, len(outputs))
    return Drawing("Error", [*lines, _loss(view)], headings, corner)


def _loss(view: View) -> Line:
    is_batch = view.scenario.batch > 1
    before = view.update["loss"]
    after = view.update["loss_after"]
    line = [
        Span("batch loss " if is_batch else "loss   ", "dim"),
        _value(before, view.knows("batch_loss" if is_batch else "loss")),
    ]
    if view.is_forward_only:
        return line
    line.append(Span(" → ", "dim"))
    if not view.knows("loss_after"):
        return [*line, UNKNOWN]
    return [*line, Span(show(after)), _verdict(before, after)]


def _verdict(before: float, after: float) -> Span:
    if after < before:
        return Span("  fell", "good")
    if after == before:
        return Span("  same", "dim")
    return Span("  rose", "error bold")
