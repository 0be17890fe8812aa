"""Numbers as people type them, and as deltastep prints them."""

import math
import re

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
_MOST_LEADING_DECIMALS = 4
_LARGE_TO_SHOW = 1e6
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


def show(value: float, decimals: int = 9, *, signed: bool = False) -> str:
    """A number for reading. Zeros at the end are dropped only where nothing was rounded away.

    A value too small or too large for its decimals gets an exponent, so a tiny one never reads as 0.
    """
    if value == 0:
        return "0"
    size = abs(value)
    smallest_fixed = 10.0 ** -min(_MOST_LEADING_DECIMALS, decimals // 2 + 1)
    if not math.isfinite(value):
        digits = "NaN" if math.isnan(value) else "∞"
    elif size < smallest_fixed or size >= _LARGE_TO_SHOW:
        mantissa, exponent = f"{size:.{max(decimals - 3, 1)}e}".split("e")
        digits = f"{_trimmed(mantissa, float(f'{mantissa}e{exponent}'), size)}e{int(exponent)}"
    else:
        # From 100 on, each further digit before the point takes one away after it.
        extra_digits = max(len(str(int(size))) - 2, 0)
        fixed = f"{size:.{max(decimals - extra_digits, 0)}f}"
        digits = _trimmed(fixed, float(fixed), size)
    if value < 0:
        return MINUS + digits
    return "+" + digits if signed and value > 0 else digits


def _trimmed(digits: str, shown: float, size: float) -> str:
    is_exact = abs(shown - size) <= _BINARY_ROUNDING * size
    return digits.rstrip("0").rstrip(".") if is_exact and "." in digits else digits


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
