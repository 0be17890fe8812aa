"""The bundled lessons. Light to import, as shell completion needs it."""

from pathlib import Path

from deltastep import scenarios


def course() -> tuple[str, ...]:
    return scenarios.COURSE


def chapters() -> dict[str, tuple[str, ...]]:
    """The lessons of the course, under the title of each chapter."""
    return scenarios.CHAPTERS


def bundled_path(name: str) -> Path | None:
    name = name.lower().replace("_", "-").removesuffix(".yaml")
    return Path(scenarios.__file__).resolve().with_name(f"{name}.yaml") if name in course() else None


def describe(name: str) -> str:
    """What a lesson is about, without the cost of checking the whole file."""
    from .reading.tree import parse

    path = bundled_path(name)
    keys = parse(path.read_text(encoding="utf-8"), name)[0] if path else {}
    return " ".join(keys["about"].split())
