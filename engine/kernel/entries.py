"""The functions that are called from outside the kernel. Each takes the network and a memory first."""

from collections.abc import Callable
from typing import Any

from .measures import measure
from .memory import Memory, Network
from .recording import inspect, record, survey

Entries = dict[str, Callable[..., Any]]


def help_out(network: Network, memory: Memory) -> None:
    """Another thread calls this to lend its core to a call. As Python, there is nothing to share."""


ENTRIES: Entries = {
    "survey": survey,
    "record": record,
    "inspect": inspect,
    "measure": measure,
    "help_out": help_out,
}
