"""A network and training settings that suit a table's size. `make bench ARGS=tables` measures them."""

from dataclasses import dataclass

from ...common.numbers import to_digits
from ..reading.layers import MOST_PARAMETERS

_FEWEST_HIDDEN = 8
_MOST_HIDDEN = 64
_UPDATES = 100_000  # a moment's work, and enough for a small table to settle
_FEWEST_EPOCHS = 3
_MOST_EPOCHS = 300
_EPOCHS_WITHOUT_TEST = 2000
_RATE = 0.002
_BOLDER = 5  # times the rate, where the rows are few and only to be fitted
_NARROW = 20  # inputs. With more, each net moves further at the same rate.
# As in ridge regression, the penalty is fixed for the whole table, so each row bears its share.
_PENALTY_FOR_CLASSES = 5.0
_PENALTY_FOR_NUMBER = 4.0
_MOST_DECAY = 0.05


@dataclass(frozen=True)
class Sizing:
    hidden: int
    rate: float
    epochs: int
    decay: float


def sizing_for(rows: int, inputs: int, classes: int, is_tested: bool) -> Sizing:
    """`classes` is 0 for a number. A table too small to test on is there to be fitted, so it has no decay."""
    outputs = classes or 1
    room = (MOST_PARAMETERS - outputs) // (inputs + 1 + outputs)
    hidden = max(min(max(_FEWEST_HIDDEN, 2 * classes, inputs), _MOST_HIDDEN, room), 1)
    rate = _RATE * min(1, (_NARROW / inputs) ** 0.5)
    if not is_tested:
        return Sizing(hidden, to_digits(_BOLDER * rate, 1), _EPOCHS_WITHOUT_TEST, 0)
    epochs = min(max(_UPDATES // rows, _FEWEST_EPOCHS), _MOST_EPOCHS)
    penalty = _PENALTY_FOR_CLASSES if classes else _PENALTY_FOR_NUMBER
    return Sizing(hidden, to_digits(rate, 1), epochs, to_digits(min(penalty / rows, _MOST_DECAY), 1))
