import shutil
import sys

import numpy as np
import pytest
from helpers import Driver

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.files.bundled import bundled_path
from deltastep.engine.run.sampling import Sampler


@pytest.fixture
def mine(folder):
    text = bundled_path("linear-neuron").read_text("utf-8").replace("bias: 0", "bias: 0  # my comment")
    (folder / "mine.yaml").write_text("# mine\n" + text, "utf-8")
    return folder / "mine.yaml"


def test_moves():
    driver = Driver("linear-neuron")
    session, seen = driver.session, []
    for move, by in [
        (session.move, -1),
        (session.move, 1),
        (session.move_epoch, 1),
        (session.move_epoch, 1),
        (session.move, 1),
        (session.move_epoch, -1),
    ]:
        move(by)
        seen.append(driver.wait().number)
    assert seen == [0, 1, 4, 8, 9, 8]


def test_calculations_run_on_across_updates_both_ways():
    driver, seen = Driver("linear-neuron"), []
    for direction in [1] * 20 + [-1] * 20:
        seen.append((driver.wait().number, driver.session.cursor.inside))
        driver.session.move_inside(direction)
    assert seen[21:] == seen[19:0:-1]
    assert (seen[1], seen[20][0], driver.wait().number) == ((1, 0), 2, 0)


def test_continue_both_ways_and_undo_the_jump():
    driver = Driver("linear-neuron")
    driver.changes.toggle_breakpoint("mse < 1e-8")
    driver.session.continue_()
    assert driver.wait().number == 827
    driver.session.continue_(backward=True)
    assert (driver.wait().number, "No breakpoint" in driver.session.message.text) == (827, True)
    driver.session.undo_jump()
    assert driver.wait().number == 0


def test_play_stops_at_a_breakpoint_and_at_the_end():
    driver = Driver("linear-neuron")
    driver.changes.toggle_breakpoint("update == 1234")
    driver.session.playback.gear = 7
    for wanted in (1234, 8000):
        driver.session.play()
        while driver.wait().playback.is_playing:
            driver.session.tick(0.03)
        assert driver.session.number == wanted


def test_a_long_jump_can_be_cancelled():
    driver = Driver("mazur", ["train.epochs=1e12"]).at(3)
    driver.session.jump(10**12)
    driver.session.settle()
    driver.session.stop()
    driver.session.move(1)
    assert driver.wait().number == 4


def test_edit_and_undo():
    driver = Driver("linear-neuron").at(1)
    driver.changes.edit("1")
    assert "◆ set to 1" in driver.screen()
    assert driver.at(2).session.update["error_o1"] == pytest.approx(1.475)
    driver.changes.undo_edit()
    assert (driver.wait().update["error_o1"], driver.changes.has_unsaved_work) == (2.475, False)


@pytest.mark.parametrize(
    "text", ["w9 = 1", "w1 = nan", "train.rate = 0", "data.5.target = 1", "loss = 1", "="]
)
def test_a_bad_edit_changes_nothing(text):
    driver = Driver("linear-neuron")
    with pytest.raises(InputError):
        driver.changes.edit(text)
    assert driver.session.scenario.edits == ()


@pytest.mark.parametrize("settings", [[], ["train.rate=0.1", "layers.1.weights=[[1, 2]]"]])
def test_a_saved_file_reopens_to_the_same_numbers_and_keeps_comments(mine, settings):
    driver = Driver(mine, settings).at(5)
    for text in ("w1 = 1/3", "w1 = 1e-7", "rate = 0.02", "data.2.x1 = -3"):
        driver.changes.edit(text)
        driver.changes.toggle_breakpoint(f"w1 > {len(text)} or not mse < 2")
        driver.file.save(mine)
        reopened = load(mine)
        assert dict(Timeline(reopened)[50]) == dict(driver.session.timeline[50])
        assert list(reopened.breakpoints) == driver.session.breakpoints
    assert mine.read_text("utf-8").startswith("# mine\n") and "# my comment" in mine.read_text("utf-8")
    assert not driver.changes.has_unsaved_work and not driver.file.reload_if_changed()
    assert [path.name for path in mine.parent.iterdir()] == ["mine.yaml"]


