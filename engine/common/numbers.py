"""Numbers as people type them, and as deltastep prints them."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from .errors import InputError, quoted

MOST_UPDATES = 10**12
END = 10 * MOST_UPDATES  # an update number past the end of any run
LONGEST_NUMBER = 400  # characters; the largest float, written out, has 309
MINUS = "−"
PLAIN_SIGNS = str.maketrans("−–‒‑﹣－\u00a0\u202f", "------  ")  # noqa: RUF001
UNSIGNED = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"([-+]? ?{UNSIGNED})(?: */ *([-+]?{UNSIGNED}))?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,_ ][0-9]{3})+")
_NOT_FINITE = re.compile(r"[-+]?\.?(?:nan|inf|infinity|∞)", re.IGNORECASE)

# Numbers outside these bounds are hard to read without an exponent.
_SMALL_TO_SHOW = Decimal("0.001")
_SMALL_AMONG_MANY_DECIMALS = Decimal("0.0001")
_MANY_DECIMALS = 6
_SURE_DIGITS = 15  # of a float
_LARGE_TO_SHOW = 10**6
_LARGE_IN_PROSE = 1e7
_BINARY_ROUNDING = 1.2e-15  # as a share: a few units in a float's last place


def read_number(typed: object) -> float:
    """A finite number from `1e-3`, `.5`, `1/3`, `−2` or `0,5`."""
    value = typed if isinstance(typed, float) and math.isfinite(typed) else _number_in(typed)
    return value + 0.0  # −0 becomes 0; `without_negative_zero` would load NumPy, which `--help` must not


def _number_in(typed: object) -> float:
    text = str(typed).translate(PLAIN_SIGNS).strip()
    if _GROUPED.fullmatch(text):
        if text.count(",") == 1:
            plain = text.replace(",", "")
            decimal = text.replace(",", ".")
            raise InputError(f"{quoted(text)} could mean {plain} or {decimal}. Write one of those.")
        text = re.sub("[,_ ]", "", text)
    match = _NUMBER.fullmatch(text.replace(",", ".")) if len(text) < LONGEST_NUMBER else None
    if not match:
        kind = "a finite number" if _NOT_FINITE.fullmatch(text) else "a number"
        raise InputError(f"{quoted(text)} is not {kind}." if text else "A number is missing.")
    divisor = float(match[2] or 1)
    value = float(match[1].replace(" ", "")) / divisor if divisor else math.inf
    if not math.isfinite(value):
        raise InputError(f"{quoted(text)} is not a finite number.")
    return value


def read_count(typed: object) -> int:
    """A whole number from `2000`, `2,000` or `2e3`."""
    text = str(typed).strip()
    if re.fullmatch(r"[1-9][0-9]{0,2}\.000", text):
        raise InputError(
            f"{quoted(text)} could mean {text.replace('.', '')} or {text[:-4]}. Write one of those."
        )
    value = read_number(re.sub("[,_ ]", "", text) if _GROUPED.fullmatch(text) else text)
    if not value.is_integer():
        raise InputError(f"{quoted(text)} is not a whole number.")
    return int(value)


def place_numbered(text: str, count: int) -> int | None:
    """The place, from 0, of the item that a user numbers from 1. None if there is no such item."""
    if re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= count:
        return int(text) - 1
    return None


def to_digits(value: float, digits: int) -> float:
    """Rounded to so many significant digits."""
    return float(f"{value:.{digits}g}")


def _has_exponent(size: Decimal, decimals: int) -> bool:
    smallest = _SMALL_AMONG_MANY_DECIMALS if decimals >= _MANY_DECIMALS else _SMALL_TO_SHOW
    return not smallest <= size < _LARGE_TO_SHOW


def last_place(value: Decimal, decimals: int) -> Decimal:
    """What the last digit is worth, when `show` rounds this value. Its first digit is never lost."""
    first = value.adjusted()  # the power of ten of its first digit
    if not value:
        power = -decimals
    elif _has_exponent(abs(value), decimals):
        power = first - max(decimals - 3, 1)
    else:
        # From 100 on, each further digit before the point takes one away after it.
        power = min(max(first - 1, 0) - decimals, first, 0)
    return Decimal(1).scaleb(power)


def rounded(value: Decimal, decimals: int) -> Decimal:
    """As on paper, where a half goes up."""
    return value.quantize(last_place(value, decimals), ROUND_HALF_UP)


def as_decimal(value: float) -> Decimal:
    """0.3775 as it was typed, and not the binary fraction just below it."""
    return Decimal(repr(float(value)))


def _without_noise(value: float, decimals: int) -> Decimal:
    """A computed 0.39249999999999996 is a student's 0.3925, and must round as that does."""
    is_past_the_last_digit = decimals < _SURE_DIGITS - 2
    return Decimal(f"{value:.{_SURE_DIGITS}g}") if is_past_the_last_digit else as_decimal(value)


@lru_cache(maxsize=8192)
def as_shown(value: float, decimals: int) -> Decimal:
    """The number that `show` prints."""
    return rounded(_without_noise(value, decimals), decimals)


@lru_cache(maxsize=8192)  # each paint asks for mostly the same ones
def show(value: float, decimals: int = 9, *, signed: bool = False) -> str:
    """A number for reading. Zeros at the end are dropped only where nothing was rounded away.

    A value too small or too large for its decimals gets an exponent, so a tiny one never reads as 0.
    """
    if value == 0:
        return "0"
    digits = _digits(abs(value), decimals)
    if value < 0:
        return MINUS + digits
    return "+" + digits if signed and value > 0 else digits


def _digits(size: float, decimals: int) -> str:
    if not math.isfinite(size):
        return "NaN" if math.isnan(size) else "∞"
    shown = as_shown(size, decimals)
    if _has_exponent(_without_noise(size, decimals), decimals):
        digits, power = f"{shown:.{max(decimals - 3, 1)}e}".split("e")
        exponent = f"e{int(power)}"
    else:
        digits = f"{shown:f}"
        exponent = ""
    is_exact = abs(float(shown) - size) <= _BINARY_ROUNDING * size
    if is_exact and "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return digits + exponent


def plain(value: float, decimals: int = 9) -> str:
    """As `show`, with a minus sign that other programs read."""
    return show(value, decimals).replace(MINUS, "-").replace("∞", "inf")


def brief(value: float, digits: int = 3) -> str:
    """A few significant digits, for prose and axes."""
    if value == 0:
        return "0"
    text = f"{value:,.0f}" if 10**digits <= abs(value) < _LARGE_IN_PROSE else f"{value:.{digits}g}"
    text = re.sub(r"e\+?(-?)0*", r"e\1", text).replace("inf", "∞").replace("nan", "NaN")
    return MINUS + text[1:] if text.startswith("-") else text


def typed(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    return repr(float(value)).removesuffix(".0")
