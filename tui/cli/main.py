"""The `deltastep` command. Each subcommand's work is imported only when it runs."""

import os
import sys
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from deltastep.engine.facade import chapters, course, describe

from . import process
from .options import (
    json_option,
    read_size,
    scenarios_nearby,
    settings_option,
    versus_option,
    with_a_script,
    with_scenario,
    with_showing,
)
from .positions import At, Position, UpdateNumber
from .scripts import is_a_script, script_named

TYPO_LIKENESS = 0.75  # "lsit" is taken for list, but "xor" is not for export


class Commands(click.Group):
    """Anything that is not a command is a scenario to open."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and not ctx.resilient_parsing and self._is_an_unknown_word(args[0]):
            if args[0] == "help":
                args = [*args[1:], "--help"]
            else:
                self._refuse_a_mistyped_command(ctx, args[0])
        is_own = bool(args) and args[0] in (*self.commands, "-h", "--help", "--version")
        is_completing_the_command = ctx.resilient_parsing and not args
        if not (is_own or is_completing_the_command):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def _is_an_unknown_word(self, word: str) -> bool:
        return word.isalpha() and word not in (*self.commands, *course()) and not os.path.lexists(word)

    def _refuse_a_mistyped_command(self, ctx: click.Context, word: str) -> None:
        from difflib import get_close_matches

        for near in get_close_matches(word.lower(), [*self.commands, *course()], n=1, cutoff=TYPO_LIKENESS):
            if near in self.commands:
                ctx.fail(f"There is no command '{word}'. Did you mean '{near}'?")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return super().shell_complete(ctx, incomplete) + scenarios_nearby(ctx, None, incomplete)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[SCENARIO | COMMAND] ...",
)
@click.version_option(package_name="deltastep", message="deltastep %(version)s")
def cli() -> None:
    """A debugger for how a neural network learns.

    \b
      deltastep                  choose a lesson
      deltastep mazur --at 1     open a lesson or a YAML file at an update
      deltastep practice         do the arithmetic yourself
      deltastep check train.py   find the mistake in your own training script

    Exit codes: 0 fine; 1 a failed expectation, divergence or a difference; 2 bad input.
    """


@cli.command("open")
@with_scenario(required=False)
@click.option("--at", type=Position(), help="Where to open: an update, end, or 1:grad_w5.")
@versus_option
@with_a_script
@with_showing
def open_(
    scenario: str | None, settings: tuple[str, ...], at: At | None, versus: tuple[str, ...], **how: Any
) -> None:
    """Open the debugger on a lesson, a YAML file or a training script. The word `open` may be left out."""
    from .open import open_app, open_script

    if script := script_named(scenario, **how):
        open_script(script, settings, versus, at)
    else:
        open_app(scenario, settings, versus, at or At(0))


@cli.command("list")
@settings_option
def list_(settings: tuple[str, ...]) -> None:
    """List the bundled lessons."""
    width = max(map(len, course())) + 1
    for title, lessons in chapters().items():
        if sys.stdout.isatty():  # a program that reads the list gets one line for each lesson
            click.secho(title if lessons[0] == course()[0] else f"\n{title}", bold=True)
        for name in lessons:
            click.echo(f"{name:<{width}} {describe(name)}")


@cli.command()
@with_scenario()
@versus_option
@json_option
def run(scenario: str, settings: tuple[str, ...], versus: tuple[str, ...], as_json: bool) -> None:
    """Train to the end and check the expectations."""
    from .run import run

    sys.exit(run(scenario, settings, versus, as_json))


@cli.command()
@with_scenario()
@click.option("--from", "first", type=UpdateNumber(), default=1, help="The first update; 0 is the start.")
@click.option("--to", "last", type=UpdateNumber(), default="end", help="The last update.")
@click.option("--only", multiple=True, metavar="NAMES", help="The values to print, as in update,w1,mse.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "jsonl", "markdown"], case_sensitive=False),
    default="table",
)
def trace(
    scenario: str, settings: tuple[str, ...], first: int, last: int, only: tuple[str, ...], style: str
) -> None:
    """Print one line for each row seen."""
    from .trace import print_trace

    sys.exit(print_trace(scenario, settings, first, last, only, style))


@cli.command()
@with_scenario()
@click.option("--at", type=UpdateNumber(), default=1, help="The update to explain, or end.  [default: 1]")
@click.option(
    "--format", "style", type=click.Choice(["text", "markdown"], case_sensitive=False), default="text"
)
@click.option("--to", type=UpdateNumber(), help="The last update of a range.")
@with_showing
def explain(scenario: str, settings: tuple[str, ...], at: int, to: int | None, style: str) -> None:
    """Print the worked solution of one update, or of several."""
    from .explain import explain

    explain(scenario, settings, at, to, style)


@cli.command()
@with_scenario()
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A .html or .svg file.")
@click.option("--at", type=Position(), help="The first position: an update, end, or 1:grad_w5.")
@click.option("--to", type=Position(), help="The last position of a range.")
@click.option("--whole", "is_whole", is_flag=True, help="One frame an update, without its calculations.")
@click.option("--pane", metavar="NAME", help="One pane alone, such as diagram or landscape.")
@click.option("--size", metavar="COLUMNSxLINES", callback=read_size, help="As in 100x30.")
@click.option("--light", "is_light", is_flag=True, help="Dark text on a light ground.")
@click.option("--force", is_flag=True, help="Overwrite the file without asking.")
@with_showing
def export(scenario: str, settings: tuple[str, ...], **options: Any) -> None:
    """Write a replay that works offline, or a picture for a slide."""
    from .export import export

    export(scenario, settings, **options)


@cli.command()
@with_scenario()
@json_option
def why(scenario: str, settings: tuple[str, ...], as_json: bool) -> None:
    """Say why a network does or does not learn."""
    from .why import why

    why(scenario, settings, as_json)


@cli.command()
@with_scenario()
@click.argument("numbers", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--at", type=UpdateNumber(), help="The update that your values belong to.  [default: 1]")
@json_option
@with_a_script
def check(
    scenario: str, numbers: str | None, settings: tuple[str, ...], at: int | None, as_json: bool, **how: Any
) -> None:
    """Find where your script or your numbers first go wrong, and why.

    \b
      deltastep check train.py [-- ARGS]
      deltastep check SCENARIO NUMBERS

    A script runs with your rights, as `python` would run it, and is stopped after its first updates.
    NUMBERS is a file of `name = value` lines, a CSV or JSON Lines log, or - for standard input.
    """
    if is_a_script(scenario) and numbers is not None:
        how["more"] = (numbers, *how["more"])
    if script := script_named(scenario, **how):
        if settings or at is not None:
            raise click.UsageError("A script has its own settings, so --set and --at do not apply.")
        from .check_script import print_verdict

        sys.exit(print_verdict(script, as_json))
    if numbers is None:
        raise click.UsageError(
            "Add a file of your numbers, with lines such as `w1 = 0.1498`, or give a .py script alone."
        )
    from .check import check

    sys.exit(check(scenario, settings, numbers, 1 if at is None else at, as_json))


@cli.command()
@click.argument("datafile", required=False, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="COLUMN",
    help="The column to predict, by name or number from 1.",
)
@click.option(
    "--as",
    "kind",
    type=click.Choice(["classes", "number"], case_sensitive=False),
    help="What the target is.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The scenario file to write.  [default: named after the data file]",
)
@click.option(
    "--header/--no-header", default=None, help="Whether the first row holds names, if that is unclear."
)
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if that is unclear."
)
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as shift_jis or cp1251.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook, by name or number from 1.")
@click.option("--totals", type=click.Choice(["skip", "keep"]), help="Rows that sum up the others.")
@click.option("--missing", multiple=True, metavar="MARK", help="A mark of a missing value, such as -999.")
@click.option("--not-missing", multiple=True, metavar="MARK", help="A mark, such as NA, that is a value.")
@click.option("--match-case", multiple=True, metavar="COLUMN", help="A column in which A and a differ.")
@click.option("--force", is_flag=True, help="Overwrite the file without asking.")
@settings_option
@with_a_script
def new(python: str | None, wait: float | None, more: tuple[str, ...], **options: Any) -> None:
    """Write a scenario for your data or your script, or a starter."""
    from .new import new

    new(script=script_named(options["datafile"], python, wait, more), **options)


@cli.command()
@with_scenario(required=False)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Draws the same problems again.")
@with_showing
def practice(scenario: str | None, settings: tuple[str, ...], seed: int | None) -> None:
    """Work an update yourself, and be told of each mistake.

    With no SCENARIO you choose a topic, from one neuron to Adam, and get fresh numbers.
    With one, you work its first update.
    """
    from .practice import practice

    practice(scenario, settings, seed)


@cli.command()
@with_scenario()
@click.option(
    "--students",
    type=click.Path(path_type=Path, readable=False),
    help="The class list: one name a line, or a CSV or .xlsx export.",
)
@click.option(
    "--count", type=click.IntRange(1), metavar="N", help="So many numbered variants, in place of a list."
)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The folder to write.")
@click.option(
    "--seed", type=click.IntRange(0), metavar="N", default=0, help="Another seed gives other numbers."
)
@click.option("--force", is_flag=True, help="Overwrite files without asking.")
@with_showing
def homework(scenario: str, settings: tuple[str, ...], **options: Any) -> None:
    """Write each student a question with its own numbers.

    \b
      deltastep homework mazur --students class.txt -o week4

    Each question is one update of SCENARIO's network. Its weights, inputs and targets are drawn afresh.
    """
    if (options["students"] is None) == (options["count"] is None):
        raise click.UsageError("Give either --students FILE or --count N.")
    from .homework import homework

    homework(scenario, settings, **options)


@cli.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, readable=False))
@click.argument("submissions", type=click.Path(path_type=Path, readable=False))
@click.option("--feedback", type=click.Path(path_type=Path), help="A folder for a few lines to each student.")
@click.option("--force", is_flag=True, help="Overwrite feedback without asking.")
def mark(**options: Any) -> None:
    """Mark handed-in homework, and print the scores as CSV.

    DIR is the folder that `homework` wrote. SUBMISSIONS has a file NAME.txt from each student.
    """
    from .mark import mark

    sys.exit(mark(**options))


@cli.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    import json

    from deltastep.engine.facade import json_schema

    click.echo(json.dumps(json_schema(), indent=2))


def main() -> None:
    process.run(cli)
