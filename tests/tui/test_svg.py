"""Lines of spans as SVG."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deltastep.tui.export import glyphs, svg
from deltastep.tui.export.marks import looks_of, marks_of
from deltastep.tui.render.drawing import Span


def elements(text, tag):
    return list(ElementTree.fromstring(text).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def drawn(*spans, dark=True):
    return svg.picture([list(spans)], dark=dark)


def test_text_stands_at_its_cell_whatever_came_before():
    texts = elements(drawn(Span("ab 日本  e\u0301x→"), Span("0.5", "up")), "text")
    assert [(each.text, each.get("x"), each.get("textLength")) for each in texts] == [
        ("ab", "0", "24"),
        ("日本", "36", "48"),
        ("e\u0301x", "108", "24"),
        ("→", "138", None),  # by its centre
        ("0.5", "144", "36"),
    ]


def test_lines_blocks_and_braille_need_no_font():
    letters = [chr(code) for code in (*range(0x2500, 0x25A0), *range(0x2801, 0x2900))]
    for letter in [*letters, *"⎡⎢⎣⎤⎥⎦"]:
        picture = drawn(Span(letter))
        assert elements(picture, "path"), letter
        assert not elements(picture, "text"), letter


@pytest.mark.parametrize(("letter", "dots"), [("⠁", [(3, 3)]), ("⢀", [(9, 21)]), ("⡈", [(9, 3), (3, 21)])])
def test_braille_dots_are_where_unicode_puts_them(letter, dots):
    x = y = 0
    found = []
    for across, down in re.findall(r"m(\S+) (-?\d+)", elements(drawn(Span(letter)), "path")[0].get("d")):
        x += int(across)
        y += int(down)
        found.append((x, y))
    assert found == dots


def test_a_corner_of_two_weights():
    assert {shape for _, shape in glyphs.shapes("┍", 1)} == {
        (glyphs.THIN, "m6 12v12"),
        (glyphs.THICK, "m6 12h6"),
    }


@pytest.mark.parametrize(
    ("dark", "ground", "ink"), [(True, "#14171f", "#62c4ff"), (False, "#fbfaf7", "#0562ad")]
)
def test_a_marked_span_swaps_its_colours(dark, ground, ink):
    picture = drawn(Span("w5", "up mark"), dark=dark)
    assert [each.get("fill") for each in elements(picture, "rect")] == [ground, ink]
    assert elements(picture, "text")[0].get("fill") == ground


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters() | st.sampled_from("<>&\"' ]\x00\x1b\u200d日─⣿")))
def test_any_text_gives_well_formed_xml_and_no_element(text):
    root = ElementTree.fromstring(svg.picture([[Span(text)]], dark=True, title=text).encode())
    assert {each.tag.partition("}")[2] for each in root.iter()} <= {"svg", "title", "rect", "text", "path"}
    shown = "".join("".join(each.itertext()) for each in root if each.tag.endswith("text"))
    assert re.findall("[!-~]", shown) == re.findall("[!-~]", text)


LINES = st.lists(st.builds(Span, st.sampled_from(["a", "b ", "─"]), st.sampled_from(["", "bar"])), max_size=3)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(LINES, max_size=2), min_size=1, max_size=5))
def test_the_layers_of_a_frame_hold_just_its_marks_with_grounds_first(frames):
    looks = looks_of(dark=True)
    layers = svg.layers_of(frames, looks)
    for number, lines in enumerate(frames):
        shown = [each for each in layers if any(number in stretch for stretch in each.stretches())]
        found = re.findall("<text.*?</text>|<[^>]*/>", "".join(each.elements for each in shown))
        assert sorted(found) == sorted(mark.element for mark in marks_of(lines, looks))
        assert found == sorted(found, key=lambda element: not element.startswith("<rect"))
