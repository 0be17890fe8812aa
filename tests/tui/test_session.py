import shutil

import pytest
from helpers import Driver

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.bundled import bundled_path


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
        seen.append((driver.wait().number, driver.session.inside))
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
    driver.session.speed = 7
    for wanted in (1234, 8000):
        driver.session.play()
        while driver.wait().is_playing:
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
    assert (driver.wait().update["error_o1"], driver.changes.has_unsaved_edits) == (2.475, False)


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
        driver.changes.save(mine)
        reopened = load(mine)
        assert dict(Timeline(reopened)[50]) == dict(driver.session.timeline[50])
        assert list(reopened.breakpoints) == driver.session.breakpoints
    assert mine.read_text("utf-8").startswith("# mine\n") and "# my comment" in mine.read_text("utf-8")
    assert not driver.changes.has_unsaved_edits and not driver.changes.reload_if_changed()
    assert [path.name for path in mine.parent.iterdir()] == ["mine.yaml"]


def test_saving_never_touches_a_bundled_file(folder):
    (folder / "link.yaml").symlink_to(bundled_path("mazur"))
    for path in (bundled_path("mazur"), folder / "link.yaml"):
        with pytest.raises(InputError, match="bundled"):
            Driver("mazur").changes.save(path)


def test_a_copy_saved_elsewhere_finds_its_data(mine):
    (mine.parent / "d.csv").write_text("1,2,3\n4,5,6\n")
    (mine.parent / "sub").mkdir()
    Driver(mine, ["data={file: d.csv}"]).changes.save(mine.parent / "sub/copy.yaml")
    assert load("sub/copy.yaml").data.targets.tolist() == [[3], [6]]


def test_reload_keeps_the_place_and_unsaved_edits_and_survives_a_broken_file(mine):
    driver, text = Driver(mine).at(1), mine.read_text("utf-8")
    driver.changes.edit("w2 = 5")
    mine.write_text(text.replace("rate: 0.05", "rat: 0.1"), "utf-8")
    driver.wait()
    driver.changes.reload_if_changed()
    assert "Unknown key 'rat'" in driver.screen() and driver.session.update["b"] == 0.025
    mine.write_text(text.replace("rate: 0.05", "rate: 0.125"), "utf-8")
    driver.changes.reload_if_changed()
    assert (driver.wait().update["b"], driver.session.timeline[2]["w2"]) == (0.0625, 5)
    shutil.move(mine, mine.with_suffix(".gone"))
    driver.changes.reload_if_changed()
    assert driver.wait().number == 1 and driver.changes.file_error


def test_an_edited_row_shows_its_new_target_at_once():
    driver = Driver("linear-neuron").at(1)
    driver.changes.edit("data.3.target = 7.25")
    assert driver.screen().splitlines()[6].split()[:4] == ["3", "0", "1", "7.25"]
