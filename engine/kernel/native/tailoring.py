"""Machine code for one shape of network, which is up to three times as fast where the network is small.

The kernel is the same. LLVM is only given the network's SHAPE as constants, and optimises again.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import helpers
from ..entries import ENTRIES, Entries
from ..memory import SHAPE, Network
from . import building, linking
from .optimising import FOR_NARROW_LAYERS, FOR_ONE_SHAPE, with_shape
from .words import Words

WORTH_TAILORING = 0.2  # seconds that networks of a shape have trained for
NARROW = 4  # units
MOST_LAYERS = 6  # each is written out, and takes its time to optimise
# Larger networks spend their time in loops that are no faster for it.
MOST_WEIGHTS = 20_000
MOST_WEIGHTS_IN_BATCHES = 2500


class Tailor:
    """While a network trains for long, has the code for its shape made in the background."""

    def __init__(self, text: str, general: Entries) -> None:
        self._text = text
        self._general = general
        self._spent: dict[Hashable, float] = defaultdict(float)
        self._made: dict[Hashable, Entries] = {}
        self._maker = threading.Thread()

    def entries_for(self, network: Network) -> Entries:
        return self._made.get(_shape_of(network), self._general)

    def count(self, network: Network, seconds: float) -> None:
        """Adds to the time that this shape has trained for."""
        shape = _shape_of(network)
        if shape in self._made or not _gains(network):
            return
        self._spent[shape] += seconds
        has_a_core = helpers.idle_cores() > 1 and not self._maker.is_alive()  # beside the one that trains
        if self._spent[shape] > WORTH_TAILORING and has_a_core:
            maker = threading.Thread(target=self.make, args=[network], daemon=True)
            maker.start()
            self._maker = maker

    def wait(self) -> None:
        """Until any code that is on its way has come."""
        if self._maker.is_alive():
            self._maker.join()

    def make(self, network: Network) -> None:
        names = ["survey", "help_out"] if helpers.is_shared(network, network.batch) else ["survey"]
        symbols = [linking.symbol_of(ENTRIES[name]) for name in names]
        options = FOR_NARROW_LAYERS if _is_narrow(network) else FOR_ONE_SHAPE
        text = _with_constants(self._text, network)
        with helpers.on_a_core():
            code = building.output_of("optimising", symbols, options, given=text.encode())
        tailored = linking.entries_in([code], names) if code else {}
        self._made[_shape_of(network)] = self._general | tailored


def _shape_of(network: Network) -> Hashable:
    return tuple(getattr(network, field) for field in SHAPE)


def _gains(network: Network) -> bool:
    most_weights = MOST_WEIGHTS if network.batch == 1 else MOST_WEIGHTS_IN_BATCHES
    return len(network.layers) <= MOST_LAYERS and len(network.free) <= most_weights


def _is_narrow(network: Network) -> bool:
    """Whether one row goes through narrow layers, each of which reads what the last has just written."""
    has_hidden_layers = len(network.layers) > 1
    return network.batch == 1 and has_hidden_layers and all(layer.units <= NARROW for layer in network.layers)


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
