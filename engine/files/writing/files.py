"""A scenario file's bytes: how its text was encoded, and replacing it in one step."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import InputError, Problem, cannot
from ...model.parts import Source
from ..reading.text import printable
from ..reading.tree import LARGEST

_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    mark: str = ""

    @staticmethod
    def of(source: Source) -> "Encoding":
        """The one that turns the text back into exactly the bytes that were read."""
        for codec in _CODECS:
            for mark in ("", _BYTE_ORDER_MARK):
                with suppress(UnicodeEncodeError):
                    if (mark + source.text).encode(codec) == source.raw:
                        return Encoding(codec, mark)
        return Encoding()

    @property
    def is_unicode(self) -> bool:
        return self.codec.startswith("utf")

    def encode(self, text: str) -> bytes:
        return (self.mark + text).encode(self.codec)


def bytes_at(path: Path) -> bytes | None:
    """As much as a scenario may hold, and a byte more. None where there is no plain file to read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(LARGEST + 1)
    return None


@contextmanager
def replacing(path: Path, raw: bytes) -> Iterator[Path]:
    """Gives a draft to examine. Unless that raises, the draft then takes the file's place, all at once."""
    try:
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.R_OK | os.W_OK)):
            raise PermissionError(0, "it is read-only or not a plain file")
        with tempfile.TemporaryDirectory(prefix=".deltastep-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                stream.write(raw)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(Problem(cannot("write it", error), printable(str(path)))) from None
