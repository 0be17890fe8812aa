"""Takes rows of data through the network, as many at a time as the tables have lines."""

from .memory import IN_ORDER, ROWS_DONE, TEST, Memory, Network
from .passes import backward, forward, take_row


def put_through(network: Network, memory: Memory, source: int, place: int, end: int, goes_back: bool) -> int:
    """The rows from `place` on, up to `end` or until the tables are full. Returns how many they are."""
    lines = min(end - place, len(memory.lines))
    fill_all_lines(network, memory, source, place, lines, goes_back)
    memory.watch[ROWS_DONE] += lines
    return lines


def fill_all_lines(
    network: Network, memory: Memory, source: int, place: int, lines: int, goes_back: bool
) -> None:
    """No line depends on another, so several cores may share them."""
    fill_lines(network, memory, source, place, 0, lines, goes_back)


def fill_lines(
    network: Network, memory: Memory, source: int, place: int, first: int, end: int, goes_back: bool
) -> None:
    x = network.test_x if source == TEST else network.x
    targets = network.test_targets if source == TEST else network.targets
    for line in range(first, end):
        row = memory.order[place + line] if source == IN_ORDER else place + line
        take_row(network, memory, line, x, targets, row)
    forward(network, memory, first, end)
    if goes_back:
        backward(network, memory, first, end)
