"""One parameter as a line: before the update, its delta, after, and how far it moved or why it did not."""

import math

from deltastep.engine.common.errors import listed
from deltastep.engine.common.numbers import show
from deltastep.engine.facade import (
    Layout,
    Parameter,
    largest_delta,
    movers,
    parameters_set_after,
    remark,
    shares,
    why_unchanged,
)

from ..render.drawing import (
    MEASURED,
    Line,
    Span,
    cell_len,
    column_width,
    decimals_for,
    first_to_fit,
    fit,
    left,
    number,
    restyled,
    sign_style,
    squeeze,
)
from ..view.clicks import Select
from ..view.figures import INSTANT
from ..view.view import View
from .used import parameters_in_use

USED = "•"  # beside a parameter of the present formula
USED_STYLE = "accent bold"
LAYERS_MEASURED = 9
# Columns
MARK_WIDTH = 2
LONG_NAME = 6  # a bias with such a name runs on into the next column, as its name says where it goes
ROOM_FOR_LINKS = 14  # beside the numbers
LINK_WIDTHS = range(7, 31)
REMARK_WIDTH = 20  # links get what this and the numbers leave
LONGEST_BAR = 24
BAR_STEPS = 8  # in one column
INVISIBLE = 1e-11  # of a parameter: so small a change shows in none of its digits
LONGEST_SUM = INSTANT / 4  # seconds, as each line on show takes one
MEANT_TO_STAY = ("frozen", "zero_rate")  # reasons that are no news


def _name_and_link_widths(layout: Layout, width: int, digits: int) -> tuple[int, int]:
    # Each layer's last weight and last bias have its longest names.
    blocks = layout.blocks[:LAYERS_MEASURED]
    ends = [
        layout.parameter(block.parameters[place]) for block in blocks for place in (block.weights - 1, -1)
    ]
    names = (
        max(cell_len(each.name) for each in ends if each.source is not None or len(each.name) < LONG_NAME) + 1
    )
    numbers = 3 * column_width(digits)
    if width < numbers + ROOM_FOR_LINKS:
        return names, 0
    layers = [layout.inputs, *(block.layer.units for block in blocks), layout.outputs]
    longest_end = max(cell_len(name) for layer in layers for name in layer[:MEASURED])
    wanted = max(longest_end + len("→h1"), *(cell_len(layout.link(each)) for each in ends))
    room = max(width - names - numbers - REMARK_WIDTH, LINK_WIDTHS[0])
    return names, min(wanted, room, LINK_WIDTHS[-1]) + 1


