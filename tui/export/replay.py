"""One HTML file that replays frames. All are drawn beforehand; its script only chooses which one shows."""

from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import NamedTuple

from deltastep.engine.facade import Scenario

from ..render import palette
from ..view.view import View
from .marks import Look, as_text, looks_of
from .svg import Frames, enclosed, layers_of

PAGE_COLOURS = ("ground", "panel", "text", "dim", "edge", "accent")


class Caption(NamedTuple):
    note: str
    ends_a_part: bool  # the buttons that skip stop here


def caption_of(view: View) -> Caption:
    ends_a_part = view.is_whole and view.status.stop is None
    return Caption(_note(view), ends_a_part)


def _note(view: View) -> str:
    """In full, and without the app's advice on keys."""
    number = view.update.number
    stop = view.status.stop
    if view.is_whole and view.is_at_end and view.timeline.ending == "diverged" and not (stop and stop.note):
        return f"Training diverged at update {number:,}: a value is no longer finite."
    if not view.status.is_as_written:  # notes speak of the file's own run
        return ""
    if stop and stop.note:
        return stop.note
    return view.scenario.notes.get(number, "") if view.is_whole else ""


class _Colours:
    """Each pair of a dark and a light colour as a CSS variable, so that one drawing serves for both."""

    def __init__(self) -> None:
        self._names = {
            (palette.colour(name, dark=True), palette.colour(name, dark=False)): name for name in PAGE_COLOURS
        }
        self._looks: dict[str, Look] = {}

    def look(self, style: str) -> Look:
        if style not in self._looks:
            dark = looks_of(dark=True)(style)
            light = looks_of(dark=False)(style)
            ground = self._variable(dark.ground, light.ground) if dark.ground and light.ground else None
            self._looks[style] = Look(self._variable(dark.ink, light.ink), ground, dark.is_bold)
        return self._looks[style]

    def _variable(self, dark: str, light: str) -> str:
        name = self._names.setdefault((dark, light), f"c{len(self._names)}")
        return f"var(--{name})"

    def rules(self) -> str:
        dark = "".join(f"--{name}:{colour};" for (colour, _), name in self._names.items())
        light = "".join(f"--{name}:{colour};" for (_, colour), name in self._names.items())
        return f":root{{{dark}}}\n:root.light{{{light}}}"


def replay(
    scenario: Scenario, captions: Sequence[Caption], wide: Frames, narrow: Frames, *, dark: bool
) -> str:
    colours = _Colours()
    screens = {"wide": _screen(wide, colours), "narrow": _screen(narrow, colours)}
    folder = files(__package__)
    return Template(folder.joinpath("replay.html").read_text("utf-8")).substitute(
        screens,
        title=as_text(scenario.title or "deltastep"),
        about=as_text(scenario.about),
        about_class="off" if captions[0].note else "",
        theme="" if dark else "light",
        colours=colours.rules(),
        style=folder.joinpath("replay.css").read_text("utf-8"),
        script=folder.joinpath("replay.js").read_text("utf-8"),
        captions="".join(_paragraph(caption, frame) for frame, caption in enumerate(captions)),
        count=len(captions),
    )


def _screen(frames: Frames, colours: _Colours) -> str:
    """The first frame shows even where scripts do not run, as in a mail program's preview."""
    groups = []
    for layer in layers_of(frames, colours.look):
        bounds = " ".join(f"{stretch.start} {stretch.stop}" for stretch in layer.stretches())
        hidden = "" if 0 in layer.frames else ' class="off"'
        # Not `g`, whose text Chromium lays out even while it is hidden.
        groups.append(f'<svg data-frames="{bounds}"{hidden}>{layer.elements}</svg>')
    return enclosed(groups, frames, "var(--ground)", title="")


def _paragraph(caption: Caption, frame: int) -> str:
    hidden = ' class="off"' if frame else ""
    ending = " data-ends-a-part" if caption.ends_a_part else ""
    return f'<p dir="auto"{hidden}{ending}>{as_text(caption.note)}</p>'
