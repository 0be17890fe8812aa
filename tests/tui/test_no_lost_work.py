import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from helpers import TESTS, Driver
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from deltastep.engine import InputError, load
from deltastep.engine.files.saving import WouldOverwrite
from deltastep.tui.app import board
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.app.running import run_to_the_end
from deltastep.tui.state import rescue
from deltastep.tui.state.changes import Changes
from deltastep.tui.view.figures import Request


@pytest.fixture
def mine(folder):
    return Path(shutil.copy(TESTS / "faults" / "save" / "dup.yaml", folder / "mine.yaml"))


def change(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def edits_of(scenario):
    return [(edit.key, edit.value) for edit in scenario.edits]


def test_an_edit_equal_to_a_stored_one_outlives_a_reload(mine):
    driver = Driver(mine)
    driver.changes.edit("w1 = 7")
    driver.changes.edit("w1 = 0.5")
    os.utime(mine, (1, 1))
    assert driver.file.reload_if_changed()
    assert edits_of(driver.wait().scenario) == [("w1", 0.5), ("w1", 7), ("w1", 0.5)]


def test_a_change_that_keeps_the_size_and_time_is_not_overwritten(mine):
    driver = Driver(mine, ["train.epochs=1e11"])
    driver.changes.edit("w1 = 7")
    driver.session.jump(driver.session.timeline.last)
    driver.session.settle()
    before = mine.stat()
    change(mine, "2.5", "3.5")
    os.utime(mine, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(WouldOverwrite):
        driver.file.save(mine)
    driver.session.stop()
    assert driver.file.reload_if_changed()
    driver.wait()
    driver.file.save(mine)
    assert (load(mine).data.targets[1, 0], edits_of(load(mine))[-1]) == (3.5, ("w1", 7))


def test_a_slow_reload_keeps_a_new_breakpoint_and_escape_ends_it(mine):
    driver = Driver(mine, ["train.epochs=1e11"])
    session = driver.session
    session.jump(session.timeline.last)
    change(mine, "2.5", "3.25")
    assert driver.file.reload_if_changed()
    driver.changes.toggle_breakpoint("w1 > 1")
    driver.posted.get(timeout=60)()
    session.settle()
    assert session.jobs.current and session.scenario.data.targets[1, 0] == 3.25
    driver.changes.toggle_breakpoint("w2 > 1")
    session.stop()
    assert not driver.file.reload_if_changed()
    assert list(map(str, driver.wait().breakpoints)) == ["w1 > 1", "w2 > 1"]


def test_undoing_advice_keeps_an_edit_that_came_from_the_file_meanwhile(mine):
    driver = Driver(mine)
    driver.changes.apply(["train.rate=0.1"])
    change(mine, "w1: 0.5", "w1: 0.5, w2: 4")
    driver.file.reload_if_changed()
    driver.wait()
    driver.changes.undo_edit()
    assert (driver.wait().scenario.train.rate, driver.changes.has_unsaved_work) == (0.05, False)


def test_a_deleted_file_is_not_taken_for_the_lesson_of_its_name(mine):
    mine.rename("mazur.yaml")
    driver = Driver("mazur.yaml")
    Path("mazur.yaml").unlink()
    driver.file.reload_if_changed()
    assert len(driver.wait().scenario.layers) == 1 and "no such file" in driver.changes.file_error


def test_a_failed_figure_is_reported_once_and_others_still_come():
    driver = Driver("mazur")
    figures = driver.session.figures
    for _ in range(2):
        figures.request([Request("bad", 1, 1.0, lambda: 1 / 0), Request("good", 1, 1.0, lambda: 42)])
        figures.work()
        driver.posted.get(timeout=60)()
    assert (figures.is_busy, figures.arrived().latest("good")) == (False, 42)
    assert "ZeroDivisionError" in driver.session.message.text


def in_the_app(scenario, steps):
    async def follow():
        app = DeltastepApp(load(scenario))
        async with app.run_test() as pilot:

            async def press(*keys):
                await pilot.press(*keys)
                await pilot.pause(0.05)
                while app.session.jobs.current or app.file.is_reloading:
                    await pilot.pause(0.01)
                return "\n".join(strip.text for strip in app.screen._compositor.render_strips())

            await steps(app, press)
            assert app.is_running

    asyncio.run(follow())


def test_a_reload_waits_for_a_dialog(mine):
    async def steps(app, press):
        await press("e", "7", "enter", "t")
        for old, new in [("[0, 0]", "[0, 0, 0]"), ("[0, 1]", "[0, 1, 1]"), ("[1, 0]", "[1, 0, 1]")]:
            change(mine, old, new)
        assert not app.file.reload_if_changed()
        await press("3", "comma", "4", "enter")
        app.file.reload_if_changed()
        await press()
        assert (len(app.session.scenario.inputs), edits_of(app.session.scenario)[-1]) == (3, ("w1", 7))
        assert app.session.last_fault is None

    in_the_app(mine, steps)


def test_quitting_asks_about_a_breakpoint_and_saving_about_a_change_on_disk(mine):
    async def steps(app, press):
        assert "breakpoints are not saved" in await press("b", "down", "enter", "q")
        change(mine, "rate", "rat")
        assert "changed on disk" in await press("s", "enter")
        change(mine, "rat", "ra")
        assert "changed on disk" in await press("y")  # the answer was about the earlier change
        await press("escape")
        await press("ctrl+s", "enter")
        assert "Saved" in await press("y")
        assert len(load(mine).breakpoints) == 1

    in_the_app(mine, steps)


@pytest.mark.parametrize(
    ("key", "part", "saved"), [("M", "the tour", "1 tour stop"), ("V", "the compared runs", "1 compared run")]
)
def test_quitting_names_a_marked_stop_or_an_added_run(mine, key, part, saved):
    async def steps(app, press):
        assert f"Your changes to {part} are not saved" in await press(key, "down", "enter", "q")
        assert saved in await press("s")

    in_the_app(mine, steps)


def test_a_fault_in_a_dialog_a_key_or_a_job_does_not_end_the_app(mine, monkeypatch):
    def broken(*_, **__):
        raise IndexError("on purpose")

    async def steps(app, press):
        monkeypatch.setattr(Changes, "toggle_breakpoint", broken)
        monkeypatch.setattr("deltastep.tui.app.dialogs.why_flow.diagnose", broken)
        monkeypatch.setattr("deltastep.tui.app.dialogs.flows.fields_of", broken)
        for keys in (["b", "x", "enter"], ["w"], ["t"]):
            assert "IndexError" in await press(*keys)
            assert "IndexError" not in await press("escape")

    in_the_app(mine, steps)


def test_a_crash_writes_the_work_out_and_says_where(mine, monkeypatch, capsys):
    app = DeltastepApp(load(mine))
    app.changes.edit("w2 = 7")
    monkeypatch.setattr(board, "paint", lambda *_: 1 / 0)
    monkeypatch.setattr(app, "run", lambda: DeltastepApp.run(app, headless=True))
    assert run_to_the_end(app) == 1
    assert str(mine.with_name("mine-unsaved-1.yaml")) in capsys.readouterr().err
    assert edits_of(load("mine-unsaved-1.yaml")) == [("w1", 0.5), ("w2", 7)]


def test_a_rescue_falls_back_to_another_folder_and_overwrites_nothing(folder, monkeypatch):
    (folder / "gone").mkdir()
    driver = Driver(shutil.copy(TESTS / "faults" / "save" / "dup.yaml", folder / "gone"))
    assert rescue.rescue(driver.changes) == ""
    shutil.rmtree(folder / "gone")
    monkeypatch.setattr(Path, "home", lambda: folder)
    for number in (1, 2):
        driver.changes.edit(f"w2 = {number}")
        assert rescue.rescue(driver.changes).endswith(f"dup-unsaved-{number}.yaml")
    assert [len(load(f"dup-unsaved-{number}.yaml").edits) for number in (1, 2)] == [2, 3]
    monkeypatch.setattr(rescue, "as_bytes", lambda *_: 1 / 0)
    assert rescue.rescue(driver.changes).endswith(".txt")
    assert "{after: 0, set: {w2: 2}}" in (folder / "dup-unsaved-1.txt").read_text("utf-8")


class Interleavings(RuleBasedStateMachine):
    """The model of the work is two lists and a few numbers. The file is JSON, so `json` can read it back.

    An edit is (name, key, value). Its name tells it from an equal one.
    """

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "mine.json")
        self.clock = 0
        self.disk = {"inputs": 2, "epochs": 3, "momentum": 0, "edits": [], "breakpoints": []}
        self.write()
        self.driver = Driver(self.path)
        self.read = self.disk
        self.read_bytes = self.path.read_bytes()
        self.edits = []
        self.breakpoints = set()
        self.advice = []  # for each, its momentum and the edits that came before it
        self.in_flight = None

    def teardown(self):
        self.folder.cleanup()

    def tick(self):
        self.clock += 1
        return self.clock

    def write(self):
        disk = self.disk
        scenario = {
            "layers": [{"units": 1}],
            "train": {"rate": 0.1, "epochs": disk["epochs"], "momentum": disk["momentum"]},
            "data": [{"x": [1] * disk["inputs"], "target": 1}],
            "edits": [{"after": 0, "set": {key: value}} for _, key, value in disk["edits"]],
            "breakpoints": disk["breakpoints"],
        }
        self.path.write_text(json.dumps(scenario), "utf-8")
        os.utime(self.path, (self.tick(), self.clock))
        self.is_sound = fits(disk["inputs"], disk["edits"], disk["breakpoints"])

    @rule(weight=st.integers(1, 3), value=st.sampled_from([0.5, 7]))
    def edit(self, weight, value):
        if weight > self.read["inputs"]:
            with pytest.raises(InputError):
                self.driver.changes.edit(f"w{weight} = {value}")
            return
        self.driver.session.stay()
        self.driver.session.go(0)
        self.driver.session.settle()
        self.driver.changes.edit(f"w{weight} = {value}")
        # To make again the edit that was just undone is to have changed nothing.
        undone = [edit for edit in self.read["edits"] if edit not in self.edits]
        again = [edit for edit in undone if edit[1:] == (f"w{weight}", value)]
        redone = [*self.edits, *again[:1]]
        is_redo = again and redone == [edit for edit in self.read["edits"] if edit in redone]
        self.edits.append(again[0] if is_redo else (self.tick(), f"w{weight}", value))

    @rule()
    def undo(self):
        self.driver.changes.undo_edit()
        if self.advice and len(self.edits) <= len(self.advice[-1][1]):
            self.advice.pop()
        else:
            self.edits = self.edits[:-1]

    @rule(momentum=st.sampled_from([0.25, 0.5]))
    def apply_advice(self, momentum):
        self.driver.changes.apply([f"train.momentum={momentum}"])
        self.advice.append((momentum, list(self.edits)))

    @rule(weight=st.integers(1, 3))
    def toggle_breakpoint(self, weight):
        if weight <= self.read["inputs"]:
            self.driver.changes.toggle_breakpoint(f"w{weight} > 1")
            self.breakpoints ^= {f"w{weight} > 1"}

    @rule(what=st.sampled_from(["inputs", "epochs", "edits", "breakpoints", "clear"]), size=st.integers(1, 3))
    def change_outside(self, what, size):
        changes = {
            "inputs": {"inputs": size},
            "epochs": {"epochs": size},
            "edits": {"edits": [*self.disk["edits"], (self.tick(), "w1", 100 + self.clock)]},
            "breakpoints": {"breakpoints": [f"w{size} > 1"]},
            "clear": {"edits": []},
        }
        self.disk = self.disk | changes[what]
        self.write()

    @rule(is_deleted=st.booleans())
    def spoil_outside(self, is_deleted):
        self.path.write_text("layers: [", "utf-8")
        if is_deleted:
            self.path.unlink()
        self.is_sound = False

    @precondition(lambda self: self.in_flight is None)
    @rule()
    def begin_reload(self):
        """The file is read now, and the result is held back for as many steps as chance has it."""
        self.driver.wait()
        if self.driver.file.reload_if_changed():
            advice = [momentum for momentum, _ in self.advice]
            self.in_flight = (
                self.driver.posted.get(timeout=60),
                self.disk if self.is_sound else None,
                self.bytes_on_disk(),
                advice,
            )

    @precondition(lambda self: self.in_flight is not None)
    @rule()
    def finish_reload(self):
        arrive, fresh, raw, advice = self.in_flight
        self.in_flight = None
        arrive()
        if fresh is None or advice != [momentum for momentum, _ in self.advice]:
            return
        stored = set(self.read["breakpoints"])
        breakpoints = (set(fresh["breakpoints"]) - (stored - self.breakpoints)) | (self.breakpoints - stored)
        edits = self.carried_over(self.edits, fresh)
        if not fits(fresh["inputs"], edits, breakpoints):
            assert "does not fit" in self.driver.changes.file_error
            return
        self.advice = [(momentum, self.carried_over(before, fresh)) for momentum, before in self.advice]
        self.edits = edits
        self.breakpoints = breakpoints
        self.read = fresh
        self.read_bytes = raw

    def carried_over(self, edits, fresh):
        stored = self.read["edits"]
        theirs = [edit for edit in fresh["edits"] if edit in edits or edit not in stored]
        return theirs + [edit for edit in edits if edit not in stored]

    @rule()
    def reload(self):
        for _ in range(2):  # the first may be one that set out before the latest change
            if self.in_flight is None:
                self.begin_reload()
            if self.in_flight is not None:
                self.finish_reload()
        assert self.bytes_on_disk() == self.read_bytes or self.driver.changes.file_error

    def bytes_on_disk(self):
        return self.path.read_bytes() if self.path.exists() else None

    def momentum(self):
        return self.advice[-1][0] if self.advice else self.read["momentum"]

    @rule(insists=st.booleans())
    def save(self, insists):
        found = self.bytes_on_disk()
        if found not in (None, self.read_bytes):
            with pytest.raises(WouldOverwrite):
                self.driver.file.save(self.path)
            assert self.bytes_on_disk() == found
            if not insists:
                return
        self.driver.file.save(self.path, over=found if insists else None)
        if self.in_flight:
            self.in_flight[0]()  # what was read before the save must change nothing
        written = json.loads(self.path.read_text("utf-8"))
        edits = [pair for entry in written.get("edits", []) for pair in entry["set"].items()]
        assert edits == [edit[1:] for edit in self.edits]
        assert set(written.get("breakpoints", [])) == self.breakpoints
        assert written["train"] == {"rate": 0.1, "epochs": self.read["epochs"], "momentum": self.momentum()}
        work = {
            "edits": list(self.edits),
            "breakpoints": sorted(self.breakpoints),
            "momentum": self.momentum(),
        }
        self.read = self.disk = self.read | work
        self.read_bytes = self.bytes_on_disk()
        self.is_sound = True
        self.advice = []
        self.in_flight = None

    @invariant()
    def the_screen_holds_the_work(self):
        session = self.driver.session
        assert session.last_fault is None
        assert edits_of(session.scenario) == [edit[1:] for edit in self.edits]
        assert set(map(str, session.breakpoints)) == self.breakpoints
        assert len(session.scenario.inputs) == self.read["inputs"]
        assert (session.scenario.train.epochs, session.scenario.train.momentum) == (
            self.read["epochs"],
            self.momentum(),
        )
        is_saved = (
            edits_of(session.scenario) == [edit[1:] for edit in self.read["edits"]]
            and self.breakpoints == set(self.read["breakpoints"])
            and not self.advice
        )
        assert self.driver.changes.has_unsaved_work != is_saved


def fits(inputs, edits, breakpoints):
    names = [key for _, key, _ in edits] + [text.split()[0] for text in breakpoints]
    return all(int(name[1]) <= inputs for name in names)


TestInterleavings = Interleavings.TestCase
TestInterleavings.settings = settings(max_examples=60, stateful_step_count=40)
