import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltastep.engine import InputError, load
from deltastep.engine.common.expression import condition
from deltastep.engine.common.numbers import read_count, read_number, show

SPELL = load("mazur").layout.spell
NOW, BEFORE = {"w1": 2.0, "w2": -3.0, "mse": math.nan}, {"w1": -1.0}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("1 + 2 * 3 == 7 and 8 / 4 / 2 == 1 and 5 - 2 - 1 == 2", True),
        ("-w1^2 == -4 and 2**3**2 = 512", True),
        ("not W1 > 1 or abs(w2) < 3", False),
        ("w1 > 5 and w1 > 6 or w1 > 1", True),
        ("min(w1, w2, 0) ≤ −3 AND max(w1, .5) >= 1/3", True),
        ("w1 * prev(w1) < 0", True),
        ("0 < w1 < 1", False),
        ("w2 < 0 < w1 <= 2e0", True),
        ("mse != 1 or mse == 1 or mse < 1", False),
        ("1 / 0 > 1e300", True),
    ],
)
def test_conditions(text, holds):
    assert condition(text, SPELL).evaluate(NOW, BEFORE) == holds


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("w1", "is a number"),
        ("w1 >", "missing at the end"),
        ("(w1 > 1", "'\\)' is missing"),
        ("lose < 1", "Did you mean 'loss'"),
        ("w9 < 1", "w1 to w8"),
        ("w1 < 0,5", "with a point"),
        ("w1 and w2", "needs a comparison"),
        ("__import__('os') > 1", "no value named"),
        ("(" * 400 + "1", "nested"),
        ("w1 > " + "1" * 1000, "1,000 characters"),
    ],
)
def test_bad_conditions(text, cause):
    with pytest.raises(InputError, match=cause):
        condition(text, SPELL)


WORDS = [
    "w1",
    "w2",
    "prev",
    "abs",
    "min",
    "(",
    ")",
    ",",
    "<",
    "==",
    "and",
    "not",
    "-",
    "*",
    "^",
    "1",
    "1e999",
    "`",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=9))
def test_any_text_is_a_condition_or_a_clear_error(words):
    try:
        assert condition(" ".join(words), SPELL).evaluate(NOW, NOW) in (True, False)
    except InputError as error:
        assert str(error).isprintable()


@pytest.mark.parametrize(
    ("text", "value"), [("1e-3", 0.001), (".5", 0.5), ("1/4", 0.25), ("−2", -2), ("0,125", 0.125)]
)
def test_typed_numbers(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["1,500", "nan", ".inf", "1e999", "1/0", "", "1.2.3", "0x10"])
def test_numbers_that_are_refused(text):
    with pytest.raises(InputError):
        read_number(text)


def test_counts():
    assert [read_count(text) for text in ("10,000", "1e4", "10_000")] == [10_000] * 3


def test_zeros_are_dropped_only_from_exact_values():
    assert [show(value) for value in (0.1 + 0.2, 0.3589164797, -1e-12, -0.0)] == [
        "0.3",
        "0.358916480",
        "−1e-12",
        "0",
    ]


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_shown_number_is_near_and_never_a_false_zero(value):
    assert float(show(value).replace("−", "-")) == pytest.approx(value, rel=1e-5, abs=0)
