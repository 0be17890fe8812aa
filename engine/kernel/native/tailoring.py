"""Machine code for one network alone, which is up to three times as fast where the network is small.

The kernel is the same. LLVM is only given the network's words as constants, and optimises again.
"""

import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .. import helpers
from ..memory import Network
from ..recording import survey
from . import building, linking
from .words import Words

ENTRY = "tailored"
WORTH_TAILORING = 0.2  # seconds that a network has trained for
MOST_LAYERS = 6  # each is written out, and takes its time to optimise


def _constant(name: str, words: Any, tables: dict[int, str]) -> str:
    fields = [f"ptr @{tables[word]}" if word in tables else f"i64 {word}" for word in words.tolist()]
    kinds = [field.split()[0] for field in fields]
    return f"@{name} = private constant {{{', '.join(kinds)}}} {{{', '.join(fields)}}}\n"


def _with_constants(text: str, network: Network) -> str:
    words = Words(Network, network)
    tables = {table.ctypes.data: f"table{number}" for number, table in enumerate(words.sequences)}
    for table in words.sequences:
        text += _constant(tables[table.ctypes.data], table, {})
    text += _constant("network", np.frombuffer(words.packed, np.int64), tables)
    before = "ptr %result, ptr %exception"
    after = "ptr %memory, i64 %done, ptr %marks, i64 %every, ptr %bands, ptr %kept"
    return f"""{text}
        define i32 @{ENTRY}({before}, ptr %unused, {after}) {{
            %status = call i32 @{linking.symbol_of(survey)}({before}, ptr @network, {after})
            ret i32 %status
        }}"""


class Tailor:
    """Stands in for `survey`. While a small network trains for long, an idle core makes its own code."""

    def __init__(self, text: str, general: Callable[..., Any]) -> None:
        self._text = text
        self._general = general
        self._spent: WeakKeyDictionary[Network, float] = WeakKeyDictionary()
        # Such code holds the addresses of the network's arrays, so it is good for that very object only.
        self._made: WeakKeyDictionary[Network, Callable[..., Any]] = WeakKeyDictionary()
        self._maker = threading.Thread()

    def __call__(self, network: Network, *arguments: Any) -> None:
        if own := self._made.get(network):
            own(network, *arguments)
            return
        started = time.perf_counter()
        self._general(network, *arguments)
        self._spent[network] = self._spent.get(network, 0.0) + time.perf_counter() - started
        if self._spent[network] > WORTH_TAILORING and _gains(network) and self._has_a_core():
            maker = threading.Thread(target=self.make, args=[network], daemon=True)
            maker.start()
            self._maker = maker

    def _has_a_core(self) -> bool:
        return helpers.idle_cores() > 0 and not self._maker.is_alive()

    def make(self, network: Network) -> None:
        code = building.output_of("optimising", ENTRY, _with_constants(self._text, network).encode())
        self._made[network] = (
            linking.Entry(linking.engine_with(code), ENTRY, survey) if code else self._general
        )


def _gains(network: Network) -> bool:
    """Large batches spend their time in the products, which are no faster for it."""
    return len(network.layers) <= MOST_LAYERS and not helpers.is_shared(network, network.batch)
