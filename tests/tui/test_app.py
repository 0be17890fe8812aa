import asyncio
import functools
import random

import pytest
from helpers import AND, neuron
from textual import events

from deltastep.engine import load
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.state.actions import ACTIONS


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


def screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def press(pilot, *keys):
    """A key that starts with a colon is text to type, and then Enter."""
    for key in keys:
        if key.startswith(":"):
            pilot.app.screen.field.value = key[1:]
            await pilot.pause()
        await pilot.press("enter" if key.startswith(":") else key)
        while pilot.app.session.jobs.current or pilot.app.session.wanted:
            await pilot.pause(0.01)
    await pilot.pause(0.03)
    return screen(pilot.app)


async def click_on(pilot, text):
    y, line = next((y, line) for y, line in enumerate(screen(pilot.app).splitlines()) if text in line)
    await pilot.click(offset=(line.index(text), y))
    return await press(pilot)


@in_a_loop
async def test_pick_a_lesson_and_step():
    async with DeltastepApp(None).run_test() as pilot:
        assert "One unit learns" in await press(pilot)
        assert "update 1 of 10,000" in await press(pilot, "m", "a", "z", "enter", "right")
        assert "update 10,000 of" in await press(pilot, "end")
        assert "update 827 of" in await press(pilot, "g", ":827")
        assert "update 0 of" in await press(pilot, "home")


@in_a_loop
async def test_the_mouse():
    async with DeltastepApp(load("linear-neuron"), at=2).run_test() as pilot:
        await press(pilot)
        assert "Δw1 = rate × error × x1" in await click_on(pilot, "x1→o1")
        assert "update 827 of" in await click_on(pilot, "•")
        assert "Next epoch" in await click_on(pilot, "? help")


@in_a_loop
async def test_a_bad_condition_stays_in_the_dialog_and_a_ready_one_works():
    async with DeltastepApp(load("linear-neuron")).run_test() as pilot:
        assert "Did you mean 'mse'" in await press(pilot, "b", ":mes < 1")
        assert pilot.app.session.breakpoints == []
        assert "update 2 of" in await press(pilot, "down", "enter", "c")


@in_a_loop
async def test_try_an_input_as_you_step():
    async with DeltastepApp(load("linear-neuron")).run_test() as pilot:
        assert "o1  0.025" in await press(pilot, "t", ":3, 1/2", "right")
        assert "o1  6 " in await press(pilot, "end")


@in_a_loop
async def test_draw_a_pattern():
    async with DeltastepApp(load("nine-by-eight"), at=10**6).run_test() as pilot:
        lines = (await press(pilot, "t", "1", "9")).splitlines()  # a slash becomes an X
        assert [line for line in lines if "◀" in line and " X " in line]


@in_a_loop
async def test_check_lands_on_the_first_differing_calculation():
    async with DeltastepApp(load("mazur")).run_test() as pilot:
        pilot.app.post_message(events.Paste("w5 = 0.358916480\nw1 = 0.149817639"))
        await press(pilot)
        shown = await press(pilot, "enter")
        assert "Step of w1" in shown and "yours 0.149817639   correct 0.149780716" in shown
        assert "updated_weights" in await press(pilot, "enter")


@in_a_loop
async def test_a_pasted_array_lands_on_its_item():
    async with DeltastepApp(load("mazur")).run_test() as pilot:
        pilot.app.post_message(events.Paste("W2 = array([[0.358916, 0.418666],\n\t[0.511301, 0.56137 ]])"))
        await press(pilot)
        shown = await press(pilot, "enter")
        assert "Step of w6" in shown and "W2[0, 1]  yours 0.418666" in shown


@in_a_loop
async def test_a_log_with_its_own_rows_is_not_shown_against_the_scenarios():
    async with DeltastepApp(load("linear-neuron")).run_test() as pilot:
        pilot.app.post_message(events.Paste('{"update": 1, "rows": [2], "w1": 0.225000}'))
        await press(pilot)
        shown = await press(pilot, "enter")
        assert "own start or rows" in shown and "yours" not in shown
        assert "correct  0.125" in await press(pilot, "enter")  # 0.05 × 2.5 × 1


@in_a_loop
async def test_why():
    async with DeltastepApp(load("xor-failure")).run_test() as pilot:
        assert "Not linear" in await press(pilot, "w")


@in_a_loop
async def test_quitting_and_overwriting_ask_first(folder):
    (folder / "my-mazur.yaml").write_text("precious", "utf-8")
    app = DeltastepApp(load("mazur"))
    async with app.run_test() as pilot:
        assert "not saved" in await press(pilot, "e", ":0.5", "q")
        assert "already exists" in await press(pilot, "s", "enter")
        await press(pilot, "escape")
        assert (folder / "my-mazur.yaml").read_text("utf-8") == "precious" and app.return_code is None
        await press(pilot, "ctrl+s", "enter", "y")
        await pilot.press("q")
    assert (app.return_code, load("my-mazur.yaml").edits[0].value) == (0, 0.5)


@in_a_loop
async def test_names_are_not_markup_with_no_colour_and_a_light_theme(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    spec = neuron(AND) | {"title": "[/x] [b]", "inputs": ["[/i]", "漢"], "notes": {0: "[red]note[/]"}}
    async with DeltastepApp(load(spec)).run_test() as pilot:
        assert "[/x] [b]" in await press(pilot, "T")
        assert not pilot.app.current_theme.dark
        assert "[red]note[/]" in await press(pilot, "enter")
        assert "Values for [/i] and 漢" in await press(pilot, "escape", "t")
        assert "no value named '[/y]'" in await press(pilot, "escape", "b", ":`[/y]` > 1")


@pytest.mark.parametrize(("seed", "name"), list(enumerate(["mazur", "nine-by-eight", "rate-too-high"])))
@in_a_loop
async def test_a_storm_of_keys_clicks_and_resizes(folder, seed, name):
    rng, app = random.Random(seed), DeltastepApp(load(name))
    keys = [action.keys.split(",")[0] for key, action in ACTIONS.items() if key != "quit"] + [
        "escape",
        "1",
        "enter",
    ] * 4
    async with app.run_test() as pilot:
        for _ in range(25):
            for key in rng.choices(keys, k=8):
                app.post_message(events.Key(key, key if len(key) == 1 else None))
            await pilot.pause()
            await pilot.click(offset=(rng.randrange(app.size.width), rng.randrange(app.size.height - 1)))
            await pilot.resize_terminal(rng.randint(10, 170), rng.randint(5, 50))
        assert app.is_running and app.session.last_fault is None
