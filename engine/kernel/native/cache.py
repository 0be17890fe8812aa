"""Keeps the machine code between runs. A damaged or stale file is passed over, and an unusable folder too."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
import platformdirs

from . import processor

KERNEL = Path(__file__).parent.parent
_SEAL_BYTES = hashlib.sha256().digest_size


def _files() -> list[Path]:
    """Where the package cannot be written to, the user's cache folder is next."""
    name = hashlib.sha256(f"{KERNEL} {processor.description()}".encode(errors="replace")).hexdigest()[:16]
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folders = (
        [Path(chosen)] if chosen else [KERNEL / "__pycache__", platformdirs.user_cache_path("deltastep")]
    )
    return [folder / f"kernel-{name}.code" for folder in folders]


@cache
def _sources() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(KERNEL.rglob("*.py")))


def _seal(code: bytes) -> bytes:
    """A checksum of the code and of all that it was made from."""
    return hashlib.sha256(llvmlite.__version__.encode() + _sources() + code).digest()


def read() -> bytes | None:
    for path in _files():
        with suppress(OSError):
            content = path.read_bytes()
            code = content[_SEAL_BYTES:]
            if content[:_SEAL_BYTES] == _seal(code):
                return code
    return None


def write(code: bytes) -> None:
    for path in _files():
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_seal(code) + code)
            return
