"""Exports as Chromium shows them, where it is on PATH."""

import json
import os

import pytest
from browser import CHROMIUM, SHIFT, Browser
from helpers import XOR, command, neuron

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium and POSIX pipes")

SHOWN = """[...document.querySelectorAll("text")].filter(
    (each) => each.getBoundingClientRect().width && getComputedStyle(each).visibility == "visible")"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def mazur(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "mazur.html"
    assert command("export", "mazur", "--to", "2", "-o", path).code == 0
    return path


def words(browser):
    return browser.value(f"{SHOWN}.map((each) => each.textContent).join(' ')")


def frame(browser):
    return int(browser.value("counter.textContent").split()[0])


def test_keys_a_clicker_and_buttons_step_with_no_request_and_no_error(browser, mazur):
    browser.open(mazur)
    start = words(browser)
    assert "update 0 of" in start
    for key, expected in [("ArrowLeft", 1), ("ArrowRight", 2), ("PageDown", 3), (" ", 4), ("PageUp", 3)]:
        browser.press(key)
        assert frame(browser) == expected
    assert "step 2 of" in words(browser)
    assert "0.593269992" in words(browser)  # Mazur's out_h1
    assert "0.35891648" not in words(browser)  # his new w5
    browser.press("ArrowRight", SHIFT)
    assert "0.35891648" in words(browser)
    browser.click("#next")
    assert "update 2 of" in words(browser)
    browser.click("#skip-back")
    browser.click("#skip-back")
    assert words(browser) == start
    assert [each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")] == [mazur.as_uri()]
    assert browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded") == []


def test_dark_and_light(browser, mazur):
    colours = """[getComputedStyle(document.body).backgroundColor,
        getComputedStyle(wide.querySelector("rect")).fill]"""
    browser.open(mazur)
    assert browser.value(colours) == ["rgb(20, 23, 31)"] * 2
    browser.click("#theme")
    assert browser.value(colours) == ["rgb(251, 250, 247)"] * 2


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_legible_frames_that_follow_a_finger(browser, mazur, width):
    browser.open(mazur, width, 700, is_phone=True)
    assert browser.value("document.documentElement.scrollWidth") == width
    assert browser.value(f"Math.min(...{SHOWN}.map((each) => 20 * each.getScreenCTM().a))") >= 10  # pixels
    assert browser.value("theme.getBoundingClientRect().right") <= width
    browser.touch((280, 300))
    browser.touch((280, 300), (200, 302), (100, 305))
    assert frame(browser) == 3
    assert "0.593269992" in words(browser)
    browser.touch((100, 300), (200, 300), (280, 300))
    assert frame(browser) == 2
    browser.touch((20, 300))
    assert frame(browser) == 1


@pytest.mark.parametrize("font", ["monospace", "serif"])
def test_text_keeps_to_its_cells_in_any_font(browser, mazur, font):
    browser.open(mazur)
    browser.press("End")
    browser.value(f"wide.firstElementChild.style.fontFamily = '{font}'")
    overhangs = browser.value(
        f"""{SHOWN}.filter((each) => each.hasAttribute("textLength")).map((each) => Math.abs(
        each.getBBox().x + each.getBBox().width
        - each.getAttribute("x") - each.getAttribute("textLength")))"""
    )
    assert len(overhangs) > 50
    assert max(overhangs) < 6  # half a cell


def test_users_text_is_not_run(browser, tmp_path):
    text = "</title></script><script>window.ran = 1</script><b>&amp; 日本語"
    scenario = tmp_path / "own.yaml"
    scenario.write_text(json.dumps(neuron(XOR) | {"title": text, "tour": [{"at": 1, "note": text}]}))
    assert command("export", scenario, "-o", tmp_path / "a.html").code == 0
    browser.open(tmp_path / "a.html")
    assert browser.value("[document.title, captions[0].textContent]") == [text, text]
    assert browser.value("[window.ran, document.querySelector('b')]") == [None, None]


def test_a_loop_shows_one_frame_at_a_time(browser, tmp_path):
    path = tmp_path / "a.svg"
    assert command("export", "mazur", "--at", "1", "--to", "1:net_h2", "-o", path).code == 0
    browser.open(path)
    browser.value("document.getAnimations().forEach((each) => each.pause())")
    for seconds, step in [(0.1, 1), (1.6, 2), (4.4, 3), (4.6, 1)]:
        browser.value(f"document.getAnimations().forEach((each) => each.currentTime = {seconds * 1000})")
        assert [each for each in (1, 2, 3) if f"step {each} of" in words(browser)] == [step]
