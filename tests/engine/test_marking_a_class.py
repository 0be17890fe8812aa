"""`deltastep mark`, on classes whose answers come from the independent trainer."""

import csv
import io
import os
import unicodedata
import zipfile

import pytest
from click.testing import CliRunner
from simulated_class import HONEST, IDLE, MISTAKES, as_form, hand_in, set_homework

from deltastep.engine import InputError
from deltastep.engine.course.blame import Keys
from deltastep.engine.course.filled_form import entries_in
from deltastep.engine.course.marks import mark_class, marked
from deltastep.tui.cli.main import cli
from deltastep.tui.cli.mark import mark

NAMES = ["Zoë Müller", "=cmd()", "J. Smith", "a/b"]


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    return folder, set_homework(folder, "mazur", NAMES)


@pytest.fixture
def pencil(homework):
    return homework[1][0]


def result_of(pencil, answers, classmates=()):
    text = answers if isinstance(answers, str) else as_form(answers)
    keys = Keys({each.student.name: each.exercise for each in (pencil, *classmates)})
    return marked(pencil.student, pencil.exercise, entries_in(text, pencil.exercise), keys)


def lost(result):
    return {each.name: each.status for each in result.marks if each.status not in ("right", "follows")}


@pytest.mark.parametrize(
    "scenario", ["mazur", "linear-neuron", "perceptron-and", "softmax", "adam", "batches"]
)
def test_the_honest_lose_nothing_and_copiers_do(scenario, tmp_path):
    pencils = set_homework(tmp_path, scenario, ["A", "B", "C"], seed=1)
    for at, pencil in enumerate(pencils):
        for way in HONEST:
            assert lost(result_of(pencil, pencil.answers(way))) == {}, way
        assert lost(result_of(pencil, pencils[at - 1].answers("exact"), pencils))
        assert result_of(pencil, pencil.answers("question")).score == 0


def test_the_weight_of_a_zero_input_earns_its_point_by_staying(tmp_path):
    for pencil in set_homework(tmp_path, "zero-input", ["A", "B", "C"]):
        for way in HONEST:
            assert lost(result_of(pencil, pencil.answers(way))) == {}, way
        assert result_of(pencil, pencil.answers("question")).named("right") == ["w2"]
        moved = result_of(pencil, pencil.answers("no_input_factor"))
        assert (lost(moved), moved.mistake.id) == ({"w1": "wrong", "w2": "wrong"}, "no_input_factor")


def test_each_mistake_is_named(pencil):
    shown = [mistake for mistake in MISTAKES if pencil.shows(mistake)]
    assert len(shown) > 10
    for mistake in shown:
        result = result_of(pencil, pencil.answers(mistake))
        assert result.score < result.out_of
        assert result.mistake.id == mistake


def test_going_uphill_is_not_excused_as_the_other_sign(pencil):
    assert lost(result_of(pencil, pencil.answers("sign_reversed"))).keys() >= {"w1", "w8"}


def test_a_slip_in_one_sign_costs_one_point(pencil):
    signal = pencil.values()["signal_o1"]
    answers = pencil.typed(pencil.values(real=lambda value: -value if value == signal else value))
    assert lost(result_of(pencil, answers)) == {"signal_o1": "wrong"}


def test_a_slip_costs_one_point(pencil):
    for seed in range(6):
        name, answers = pencil.with_a_slip(seed)
        result = result_of(pencil, answers)
        assert lost(result) == {name: "wrong"}
        assert result.mistake is None


def test_a_copier_is_recognised(homework):
    first, second, *_ = pencils = homework[1]
    result = result_of(first, second.answers("rounding"), pencils)
    assert result.answers_of == second.student.name
    assert not result.named("follows")


@pytest.mark.parametrize("way", IDLE)
def test_no_work_earns_nothing(pencil, way):
    assert result_of(pencil, pencil.answers(way)).score == 0


@pytest.mark.parametrize("out, signal", [("0", "0"), ("1", "0"), ("0.5", "0.0001"), ("1e300", "0.0000")])
def test_nothing_follows_from_nonsense(pencil, out, signal):
    made_up = {"out": out, "signal": signal, "loss": "0"}
    old = pencil.answers("question")
    answers = {name: made_up.get(name.split("_")[0]) or f"{old[name]} + 0.0001" for name in pencil.names}
    assert result_of(pencil, answers).score == 0


def test_short_values_earn_nothing(pencil):
    result = result_of(pencil, {name: f"{value:.1f}" for name, value in pencil.values().items()})
    assert result.score == 0
    assert result.first_lost.status == "too_short"


def test_one_bad_line_costs_only_its_value(pencil):
    right = pencil.answers("exact")
    text = as_form(right | {"out_h1": "no idea", "w1": "", "w2": f"0.9 or {right['w2']}"}) + "w3 = 9.1234\n"
    assert lost(result_of(pencil, text)) == {
        "out_h1": "unreadable",
        "w1": "missing",
        "w2": "unreadable",
        "w3": "several_answers",
    }


