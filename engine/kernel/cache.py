"""Numba's cache never stops a run: a damaged or stale one heals, and an unusable one is left out."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def compiled(make_entry: Callable[[], Any], signature: Any, name: str, fingerprint: str) -> Any:
    """An entry of the kernel, from the cache or else compiled afresh.

    Where the package cannot be written to, Numba keeps its cache in the user's cache folder.
    """
    entry = make_entry()
    try:
        entry.enable_caching()
        files = _Files(Path(entry.stats.cache_path), name, fingerprint)
        files.remove_unless_sealed()
        entry.compile(signature)
        if entry.stats.cache_misses:
            files.seal()
    except Exception:
        if not entry.signatures:  # if it has one, only the storing failed
            entry = make_entry()
            entry.compile(signature)
    return entry


class _Files:
    """One entry's files, and a seal that holds their checksum.

    Numba checks nothing as it loads machine code, and watches only the source file of the entry itself.
    """

    def __init__(self, folder: Path, name: str, fingerprint: str) -> None:
        python = f"py{sys.version_info.major}{sys.version_info.minor}"
        self.folder = folder
        self.pattern = f"*.{name}[-_]*.{python}*.nb[ic]"
        self.fingerprint = fingerprint
        self.seal_file = folder / f"{name}.{python}.seal"

    def _checksum(self) -> bytes:
        digest = hashlib.sha256(self.fingerprint.encode())
        for path in sorted(self.folder.glob(self.pattern)):
            digest.update(path.read_bytes())
        return digest.digest()

    def remove_unless_sealed(self) -> None:
        with suppress(OSError):
            if self.seal_file.read_bytes() == self._checksum():
                return
        for path in self.folder.glob(self.pattern):
            path.unlink(missing_ok=True)

    def seal(self) -> None:
        self.seal_file.write_bytes(self._checksum())
