"""`deltastep export`."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from deltastep.engine.common.errors import InputError, Problem, counted, quoted
from deltastep.engine.facade import Scenario, printable, replacing, step_named

from ..export.camera import Camera, Shot, Size, TourStop
from ..export.films import Film, check_size
from ..export.shots import first_calculation, lies_after, stretch, whole_updates
from ..panes.table import PANES
from ..state.cursor import Position
from ..state.tours import PANE_OF_VIEW
from .output import confirm_writing, reach_exactly, read_scenario, refuse_past_the_end, status_line, write
from .positions import At

MOST_FRAMES = {".html": 1000, ".svg": 200}
USUAL_CELLS = 160 * 50  # of larger frames, a file holds fewer


def export(
    scenario: str,
    settings: Sequence[str],
    output: Path,
    at: At | None,
    to: At | None,
    pane: str | None,
    size: tuple[int, int] | None,
    is_light: bool,
    force: bool,
    is_whole: bool = False,
) -> None:
    kind = _kind_of(output)
    if is_whole and any(each and each.step for each in (at, to)):
        raise InputError(
            "--whole leaves out the calculations, so --at and --to take only an update's number."
        )
    pane = _pane_named(pane) if pane is not None else None
    chosen_size = Size(*size) if size else None
    if chosen_size:
        check_size(chosen_size, pane)
    loaded = read_scenario(scenario, settings)
    _refuse_its_own_files(loaded, output)
    confirm_writing(output, force)
    camera = Camera(loaded)
    most = _most_frames(kind, chosen_size)
    if loaded.tour and at is None and to is None and pane is None and not is_whole:
        shots: Sequence[Shot] = [TourStop(place) for place in range(len(loaded.tour))]
    elif kind == ".svg" and to is None:
        shots = [_position(camera, at or At(1, None))]
    else:
        shots = _range(camera, at, to, most + 1, is_whole)
    if len(shots) > most:
        raise InputError(
            f"An {kind} file of this size holds at most {most:,} frames. {_way_out(shots, camera)}"
        )
    with status_line("Drawing") as show:
        film = Film(camera, shots, pane, chosen_size, dark=not is_light, progress=show)
        raw = (film.as_html() if kind == ".html" else film.as_svg()).encode()
    with replacing(output, raw):
        pass  # there is nothing to examine in the draft
    frames = counted(len(shots), "frame")
    write([f"Wrote {printable(str(output))}: {frames}, {-(-len(raw) // 1000):,} kB."])


def _kind_of(output: Path) -> str:
    suffix = output.suffix.lower()
    if suffix in (".html", ".htm"):
        return ".html"
    if suffix == ".svg":
        return suffix
    cause = "Its name must end in .html, for a replay, or in .svg, for a picture."
    raise InputError(Problem(cause, printable(str(output))))


def _pane_named(text: str) -> str:
    name = text.strip().lower()
    name = PANE_OF_VIEW.get(name, name)
    if name not in PANES:
        raise InputError(f"There is no pane {quoted(text)}. The panes are {', '.join(PANES)}.")
    return name


def _refuse_its_own_files(scenario: Scenario, output: Path) -> None:
    """Under any name, as a link may lead to one."""
    for own in (scenario.source.path, *scenario.data_files):
        if own and os.path.exists(output) and own.exists() and output.samefile(own):  # noqa: PTH110  (never raises)
            cause = "That is the scenario or its data. Export under another name."
            raise InputError(Problem(cause, printable(str(output))))


def _position(camera: Camera, at: At) -> Position:
    timeline = camera.session.timeline
    number = reach_exactly(timeline, at.number)
    return Position(number, step_named(timeline[number], at.step) if at.step else None)


def _range(camera: Camera, at: At | None, to: At | None, most: int, is_whole: bool) -> list[Position]:
    """Its first positions, up to `most`. Without --at it opens on the start of the run."""
    start = _position(camera, at or At(0, None))
    first = first_calculation(camera, start.number) if start.inside is None else start
    if to is None:
        last = Position(max(start.number, 1))
    elif to.number > start.number + most:
        # Either the run ends sooner or there are too many frames, so do not train that far.
        refuse_past_the_end(camera.session.timeline, to.number)
        last = Position(to.number)
    else:
        last = _position(camera, to)
    if lies_after(first, last):
        raise InputError("--at lies after --to.")
    if is_whole:
        return list(islice(whole_updates(camera, first.number, last.number), most))
    return list(islice(stretch(camera, first, last), most))


def _most_frames(kind: str, size: Size | None) -> int:
    cells = size.columns * size.lines if size else USUAL_CELLS
    return MOST_FRAMES[kind] * USUAL_CELLS // max(cells, USUAL_CELLS)


def _way_out(shots: Sequence[Shot], camera: Camera) -> str:
    if isinstance(shots[0], TourStop):
        return f"The tour has {len(shots):,} stops."
    if all(isinstance(shot, Position) and shot.inside is None for shot in shots):
        return "Choose fewer updates with --at and --to, or mark the stops of a tour."
    return (
        f"This range has more, as an update has {counted(len(camera.view.steps), 'calculation')}. "
        "Choose less with --at and --to, leave out the calculations with --whole, "
        "or mark the stops of a tour."
    )
