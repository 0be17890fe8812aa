import csv
import io
import json
import os
import subprocess
import sys

import pytest
from helpers import AND, CASES, Driver, command, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.scenarios import COURSE

DIVERGES = ("linear-neuron", "--set", "train.rate=50", "--set", "expect=[]")
DELTASTEP = [sys.executable, "-m", "deltastep.tui"]


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def test_list_help_and_version():
    assert [line.split()[0] for line in command("list").out.splitlines()] == list(COURSE)
    assert "explain" in command("--help").out
    assert command("--version").out.startswith("deltastep 0.")


@pytest.mark.parametrize("scenario", ["linear-neuron", *CASES], ids=str)
def test_run_passes(scenario):
    result = command("run", scenario)
    assert (result.code, result.err, "  ok " in result.out) == (0, "", True)


def test_run_fails_with_its_expectations():
    result = command("run", "linear-neuron", "--set", "train.epochs=5")
    assert result.code == 1
    assert "FAILED at end: mse < 1e-8" in result.out
    assert "FAILED at end: test_mse < 1e-8" in result.out


def test_run_json_is_the_last_update():
    report = strict_json(command("run", "mazur", "--json").out)
    assert report == dict(Timeline(load("mazur"))[-1])


def test_divergence_exits_1_with_valid_json():
    result = command("run", *DIVERGES, "--json")
    assert (result.code, "diverged" in result.err, None in strict_json(result.out).values()) == (
        1,
        True,
        True,
    )
    traced = command("trace", *DIVERGES, "--format", "jsonl")
    assert (traced.code, strict_json(traced.out.splitlines()[-1])) == (1, strict_json(result.out))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "mazr"], "Did you mean 'mazur'"),
        (["practise"], "Did you mean 'practice'"),
        (["chekc", "train.py"], "Did you mean 'check'"),
        (["xor"], "no such file or bundled scenario"),
        (
            ["xor"],
            "xor-failure, xor-perceptron, xor-linear-stack, xor-feature, xor-by-hand, "
            "xor-hidden or xor-unlucky.",
        ),
        (["run", "Rate"], "Choose from rate-too-high or rate-too-low."),
        (["mazr"], "Did you mean 'mazur'"),
        (["check", "mazur"], "w1 = "),
        (["run", "."], "Cannot read it"),
        (["run"], "Missing argument"),
        (["mazur"], "needs a terminal"),
        (["run", "mazur", "--set", "rate"], "KEY=VALUE"),
        (["trace", "mazur", "--only", "w1,los"], "Did you mean 'loss'"),
        (["trace", "mazur", "--from", "5", "--to", "2"], "lies after"),
        (["explain", "mazur", "--at", "10001"], "the run has 10,000"),
        (["explain", "mazur", "--at", "-1"], "0 or more"),
        (["check", "mazur", "absent.txt"], "absent.txt: Cannot read it"),
        (["new", "-o", "no/such/folder.yaml"], "does not exist"),
    ],
)
def test_bad_usage_exits_2(arguments, words):
    result = command(*arguments)
    assert (result.code, result.out, words in result.err) == (2, "", True), result.err


def test_help_is_a_word_too_unless_a_file_has_its_name(folder):
    assert command("help") == command("--help")
    assert command("help", "mark") == command("mark", "--help")
    (folder / "help").write_text("layers: [{units: 1}]\ntrain: {rate: 1, epochs: 1}\ndata: [[1, 2]]")
    assert "needs a terminal" in command("help").err


def test_a_script_given_as_numbers_is_told_how_to_be_checked(folder):
    (folder / "mine.py").write_text("w1 = w1 - step\nw2 = w2 - step\nw3 = w3 - step\n")
    first, hint = command("check", "mazur", "mine.py").err.splitlines()
    assert first.startswith("mine.py, line 1") and hint.endswith("deltastep check mine.py")
    (folder / "mine.py").write_text("w5 = 0.358916480\n")
    assert command("check", "mazur", "mine.py").code == 0


def test_trace_has_full_precision_and_a_line_for_each_row_of_a_batch():
    timeline = Timeline(load("linear-neuron", ["train.batch=3"]))
    text = command(
        "trace", "linear-neuron", "--set", "train.batch=3", "--from", "3", "--to", "4", "--format", "csv"
    ).out
    lines = list(csv.DictReader(io.StringIO(text)))
    assert [(line["update"], line["row"]) for line in lines] == [
        ("3", "1"),
        ("3", "2"),
        ("3", "3"),
        ("4", "4"),
    ]
    for line, wanted in zip(lines, [*timeline[3].lines, *timeline[4].lines], strict=True):
        assert all(float(text) == wanted[name] for name, text in line.items() if name != "unchanged")


def test_trace_only_and_table():
    assert command("trace", "linear-neuron", "--to", "1", "--only", "B,unchanged", "--format", "csv").out == (
        "b,unchanged\n0.025,w1:zero_input w2:zero_input\n"
    )
    assert command("trace", "mazur", "--to", "1", "--only", "update w5").out.split() == [
        "update",
        "w5",
        "1",
        "0.358916480",
    ]


def test_a_spreadsheet_reads_names_as_text(folder):
    (folder / "s.json").write_text(json.dumps(neuron(AND) | {"inputs": ["=1+1", '漢,"字"']}))
    header = next(csv.reader(io.StringIO(command("trace", "s.json", "--format", "csv").out)))
    assert header[3:5] == ["'=1+1", '漢,"字"']


def test_why_json():
    (finding,) = strict_json(command("why", "xor-failure", "--json").out)["findings"]
    assert (finding["id"], "0.25" in finding["says"]) == ("not_linear", True)


def test_the_starter_runs_as_it_is(folder):
    assert command("new", "-o", "mine.yaml").code == command("run", "mine.yaml").code == 0


def test_trace_into_head_ends_quietly():
    arguments = [*DELTASTEP, "trace", "mazur", "--set", "train.epochs=1e11"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"update" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_check_reads_standard_input():
    done = subprocess.run(
        [*DELTASTEP, "check", "mazur", "-", "--at", "2"], input=b"w5 = 0.3174", capture_output=True
    )
    assert (done.returncode, done.stdout[:6]) == (0, b"Agrees")


@pytest.mark.parametrize("words", ["deltastep xor-h", "deltastep run xor-h"])
def test_shell_completion(words):
    environment = {
        "_DELTASTEP_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    done = subprocess.run(DELTASTEP, env=os.environ | environment, capture_output=True, text=True)
    assert done.stdout == "plain,xor-hidden\n"


@pytest.mark.parametrize("size", [1e-300, 1e-160, 1e160, 1e300])
@pytest.mark.parametrize("seed", range(6))
def test_extreme_numbers_get_an_answer_everywhere(folder, seed, size):
    spec = random_scenario(seed)
    spec["train"]["decay"] = size if size < 1 else 0
    spec["data"] = [row | {"x": [x * size for x in row["x"]]} for row in spec["data"]]
    (folder / "s.json").write_text(json.dumps(spec))
    assert all(command(name, "s.json").out for name in ("run", "why", "explain", "trace"))
    assert "Weights" in Driver(spec).at(10**6).screen(160, 48)
