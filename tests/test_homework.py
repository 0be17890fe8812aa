"""`deltastep homework`: what is written, and what is left alone."""

import html
import re

import pytest
from ruamel.yaml import YAML
from test_variants import textbook

from deltastep.engine import InputError, load
from deltastep.engine.course.conventions import conventions_of
from deltastep.engine.course.roster import read_class
from deltastep.engine.course.variants import variant_of
from deltastep.tui.cli.homework import homework


def hand_out(folder, names, scenario="mazur", settings=(), seed=987654, force=False):
    (folder / "names.txt").write_text("\n".join(names), encoding="utf-8")
    homework(scenario, settings, folder / "names.txt", None, folder / "out", seed, force)
    return folder / "out"


def files_in(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def text_of(path):
    visible = re.sub(r"<style>.*?</style>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(visible).replace("−", "-").split())


@pytest.mark.parametrize("notation", ["units", "matrix"])
def test_the_key_has_the_answers_and_the_student_has_none(tmp_path, notation):
    out = hand_out(tmp_path, ["Ada"], settings=[f"notation={notation}"])
    book = textbook(YAML(typ="safe").load((out / "teacher/Ada.yaml").read_text(encoding="utf-8")))
    starts = dict(book.values)
    expected = book.run(1)[0]
    asked = re.findall(r"^(\w+) =$", text := (out / "students/Ada.txt").read_text("utf-8"), re.MULTILINE)
    assert len(asked) == 4 + 1 + 4 + 8
    sheet = text_of(out / "students/Ada.html")
    key = text_of(out / "teacher/Ada.html")
    for name in asked:
        assert f"{name} = {expected[name]:.4f}" in key
        assert f"{name} =" in sheet
    assert all(f"{name} = {value:g}" in sheet for name, value in starts.items())
    assert not re.search(r"[0-9]\.[0-9]{3}|987654", sheet + text)
    assert "<svg" in (out / "students/Ada.html").read_text(encoding="utf-8")


def test_one_more_student_changes_nobody_elses_files(tmp_path):
    out = hand_out(tmp_path, ["ann", "Bo"])
    before = files_in(out)
    del before[out / "teacher/class.csv"]
    hand_out(tmp_path, ["Ann", "ann", "Bo"])
    after = files_in(out)
    assert {path: after[path] for path in before} == before
    assert len(after) == 3 * 4 + 1


def test_a_student_stays_in_the_class_unless_forced_out(tmp_path):
    out = hand_out(tmp_path, ["Ada", "Bo"])
    assert [each.name for each in read_class(hand_out(tmp_path, ["Bo"]))] == ["Bo", "Ada"]
    hand_out(tmp_path, ["Bo"], force=True)
    assert [each.name for each in read_class(out)] == ["Bo"]


def test_a_refusal_writes_nothing(tmp_path):
    out = hand_out(tmp_path, ["Ada"])
    (out / "students/Ada.txt").write_text("w1 = 0.5")
    before = files_in(out)
    with pytest.raises(InputError, match="1 file would change"):
        hand_out(tmp_path, ["Bo", "Ada"])
    assert files_in(out) == before
    hand_out(tmp_path, ["Bo", "Ada"], force=True)
    assert "0.5" not in (out / "students/Ada.txt").read_text(encoding="utf-8")


def test_force_spares_the_scenario(tmp_path):
    own = hand_out(tmp_path, ["Ada"]) / "teacher/Ada.yaml"
    with pytest.raises(InputError, match="That is the scenario"):
        hand_out(tmp_path, ["Ada"], scenario=str(own), seed=1, force=True)


def test_a_file_in_place_of_a_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/teacher").write_text("notes")
    with pytest.raises(InputError, match="A folder is needed"):
        hand_out(tmp_path, ["Ada"])
    assert not (tmp_path / "out/students").exists()


def test_names_and_titles_stay_text(tmp_path):
    name = "<script>alert(1)</script> & ../Co"
    out = hand_out(tmp_path, [name], settings=["title=<img src=x>"])
    pages = list(out.glob("*/*.html"))
    assert len(pages) == 2
    for page in pages:
        assert not re.search("<script|<img", page.read_text(encoding="utf-8"))
        assert name in text_of(page)


def test_a_large_class_gets_the_same_papers_as_a_small_one_and_all_differ(tmp_path):
    homework("perceptron-and", [], None, 80, tmp_path / "large", 0, False)
    homework("perceptron-and", [], None, 2, tmp_path / "small", 0, False)
    for path in (tmp_path / "small").glob("*/student-*"):
        assert path.read_bytes() == (tmp_path / "large" / path.parent.name / path.name).read_bytes()
    assert len({path.read_bytes() for path in (tmp_path / "large").glob("teacher/*.yaml")}) == 80


@pytest.mark.parametrize(
    ("lesson", "settings", "said"),
    [
        (
            "mazur",
            [],
            ["1 / (1 + exp(−net))", "½ Σ error²", "−∂E/∂net", "b1 and b2", "rate = 0.5", "4 decimals"],
        ),
        ("mazur", ["layers.1.gain=2"], ["exp(−(2 × net))", "2 × (out × (1 − out))"]),
        ("perceptron-and", [], ["At a net of exactly 0", "signal = target − out"]),
        ("adam", [], ["beta2 = 0.999", "previous_m = 0", "t = 1", "significant digits"]),
        (
            "softmax",
            ["train.batch=2", "train.reduce=sum"],
            ["−Σ target × ln(out)", "sum of the rows' losses"],
        ),
        ("decay", [], ["Then add the decay", "for weights only", "no penalty"]),
        ("xor-feature", [], ["x3 = x1 × x2"]),
    ],
)
def test_the_conventions_are_stated(lesson, settings, said):
    text = " ".join(each.text for each in conventions_of(variant_of(load(lesson, settings), 0, "Ada")))
    assert [words for words in said if words not in text] == []
