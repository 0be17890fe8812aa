import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest
from helpers import TESTS

from deltastep.engine import load

needs_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="pexpect has no pseudo-terminal there")


def start(*arguments, **options):
    from terminal import Terminal

    terminal = Terminal(*arguments, **options)
    terminal.wait_for("update 0 of")
    return terminal


def is_restored(raw):
    is_on_main_screen = raw.rfind(b"\x1b[?1049l") > raw.rfind(b"\x1b[?1049h")
    shows_cursor = raw.rfind(b"\x1b[?25h") > raw.rfind(b"\x1b[?25l")
    has_no_mouse = raw.rfind(b"\x1b[?1000l") > raw.rfind(b"\x1b[?1000h")
    return is_on_main_screen and shows_cursor and has_no_mouse


def with_an_edit(**options):
    terminal = start("linear-neuron", **options)
    terminal.child.send("e7\r")
    terminal.wait_for("(edited)")
    return terminal


@needs_a_terminal
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_restores_the_terminal_and_rescues_the_work(folder, name):
    terminal = with_an_edit()
    terminal.child.kill(getattr(signal, name))
    assert terminal.finish("") == 128 + getattr(signal, name)
    assert is_restored(terminal.raw) and b"linear-neuron-unsaved-1.yaml" in terminal.raw
    assert load("linear-neuron-unsaved-1.yaml").edits[0].value == 7


STUCK = """
import time
from deltastep.tui.app import app
from deltastep.tui.cli import main as cli
app.DeltastepApp.action_flip = lambda *_: (open("stuck", "w").close(), time.sleep(600))
cli.main()
"""


@needs_a_terminal
def test_a_signal_ends_an_app_that_is_stuck(folder):
    (folder / "stuck_app.py").write_text(STUCK, "utf-8")
    terminal = with_an_edit(module="stuck_app")
    terminal.child.send("1")
    deadline = time.monotonic() + 60
    while not (folder / "stuck").exists() and time.monotonic() < deadline:
        terminal.read(0.05)
    terminal.child.kill(signal.SIGTERM)
    assert terminal.finish("") == 128 + signal.SIGTERM
    assert is_restored(terminal.raw) and load("linear-neuron-unsaved-1.yaml").edits[0].value == 7


@needs_a_terminal
def test_closing_the_terminal_rescues_the_work(folder):
    child = with_an_edit().child
    child.ptyproc.fileobj.close()
    child.wait()
    assert load("linear-neuron-unsaved-1.yaml").edits[0].value == 7


@needs_a_terminal
def test_a_session_in_a_real_terminal_ends_with_the_terminal_restored():
    terminal = start("linear-neuron")
    terminal.wait_for("update 0 of 8,000")
    terminal.child.send("\x1b[C\x1b[C")
    terminal.wait_for("3.1878125")
    terminal.wait_for("unchanged: x2 is 0")
    terminal.child.send("g827\r")  # typed ahead of the dialog
    terminal.wait_for("update 827 of")
    assert terminal.finish("\x03") == 0
    assert is_restored(terminal.raw)


def test_a_wheel_holds_every_module_and_lesson(tmp_path):
    parts = ("engine", "tui", "scenarios")
    for part in parts:
        shutil.copytree(TESTS.parent / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(TESTS.parent / name, tmp_path)
    wanted = {
        f"deltastep/{path.relative_to(tmp_path).as_posix()}"
        for part in parts
        for path in (tmp_path / part).rglob("*.*")
    }
    program = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == wanted