def test_saving_never_touches_a_bundled_file(folder):
    with pytest.raises(InputError, match="bundled"):
        Driver("mazur").file.save(bundled_path("mazur"))


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege there")
def test_saving_follows_a_link_but_not_to_a_bundled_file(mine):
    lesson, link = mine.with_name("lesson.yaml"), mine.with_name("link.yaml")
    lesson.symlink_to(bundled_path("mazur"))
    with pytest.raises(InputError, match="bundled"):
        Driver("mazur").file.save(lesson)
    link.symlink_to(mine)
    Driver(link, ["train.rate=0.25"]).file.save(link)
    assert link.is_symlink() and load(mine).train.rate == 0.25


def test_a_copy_saved_elsewhere_finds_its_data(mine):
    (mine.parent / "d.csv").write_text("1,2,3\n4,5,6\n", "utf-8")
    (mine.parent / "sub").mkdir()
    Driver(mine, ["data={file: d.csv}"]).file.save(mine.parent / "sub/copy.yaml")
    assert load("sub/copy.yaml").data.targets.tolist() == [[3], [6]]


def test_a_changed_array_file_is_reloaded(mine):
    np.save(mine.parent / "W.npy", [1.0, 2.0])
    driver = Driver(mine, ["layers.1.weights={file: W.npy}"])
    np.save(mine.parent / "W.npy", np.float32([3, 4]))
    assert driver.file.reload_if_changed()
    assert driver.wait().update["w2"] == 4


def test_reload_keeps_the_place_and_unsaved_edits_and_survives_a_broken_file(mine):
    driver, text = Driver(mine).at(1), mine.read_text("utf-8")
    driver.changes.edit("w2 = 5")
    mine.write_text(text.replace("rate: 0.05", "rat: 0.1"), "utf-8")
    driver.wait()
    driver.file.reload_if_changed()
    assert "Unknown key 'rat'" in driver.screen() and driver.session.update["b"] == 0.025
    mine.write_text(text.replace("rate: 0.05", "rate: 0.125"), "utf-8")
    driver.file.reload_if_changed()
    assert (driver.wait().update["b"], driver.session.timeline[2]["w2"]) == (0.0625, 5)
    shutil.move(mine, mine.with_suffix(".gone"))
    driver.file.reload_if_changed()
    assert driver.wait().number == 1 and driver.changes.file_error


def test_an_edited_row_shows_its_new_target_at_once():
    driver = Driver("linear-neuron").at(1)
    driver.changes.edit("data.3.target = 7.25")
    assert driver.screen().splitlines()[6].split()[:4] == ["3", "0", "1", "7.25"]


@pytest.mark.parametrize("last", [100, 700, None])
def test_a_sampled_band_is_the_range_of_the_run(last):
    timeline = Timeline(load("xor-failure"))
    band = Sampler(timeline, "w1").band(timeline.reach(last or timeline.last))
    every = timeline.arrays("w1", start=0)["w1"]
    stretches = np.split(every, band.updates + 1)[:-1]
    assert band.low.tolist() == [stretch.min() for stretch in stretches]
    assert band.high.tolist() == [stretch.max() for stretch in stretches]


@pytest.mark.parametrize("epochs", [1000, 100_000])
def test_the_history_of_a_swinging_weight_is_a_band(epochs):
    driver = Driver("xor-failure", [f"train.epochs={epochs}"]).at(4 * epochs)
    driver.session.choose(picture="history")
    page = driver.page()
    columns, rows = page.places["history"]
    lines = ["".join(span.text for span in page.lines[row]) for row in rows]
    near_the_end = [line[columns.stop - 8] for line in lines]
    dots = sum((ord(cell) - ord("⠀")).bit_count() for cell in near_the_end if "⠀" <= cell <= "⣿")
    # The weight swings by 0.026 on an axis of 0.164, which is over four of its 28 dots. A cell is two wide.
    assert "0.138┤" in lines[1] and dots >= 2 * 4
