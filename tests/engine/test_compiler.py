"""How the kernel's machine code is built, kept and called."""

import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import neuron

from deltastep.engine import Timeline, load
from deltastep.engine.common.waiting import watched
from deltastep.engine.kernel import compiler
from deltastep.engine.kernel.native import building, cache, linking, processor

CODE = b"any bytes\0stand in for machine code" * 10


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:100], lambda old: old[:-1] + b"?"])
def test_a_damaged_cache_is_passed_over_and_heals(cache_folder, damage):
    cache.write(CODE)
    (path,) = cache_folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.read() is None
    cache.write(CODE)
    assert cache.read() == CODE


@pytest.mark.parametrize(
    ("owner", "name", "other"),
    [
        (cache, "_sources", lambda: b"edited"),
        (cache.llvmlite, "__version__", "0.1"),
        (processor, "description", lambda: "another processor"),
    ],
)
def test_code_from_other_sources_tools_or_processors_is_not_used(
    cache_folder, monkeypatch, owner, name, other
):
    cache.write(CODE)
    assert cache.read() == CODE
    monkeypatch.setattr(owner, name, other)
    assert cache.read() is None


def test_a_cache_that_cannot_be_written_is_left_out(cache_folder):
    cache_folder.write_text("a file, where the folder should be", "utf-8")
    cache.write(CODE)
    assert cache.read() is None


def test_a_package_that_cannot_be_written_to_uses_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "__pycache__").write_text("a file, where the folder should be", "utf-8")
    monkeypatch.setattr(cache, "KERNEL", tmp_path)
    monkeypatch.setattr(cache, "_sources", lambda: b"")
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    cache.write(CODE)
    assert cache.read() == CODE
    assert len(list((tmp_path / "deltastep").iterdir())) == 1


def test_every_function_of_the_c_library_is_taken_from_where_python_takes_it():
    declared = set(re.findall(r"declare double @(?:llvm\.)?(\w+)", compiler.tailor._text))
    exact = {"sqrt", "fabs"}  # the processor has these
    assert declared - exact == set(linking.FROM_THE_C_LIBRARY)


def test_a_failed_build_gives_its_cause():
    with pytest.warns(RuntimeWarning, match="training is slower.*No module named"):
        assert building.output_of("missing", 1) is None


def test_a_long_run_does_not_import_numba():
    program = (
        "import sys, deltastep.engine as e; from deltastep.engine.kernel import compiler; "
        "e.Timeline(e.load('mazur', ['train.epochs=1e5']))[-1]; "
        "print(bool(compiler._compiled), 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stdout.split() == [
        b"True",
        b"False",
    ]


def test_without_numba_the_kernel_runs_as_python():
    command = [sys.executable, "-m", "deltastep.tui", "run", "mazur"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_builder_ends_with_its_parent():
    program = (
        "import time; from deltastep.engine.kernel.native import translating; "
        "translating.built = lambda _: time.sleep(600); translating.serve(1)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as child:
        child.stdin.close()
        assert child.wait(60) == 0


def test_one_huge_batch_reports_progress_and_can_be_given_up(monkeypatch):
    monkeypatch.setattr(compiler, "LONG_CALL", 0)
    rows = [{"x": [x], "target": x} for x in np.linspace(0, 1, 4000)]
    spec = neuron(rows, epochs=1, batch="all") | {"layers": [{"units": 600}, {"units": 600}, {"units": 1}]}
    timeline, shares = Timeline(load(spec)), []

    def give_up(share):
        shares.append(share)
        if share > 0:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with watched(give_up), pytest.raises(KeyboardInterrupt):
        timeline.reach(1)
    assert 0 < shares[-1] < 1 and timeline.reached == 0
    assert timeline[1]["w1"] == Timeline(load(spec))[1]["w1"]