class WeightLines:
    def __init__(self, view: View, width: int, has_reasons: bool) -> None:
        self.view = view
        self.update = view.update
        self.width = width
        self.has_reasons = has_reasons
        self.name_width, self.link_width = _name_and_link_widths(view.layout, width, view.digits)
        self.first_number = MARK_WIDTH + self.name_width + self.link_width
        self.decimals = decimals_for((width - self.first_number - MARK_WIDTH) // 3, view.digits)
        self.number_width = column_width(self.decimals)
        self.remark_width = width - self.first_number - 3 * self.number_width - len(" ▲ ")
        self.largest_delta = largest_delta(view.update)
        has_shares = view.scenario.batch > 1 and not view.is_forward_only
        self.is_adding = has_shares and not view.is_whole and not view.knows("batch_loss")
        self.used = parameters_in_use(view)
        self.edited = parameters_set_after(view.timeline, view.update.number) if view.is_whole else {}

    def headings(self) -> list[tuple[int, str]]:
        names = ["start"]
        if self.update.number:
            names = ["before", self._sum_heading() if self.is_adding else "delta", "after"]
        first = self.first_number + 2  # over the digit before the point
        return [
            (max(first + place * self.number_width, len("Weights ")), name)
            for place, name in enumerate(names)
        ]

    def _sum_heading(self) -> str:
        return "grad so far" if self.number_width > len("grad so far") else "so far"

    def is_used(self, parameter: Parameter) -> bool:
        return any(parameter.number in numbers for numbers in self.used)

    def line(self, parameter: Parameter) -> Line:
        selection = self.view.selection
        is_selected = parameter == selection.parameter
        before = self._number(self.update.start_value(parameter))
        is_used = self.is_used(parameter)
        label = self._label(parameter)
        if is_used:
            label[0] = label[0]._replace(style=USED_STYLE)
        line = [
            Span("▶" if is_selected else " ", "accent"),
            Span(USED if is_used else " ", USED_STYLE),
            *label,
        ]
        before_style = "dim" if self.update.number else ""
        # The pass after the update reads the new values.
        reads_after = bool(self.view.step and self.view.step.kind == "again")
        line.append(Span(before, USED_STYLE if is_used and not reads_after else before_style))
        if self.view.has_moved(parameter):
            line += [
                self._signed(self.update[f"delta_{parameter.name}"]),
                Span(
                    self._number(self.update[parameter.name]) + " ",
                    USED_STYLE if is_used and reads_after else "",
                ),
            ]
        elif self.update.number:
            line += self._to_come(parameter)
        if parameter in self.edited:
            line.append(Span(f" ◆ set to {show(self.edited[parameter], self.view.digits)}", "accent bold"))
        elif self.view.has_moved(parameter):
            line += self._outcome(parameter)
        style = "selected" if is_selected and not selection.unit else ""
        return restyled(fit(line, self.width), style, Select(parameter))

    def _number(self, value: float) -> str:
        return number(value, decimals=self.decimals)

    def _signed(self, value: float) -> Span:
        return Span(number(value, signed=True, decimals=self.decimals), sign_style(value))

    def _ends(self, parameter: Parameter) -> tuple[str, str]:
        """The names of its source, which a bias lacks, and of its unit or units."""
        block = self.view.layout.blocks[parameter.layer]
        units = block.layer.units
        source = "" if parameter.source is None else block.sources[parameter.source]
        return source, f"{units[0]}…{units[-1]}" if parameter.unit is None else units[parameter.unit]

    def _label(self, parameter: Parameter) -> Line:
        if cell_len(parameter.name) >= self.name_width:
            return [Span(left(parameter.name, self.name_width + self.link_width), "bold")]
        source, unit = self._ends(parameter)
        room = self.link_width - len("→ ")
        unit = squeeze(unit, max(room - cell_len(source), self.link_width // 3))
        link = f"{squeeze(source, room - cell_len(unit))}→{unit}"
        return [Span(left(parameter.name, self.name_width), "bold"), Span(left(link, self.link_width), "dim")]

    def _to_come(self, parameter: Parameter) -> Line:
        view = self.view
        unknown = Span("  ?".ljust(self.number_width), "accent")
        if not self.is_adding:
            return [unknown, unknown]
        rows = view.place_in_batch
        if view.knows("share", parameter.layer, parameter.number):
            rows += 1
        if view.seconds_for(rows) > LONGEST_SUM:
            return [Span("  …".ljust(self.number_width), "dim"), unknown]
        total = float(shares(self.update, parameter, rows).sum()) if rows else 0.0
        return [self._signed(total), unknown, Span(f" sum of {rows} of {len(self.update.rows)} rows", "dim")]

    def _outcome(self, parameter: Parameter) -> Line:
        after = self.update[parameter.name]
        delta = self.update[f"delta_{parameter.name}"]
        if after == self.update.start_value(parameter):
            return [self._unchanged(parameter)]
        if not math.isfinite(after):
            return [Span("! not finite", "error bold")]
        arrow = Span("▲ " if delta > 0 else "▼ ", sign_style(delta))
        # The only remark on a weight that moved is that it did so with an input of 0.
        if self.has_reasons and (said := remark(self.update, parameter)):
            causes = movers(self.update, parameter)
            shorter = f"{listed(causes)} {'move' if len(causes) > 1 else 'moves'} it"
            with_source = f"{self._ends(parameter)[0]} is 0; {shorter}"
            return [arrow, Span(self._fitting(said, with_source, shorter, "though its input is 0"), "still")]
        if abs(delta) < INVISIBLE * abs(after):
            return [arrow, Span("too little to see", "dim")]
        return [arrow, Span(self._bar(delta), sign_style(delta))]

    def _fitting(self, *texts: str) -> str:
        return first_to_fit(texts, self.remark_width, texts[-1])

    def _unchanged(self, parameter: Parameter) -> Span:
        reason = why_unchanged(self.update, parameter) if self.has_reasons else None
        if reason is None:
            return Span("= unchanged", "still bold")
        source, unit = self._ends(parameter)
        if parameter.unit is None:
            unit = "its layer"
        always = " on every row" if len(self.update.rows) > 1 else ""
        shorter = {
            "frozen": ["frozen"],
            "zero_input": [f"{source} is 0{always}", "its input is 0"],
            "zero_error": [f"the error is 0{always}"],
            "flat_activation": [f"{unit} has slope 0"],
            "no_signal": [f"no signal to {unit}"],
            "cancelled": ["its terms cancel"],
            "too_small": ["lost in rounding"],
            "zero_rate": ["the rate is 0"],
        }
        text = self._fitting(remark(self.update, parameter), *shorter.get(reason, []))
        return Span(f"= {text}", "dim" if reason in MEANT_TO_STAY else "still bold")

    def _bar(self, delta: float) -> str:
        longest = min(self.remark_width - 1, LONGEST_BAR)
        if longest < 2:
            return ""
        share = abs(delta) / self.largest_delta if 0 < self.largest_delta < math.inf else 0.0
        whole, part = divmod(max(round(share * BAR_STEPS * longest), 1), BAR_STEPS)
        return "━" * whole + ("╸" if part else "")
