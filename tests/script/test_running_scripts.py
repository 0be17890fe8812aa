"""A script runs as `python` would run it, only when it is named, and nothing of it is left behind."""

import ast
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import Driver, command
from training_scripts import FLAT, LISTS, edited, line_of

from deltastep.engine import InputError, Timeline, check, load
from deltastep.engine.script import Script, follow, process
from deltastep.tui.state import checks

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs process groups")
ENDLESS = edited(FLAT, "range(300)", "range(10**9)")
TWICE = edited(FLAT, "prime(z1)", "prime(hidden)")
LEAVES_A_MARK = "open('ran', 'w').close()\n"


@pytest.fixture
def run(folder):
    def checked(text, *arguments):
        Path("train.py").write_text(text, "utf-8")
        return command("check", "train.py", "--python", sys.executable, *arguments)

    return checked


def words(text):
    return " ".join(text.split())


def test_the_report(run):
    result = run(TWICE)
    assert result.code == 1
    assert result.out.splitlines()[1] == "train.py, line 24:  d_hidden = d_out @ W2.T * sigmoid_prime(hidden)"
    said = words(result.out)
    assert said.startswith("Found a 2-4-1 sigmoid network, trained on all 4 rows at once, at the rate 0.5.")
    assert "Layer 2 is right. d_hidden is the first wrong value, at update 1: you took the slope" in said


def test_what_the_script_prints_stays_out_of_the_json(run):
    result = run("import os\nprint('{')\nos.write(1, b'[')\n" + FLAT, "--json")
    assert (result.code, json.loads(result.out)["agrees"], result.err) == (0, True, "")


def test_it_gets_its_arguments_and_its_name(run):
    head = "import sys\nassert __name__ == '__main__' and __file__.endswith('train.py')\n"
    head += "assert sys.argv == ['train.py', '--json', '0.25'], sys.argv\n"
    result = run(head + edited(FLAT, "lr = 0.5", "lr = float(sys.argv[2])"), "--", "--json", "0.25")
    assert "at the rate 0.25." in words(result.out)


def test_its_own_modules_are_followed_and_get_no_cache(run):
    Path("values.py").write_text(TWICE, "utf-8")  # also the name of one of the watcher's files
    first = json.loads(run("import values\n", "--json").out)["first_difference"]
    assert (first["file"], first["line"]) == ("values.py", line_of(TWICE, "d_hidden ="))
    assert sorted(os.listdir()) == ["train.py", "values.py"]  # noqa: PTH208


def test_it_is_stopped_as_by_control_c(run):
    indented = "".join(f"    {line}\n" for line in ENDLESS.splitlines())
    assert run(f"try:\n{indented}except KeyboardInterrupt:\n    {LEAVES_A_MARK}").code == 0
    assert Path("ran").exists()


