"""Machine code for one shape of network, which is up to twice as fast where the network is small.

The kernel is the same. LLVM is only given the layers and the loss as constants, and optimises again.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from .. import helpers
from ..memory import SHAPE, Network
from ..recording import survey
from . import building, linking
from .optimising import with_shape
from .words import Words

WORTH_TAILORING = 0.2  # seconds that networks of a shape have trained for
MOST_LAYERS = 6  # each is written out, and takes its time to optimise


class Tailor:
    """Stands in for `survey`. While a network trains for long, an idle core makes the code for its shape."""

    def __init__(self, text: str, general: Callable[..., Any]) -> None:
        self._text = text
        self._general = general
        self._spent: dict[Hashable, float] = defaultdict(float)
        self._made: dict[Hashable, Callable[..., Any]] = {}
        self._maker = threading.Thread()

    def __call__(self, network: Network, *arguments: Any) -> None:
        shape = _shape_of(network)
        if tailored := self._made.get(shape):
            tailored(network, *arguments)
            return
        started = time.perf_counter()
        self._general(network, *arguments)
        self._spent[shape] += time.perf_counter() - started
        if self._spent[shape] > WORTH_TAILORING and _gains(network) and self._has_a_core():
            maker = threading.Thread(target=self.make, args=[network], daemon=True)
            maker.start()
            self._maker = maker

    def _has_a_core(self) -> bool:
        return helpers.idle_cores() > 0 and not self._maker.is_alive()

    def make(self, network: Network) -> None:
        symbol = linking.symbol_of(survey)
        code = building.output_of("optimising", [symbol], _with_constants(self._text, network).encode())
        made = linking.Entry(linking.engine_with(code), symbol, survey) if code else self._general
        self._made[_shape_of(network)] = made


def _shape_of(network: Network) -> Hashable:
    return tuple(getattr(network, field) for field in SHAPE)


def _gains(network: Network) -> bool:
    """Large batches spend their time in the products, which are no faster for it."""
    return len(network.layers) <= MOST_LAYERS and not helpers.is_shared(network, network.batch)


def _with_constants(text: str, network: Network) -> str:
    words = Words(Network, network)
    tables = {table.ctypes.data: f"table{number}" for number, table in enumerate(words.sequences)}
    for table in words.sequences:
        text += _constant(tables[table.ctypes.data], table, {})
    text += _constant("network", np.frombuffer(words.packed, np.int64), tables)
    return with_shape(text, "@network")


def _constant(name: str, words: Any, tables: dict[int, str]) -> str:
    fields = [f"ptr @{tables[word]}" if word in tables else f"i64 {word}" for word in words.tolist()]
    kinds = [field.split()[0] for field in fields]
    return f"@{name} = private constant {{{', '.join(kinds)}}} {{{', '.join(fields)}}}\n"
