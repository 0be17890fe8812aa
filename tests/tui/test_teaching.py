"""Tours, compared runs and the keys for a lecture."""

import asyncio
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import Driver, command

from deltastep import scenarios
from deltastep.engine import InputError, Timeline, load
from deltastep.engine.explain.names import name_of, step_named
from deltastep.engine.explain.steps import Steps
from deltastep.tui.app.app import DeltastepApp
from deltastep.tui.state import selecting, tours
from deltastep.tui.state.painting import view_of

LINE = """\
# My lesson
layers: [{units: 1, weights: [[0]], bias: 0}]
train: {rate: 0.1, epochs: 30, batch: all}
data: [[1, 3], [2, 5]]
"""
WITH_TOURS = [name for name in scenarios.COURSE if load(name).tour]


def opened(text):
    Path("lesson.yaml").write_text(text, "utf-8")
    return Driver("lesson.yaml")


def words(text):
    return " ".join(text.replace("▌", "").split())


@pytest.mark.parametrize("name", ["mazur", "batches", "adam", "softmax", "xor-by-hand", "perceptron-and"])
def test_every_calculation_has_a_name_that_leads_back_to_it(name):
    update = Timeline(name)[1]
    places = range(len(Steps(update)))
    assert [step_named(update, name_of(update, place)) for place in places] == list(places)


def test_the_core_lessons_have_tours():
    assert {"linear-neuron", "mazur", "xor-failure"} <= set(WITH_TOURS)


@pytest.mark.parametrize("name", WITH_TOURS)
def test_one_key_goes_through_a_tour_and_each_note_shows_whole(name):
    driver = Driver(name)
    tour = driver.session.tour
    for number, stop in enumerate(tour, 1):
        tours.move_stop(driver.session, 1)
        screen = driver.screen()
        assert stop.note in words(screen)
        assert f"stop {number} of {len(tour)}" in screen
        assert driver.session.number == min(stop.at, driver.session.timeline.last)
        if stop.step:
            assert name_of(driver.session.update, driver.session.cursor.inside) == stop.step
    tours.move_stop(driver.session, 1)
    assert "last stop" in driver.screen()


def test_what_the_tours_say_is_so():
    mazur = Timeline("mazur")
    assert round(0.082167041 / 0.000438568) == round(mazur[1]["grad_w5"] / mazur[1]["grad_w1"]) == 187
    x = np.array([[-0.2, 1], [0, 1], [0.2, 1], [0.4, 1]])
    assert 2 / np.linalg.eigvalsh(x.T @ x / 4).max() == pytest.approx(1.979, abs=5e-4)
    losses = {rate: Timeline("three-rates", {"train.rate": rate})[40]["mse"] for rate in (0.1, 1.4, 1.95)}
    assert min(losses, key=losses.get) == 1.4


def test_after_a_question_the_tour_goes_on_and_back_returns_to_its_stop():
    driver = Driver("mazur")
    tours.show_stop(driver.session, 2)
    driver.wait()
    driver.at(500)
    tours.move_stop(driver.session, -1)
    assert "stop 3 of" in driver.screen()
    driver.at(500)
    tours.move_stop(driver.session, 1)
    assert "stop 4 of" in driver.screen()


def test_a_tour_survives_settings_that_take_its_names_away():
    driver = Driver(
        "mazur", ["layers.1.units=1", "layers.1.weights=", "layers.2.weights=", "train.epochs=3", "expect="]
    )
    for _ in driver.session.tour:
        tours.move_stop(driver.session, 1)
        assert "187 times" not in driver.screen()
    assert driver.session.number == 3


