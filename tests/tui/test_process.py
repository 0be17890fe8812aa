"""The command line as a process among others."""

import os
import signal
import subprocess
import sys

import pytest

DELTASTEP = [sys.executable, "-m", "deltastep.tui"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or a POSIX shell")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["run", "linear-neuron", "--set", "train.epochs=5"], 1),
        (["run", "linear-neuron", "--set", "train.epochs=5", "--json"], 1),
        (["check", "mazur", "-"], 1),
        (["run", "nowhere"], 2),
        (["list"], 0),
        (["explain", "mazur"], 0),
    ],
    ids=str,
)
def test_the_exit_code_survives_a_closed_pipe(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*DELTASTEP, *arguments], input=b"w5 = 0.123456", stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == code


@posix_only
@pytest.mark.parametrize("closed", [">&-", "2>&- >/dev/null", "<&- >/dev/null"])
def test_a_closed_stream_is_no_error(closed):
    done = subprocess.run(
        ["sh", "-c", f'"$@" trace mazur --to 9 {closed}', "sh", *DELTASTEP], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_messages_are_utf_8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [*DELTASTEP, "trace", "linear-neuron", "--only", "accuracy"], capture_output=True, env=environment
    )
    assert "−1 and 1" in done.stderr.decode("utf-8")


@posix_only
def test_ctrl_c_ends_a_long_run():
    with subprocess.Popen(
        [*DELTASTEP, "trace", "mazur", "--set", "train.epochs=1e11"], stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        run.stdout.read()
        assert run.wait(60) == 130
