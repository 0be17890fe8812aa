import shutil
import subprocess
import sys
import zipfile

from helpers import TESTS
from terminal import Terminal


def test_a_session_in_a_real_terminal_ends_with_the_terminal_restored():
    terminal = Terminal("linear-neuron")
    terminal.wait_for("update 0 of 8,000")
    terminal.child.send("\x1b[C\x1b[C")
    terminal.wait_for("3.1878125")
    terminal.wait_for("unchanged: x2 is 0")
    terminal.child.send("g827\r")  # typed ahead of the dialog
    terminal.wait_for("update 827 of")
    assert terminal.finish("\x03") == 0
    assert terminal.raw.rfind(b"\x1b[?1049l") > terminal.raw.rfind(b"\x1b[?1049h")  # off the alternate screen
    assert terminal.raw.rfind(b"\x1b[?25h") > terminal.raw.rfind(b"\x1b[?25l")  # the cursor shows


def test_a_wheel_holds_every_module_and_lesson(tmp_path):
    parts = ("engine", "tui", "scenarios")
    for part in parts:
        shutil.copytree(TESTS.parent / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(TESTS.parent / name, tmp_path)
    wanted = {
        f"deltastep/{path.relative_to(tmp_path)}" for part in parts for path in (tmp_path / part).rglob("*.*")
    }
    program = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if "dist-info" not in name} == wanted
