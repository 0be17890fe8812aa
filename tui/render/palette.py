"""The colours. Up is blue and down is orange, which most colour-blind people can tell apart."""

from functools import cache

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

_COLOURS = {
    #             dark       light
    "ground": ("#14171f", "#fbfaf7"),
    "panel": ("#222838", "#e9e7e0"),
    "text": ("#dde2ee", "#1d2230"),
    "dim": ("#8f99b0", "#5c6474"),
    "edge": ("#465069", "#aab0bc"),
    "accent": ("#b9a3ff", "#6236c9"),
    "up": ("#62c4ff", "#0562ad"),
    "down": ("#ffa35c", "#b04a00"),
    "still": ("#ffe07a", "#7a5c00"),
    "good": ("#7bdc9c", "#15753b"),
    "error": ("#ff7d8a", "#c01c30"),
}
CLASS_COLOURS = ("down", "up", "good", "accent", "still", "error")


def colour(name: str, dark: bool) -> str:
    in_the_dark, in_the_light = _COLOURS[name]
    return in_the_dark if dark else in_the_light


def theme(dark: bool) -> Theme:
    roles = {
        "primary": "accent",
        "accent": "accent",
        "foreground": "text",
        "background": "ground",
        "surface": "panel",
        "panel": "panel",
        "error": "error",
        "warning": "still",
        "success": "good",
    }
    colours = {role: colour(name, dark) for role, name in roles.items()}
    return Theme(f"deltastep-{'dark' if dark else 'light'}", dark=dark, **colours)  # type: ignore[arg-type]


@cache
def style(names: str, dark: bool) -> Style:
    """Always with both colours: under NO_COLOR, Textual fails on a segment that has none."""
    words = names.split()
    text = colour("text", dark)
    ground = colour("ground", dark)
    for name in words:
        if name.startswith("tint:"):  # tint:COLOUR:PERCENT
            _, tint, share = name.split(":")
            ground = Color.parse(ground).blend(Color.parse(colour(tint, dark)), int(share) / 100).hex
        elif name in ("bar", "selected"):
            ground = colour("panel", dark)
        elif name in ("focus", "key"):
            text = colour("accent", dark)
        elif name in _COLOURS:
            text = colour(name, dark)
    is_bold = any(name in ("bold", "title", "key") for name in words)
    return Style(color=text, bgcolor=ground, bold=is_bold, reverse="mark" in words)
