"""The bytes of a table as text, or a refusal where they would be garbled."""

import re

from ...common.errors import InputError, Problem, quoted
from .text import encoding_of

# Any bytes at all pass for Windows-1252, but no Western language writes like this.
_LETTER = "[A-Za-zÀ-ÿ]"
_GARBLED = re.compile(
    "|".join(
        [
            "[ƒ†‡ˆ‹›˜¤¦¨¬¯¸]",  # noqa: RUF001  (rare signs, and common bytes of East Asian letters)
            "[‚‘’“”•™ŠšŒœŽžŸ][¡-ª¬-º¼-¿]|[¡-¿]{2}[À-ÿ]",  # noqa: RUF001  (one sign upon another)
            r"[^\x00-\x7f\xa0—…•]{4}",
            r"(?<![^\s,;])(?:[^\x00-\x7f\xa0À-ÿ°][@-~À-ÿ]){2}",  # a sign at every other place
            f"(?<!{_LETTER})[À-ÿ]{{2,}}(?!{_LETTER})",  # words of accented letters alone
            f"{_LETTER}[£¥³¹¾¿±][a-zà-ÿ]|[£¥‰]{_LETTER}",  # signs inside words
            r"(?<![^\s,;])[‚’”•™ŒœŸ][A-Za-zÀ-ÿ][,;\t\r\n]",  # noqa: RUF001  (a cell of one such letter)
        ]
    )
)
_SAMPLE = 1_000_000  # letters to look through, from the first that is not ASCII
_QUOTED_LETTERS = 12
_ADVICE = (
    "Save it as UTF-8, or name its encoding, as in `encoding: shift_jis`, cp1250, cp1251 or gbk "
    "(--encoding for `new`)."
)


def decode(raw: bytes, file: str, encoding: str | None) -> str:
    if encoding:
        return _decode_as(raw, file, encoding)
    try:
        encoding = encoding_of(raw, file)
    except InputError as error:
        cause = f"This is not a text file, or its encoding is not known. {_ADVICE}"
        raise InputError(Problem(cause, file, error.problems[0].line)) from None
    text = raw.decode(encoding)
    garbled = _find_garbled(text) if encoding == "cp1252" else None
    if garbled:
        sample = text[garbled.start() : garbled.start() + _QUOTED_LETTERS].splitlines()[0]
        cause = f"Its encoding is not UTF-8, and as cp1252 (Western) it reads {quoted(sample)}. {_ADVICE}"
        raise InputError(Problem(cause, file, text.count("\n", 0, garbled.start()) + 1))
    return text


def _find_garbled(text: str) -> re.Match[str] | None:
    first = re.search(r"[^\x00-\x7f]", text)
    return first and _GARBLED.search(text, max(first.start() - 1, 0), first.start() + _SAMPLE)


def _decode_as(raw: bytes, file: str, encoding: str) -> str:
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(Problem(f"This is not in the encoding {quoted(encoding)}.", file, line)) from None
    except (LookupError, ValueError):
        cause = f"There is no encoding {quoted(encoding)}. Some are utf-8, cp1252, cp1251, shift_jis and gbk."
        raise InputError(Problem(cause, file)) from None