def test_marked_stops_are_unsaved_work_and_come_back_from_the_file(folder):
    written = LINE + "tour:\n  - at: 2   # the first\n    note: Look.\n"
    driver = opened(written)
    session = driver.session
    session.go(3, "signal_o1:2")
    driver.wait()
    session.choose(picture="network")
    note = 'He said: "b # [bold]0.10", {x}'
    tours.mark_stop(session, note)
    assert driver.changes.has_unsaved_work
    driver.file.save(Path("lesson.yaml"))
    assert not driver.changes.has_unsaved_work
    assert Path("lesson.yaml").read_text("utf-8").startswith(written)
    again = Driver("lesson.yaml")
    tours.show_stop(again.session, 1)
    assert note in words(again.screen())
    assert again.session.cursor.position == session.cursor.position
    assert again.session.selection.picture == "network"


def test_marked_stops_and_added_runs_outlive_a_reload_and_advice(folder):
    driver = opened(LINE)
    tours.mark_stop(driver.session, "Mine")
    driver.changes.toggle_run("train.rate=0.2")
    Path("lesson.yaml").write_text(LINE + "tour: [{at: 1, note: Theirs}]\n")
    assert driver.file.reload_if_changed()
    driver.wait()
    driver.changes.apply(["train.epochs=40"])
    assert [stop.note for stop in driver.session.tour] == ["Theirs", "Mine"]
    driver.file.save(Path("lesson.yaml"))
    saved = load("lesson.yaml")
    assert [stop.note for stop in saved.tour] == ["Theirs", "Mine"]
    assert saved.compare == {"train.rate=0.2": ("train.rate=0.2",)}


@pytest.mark.parametrize(
    ("key", "says"),
    [
        ("tour: [{at: 1, step: grad_w9}]", "No calculation is called 'grad_w9'. Did you mean 'grad_w1'?"),
        ("tour: [{at: 1, step: 'net_o1:3'}]", "row 3"),
        ("tour: [{step: net_o1}]", "The start has no calculations"),
        ("tour: [{at: 31}]", "updates 0 to 30"),
        ("tour: [{select: w7}]", "no parameter and no unit"),
        ("tour: [{view: landskape}]", "landscape"),
        ("digits: 0", "digits"),
        ("notation: tensor", "matrix"),
        ("compare: {Fast: {train.rat: 1}}", "Did you mean 'rate'?"),
        (
            "compare: {" + ", ".join(f"r{rate}: {{train.rate: {rate}}}" for rate in range(5)) + "}",
            "At most 4",
        ),
    ],
)
def test_a_bad_key_is_told_with_its_line(folder, key, says):
    Path("lesson.yaml").write_text(LINE + key)
    result = command("run", "lesson.yaml")
    assert result.code == 2
    assert "lesson.yaml, line 5" in result.err
    assert says in result.err


def by_hand(rate, momentum=0.0):
    weight = bias = weight_step = bias_step = 0.0
    for _ in range(30):
        errors = [(target - weight * x - bias, x) for x, target in ((1, 3), (2, 5))]
        weight_step = momentum * weight_step + rate * sum(error * x for error, x in errors) / 2
        bias_step = momentum * bias_step + rate * sum(error for error, _ in errors) / 2
        weight += weight_step
        bias += bias_step
    return weight


def test_run_gives_each_compared_run(folder):
    Path("lesson.yaml").write_text(LINE + "compare: {Mine: {}, Heavy: {train: {momentum: 0.5}}}\n")
    found = json.loads(command("run", "lesson.yaml", "--vs", "train.rate=0.02", "--json").out)
    assert found["w1"] == pytest.approx(by_hand(0.1))
    assert {label: run["w1"] for label, run in found["compared"].items()} == pytest.approx(
        {"Heavy": by_hand(0.1, 0.5), "train.rate=0.02": by_hand(0.02)}
    )
    assert "compared" not in json.loads(command("run", "mazur", "--json").out)
    assert "  Mine  " in command("run", "lesson.yaml").out


def test_showing_changes_no_number():
    assert command("trace", "mazur", "--to", 2, "--format", "csv", "--set", "digits=2") == command(
        "trace", "mazur", "--to", 2, "--format", "csv"
    )


