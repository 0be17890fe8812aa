"""The arguments and options that several commands share."""

import os
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from deltastep.engine.facade import course


def scenarios_nearby(_: click.Context, __: object, incomplete: str) -> list[CompletionItem]:
    """Bash drops words as soon as it is asked for files, so files are listed here too."""
    folder, stem = os.path.split(incomplete)
    names = list(course())
    for path in sorted(Path(folder).glob("*")) if Path(folder).is_dir() else []:
        if path.name.startswith(".") or not path.name.startswith(stem):
            continue
        name = os.path.join(folder, path.name)  # noqa: PTH118  (pathlib would drop a typed ./)
        if path.is_dir():
            names.append(f"{name}/")
        elif path.suffix in (".yaml", ".yml", ".json", ".py"):
            names.append(name)
    return [CompletionItem(name) for name in names if name.startswith(incomplete)]


def with_scenario(required: bool = True) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    argument = click.argument("scenario", required=required, shell_complete=scenarios_nearby)
    return lambda command: argument(settings_option(command))


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, as in train.rate=0.1. Repeatable.",
)


def with_a_script(command: Callable[..., Any]) -> Callable[..., Any]:
    """What a command takes where it is given a training script."""
    options = [
        click.option("--python", metavar="PATH", help="For a script: the Python to run it with."),
        click.option(
            "--wait",
            type=click.FloatRange(0, 1e6, min_open=True),
            metavar="SECONDS",
            help="For a script: how long it may take to begin training.  [default: 20]",
        ),
        click.argument("more", nargs=-1, metavar="[-- ARGS]"),
    ]
    for option in options:
        command = option(command)
    return command


def with_showing(command: Callable[..., Any]) -> Callable[..., Any]:
    """--digits and --notation, which the command gets among its settings."""

    @click.option("--digits", type=click.IntRange(1, 15), metavar="N", help="Decimals to show.")
    @click.option(
        "--notation",
        type=click.Choice(["units", "matrix"], case_sensitive=False),
        help="Unit by unit, or a layer at a time.",
    )
    @wraps(command)
    def showing(settings: tuple[str, ...], digits: int | None, notation: str | None, **others: Any) -> Any:
        given = {"digits": digits, "notation": notation}
        extra = tuple(f"{key}={value}" for key, value in given.items() if value)
        return command(settings=settings + extra, **others)

    return showing


versus_option = click.option(
    "--vs", "versus", multiple=True, metavar="KEY=VALUE", help="Compare a run with this setting. Repeatable."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def read_size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,3}) ?[x×] ?([0-9]{1,3})", text.strip().lower())
    if not match:
        raise click.BadParameter("Write columns and lines, as in 100x30.")
    return int(match[1]), int(match[2])
