"""The compiler's cache, and calls into machine code that take long."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import neuron

from deltastep.engine import Timeline, load
from deltastep.engine.common.waiting import watched
from deltastep.engine.kernel import compiler

# A small function stands in for the kernel, which takes seconds to compile.
PROGRAM = """
import sys, numba
from deltastep.engine.kernel import cache

def double(x):
    return 2 * x

if "full" in sys.argv:
    def refuse(*_):
        raise OSError(28, "No space left on device")
    numba.core.caching.IndexDataCacheFile.save = refuse
entry = cache.compiled(lambda: numba.njit(double), (numba.int64,), "double", sys.argv[1])
print(entry(21), "loaded" if entry.stats.cache_hits else "compiled")
"""


def run(folder, *arguments):
    program = folder / "program.py"
    if not program.exists():
        program.write_text(PROGRAM, "utf-8")
    done = subprocess.run([sys.executable, program, *arguments], capture_output=True, text=True)
    return done.stdout.strip() + done.stderr


def flip_a_byte(content):
    middle = len(content) // 4
    return content[:middle] + bytes([content[middle] ^ 255]) + content[middle + 1 :]


def test_a_damaged_or_stale_cache_heals_in_silence(folder):
    assert run(folder, "v1") == "42 compiled"
    for ending, damage in [("nbi", lambda _: b""), ("nbc", lambda old: old[:100]), ("nbc", flip_a_byte)]:
        (path,) = folder.glob(f"__pycache__/*.{ending}")
        path.write_bytes(damage(path.read_bytes()))
        assert run(folder, "v1") == "42 compiled"
    assert [run(folder, "v1"), run(folder, "v2")] == ["42 loaded", "42 compiled"]


def test_a_cache_that_cannot_be_written_is_left_out(folder):
    assert run(folder, "v1", "full") == "42 compiled"


def test_without_numba_the_kernel_runs_as_python():
    command = [sys.executable, "-m", "deltastep.tui", "run", "mazur"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_background_compiler_ends_with_its_parent():
    program = (
        "import time; from deltastep.engine.kernel import compiler; "
        "compiler._load = lambda: time.sleep(600); compiler.load_for_the_parent()"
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
