"""Panes are declared once, and drawing them changes nothing."""

import dataclasses
import random

import pytest
from helpers import Driver

from deltastep.tui.panes.page import Plan, compose, figures_needed
from deltastep.tui.panes.table import PANES
from deltastep.tui.state import selecting
from deltastep.tui.state.actions import ACTIONS
from deltastep.tui.state.cursor import Cursor, Position
from deltastep.tui.state.painting import view_of


def state_of(driver):
    """A copy of all that the app keeps, down to the engine's objects."""

    def copied(value):
        if isinstance(value, dict):
            return {key: copied(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [copied(inner) for inner in value]
        if type(value).__module__.startswith("deltastep.tui") and hasattr(value, "__dict__"):
            return copied(vars(value))
        return id(value)

    return copied(driver.changes)


@pytest.mark.parametrize("name", ["mazur", "overfitting", "nine-by-eight"])
def test_composing_a_page_leaves_the_session_unchanged(name):
    rng = random.Random(name)
    driver = Driver(name).at(1)
    driver.changes.edit("0.5")
    drawn = set()
    for picture in [None, "try", *(pane.name for pane in PANES.values() if pane.key)] * 3:
        driver.session.go(rng.choice([0, 2, 50]), rng.choice([None, rng.randrange(99)]))
        size = rng.choice([(80, 24), (160, 48)])
        driver.wait().choose(picture=picture)
        if rng.random() < 0.5:  # else the figures are yet to come
            driver.page(*size)
        driver.session.choose(scrolls=dict.fromkeys(PANES, 999))
        before = state_of(driver)
        view = view_of(driver.changes)
        list(figures_needed(view, Plan(view, *size)))
        page = compose(view, Plan(view, *size))
        assert compose(view, Plan(view, *size)) == page
        assert state_of(driver) == before
        drawn |= set(page.places)
    assert drawn == set(PANES)


def test_a_view_is_frozen_and_does_not_follow_the_session():
    driver = Driver("mazur").at(1)
    page = driver.page()
    view = view_of(driver.changes)
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.selection.focus = "why"
    selecting.move_selection(driver.at(5).session, 3)
    assert driver.page().lines != page.lines == compose(view, Plan(view, 80, 24)).lines


@pytest.mark.parametrize("pane", [pane for pane in PANES.values() if pane.key], ids=lambda pane: pane.name)
def test_a_panes_key_calls_it_up_and_sends_it_away(pane):
    driver = Driver("xor-hidden").at(1)
    assert ACTIONS[pane.name].keys.split(",")[0] == pane.key
    for is_shown in (True, False):
        selecting.toggle_picture(driver.session, pane.name)
        assert (pane.name in driver.page().places) == is_shown


def test_tab_visits_the_panes_on_show_that_take_the_focus():
    driver = Driver("mazur").at(1)
    visited = []
    for _ in range(5):
        selecting.move_focus(driver.session, driver.page(160, 48).places, 1)
        visited.append(driver.session.selection.focus)
    assert visited == ["why", "inputs", "error", "network", "weights"]


def test_cursors_of_several_runs_head_for_one_position():
    timelines = [Driver("mazur", [f"train.epochs={epochs}"]).session.timeline for epochs in (3, 100)]
    cursors = [Cursor.at_start(timeline) for timeline in timelines]
    for cursor in cursors:
        cursor.head_for(Position(10, 4))
    assert [cursor.heading for cursor in cursors] == [(3, 4), (10, 4)]
