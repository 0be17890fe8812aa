"""How many of a number's digits count. That belongs to the source, and not to the number alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common.arrays import Flags, Floats, Integers
from .claims import Claims

PROGRAM_DIGITS = 13  # nobody copies this many by hand
FEWEST_FOR_A_FORMAT = 3  # shorter numbers, to tell how they were printed
ZERO_DIGIT = 0.1  # nobody rounds 0.4 to a plain 0
_POWERS = (-320, 300)  # of ten, within what a float holds

# Zeros at the end are padding after a long number, and several of them are after a short one too.
_LONG_DIGITS = 7
_SHORT_DIGITS = 3
_MOST_PADDING = 30


class Digits(NamedTuple):
    last: Floats  # the size of the last digit
    significant: Integers
    zeros: Integers  # at the end of the decimals
    decimals: Integers


def digits_of(claims: Claims) -> Digits:
    texts = claims.text
    end = np.strings.str_len(texts)  # of the digits, before any exponent
    power = np.zeros(len(texts), np.int64)
    letter = np.maximum(np.strings.find(texts, b"e"), np.strings.find(texts, b"E"))
    is_scientific = letter >= 0
    if is_scientific.any():
        exponents = np.strings.partition(np.strings.replace(texts[is_scientific], b"E", b"e"), b"e")[2]
        power[is_scientific] = exponents.astype(np.float64).clip(*_POWERS)
        end[is_scientific] = letter[is_scientific]
    point = np.strings.find(texts, b".")
    decimals = np.where(point < 0, 0, end - point - 1)
    last = 10.0 ** (power - decimals).clip(*_POWERS)
    size = np.nan_to_num(np.abs(claims.yours) / last, posinf=0)
    significant = np.floor(np.log10(size + 0.5)).astype(np.int64) + 1
    zeros = np.zeros(len(texts), np.int64)
    letters = np.ascontiguousarray(texts).view(np.uint8).reshape(len(texts), -1)
    places = np.arange(len(texts))
    while len(places):
        is_zero = letters[places, end[places] - zeros[places] - 1] == ord("0")
        places = places[is_zero & (zeros[places] < decimals[places])]
        zeros[places] += 1
    return Digits(last, significant, zeros, decimals)


def as_written_by_hand(claims: Claims, digits: Digits) -> Claims:
    """Each number has its own digits, less any zeros that only pad it.

    In 0.199561430 and 0.511300000 they may. In 0.3590 and 0.500000000 they are digits like any other.
    """
    kept = digits.significant - digits.zeros
    looks_padded = (kept >= _LONG_DIGITS) | ((kept >= _SHORT_DIGITS) & (digits.zeros > 1))
    is_padded = looks_padded & (claims.source.form == "typed")
    last = digits.last * 10.0 ** np.where(is_padded, np.minimum(digits.zeros, _MOST_PADDING), 0)
    return replace(claims, digit=np.where(claims.yours == 0, np.minimum(last, ZERO_DIGIT), last))


def as_printed(claims: Claims, digits: Digits) -> Claims:
    """A program prints one kind of value in one format. If that drops zeros, 0.15 stands for 0.150000."""
    last = np.where(claims.yours == 0, np.minimum(digits.last, ZERO_DIGIT), digits.last)
    has_own_format = _has_fixed_width(claims, digits)
    for kind in np.flatnonzero(np.bincount(claims.kind)):
        alike = np.flatnonzero((claims.kind == kind) & ~has_own_format & np.isfinite(claims.yours))
        if len(alike) >= FEWEST_FOR_A_FORMAT or digits.significant[alike].max(initial=0) >= PROGRAM_DIGITS:
            # The format may keep so many decimals or so many digits. The coarser is sure to hold.
            by_decimals = digits.last[alike].min()
            leading = 10.0 ** np.floor(np.log10(np.abs(claims.yours[alike])))
            by_digits = leading * 10.0 ** (1 - digits.significant[alike].max())
            last[alike] = np.minimum(last[alike], np.maximum(by_decimals, by_digits))
    return replace(claims, digit=last)


def _has_fixed_width(claims: Claims, digits: Digits) -> Flags:
    """Whether each one's column keeps zeros at the end, as %.4f does. `repr` keeps only the one in 1.0."""
    keeps_zeros = (digits.zeros > 0) & (digits.decimals > 1)
    return np.asarray(np.bincount(claims.column, keeps_zeros)[claims.column] > 0)