def test_an_edit_adds_the_unedited_run_and_leaves_the_compared_ones_alone(folder):
    driver = opened(LINE + "compare: {Slow: {train.rate: 0.02}}\n").at(2)
    driver.changes.edit("w1 = 5")
    runs = view_of(driver.at(30).changes).runs
    assert [run.label for run in runs] == ["train.rate=0.1, edited", "Slow", "unedited"]
    assert [run.timeline[30]["w1"] for run in runs[1:]] == pytest.approx([by_hand(0.02), by_hand(0.1)])


def test_a_run_that_does_not_fit_is_refused_and_changes_nothing():
    driver = Driver("mazur")
    with pytest.raises(InputError, match="rate"):
        driver.changes.toggle_run("train.rate=fast")
    assert not driver.changes.has_unsaved_work


def test_the_opening_screen_states_the_problem():
    screen = words(Driver("xor-hidden").screen())
    assert "2 inputs → 2 tanh → 1 sigmoid" in screen
    assert "½ Σ error²" in screen
    assert "0.5, one row at a time" in screen


def test_the_footer_shows_the_way_out_of_a_picture_and_into_practice():
    driver = Driver("mazur")
    assert "Esc close" not in driver.screen()
    selecting.toggle_picture(driver.session, "try")
    assert "Esc close" in driver.screen()
    driver.session.stop()
    driver.session.move_inside(1)
    assert "P practise" in driver.screen()


def test_no_row_is_hidden_unannounced():
    assert "    4     1   1       0" in Driver("xor-hidden").at(1).screen()
    driver = Driver("overfitting")
    page = driver.page()
    shown = len(page.places["inputs"].rows) - 1
    assert f"↕{len(driver.session.scenario.data) - shown}" in driver.screen()


def test_a_large_terminal_draws_no_empty_plot():
    driver = Driver("mazur")
    driver.session.go(1, "grad_w5")
    assert not {"mse", "history"} & set(driver.page(160, 48).places)
    assert {"mse", "history"} <= set(driver.at(2).page(160, 48).places)


def test_inside_an_update_space_plays_the_calculations_and_leaving_can_be_undone():
    driver = Driver("mazur")
    session = driver.session
    session.move_inside(1)
    assert "→ finish" in driver.screen()
    session.play()
    for _ in range(11):  # two a second, and one at once
        session.tick(0.1)
        driver.wait()
    assert session.cursor.position == (1, 3)
    session.move(1)
    assert "Backspace back inside" in driver.screen()
    session.undo_jump()
    assert driver.wait().cursor.position == (1, 3)
    session.play()
    while session.playback.is_playing:
        session.tick(0.1)
        driver.wait()
    assert session.cursor.position == (1, None)


def test_the_digits_go_round():
    session = Driver("mazur", ["digits=12"]).session
    seen = []
    for _ in range(6):
        selecting.next_digits(session)
        seen.append(session.selection.digits)
    assert seen == [9, 6, 4, 3, 2, 12]


def test_the_keys_reach_the_app():
    async def press():
        app = DeltastepApp(load("mazur"), at=1, step="grad_w5")
        async with app.run_test() as pilot:
            await pilot.pause()
            session = app.session
            assert session.cursor.step.kind == "grad"
            await pilot.press("D", "N", "f", "a", "M", *"Hi", "enter", "V", *"train.rate=2", "enter")
            selection = session.selection
            assert (selection.digits, selection.notation, selection.axis.name) == (6, "matrix", "w5")
            assert session.tour[-1] == tours.Stop(1, "grad_w5", "w5, w5", "landscape", "Hi")
            assert [run.label for run in session.comparison.others] == ["train.rate=2"]
            await pilot.press("pageup")
            await pilot.pause()
            assert session.stop_index == len(session.tour) - 2

    asyncio.run(press())


def test_a_mistyped_position_is_told_before_the_app_opens():
    result = command("mazur", "--at", "1:grad_w55")
    assert (result.code, "Did you mean 'grad_w5'?" in result.err) == (2, True)
