"""`deltastep export`, and `trace` as Markdown."""

import json
import re
from html import unescape
from xml.etree import ElementTree

import pytest
from helpers import XOR, Driver, command, neuron
from markdown_it import MarkdownIt

from deltastep.tui.export import films
from deltastep.tui.export.camera import Camera, Size
from deltastep.tui.panes.table import PANES
from deltastep.tui.state import background
from deltastep.tui.state.cursor import Position

AWKWARD = "</script><b>x</b> & a|b `c` $title 日本語 ]]> <!--"
# For each of four units a net and an out, and later the signal and the out again; two errors; the loss before
# and after; and a gradient and a delta for each of the eight weights and two biases.
MAZUR_CALCULATIONS = 4 * 4 + 2 + 2 + 10 * 2


def exported(folder, name, *arguments):
    result = command("export", *arguments, "-o", folder / name)
    assert result.code == 0, result.err
    return (folder / name).read_text("utf-8")


def words_of(picture):
    root = ElementTree.fromstring(picture)
    return " ".join(each.text for each in root.iter("{http://www.w3.org/2000/svg}text"))


def captions_of(page):
    return [unescape(text) for text in re.findall('<p dir="auto"[^>]*>(.*?)</p>', page, re.DOTALL)]


def written(folder, **keys):
    path = folder / "own.yaml"
    path.write_text(json.dumps(neuron(XOR) | keys), "utf-8")
    return path


def test_a_screen_holds_mazurs_published_figures(tmp_path):
    words = words_of(exported(tmp_path, "a.svg", "mazur", "--at", "1:grad_w5"))
    assert "0.082167041" in words
    assert "0.741365" in words


def test_a_screen_has_the_letters_of_the_apps_page(tmp_path):
    words = words_of(exported(tmp_path, "a.svg", "xor-hidden", "--at", "300", "--size", "100x30"))
    screen = Driver("xor-hidden").at(300).screen(100, 30)
    assert sorted(re.findall("[!-~]", words)) == sorted(re.findall("[!-~]", screen))


@pytest.mark.parametrize("pane", PANES)
def test_a_pane_waits_for_its_slow_figures(pane, monkeypatch):
    def drawn(instant):
        monkeypatch.setattr(background, "INSTANT_FIGURE", instant)
        camera = Camera(Driver("xor-hidden").session.scenario)
        camera.aim(Position(40))
        return camera.pane(pane, Size(80, 20))

    assert drawn(instant=-1) == drawn(instant=1e9)


@pytest.mark.parametrize("pane", PANES)
def test_each_pane_stands_alone(tmp_path, pane):
    words = words_of(exported(tmp_path, "a.svg", "xor-hidden", "--at", "8", "--pane", pane, "--light"))
    assert words
    assert "quit" not in words


@pytest.mark.parametrize(
    ("arguments", "frames"),
    [
        (["--at", "1"], MAZUR_CALCULATIONS + 1),
        (["--to", "1"], 1 + MAZUR_CALCULATIONS + 1),
        (["--at", "2", "--to", "3"], 2 * (MAZUR_CALCULATIONS + 1)),
        (["--at", "1:net_h1", "--to", "1:out_h2"], 4),
        (["--at", "0", "--to", "0"], 1),
        (["--to", "30", "--whole"], 31),
        (["--at", "2", "--to", "end", "--whole", "--set", "train.epochs=4"], 3),
        (["--at", "2", "--to", "end", "--set", "train.epochs=2"], MAZUR_CALCULATIONS + 1),
    ],
)
def test_a_range_has_each_calculation_and_each_whole_update(tmp_path, arguments, frames):
    settings = ["--set", "tour=", "--set", "notes=", "--set", "expect="]
    assert len(captions_of(exported(tmp_path, "a.html", "mazur", *arguments, *settings))) == frames


def test_matrix_notation_goes_a_layer_at_a_step(tmp_path):
    page = exported(tmp_path, "a.html", "mazur", "--at", "1", "--notation", "matrix")
    assert 5 < len(captions_of(page)) < MAZUR_CALCULATIONS / 2 + 1


def test_a_run_that_diverges_is_replayed_to_its_end(tmp_path):
    scenario = written(tmp_path, **neuron([{"x": [1e100], "target": 1}], rate=1, epochs=10_000))
    assert "diverged" in captions_of(exported(tmp_path, "a.html", scenario, "--to", "end"))[-1]


def test_mazurs_first_update_is_small_and_stands_alone(tmp_path):
    page = exported(tmp_path, "a.html", "mazur", "--to", "1")
    assert len(page.encode()) < 2_000_000
    assert set(re.findall(r"\w+://[^\"]*|src=|url\(|@import", page)) == {"http://www.w3.org/2000/svg"}


def test_a_replay_cuts_no_arithmetic_short_as_it_cannot_be_scrolled(tmp_path):
    assert "(Tab)" not in exported(tmp_path, "a.html", "mazur", "--to", "1")
    assert "(Tab)" in Driver("mazur").at(1).screen(50, 20)