def is_alive(number):
    try:
        return Path(f"/proc/{number}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def have_ended(file):
    numbers = Path(file).read_text().split()
    assert len(numbers) == 2
    for _ in range(100):
        if not any(map(is_alive, numbers)):
            return True
        time.sleep(0.05)
    return False


STUBBORN = """\
import os, signal, subprocess, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open("numbers", "w") as file:
    file.write(f"{os.getpid()} {child.pid}")
"""


@posix_only
def test_one_that_ignores_control_c_is_ended_with_all_that_it_started(run):
    assert run(STUBBORN + ENDLESS).code == 0
    assert have_ended("numbers")


@posix_only
def test_it_does_not_outlive_deltastep(folder):
    Path("train.py").write_text(STUBBORN + "time.sleep(600)\n")
    with subprocess.Popen([sys.executable, "-m", "deltastep.tui", "check", "train.py"]) as deltastep:
        while not (Path("numbers").exists() and Path("numbers").read_text()):
            assert deltastep.poll() is None
            time.sleep(0.05)
        deltastep.kill()
    assert have_ended("numbers")


FAILURES = {
    "crash": ("x = 1\ny = x / 0\n", ["train.py, line 2:  y = x / 0", "ZeroDivisionError: division by zero"]),
    "shapes": (edited(FLAT, "hidden.T @ d_out", "hidden @ d_out.T"), ["train.py, line 25:", "ValueError"]),
    "syntax": ("x = 1\nprint 'a'\n", ["train.py, line 2", "SyntaxError"]),
    "import": ("import no_such_module\n", ["No module named 'no_such_module'", "--python PATH"]),
    "input": ("\nrate = input('Rate? ')\n", ["train.py, line 2:", "waits for input", "< answers.txt"]),
    "arguments": (
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('data')\np.parse_args()\n",
        ["required: data", "after `--`"],
    ),
    "abrupt": ("import os\nos._exit(3)\n", ["ended abruptly", "exit code 3"]),
    "no training": ("print(2 * 3 + 1)\n", ["ran to its end, and no training was seen"]),
    "asleep": ("import time\n\ntime.sleep(600)\n", ["No training was seen", "--wait", "train.py, line 3:"]),
    "busy": ("n = 0.5\nwhile True:\n    n = n * 0.5 + 1\n", ["No training was seen"]),
    "never stepped": (FLAT.split("    W2 -=")[0], ["2-4-1 sigmoid network", "weights never changed"]),
    "escape": ("raise ValueError('\\x1b[2J')\n", ["ValueError"]),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_script_that_does_not_train_gets_a_message(run, name):
    text, parts = FAILURES[name]
    result = run(text, "--wait", 4 if name in ("asleep", "busy") else 60)
    assert (result.code, result.out) == (2, "")
    assert [part for part in parts if words(part) not in words(result.err)] == []
    assert "Traceback" not in result.err and "\x1b" not in result.err


def test_answers_come_from_a_file(folder):
    Path("train.py").write_text(edited(FLAT, "lr = 0.5", "lr = float(input('Rate? '))"))
    Path("answers.txt").write_text("0.125\n")
    with Path("answers.txt").open() as answers:
        arguments = [sys.executable, "-m", "deltastep.tui", "check", "train.py", "--json"]
        done = subprocess.run(arguments, stdin=answers, capture_output=True, check=True)
    assert json.loads(done.stdout)["train"]["rate"] == 0.125


def test_a_plot_does_not_wait(run):
    library = Path("site-packages", "matplotlib")
    library.mkdir(parents=True)
    (library / "__init__.py").write_text("")
    (library / "pyplot.py").write_text("import time\ndef show():\n    time.sleep(600)\n")
    head = "import os, sys\nsys.path.insert(0, 'site-packages')\nimport matplotlib.pyplot as plt\n"
    assert run(head + "assert os.environ['MPLBACKEND'] == 'Agg'\nplt.show()\n" + FLAT).code == 0


@posix_only
def test_a_python_without_its_imports_is_passed_over_before_anything_runs(folder, monkeypatch):
    Path("python").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')  # without NumPy
    Path("python").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()))
    Path("train.py").write_text("open('runs', 'a').write('x')\n" + FLAT)
    assert command("check", "train.py").code == 0
    assert Path("runs").read_text() == "x"
    Path("lists.py").write_text("import sys\nassert sys.flags.no_site\n" + LISTS)
    assert command("check", "lists.py").code == 0


def test_a_script_runs_only_where_it_is_named_as_one(folder):
    Path("train.py").write_text(LEAVES_A_MARK)
    Path("other.yaml").write_text(
        "layers: [{units: 1}]\ntrain: {rate: 1, epochs: 1}\ndata: {file: train.py}\n"
    )
    for arguments in (
        ["run", "train.py"],
        ["check", "mazur", "train.py"],
        ["run", "other.yaml"],
        ["train.py"],
    ):
        assert command(*arguments).code == 2
    for use in (lambda: load("train.py"), lambda: check("mazur", "train.py")):
        with pytest.raises(InputError):
            use()
    assert not Path("ran").exists()


