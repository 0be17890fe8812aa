"""The outputs against their targets, and the loss before and after the update."""

import numpy as np

from deltastep.engine.common.numbers import MINUS, show
from deltastep.engine.facade import (
    Known,
    Layer,
    Scenario,
    Style,
    Term,
    call,
    known,
    minus,
    noise_of,
    product,
    relation,
    total,
    worst_output,
)

from ..render.drawing import (
    MEASURED,
    Drawing,
    Line,
    Span,
    cell_len,
    column_width,
    decimals_for,
    first_to_fit,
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
RESULT_MARGIN = 7  # what a result takes beyond its decimals, with its equals sign
WIDEST_FORMULA = 44
SHORTER_DECIMALS = (4, 2)  # for a sum that does not fit in full
# With several outputs
NUMBERS_MARGIN = 19  # names get what this and the decimals of two columns leave
LEAST_NAME_WIDTH = 3
TARGET_DECIMALS = 4  # at most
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


def _value(view: View, value: float, is_known: bool) -> Span:
    return Span(show(value, view.digits)) if is_known else UNKNOWN


def _line(label: str, formula: str, room: int, result: Span, sign: str = "=") -> Line:
    return [
        Span(label.ljust(LABEL_WIDTH), "dim"),
        Span(left(formula, room)),
        Span(f" {sign} ", "dim"),
        result,
    ]


def _sign(formula: Term, result: float, decimals: int) -> str:
    return relation(formula, Known(result), Style(numbers=True, decimals=decimals))


def _difference(target: float, out: float) -> Term:
    return total(Known(target), minus(Known(out)))


def _net_line(view: View, label: str, room: int, result: Span) -> Line:
    """With its numbers if they fit, rounded if they must be, and else in words."""
    last = view.row.last
    if last == 0 or view.knows("net", last):
        net = view.row.net(last, 0)
        for decimals in (view.digits, *(each for each in SHORTER_DECIMALS if each < view.digits)):
            style = Style(numbers=True, decimals=decimals, noise=noise_of(view.update, view.digits))
            formula = style.write(net.right).replace(" × ", "×")
            if cell_len(formula) <= room:
                sign = relation(net.right, net.value, style, view.digits)
                return _line(label, formula, room, result, sign)
    layer = view.scenario.layers[-1]
    words = "Σ weight × input"
    if layer.bias is not None:
        words += " − θ" if layer.threshold else " + b"
    return _line(label, first_to_fit([words], room), room, result)


def _output_line(view: View, room: int, result: Span) -> Line:
    layer = view.scenario.layers[-1]
    last = view.row.last
    gain = view.row.gain(last)
    formula = call(layer.activation, product(gain, known("net", view.row.value("net", last, 0).value)))
    in_numbers = Style(numbers=True, decimals=view.digits).write(formula).replace(" × ", "×")
    if view.knows("net", last) and cell_len(in_numbers) <= room:
        out = view.row.out(last, 0)
        return _line("output", in_numbers, room, result, _sign(out.right, out.result, view.digits))
    in_words = Style(numbers=False).write(formula).replace(" × ", "×")
    return _line("output", first_to_fit([in_words], room), room, result)


def _error_line(view: View, room: int) -> Line:
    last = view.row.last
    out, target, error = (view.row.value(kind, last, 0).value for kind in ("out", "target", "error"))
    result = UNKNOWN
    if view.knows("error", last):
        result = Span(show(error, view.digits, signed=True), f"{sign_style(error)} bold")
    formula = f"{show(target, view.digits)} − ?"
    sign = "="
    if view.knows("out", last):
        formula = Style(numbers=True, decimals=view.digits).write(_difference(target, out))
        sign = _sign(_difference(target, out), error, view.digits)
    if cell_len(formula) > room:
        return _line("error", first_to_fit(["target − output"], room), room, result)
    return _line("error", formula, room, result, sign)


def _one_output(view: View, width: int, height: int) -> list[Line]:
    last = view.row.last
    net, out = (view.row.value(kind, last, 0).value for kind in ("net", "out"))
    has_out = view.knows("out", last)
    result_width = max(view.digits + RESULT_MARGIN, len(" = −1.1e-16"))
    room = max(min(width - LABEL_WIDTH - result_width, WIDEST_FORMULA), 0)
    if _passes_its_net(view.scenario.layers[-1]):
        lines = [_net_line(view, "output", room, _value(view, net, has_out))]
    else:
        lines = [
            _net_line(view, "net", room, _value(view, net, view.knows("net", last))),
            _output_line(view, room, _value(view, out, has_out)),
        ]
    lines.append(_error_line(view, room))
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


def _sign_between(texts: list[str], decimals: int) -> str:
    """For a target, an output and an error, each of which its column has rounded in its own way."""
    target, out, error = (float(text.replace(MINUS, "-").replace("∞", "inf")) for text in texts)
    return _sign(_difference(target, out), error, decimals)


def _several_outputs(view: View, width: int, height: int) -> Drawing:
    outputs = view.layout.outputs
    last = view.row.last
    room = width - NUMBERS_MARGIN - 2 * view.digits
    longest = max(map(cell_len, outputs[:MEASURED])) + 1
    name_width = max(min(longest, room), min(room - 1, LABEL_WIDTH), LEAST_NAME_WIDTH)
    some_targets = view.scenario.data.targets[:TARGETS_MEASURED, :TARGETS_MEASURED].ravel()
    target_decimals = min(view.digits, TARGET_DECIMALS)
    target_width = max(len("target"), *(len(show(value, target_decimals)) + 1 for value in some_targets))
    first_number = name_width + target_width
    decimals = decimals_for((width - first_number - len(" − =")) // 2, view.digits)
    unknown = UNKNOWN._replace(text="  ?".ljust(column_width(decimals)))
    shown = window(
        len(outputs), height - 1, view.selection.scrolls.get("error", 0), _output_to_keep_in_sight(view)
    )
    lines = []
    for place in shown:
        unit = view.layout.units[outputs[place]]
        target, out, error = (view.row.value(kind, last, place).value for kind in ("target", "out", "error"))
        difference = Span(number(error, signed=True, decimals=decimals), sign_style(error))
        texts = [show(target, target_decimals), number(out, decimals=decimals), difference.text]
        sign = _sign_between(texts, decimals) if view.knows("error", last, place) else "="
        line = [
            Span(left(unit.name, name_width), "dim"),
            Span(texts[0].rjust(target_width)),
            Span(" −", "dim"),
            Span(texts[1]) if view.knows("out", last, place) else unknown,
            Span(f" {sign}", "dim"),
            difference if view.knows("error", last, place) else unknown,
        ]
        lines.append(
            restyled(fit(line, width), "selected" if unit == view.selection.unit else "", Select(unit))
        )
    output_at = first_number + len(" −  ")
    headings = [
        (max(first_number - len("target"), len("Error ")), "target"),
        (output_at, "output"),
        (output_at + column_width(decimals) + len(" ="), "error"),
    ]
    corner = _which_row(view) or hidden_counts(shown, len(outputs))
    return Drawing("Error", [*lines, _loss(view)], headings, corner)


def _loss(view: View) -> Line:
    is_batch = view.scenario.batch > 1
    before = view.update["loss"]
    after = view.update["loss_after"]
    line = [
        Span("batch loss " if is_batch else "loss   ", "dim"),
        _value(view, before, view.knows("batch_loss" if is_batch else "loss")),
    ]
    if view.is_forward_only:
        return line
    line.append(Span(" → ", "dim"))
    if not view.knows("loss_after"):
        return [*line, UNKNOWN]
    return [*line, Span(show(after, view.digits)), _verdict(before, after)]


def _verdict(before: float, after: float) -> Span:
    if after < before:
        return Span("  fell", "good")
    if after == before:
        return Span("  same", "dim")
    return Span("  rose", "error bold")