def test_a_tour_is_replayed_unless_a_range_is_given(tmp_path):
    scenario = written(tmp_path, tour=[{"at": 0, "note": "First"}, {"at": 7, "note": "Then"}])
    assert captions_of(exported(tmp_path, "a.html", scenario)) == ["First", "Then"]
    assert "Then" not in captions_of(exported(tmp_path, "b.html", scenario, "--at", "7"))
    assert "@keyframes" in exported(tmp_path, "a.svg", scenario)
    assert "@keyframes" not in exported(tmp_path, "b.svg", scenario, "--at", "7")


def test_users_text_stays_text(tmp_path):
    note = f"{AWKWARD}\x1b\x00"
    scenario = written(tmp_path, title=note, inputs=["<b>", "a&日"], tour=[{"at": 1, "note": note}])
    page = exported(tmp_path, "a.html", scenario)
    assert captions_of(page) == [AWKWARD]
    assert page.count("</script>") == 1
    assert re.findall("<b>|<!--|[\x00\x1b]", page) == []
    words = words_of(exported(tmp_path, "a.svg", scenario))
    assert "</script><b>x</b> & a|b `c` $title 日本語 ]]> <!--" in words


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("a.png", [], "must end in .html"),
        ("none/a.svg", [], "folder does not exist"),
        ("a.svg", ["--pane", "nothing"], "The panes are"),
        ("a.svg", ["--size", "10x4"], "40x16"),
        ("a.svg", ["--size", "900x900"], "400x200"),
        ("a.svg", ["--at", "99999999"], "There is no update"),
        ("a.html", ["--at", "3", "--to", "2"], "lies after"),
        ("a.html", ["--at", "1:grad_w99"], "w99"),
        ("a.html", ["--to", "end"], "at most 1,000 frames"),
        ("a.html", ["--to", "end", "--whole"], "Choose fewer updates"),
        ("a.html", ["--to", "3", "--size", "400x200"], "at most 100 frames"),
        ("a.html", ["--to", "99999"], "There is no update"),
        ("a.html", ["--at", "1:loss", "--whole"], "only an update's number"),
        ("a.svg", ["--to", "20"], "at most 200 frames"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(tmp_path, name, arguments, cause):
    result = command("export", "mazur", *arguments, "-o", tmp_path / name)
    assert result.code == 2
    assert cause in result.err
    assert list(tmp_path.iterdir()) == []


def test_a_file_is_overwritten_only_when_asked_and_only_by_a_whole_one(tmp_path, monkeypatch):
    path = tmp_path / "a.svg"
    path.write_text("mine")
    assert "--force" in command("export", "mazur", "--at", "1", "-o", path).err

    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail)
        assert "No space" in command("export", "mazur", "--at", "1", "-o", path, "--force").err
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
    assert exported(tmp_path, "a.svg", "mazur", "--at", "1", "--force").startswith("<svg")


@pytest.mark.parametrize("own", ["own.yaml", "rows.csv"])
def test_the_scenario_and_its_data_are_never_overwritten(tmp_path, own):
    (tmp_path / "rows.csv").write_text("a,y\n1,2.5\n2,4.5\n3,6.5\n")
    scenario = written(tmp_path, data={"file": "rows.csv", "target": "y"})
    before = (tmp_path / own).read_bytes()
    (tmp_path / "a.svg").hardlink_to(tmp_path / own)
    result = command("export", scenario, "-o", tmp_path / "a.svg", "--force")
    assert "the scenario or its data" in result.err
    assert (tmp_path / own).read_bytes() == before


def test_the_smallest_sizes_work(tmp_path):
    for pane in PANES:
        size = "{}x{}".format(*films.SMALLEST_PANE)
        assert words_of(exported(tmp_path, f"{pane}.svg", "mazur", "--pane", pane, "--size", size))
    assert captions_of(exported(tmp_path, "a.html", "mazur", "--size", "40x16"))


def table_of(markdown):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    rows = re.findall("<tr>(.*?)</tr>", html, re.DOTALL)
    cells = [re.findall("<t[hd](?: [^>]*)?>(.*?)</t[hd]>", row) for row in rows]
    assert not any("<" in cell for row in cells for cell in row)
    return [[unescape(cell) for cell in row] for row in cells]


def test_trace_as_markdown():
    result = command("trace", "mazur", "--to", "1", "--only", "update,w5,loss", "--format", "Markdown")
    assert table_of(result.out) == [["update", "w5", "loss"], ["1", "0.358916480", "0.298371109"]]


def test_names_stay_text_in_markdown(tmp_path):
    names = ["a|b \\| <b>*c*</b>", "&amp; [日](x) _y_ ~~z~~"]
    rows = table_of(command("trace", written(tmp_path, inputs=names), "--format", "markdown").out)
    assert set(names) < set(rows[0])
    assert len(rows) == 1 + 40
    assert rows[1][-1] != ""  # the reasons, in the last column
