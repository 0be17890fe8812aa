"""Where each pane goes in a terminal of a given size. It depends on the scenario, never on the update."""

from dataclasses import dataclass

from .panes import inputs
from .session import Session

LEFT_WIDTH, MSE_WIDTH = 84, 27


@dataclass(frozen=True)
class Split:
    """Parts side by side or one above the other, each with its size in that direction."""

    across: bool
    parts: list[tuple[int, "Split | str"]]


def across(*parts: tuple[int, Split | str]) -> Split:
    return Split(True, [part for part in parts if part[0] > 0])


def down(*parts: tuple[int, Split | str]) -> Split:
    return Split(False, [part for part in parts if part[0] > 0])


def is_boxed(width: int, height: int) -> bool:
    return width >= LEFT_WIDTH and height >= 26


def _share(room: int, *wishes: tuple[str, int]) -> dict[str, int]:
    """Grant wishes in order while there is room. A later wish for the same part raises its size."""
    sizes = dict.fromkeys((name for name, _ in wishes), 0)
    for name, size in wishes:
        granted = max(min(size - sizes[name], room), 0)
        sizes[name], room = sizes[name] + granted, room - granted
    return sizes


def arrange(session: Session, width: int, height: int) -> Split:
    """`height` is what the header, the note, the timeline and the footer leave."""
    scenario, boxed = session.scenario, is_boxed(width, height)
    has_map = len(scenario.given_inputs) <= 2 and len(scenario.data) > 2
    if not (boxed and width >= LEFT_WIDTH + 34):
        return _column(session, width, height, boxed, session.picture, with_mse=True)
    left = min(max(LEFT_WIDTH, width * 11 // 20), 110)
    pictures = (
        [session.picture]
        if session.picture
        else ["network", "map" if has_map else "try" if len(scenario.test) else "history"]
    )
    mse = max(height // 3, 9) if len(pictures) > 1 or height < 40 else 14
    sizes = [(height - mse + place) // len(pictures) for place in range(len(pictures))]
    side = down(*zip(sizes, pictures, strict=True), (mse, "mse"))
    return across(
        (left, _column(session, left, height, boxed, "", with_mse=False, taken=pictures)),
        (width - left, side),
    )


def _column(
    session: Session,
    width: int,
    height: int,
    boxed: bool,
    picture: str,
    with_mse: bool,
    taken: list[str] | None = None,
) -> Split:
    scenario, layout, frame = session.scenario, session.layout, 1 + boxed
    gap = 0 if boxed else 2
    rows = len(scenario.given_inputs) // scenario.grid if scenario.grid else len(scenario.data)
    top = max(
        len(layout.outputs) + 1,
        rows,
        3 + (scenario.layers[-1].activation != "linear" and len(layout.outputs) == 1),
    )
    top = (
        top
        if scenario.grid or inputs.wanted_width(scenario) < width // 2
        else max(len(layout.outputs) + 1, min(len(scenario.inputs) + 1, 8), 4)
    )
    weights = (
        layout.blocks[session.parameter.layer].units + 1 if session.is_matrix else layout.parameter_count
    )
    weights = max(weights, 3)
    is_reading = session.inside is not None or session.focus == "why" or session.unit is not None
    fewest = 9 if weights <= 12 and not is_reading else 6
    sizes = _share(
        height - 3 * frame,
        ("weights", 2), ("top", 3), ("why", 4), ("weights", min(weights, fewest)), ("top", min(top, 4)),
        ("why", 7 if boxed or is_reading else 6), ("weights", min(weights, 13)), ("top", min(top, 6)),
        ("why", 8),
        ("top", min(top, 9)), ("weights", min(weights, 24)), ("spare", height),
    )  # fmt: skip
    extras = ["history", *["try"] * (len(scenario.test) > 0 or session.trial is not None), "network"]
    others = [name for name in extras if name not in (taken or [picture])][:2]
    spare = sizes["spare"] if others and sizes["spare"] >= 5 + frame else 0
    sizes["weights" if weights > sizes["weights"] else "why"] += sizes["spare"] - spare
    top, middle, bottom = (sizes[name] + frame for name in ("top", "weights", "why"))
    wanted = inputs.wanted_width(scenario) + 4 * boxed
    first = (
        max(wanted, 20 + 4 * boxed)
        if wanted <= width // 2
        else max(width - 50 - gap - 4 * boxed, width * 3 // 8)
    )
    upper = across((first, "inputs"), (gap, ""), (width - first - gap, "error"))
    mse = max(MSE_WIDTH, width // 3) + 4 * boxed if with_mse and width >= 60 else 0

    def beside_mse(pane: str) -> Split:
        return across((width - mse - gap * bool(mse), pane), (gap * bool(mse), ""), (mse, "mse"))

    if picture in ("map", "try"):
        return down((top, upper), (middle + bottom + spare, beside_mse(picture)))
    if picture:  # it takes the weights' place, and what the arithmetic can spare
        least = min(bottom, frame + (6 if is_reading else 4))
        middle, bottom, spare = middle + bottom + spare - least, least, 0
    lower = "why" if is_reading and not boxed else beside_mse("why")
    half = width // 2 * (len(others) > 1)
    extra = across(
        (width - half - gap * bool(half), (others or [""])[0]),
        (gap * bool(half), ""),
        (half, others[-1] if half else ""),
    )
    return down((top, upper), (middle, picture or "weights"), (bottom, lower), (spare, extra))
