"""Regenerates docs/screenshot.svg from the running app: `make screenshot`."""

import asyncio
from html import escape
from pathlib import Path

from deltastep.engine import load
from deltastep.tui.app.app import DeltastepApp

# In pixels
WIDE = 9
HIGH = 19
BASELINE = 14
MARGIN = 10
THIN = 1
THICK = 3
DOT = 2.4
# Fonts disagree on these, so they are drawn: each stroke runs from the cell's centre to an edge.
STROKES = {"─": "LR", "━": "LR", "╸": "L", "│": "UD", "┤": "UDL", "╭": "RD", "╮": "LD", "╰": "RU", "╯": "LU"}
REACH = {"L": (-WIDE / 2, 0), "R": (WIDE / 2, 0), "U": (0, -HIGH / 2), "D": (0, HIGH / 2)}
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def shapes(text: str, column: int, row: int, colour: str, bold: bool) -> list[str]:
    letters = ""
    places = []
    paths = dict.fromkeys((THIN, DOT, THICK), "")
    for at, letter in enumerate(text, column):
        x = (at + 0.5) * WIDE
        y = (row + 0.5) * HIGH
        if letter in STROKES:
            for side in STROKES[letter]:
                paths[THICK if letter in "━╸" else THIN] += (
                    f"M{x:g} {y:g}l{REACH[side][0]:g} {REACH[side][1]:g}"
                )
        elif "⠀" <= letter <= "⣿":
            for bit, (across, down) in enumerate(BRAILLE_DOTS):
                if ord(letter) >> bit & 1:
                    paths[DOT] += f"M{x + (across - 0.5) * WIDE / 2:g} {y + (down - 1.5) * HIGH / 4:g}h.1"
        elif letter != " ":
            places.append(at * WIDE)
            letters += letter
    drawn = [f'<path d="{d}" stroke="{colour}" stroke-width="{width}"/>' for width, d in paths.items() if d]
    spans = "".join(
        f'<tspan x="{x}">{escape(letter)}</tspan>' for x, letter in zip(places, letters, strict=True)
    )
    if letters:
        weight = ' font-weight="bold"' if bold else ""
        drawn.append(f'<text y="{row * HIGH + BASELINE}" fill="{colour}"{weight}>{spans}</text>')
    return drawn


def as_svg(app: DeltastepApp) -> str:
    base = app.current_theme.background
    grounds = []
    marks = []
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        column = 0
        for segment in strip.simplify():
            colours = (segment.style.color, segment.style.bgcolor)
            colour, ground = (
                each.get_truecolor().hex if each else base
                for each in colours[:: -1 if segment.style.reverse else 1]
            )
            if ground != base:
                across = segment.cell_length * WIDE
                box = f'x="{column * WIDE}" y="{row * HIGH}" width="{across}" height="{HIGH}"'
                grounds.append(f'<rect {box} fill="{ground}" shape-rendering="crispEdges"/>')
            marks += shapes(segment.text, column, row, colour, bool(segment.style.bold))
            column += segment.cell_length
    width = app.size.width * WIDE + 2 * MARGIN
    height = app.size.height * HIGH + 2 * MARGIN
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15" stroke-linecap="round"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {font}>',
            f'<rect width="{width}" height="{height}" rx="8" fill="{base}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})">',
            *grounds,
            *marks,
            "</g></svg>\n",
        ]
    )


async def main() -> None:
    app = DeltastepApp(load("xor-hidden"), at=1602)
    async with app.run_test(size=(136, 39)) as pilot:
        await pilot.press("down")
        await pilot.pause(1.5)  # for the slower figures
        Path(__file__).with_suffix(".svg").write_text(as_svg(app), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