ODD_PYTHON = """\
import numpy as np
from dataclasses import dataclass
from enum import Enum
from collections import namedtuple

calls = []
def noted(value):
    calls.append(value)
    return value

@dataclass
class Point:
    x: float = 1 + 1
    y: "int" = noted(3)

class Base:
    total = 1
    total += 2
    def twice(self):
        self.__hidden = 1
        self.__hidden += 1
        return self.__hidden

class Child(Base):
    def twice(self):
        return super().twice() * 2 + len(locals())

def counter():
    count = 0
    def step():
        nonlocal count
        count += 1
        yield count
    return step

grid = np.zeros((2, 3))
grid[noted(0), 1:] += noted(2)
items = alias = [1]
items += [2]
table = {"a": 1}
table["a"] *= 5
match items:
    case [1, -2 | 2] if (seen := 1 + 1):
        calls.append(f"{seen * 2:{1 + 2}}")
Pair = namedtuple("Pair", "a b")
result = [
    Point(), Base.total, Child().twice(), next(counter()()), grid.tolist(), alias, table, calls,
    Pair.__module__,
    sum(x for x in ()), sum([[1], [2]], []), 10**400 * 2 > 1, "a" + "b" * 2, eval("table['a']"), 1 < 2 < 3,
    np.add(grid, 1, out=grid).sum(axis=0).tolist(), np.einsum("ij->", grid), Enum("E", "A").A.value,
]
open("result", "w").write(repr(result))
"""


def test_watching_changes_nothing_that_a_script_computes(run):
    run(ODD_PYTHON)
    watched = Path("result").read_text()
    Path("result").unlink()
    subprocess.run([sys.executable, "train.py"], check=True)
    assert watched == Path("result").read_text()


def test_the_watcher_needs_only_python_3_9_and_its_standard_library():
    for path in process.WATCHER.parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"), feature_version=(3, 9))))
        modules = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
        modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level != 1]
        assert {each.partition(".")[0] for each in modules} <= sys.stdlib_module_names


def test_new_writes_the_right_run_from_the_scripts_start(folder):
    Path("train.py").write_text(TWICE)
    result = command("new", "train.py")
    assert "The script goes wrong at train.py, line 24." in words(result.out)
    right = {}
    exec(FLAT, right)
    assert pytest.approx(right["W1"], rel=1e-9) == Timeline("train.yaml")[-1].weights[0].T
    assert command("new", "train.py", "-o", "train.py", "--force").code == 2
    assert Path("train.py").read_text() == TWICE


SHUFFLED = edited(LISTS, "in rows:", "in random.choices(rows, k=4):")
LATE = edited(SHUFFLED, "delta = back * h * (1 - h)", "delta = back * h * (1 - h if epoch < 2 else 1)")


@pytest.mark.parametrize(("text", "update"), [(TWICE, 1), (LATE, 9)])
def test_the_debugger_opens_at_the_wrong_calculation(folder, text, update):
    Path("train.py").write_text(text)
    verdict = follow(Script(Path("train.py")), True, lambda _: None)
    driver = Driver(verdict.scenario(must_reach_the_mistake=True))
    driver.session.show_check(checks.of_a_script(verdict, driver.session.timeline))
    screen = driver.screen()
    blame = verdict.blame
    assert (driver.session.number, driver.session.cursor.step.kind) == (update, "signal")
    assert f"train.py, line {blame.line.number}:  {blame.name} = " in screen
    line = list(driver.session.update.lines)[blame.step.row]
    assert line[f"signal_h{blame.step.place + 1}"] * blame.scale == pytest.approx(blame.correct)
    assert f"yours {checks.of_a_script(verdict, driver.session.timeline).wrong.yours}" in screen


def test_a_script_that_dies_at_once_is_not_run_again_under_another_python(folder):
    Path("train.py").write_text(
        "import os\nwith open('runs', 'a') as file:\n    file.write('x')\nos._exit(1)\n"
    )
    assert command("check", "train.py").code == 2
    assert Path("runs").read_text() == "x"
