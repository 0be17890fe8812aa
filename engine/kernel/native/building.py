"""Has other processes make machine code, so that this one neither imports Numba nor is held up by it."""

import os
import subprocess
import sys
import tempfile
import warnings

_SETUP = """
import gc, sys
gc.disable()
sys.modules["scipy"] = None  # Numba would import it, for nothing that the kernel uses
"""


def output_of(module: str, *arguments: object, given: bytes = b"") -> bytes | None:
    """What `serve(*arguments)` of a module here writes. With nothing given, its input is held open."""
    program = f"{_SETUP}\nfrom {__package__}.{module} import serve\nserve(*{arguments!r})"
    # Numba is to leave all optimising to `optimising.py`.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "NUMBA_OPT": "0"}
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(
            [sys.executable, "-Pc", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
            start_new_session=True,  # so it outlasts a Ctrl+C that this process outlasts
        )
        with child:
            assert child.stdout
            output = child.communicate(given)[0] if given else child.stdout.read()
            if child.wait() == 0:
                return output
        errors.seek(0)
        cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    warnings.warn(f"Compiling failed, so training is slower. {cause}", RuntimeWarning, stacklevel=1)
    return None
