import asyncio
import json
import threading

import pytest
from helpers import TESTS, XOR, Driver, neuron

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose import diagnose
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.app.dialogs import why_flow


def apply_first(driver):
    finding = diagnose(driver.session.timeline)[0]
    driver.changes.apply(finding.settings)
    driver.wait()
    return finding


def test_the_key_that_the_dialog_names_applies_the_change():
    async def follow():
        app = DeltastepApp(load("rate-too-high"))
        async with app.run_test() as pilot:

            async def press(key):
                await pilot.press(key)
                while app.session.jobs.current or app.session.wanted:
                    await pilot.pause(0.01)
                await pilot.pause(0.1)
                return "\n".join(strip.text for strip in app.screen._compositor.render_strips())

            assert "Press 1 to apply: --set train.rate=0.3" in await press("w")
            assert "Press 1" in await press("2")
            assert "(edited)" in await press("1")
            assert app.session.cursor.is_at_end and app.session.update["mse"] < 1e-6
            assert "not saved" in await press("q")
            await press("escape")
            assert "(edited)" not in await press("u")
            assert app.session.scenario.train.rate == 1.5

    asyncio.run(follow())


@pytest.mark.parametrize("ending", ["answer", "1", "escape"])
def test_a_long_search_shows_what_it_has_measured(monkeypatch, ending):
    may_go_on = threading.Event()

    def held_up(timeline, progress, on_found):
        findings = diagnose(timeline, progress, on_found)
        may_go_on.wait()
        return findings

    monkeypatch.setattr(why_flow, "diagnose", held_up)
    monkeypatch.setattr(why_flow, "EARLY_AFTER_SECONDS", 0.01)

    async def follow():
        app = DeltastepApp(load("rate-too-high"))
        async with app.run_test() as pilot:

            async def seen(text):
                async with asyncio.timeout(120):
                    while True:
                        await pilot.pause(0.05)
                        shown = "\n".join(strip.text for strip in app.screen._compositor.render_strips())
                        if text in shown:
                            return shown

            await pilot.press("w")
            shown = await seen("Press 1 to apply: --set train.rate=0.3")
            assert "Why, so far" in shown and "The steps overshoot" in shown
            if ending == "answer":
                may_go_on.set()
                assert "so far" not in await seen("Rate too high")
                await pilot.press("escape")
            else:
                await pilot.press(ending)
                assert not app.session.jobs.is_doing(why_flow.JobKind.WHY)
                may_go_on.set()
            await pilot.pause(0.1)
            assert len(app.screen_stack) == 1
            assert app.session.scenario.train.rate == (0.3 if ending == "1" else 1.5)

    try:
        asyncio.run(follow())
    finally:
        may_go_on.set()


def test_unsaved_edits_are_part_of_the_trial_and_of_the_saved_file(folder):
    driver = Driver("feature-scales").at(2)
    driver.changes.edit("data.4.target = 1.6")
    driver.changes.toggle_breakpoint("w1 > 1")
    finding = apply_first(driver)
    assert "scale=standard" in finding.settings
    assert driver.session.update["mse"] == finding.outcome.mse
    (folder / "elsewhere").mkdir()
    driver.file.save(folder / "elsewhere" / "mine.yaml")
    saved = load("elsewhere/mine.yaml")
    assert Timeline(saved)[-1]["mse"] == finding.outcome.mse
    assert (len(saved.edits), len(saved.breakpoints), driver.changes.has_unsaved_work) == (1, 1, False)


def test_undoing_goes_back_in_order_and_restores_what_no_longer_fitted():
    driver = Driver("xor-failure").at(3)
    changes, session = driver.changes, driver.session
    changes.edit("b = 0.25")
    changes.toggle_breakpoint("b > 1")
    changes.toggle_breakpoint("mse < 0.1")
    before = session.timeline[-1]["mse"]
    changes.apply(["layers=[{units: 4, activation: tanh}, {units: 1}]", "edits=", "expect="])
    assert "1 breakpoint and 1 edit" in session.message.text
    assert list(map(str, session.breakpoints)) == ["mse < 0.1"]
    driver.at(5).changes.edit("w9 = 1")
    changes.undo_edit()
    assert len(session.scenario.layers) == 2 and not session.scenario.edits
    changes.undo_edit()
    assert driver.wait().update["mse"] == before
    assert sorted(map(str, session.breakpoints)) == ["b > 1", "mse < 0.1"]


def test_an_applied_change_outlives_a_reload(folder):
    path = folder / "xor.json"
    path.write_text(json.dumps(neuron(XOR, epochs=500)), "utf-8")
    driver = Driver(path)
    apply_first(driver)
    path.write_text(json.dumps(neuron(XOR, epochs=1000)), "utf-8")
    assert driver.file.reload_if_changed()
    scenario = driver.wait().scenario
    assert (scenario.train.epochs, len(scenario.inputs), driver.changes.has_unsaved_work) == (1000, 3, True)
    driver.changes.undo_edit()
    assert (driver.wait().scenario.train.epochs, len(driver.session.scenario.inputs)) == (1000, 2)


@pytest.mark.parametrize(
    "name", ["xor-perceptron", "dead-relu", "changed-target", TESTS / "why" / "deep.yaml"]
)
def test_the_saved_file_gives_the_quoted_outcome(folder, name):
    driver = Driver(name)
    finding = apply_first(driver)
    driver.file.save(folder / "mine.yaml")
    assert Timeline(load("mine.yaml"))[-1]["mse"] == finding.outcome.mse