def test_the_old_weights_may_be_restated(pencil):
    assert not lost(result_of(pencil, as_form(pencil.answers("question")) + as_form(pencil.answers("exact"))))


def as_docx(text):
    runs = "".join(
        f"<w:p><w:r><w:t>{line[:3]}</w:t><w:t>{line[3:]}</w:t></w:r></w:p>" for line in text.split("\n")
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w">{runs}</w:document>')
    return stream.getvalue()


def as_rtf(text):
    body = text.replace("\n", "\\\n").replace("-", "\\uc0\\u8722 ")
    return (
        "{\\rtf1\\ansi{\\fonttbl\\f0 Helvetica;}{\\*\\expandedcolortbl;;}\n\\f0\\fs24 \\cf0 " + body + "}"
    ).encode()


@pytest.mark.parametrize(
    "file, save",
    [
        ("Zoë Müller.txt", lambda text: text.replace("\n", "\r\n").encode("utf-16")),
        ("ZOË MÜLLER.TXT", lambda text: text.encode("utf-8-sig")),
        (unicodedata.normalize("NFD", "Zoë Müller.txt"), lambda text: text.replace(".", ",").encode()),
        ("Zoë Müller.txt.txt", lambda text: ("# Zoë\n" + text.replace("=", "= 2 × 3 =")).encode("cp1252")),
        ("Zoë Müller", lambda text: text.replace("= ", "= 1 × ").replace("-", "−").encode()),
        ("Zoë Müller.md", lambda text: text.replace("signal", "δ").replace(" =", ":").encode()),
        ("Zoë Müller.txt", lambda text: text.replace("= ", "=\n").encode()),
        ("Zoë Müller.txt", lambda text: text.replace("\n", "; ").encode()),
        ("Zoë Müller.txt.rtf", as_rtf),
        ("Zoë Müller.docx", as_docx),
    ],
)
def test_a_file_as_students_save_it(homework, pencil, tmp_path, file, save):
    (tmp_path / file).write_bytes(save(as_form(pencil.answers("exact"))))
    result = mark_class(homework[0], tmp_path).results[0]
    assert (result.score, result.problem) == (len(pencil.names), "")


def test_every_student_gets_a_row(homework, tmp_path):
    folder, (honest, piped, binary, _absent) = homework
    hand_in(tmp_path, honest.student, honest.answers("rounding"))
    getattr(os, "mkfifo", os.mkdir)(tmp_path / f"{piped.student.stem}.txt")  # Windows has no such pipe
    (tmp_path / f"{binary.student.stem}.txt").write_bytes(bytes(range(256)))
    (tmp_path / "nobody.txt").write_text("w1 = 1")
    done = CliRunner().invoke(cli, ["mark", str(folder), str(tmp_path)])
    rows = list(csv.reader(io.StringIO(done.stdout)))
    total = str(len(honest.names))
    assert done.exit_code == 0
    assert rows == [
        ["student", "score", "out_of", "first_mistake", "cause"],
        ["Zoë Müller", total, total, "", ""],
        ["'=cmd()", "0", total, "", "unreadable: This is not a plain file."],
        ["J. Smith", "0", total, "", "unreadable: This is not a text file. Save it as plain text."],
        ["a/b", "0", total, "", "absent: No file was handed in."],
    ]
    assert "No student matches 'nobody.txt'" in done.stderr


@pytest.mark.parametrize("scenario", ["zero-input", "perceptron-and"])
def test_the_question_sheet_is_never_taken_for_answers(scenario, tmp_path):
    CliRunner().invoke(cli, ["homework", scenario, "--count", "2", "-o", str(tmp_path)])
    (tmp_path / "students" / "student-002.txt").unlink()
    done = CliRunner().invoke(cli, ["mark", str(tmp_path), str(tmp_path / "students")])
    assert [row["cause"] for row in csv.DictReader(io.StringIO(done.stdout))] == [
        "missing",
        "unreadable: This is the question sheet. The answers belong in student-002.txt.",
    ]
    assert "Passed over 'student-001.html', as the same student has 'student-001.txt'." in done.stderr


def test_feedback_is_not_overwritten_unasked(homework, pencil, tmp_path, capsys):
    handed = tmp_path / "in"
    hand_in(handed, pencil.student, pencil.answers("no_hidden_slope"))
    mark(homework[0], handed, tmp_path / "out", force=False)
    assert "1  no_hidden_slope" in capsys.readouterr().err
    file = tmp_path / "out" / f"{pencil.student.stem}.txt"
    assert "left out the slope of the hidden units" in file.read_text(encoding="utf-8")
    file.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        mark(homework[0], handed, tmp_path / "out", force=False)
    assert file.read_text() == "mine"
    with pytest.raises(InputError, match="folder of its own"):
        mark(homework[0], handed, handed, force=True)
