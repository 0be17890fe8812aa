"""The numbers that a student works from: those given, and those found so far."""

from collections.abc import Sequence

from deltastep.engine.common.numbers import show
from deltastep.engine.facade import Fact, GivenLayer

from ..render.drawing import Drawing, Line, Span, cell_len, fit, flowed, width_of
from ..view.practice import Outcome, ProblemView, Result

GAP = 3  # columns between entries
LABEL_WIDTH = 8
SETTING_DECIMALS = 9  # a setting is never rounded to suit an answer
MARKS = {
    Outcome.UNAIDED: Span("✓ ", "good"),
    Outcome.HELPED: Span("○ ", "still"),
    Outcome.SHOWN: Span("✗ ", "error"),
    Outcome.SEEN: Span("· ", "dim"),
}


def given(view: ProblemView, width: int, only_needed: bool = False) -> Drawing:
    """`only_needed` is for a screen too small for all: it keeps what the present question starts from."""
    givens = view.givens
    uses = view.asking.uses if view.asking and only_needed else None

    def entries(facts: Sequence[Fact]) -> list[Line]:
        kept = [fact for fact in facts if uses is None or (fact.name, abs(fact.value)) in uses]
        return [_entry(fact.name, fact.value, view.decimals) for fact in kept]

    lines: list[Line] = []
    for place, row in enumerate(givens.rows, 1):
        lines += _labelled(f"row :{place}" if len(givens.rows) > 1 else "row", entries(row), width)
    conventions = list(givens.conventions)
    for layer in givens.layers:
        table = _table(layer, view)
        if uses is None and max(map(width_of, table)) <= width:
            lines += table
            continue
        for unit in layer.units:
            named = [
                [*entry, Span(f" ({source})", "dim")]
                for fact, source in zip(unit.parameters, layer.sources, strict=True)
                for entry in entries([fact])
            ]
            lines += _labelled(unit.name, named, width)
        units = (
            layer.units[0].name
            if len(layer.units) == 1
            else f"{layer.units[0].name} to {layer.units[-1].name}"
        )
        conventions.append(f"{units}: {layer.activation}")
    lines += _labelled("before", entries(givens.remembered), width)
    settings = [_entry(fact.name, fact.value, SETTING_DECIMALS) for fact in givens.settings]
    lines += _labelled("rule", [*settings, *([Span(text, "dim")] for text in conventions)], width)
    return Drawing("Given", lines, corner="what this question needs; ↓ shows all" if uses is not None else "")


def _entry(name: str, value: float, decimals: int) -> Line:
    return [Span(name), Span(" = ", "dim"), Span(show(value, decimals), "bold")]


def _table(layer: GivenLayer, view: ProblemView) -> list[Line]:
    """A row for each unit, and a column for each source."""
    corner = f"{layer.matrices}: {layer.activation}" if view.is_matrix else layer.activation
    rows = [[[Span(corner, "accent")], *([Span(source, "dim")] for source in layer.sources)]]
    for unit in layer.units:
        cells = [_entry(fact.name, fact.value, view.decimals) for fact in unit.parameters]
        rows.append([[Span(f"  {unit.name}", "dim")], *cells])
    widths = [max(map(width_of, column)) + GAP for column in zip(*rows, strict=True)]
    widths[0] = max(widths[0] - GAP + 1, LABEL_WIDTH)
    widths[-1] -= GAP
    return [
        [span for cell, size in zip(row, widths, strict=True) for span in fit(cell, size)] for row in rows
    ]


def _labelled(label: str, entries: Sequence[Line], width: int) -> list[Line]:
    indent = max(LABEL_WIDTH, cell_len(label) + 1)
    return [
        [*fit([Span("" if place else label, "accent")], indent), *line]
        for place, line in enumerate(flowed(entries, width - indent, GAP))
    ]


def found(view: ProblemView, width: int, height: int) -> Drawing:
    """Short of room, the oldest go first, but never one that the present question needs."""
    results = list(view.results)
    lines = _in_columns(results, view.decimals, width)
    for spare in [result for result in results if not result.is_needed]:
        if len(lines) <= height:
            break
        results.remove(spare)
        lines = _in_columns(results, view.decimals, width)
    left_out = len(view.results) - len(results)
    if not view.results:
        lines = [[Span("Your results will gather here.", "dim")]]
    return Drawing("Found so far", lines, corner=f"↓ shows {left_out} more" if left_out else "")


def _in_columns(results: Sequence[Result], decimals: int, width: int) -> list[Line]:
    entries = [[MARKS[each.outcome], *_entry(each.label, each.value, decimals)] for each in results]
    widest = min(max(map(width_of, entries), default=0), width)
    return flowed([fit(entry, widest) for entry in entries], width, GAP)
