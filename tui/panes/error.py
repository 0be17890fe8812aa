"""The outputs against their targets, and the loss before and after the update."""

from functools import partial

import numpy as np
from rich.cells import cell_len

from deltastep.engine.common.numbers import show
from deltastep.engine.explain.terms import Style

from ..render.drawing import (
    Drawing,
    Line,
    Span,
    fit,
    left,
    more,
    number,
    paragraph,
    restyled,
    sign_style,
    window,
)
from ..state.view import View

UNKNOWN = Span("?", "accent bold")


def draw(view: View, width: int, height: int) -> Drawing:
    if not view.update.number:
        return Drawing("Error", paragraph("No row has been seen yet. Press → for the first update.", width))
    if len(view.layout.outputs) == 1:
        return Drawing("Error", [*_one_output(view, width, height - 1), _loss(view)], corner=_which_row(view))
    return _several_outputs(view, width, height)


def _which_row(view: View) -> str:
    """Named where it could be mistaken: in a batch, or while another row is chosen."""
    row = int(view.update.rows[view.place])
    return f"row {row + 1:,}" if view.scenario.batch > 1 or view.session.shown_row != row else ""


def _value(value: float, is_known: bool, *, signed: bool = False) -> Span:
    return (
        Span(show(value, signed=signed), f"{sign_style(value)} bold" if signed else "")
        if is_known
        else UNKNOWN
    )


def _one_output(view: View, width: int, height: int) -> list[Line]:
    row, last, activation = view.row, view.row.last, view.scenario.layers[-1].activation
    net, out, target, error = (row.value(kind, last, 0).value for kind in ("net", "out", "target", "error"))
    has_net, has_out, has_error = (view.knows(kind, last) for kind in ("net", "out", "error"))
    is_linear = activation == "linear"
    room = max(min(width - 8 - 15, 44), 0)

    def line(label: str, formulas: list[str], result: Span) -> Line:
        """With the first formula that fits."""
        formula = next((each for each in formulas if cell_len(each) <= room), "")
        sign = " ≈ " if formula in sums[1:] and formula != sums[0] else " = "
        return [Span(f"{label:<7}", "dim"), Span(left(formula, room)), Span(sign, "dim"), result]

    weighted = "Σ weight × input" + (
        ""
        if view.scenario.layers[-1].bias is None
        else " − θ"
        if view.scenario.layers[-1].threshold
        else " + b"
    )
    terms = row.net(last, 0).right
    sums = [
        Style(True, decimals=d).write(terms).replace(" × ", "×") for d in (9, 4, 2) if has_net or not last
    ]
    lines = [
        line(
            "output" if is_linear else "net",
            [*sums, weighted],
            _value(net, has_out if is_linear else has_net),
        )
    ]
    if not is_linear:
        lines.append(
            line(
                "output",
                [f"{activation}({show(net)})"] * has_net + [f"{activation}(net)"],
                _value(out, has_out),
            )
        )
    shown_out = "?" if not has_out else f"({show(out)})" if out < 0 else show(out)
    lines.append(
        line(
            "error",
            [f"{show(target)} − {shown_out}", "target − output"],
            _value(error, has_error, signed=True),
        )
    )
    unit = view.layout.units[view.layout.outputs[0]]
    return [restyled(each, click=partial(view.session.select, unit)) for each in lines[-max(height, 1) :]]


def _several_outputs(view: View, width: int, height: int) -> Drawing:
    session, row, outputs, last = view.session, view.row, view.layout.outputs, view.row.last
    names = max(min(max(map(cell_len, outputs[:100])) + 1, width - 37), min(width - 38, 7), 3)
    targets = max(6, *(len(show(value, 4)) + 1 for value in view.scenario.data.targets[:20, :20].ravel()))
    decimals = min(max((width - names - targets - 4) // 2 - 5, 3), 9)
    keep = int(
        np.nan_to_num(
            np.abs(row.section("error" if view.is_whole and not view.layout.one_of_many else "target"))
        ).argmax()
    )
    if view.step and view.step.kind in ("net", "out", "error") and view.step.layer == last:
        keep = view.step.place
    elif session.unit and session.unit.layer == last:
        keep = session.unit.place
    shown = window(
        len(outputs),
        height - 1,
        session.scrolls.get("error", 0),
        None if "error" in session.scrolls else keep,
    )
    lines = []
    for place in shown:
        unit = view.layout.units[outputs[place]]
        target, out, error = (row.value(kind, last, place).value for kind in ("target", "out", "error"))
        hidden = UNKNOWN._replace(text="  ?".ljust(decimals + 5))
        line = [Span(left(unit.name, names), "dim"), Span(show(target, 4).rjust(targets)), Span(" −", "dim")]
        line += [
            Span(number(out, decimals=decimals)) if view.knows("out", last, place) else hidden,
            Span(" =", "dim"),
        ]
        line.append(
            Span(number(error, signed=True, decimals=decimals), sign_style(error))
            if view.knows("error", last, place)
            else hidden
        )
        lines.append(
            restyled(
                fit(line, width),
                "selected" * (unit == session.unit),
                partial(session.select, unit),
            )
        )
    at = names + targets
    headings = [(max(at - 6, 6), "target"), (at + 4, "output"), (at + decimals + 11, "error")]
    return Drawing(
        "Error",
        [*lines, _loss(view)],
        headings,
        _which_row(view) or more(shown, len(outputs)).removesuffix(" more"),
    )


def _loss(view: View) -> Line:
    update, is_batch = view.update, view.scenario.batch > 1
    before, after = update["loss"], update["loss_after"]
    has_after = view.knows("loss_after")
    line = [
        Span("batch loss " if is_batch else "loss   ", "dim"),
        _value(before, view.knows("batch_loss" if is_batch else "loss")),
        Span(" → ", "dim"),
        _value(after, has_after),
    ]
    verdict = (
        Span("  fell", "good")
        if after < before
        else Span("  same", "dim")
        if after == before
        else Span("  rose", "error bold")
    )
    return [*line, verdict] if has_after else line
