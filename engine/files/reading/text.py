"""A user's file as text."""

import re
from pathlib import Path

from ...common.errors import InputError, Problem, cannot

# Control characters could drive the terminal, and direction overrides could disguise a number.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff\ufffe\uffff]"
)
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_EXAMINED_FOR_NULS = 4096  # characters; a binary file has one near its start


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def encoding_of(raw: bytes, file: str) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # In our order, not the library's: it finds valid UTF-8 with a lone − likelier as Windows text.
    best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in str(best)[:_EXAMINED_FOR_NULS]:
        line = raw.count(b"\n", 0, max(raw.find(b"\0"), 0)) + 1
        raise InputError(Problem("This is not a text file. Save it as text or CSV, in UTF-8.", file, line))
    return best.encoding.replace("utf_8", "utf_8_sig")


def read_text(path: Path, limit: int, kind: str) -> str:
    raw = read_bytes(path, limit, kind)
    return raw.decode(encoding_of(raw, printable(str(path))))


def read_bytes(path: Path, limit: int, kind: str) -> bytes:
    file = printable(str(path))
    too_large = Problem(f"A {kind} may be at most {limit // 10**6} MB, and this is larger.", file)
    try:
        if path.stat().st_size > limit:
            raise InputError(too_large)
        with path.open("rb") as stream:
            raw = stream.read(limit + 1)  # a pipe has no size to ask for
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(Problem(cannot("read it", error), file)) from None
    if len(raw) > limit:
        raise InputError(too_large)
    return raw
