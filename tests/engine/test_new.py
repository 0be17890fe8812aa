"""`deltastep new FILE` with no options does the sensible thing, and says so."""

import sys

import numpy as np
import pytest
from helpers import TESTS, command

from deltastep.engine import Timeline, load
from deltastep.engine.files.starter import sizing
from deltastep.tui.cli.shell import command_line

FAULTS = TESTS / "faults" / "data"


def new(file, *options):
    result = command("new", file, "-o", "made.yaml", "--force", *options)
    assert result.code == 0, result.err
    return load("made.yaml"), result.out


def written(folder, rows):
    (folder / "d.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return "d.csv"


@pytest.mark.parametrize(
    ("file", "fields", "classes", "rows", "said"),
    [
        ("rent.csv", "flaeche zimmer", "", 6, "1.150 is 1150"),
        ("geno.csv", "dose resp", "AA Aa aa BB Bb bb", 6, "Letter case tells values apart in genotype"),
        ("total1.csv", "ads", "", 15, "Skipped line 17 as totals"),
        ("kg.csv", "h", "", 20, "'50 kg' is 50"),
        ("acct.csv", "h", "", 20, "'(4)' is -4"),
        ("nd.csv", "lead", "", 4, "1 row with no target: line 2"),
        ("header-tab.txt", "a x_b c d e f g", "1 2", 3, "with a header"),
        ("region.csv", "a x_b", "AS EU NA", 15, "Took 'NA' for a value"),
        ("mixed-code.csv", "seat age", "0 1", 8, "code as a code"),
        ("gappy.csv", "cap root", "bad good", 9, "in root a gap is a value of its own"),
        ("repeat-ids.csv", "x2", "2 4", 24, "column 1 as an id"),
        ("class-first.csv", "x2 x3", "1 2 3", 12, "The runner-up is column 3"),
        ("pixels.csv", "x3 x4", "2 4 7", 5, "The target is column 1"),
        ("gap-classes.csv", "x1 x2", "1 2 4", 12, "--as number"),
        ("pets.arff", "kg cm", "cat dog", 5, "as ARFF"),
    ],
)
def test_files_that_were_misread(folder, file, fields, classes, rows, said):
    scenario, out = new(FAULTS / file)
    assert [field.name for field in scenario.dataset.fields] == fields.split()
    assert list(scenario.dataset.classes) == classes.split()
    assert len(scenario.data) + len(scenario.test) == rows
    assert said in out
    assert len(out.splitlines()) <= 7


def test_options_become_keys(folder):
    assert new(FAULTS / "gap-classes.csv", "--as", "number")[0].dataset.classes == ()
    assert len(new(FAULTS / "kg.csv", "--as", "classes")[0].dataset.classes) == 10
    assert len(new(FAULTS / "ja.csv", "--encoding", "shift_jis")[0].dataset.classes) == 3
    assert new(FAULTS / "region.csv", "--missing", "NA")[0].dataset.classes == ("AS", "EU")
    assert len(new(FAULTS / "total1.csv", "--totals", "keep")[0].data) == 16
    assert "encoding" in command("new", FAULTS / "ja.csv").err
    assert "cannot be a number" in command("new", FAULTS / "pets.arff", "--as", "number").err


def test_merged_spellings_are_told(folder):
    file = written(folder, [["n", "ok"], *enumerate(["Yes", "yes", "no", "no"])])
    scenario, out = new(file)
    assert scenario.dataset.classes == ("no", "Yes")
    assert "Merged 'Yes' = 'yes' in ok" in out
    assert new(file, "--match-case", "ok")[0].dataset.classes == ("no", "Yes", "yes")


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-03-0{}",
        "0{}.03.2021",
        "3/{}/21",
        "{} March 2021",
        "Mar {} 2021",
        "2021030{}",
        "2021-03-01T0{}:30",
    ],
)
def test_names_and_dates_are_left_out_however_they_are_spelled(folder, spelling):
    people = ["Ada", "Ben", "Cy", "Di", "Eve"]
    rows = [
        [name, spelling.format(place % 2 + 1), 1.5 * place, place % 2] for place, name in enumerate(people)
    ]
    scenario, out = new(written(folder, [["who", "when", "hours", "ok"], *rows]))
    assert scenario.inputs == ("hours",)
    assert "who as names or free text; when as a date or time" in out


@pytest.mark.parametrize("name", ["PassengerId", "PASSENGERID", "passenger_id", "Unnamed: 0", ""])
def test_ids_are_left_out_however_they_are_named(folder, name):
    rows = [[n + 1, n * n, n % 2] for n in range(12)]
    assert new(written(folder, [[name, "paid", "ok"], *rows]))[0].inputs == ("paid",)


def test_a_count_with_one_word_in_it_is_categories(folder):
    rows = [[("2", "3", "4", "5more")[n % 4], "ab"[n % 2]] for n in range(16)]
    assert len(new(written(folder, [["doors", "class"], *rows]))[0].inputs) == 4


def test_a_typing_error_is_named_and_costs_no_column(folder):
    rows = [[n / 4, n % 3, n % 2] for n in range(30)]
    rows[7][0] = "1.7S"
    assert "line 8: In column 1, '1.7S' is not a number" in command("new", written(folder, rows)).err


def test_the_last_of_a_block_of_votes_is_not_the_target(folder):
    random = np.random.RandomState(0)
    rows = [[random.choice(["red", "blue"]), *random.choice(["y", "n"], 6)] for _ in range(30)]
    assert new(written(folder, rows))[0].dataset.classes == ("blue", "red")


def test_the_output_has_a_default_and_overwrites_nothing(folder):
    (folder / "pets.yaml").write_text("mine", "utf-8")
    assert "Wrote pets-2.yaml" in command("new", FAULTS / "pets.arff").out
    assert (folder / "pets.yaml").read_text("utf-8") == "mine"
    assert command("new").code == command("run", "my-network.yaml").code == 0


def test_noise_is_not_overfitted(folder):
    """One input of eight tells the class, and the best possible rule is its sign."""
    random = np.random.RandomState(0)
    x = random.normal(size=(600, 8)).round(3)
    classes = (x[:, 0] + random.normal(size=600) > 0).astype(int)
    scenario, _ = new(written(folder, [[*row, label] for row, label in zip(x, classes, strict=True)]))
    shortfalls = []
    for seed in range(5):
        seeded = scenario.with_training(seed=seed)
        signs = seeded.dataset.x_scaling.undo(seeded.test.x)[:, 0] > 0
        best = np.mean(signs == seeded.test.targets.argmax(axis=1))
        shortfalls.append(best - Timeline(seeded)[-1]["test_accuracy"])
    assert np.mean(shortfalls) < 0.02


def test_a_wide_table_gets_a_network_within_the_limit(folder, monkeypatch):
    monkeypatch.setattr(sizing, "MOST_PARAMETERS", 20_000)
    x = np.random.RandomState(0).normal(size=(4, 1000)).round(2)
    scenario, _ = new(written(folder, [[*row, "ab"[place % 2]] for place, row in enumerate(x)]))
    assert len(scenario.inputs) == 1000
    assert len(scenario.layers[0].units) == 19  # 19 × 1001 + 2 × 20 parameters


@pytest.mark.parametrize(
    ("platform", "line"),
    [("win32", r'run "my data.yaml" sub\a.yaml "a&b"'), ("linux", r"run 'my data.yaml' 'sub\a.yaml' 'a&b'")],
)
def test_hints_are_quoted_for_the_shell(monkeypatch, platform, line):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert command_line(["run", "my data.yaml", r"sub\a.yaml", "a&b"]) == line
