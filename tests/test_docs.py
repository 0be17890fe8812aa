"""The manual's examples are run, and its tables are held to the code."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest
from helpers import TESTS, command

from deltastep.engine import load
from deltastep.engine.checking.catalogue import CATALOGUE
from deltastep.engine.files.reading import schema
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.state.actions import ACTIONS

DOCS = TESTS.parent / "docs"
PAGES = [TESTS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


@pytest.mark.parametrize(
    "name",
    [
        "tutorial",
        "scenarios",
        "data",
        "commands",
        "conventions",
        "checking",
        "why",
        "python",
        "teaching",
        "homework",
    ],
)
def test_examples(folder, name):
    """A block that starts with `# NAME` is that file. Each line of output shown must be printed."""
    blocks = re.findall(r"```(yaml|text|console|python)\n(.*?)```", page(name), re.DOTALL)
    assert blocks
    for kind, block in blocks:
        if kind == "python":
            exec(block, {})
        elif kind == "console":
            for example in block.split("$ deltastep ")[1:]:
                line, *shown = example.splitlines()
                result = command(*shlex.split(line.partition(" > ")[0]))
                assert result.out and not result.err
                # A command is quoted for the system's shell.
                printed = result.out.replace('"', "'").splitlines()
                assert [each for each in shown if each.replace('"', "'") not in printed] == [], result.out
        else:
            file = Path(block.splitlines()[0].removeprefix("# "))
            file.write_text(block, "utf-8")
            assert kind == "text" or command("run", file).code == 0


def test_the_tutorials_keys():
    async def follow():
        app, names = (
            DeltastepApp(load("linear-neuron")),
            {"→": "right", "↓": "down", "Enter": "enter", "End": "end"},
        )
        async with app.run_test() as pilot:
            for keys, seen in re.findall(r"(?m)^\| (`.*`) \| (.*) \|$", page("tutorial")):
                for key in re.findall("`(.*?)`", keys):
                    await pilot.press(*([names[key]] if key in names else key))
                    await pilot.pause(0.03)
                    while app.session.jobs.current or app.session.wanted:
                        await pilot.pause(0.01)
                screen = "\n".join(strip.text for strip in app.screen._compositor.render_strips())
                assert [text for text in re.findall("`(.*?)`", seen) if text not in screen] == [], screen

    asyncio.run(follow())


def test_the_tables_are_complete():
    assert [action.help for action in ACTIONS.values() if f"| {action.help} |" not in page("keys")] == []
    assert [mistake.id for mistake in CATALOGUE if f"`{mistake.id}`" not in page("checking")] == []
    sections = (
        schema.ScenarioSpec,
        schema.LayerSpec,
        schema.TrainSpec,
        schema.DataFileSpec,
        schema.ExpectSpec,
        schema.StopSpec,
    )
    keys = [key for section in sections for key in section.model_fields]
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.\[]", page("scenarios") + page("data"))] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        text = (path.parent / (file or path.name)).read_text("utf-8")
        assert not anchor or f"## {anchor.replace('-', ' ')}\n" in text.lower()
