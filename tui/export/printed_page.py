"""A page to print, in one HTML file with no script. Plain text is escaped here."""

from collections.abc import Iterable, Sequence

from .marks import as_text

_STYLE = """
@page { margin: 12mm }
:root { color-scheme: light }
body { font: 10.5pt/1.35 system-ui, sans-serif; color: #111; background: #fff }
body { max-width: 182mm; margin: 1.5em auto; padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.55em; margin: 0 }
h2 { font-size: 1.1em; margin: 1em 0 .4em; border-bottom: 1px solid #bbb; break-after: avoid }
h3 { font-size: .95em; margin: .6em 0 .1em; break-after: avoid }
p { margin: .35em 0 }
.for { font-size: 1.15em }
figure { margin: .6em 0; text-align: center; break-inside: avoid }
svg { max-width: 100%; height: auto; max-height: 95mm; zoom: .8 }
svg > rect:first-of-type { fill: #fff }
table { border-collapse: collapse; margin: .2em 2em .3em 0; display: inline-table; vertical-align: top }
th, td { padding: .12em 1em .12em 0; text-align: left; vertical-align: top }
caption { text-align: left }
caption, figcaption { color: #555 }
tr, pre, li { break-inside: avoid }
td { font-variant-numeric: tabular-nums; white-space: pre-line }
pre, li { font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: .9em }
pre { margin: 0 0 0 1em; white-space: pre-wrap; line-height: 1.25; font-size: .8em }
ul { list-style: none; padding: 0; margin: 0; columns: 14em; column-gap: 1.6em }
li { display: flex; gap: .5em; padding-top: .75em; white-space: nowrap }
li b { flex: 1; border-bottom: 1px solid #999 }
@media print { body { margin: 0 auto; padding: 0; font-size: 9pt; line-height: 1.25 } svg { zoom: .66 } }
"""


def page(title: str, student: str, parts: Iterable[str]) -> str:
    """The parts are HTML."""
    head = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{as_text(title)}: {as_text(student)}</title>",
        f"<style>{_STYLE}</style>",
        f"<h1>{as_text(title)}</h1>",
        f'<p class="for">For <bdi>{as_text(student)}</bdi></p>',
    ]
    return "\n".join([*head, *parts, "</html>\n"])


def tagged(tag: str, text: str) -> str:
    return f"<{tag}>{as_text(text)}</{tag}>"


def table(rows: Iterable[Sequence[str]], caption: str = "") -> str:
    """Each row's first cell is its heading."""
    lines = [tagged("caption", caption)] if caption else []
    for heading, *cells in rows:
        lines.append(f"<tr>{tagged('th', heading)}{''.join(tagged('td', cell) for cell in cells)}</tr>")
    return "\n".join(["<table>", *lines, "</table>"])


def blanks(entries: Iterable[tuple[str, str]]) -> str:
    """Names, each with a line to write on, and with what stands on it."""
    items = (f"<li>{as_text(name)} = {tagged('b', text)}</li>" for name, text in entries)
    return "\n".join(["<ul>", *items, "</ul>"])
