"""Several cores share a tableful of rows, or an update's spans. No sum is ever split, so no bit changes.

The caller pins a job on the memory's board, and takes its parts from the front. Helpers take theirs from the
back, so each core tends to meet the same weights again. A helper that comes late is not waited for.
"""

from ..memory import HELPERS, Memory, Network
from ..rows import fill_lines
from ..training import Stage, learn
from .instructions import add_shared, give_way, read_shared, write_shared

# Places on the board, after HELPERS. Those that change apart lie in different cache lines.
PARTS_LEFT, PARTS_HELPED, PARTS_DONE = 8, 9, 24
JOB, PARTS, ARGUMENTS = 10, 11, 12

FILLING, LEARNING = range(2)
SPINS = 200_000  # of a waiting thread, before it offers its core to others


def fill_all_lines(
    network: Network, memory: Memory, source: int, place: int, lines: int, goes_back: bool
) -> None:
    if memory.board[HELPERS] > 0 and lines > 1:
        parts = min(memory.board[HELPERS] + 1, lines)
        share(network, memory, FILLING, parts, (source, place, lines, int(goes_back), 0, 0))
    else:
        fill_lines(network, memory, source, place, 0, lines, goes_back)


def learn_all_spans(network: Network, memory: Memory, stage: Stage) -> None:
    if memory.board[HELPERS] > 0 and len(network.spans) > 1:
        share(network, memory, LEARNING, len(network.spans), stage)
    else:
        for index in range(len(network.spans)):
            learn(network, memory, network.spans[index], stage)


def share(network: Network, memory: Memory, job: int, parts: int, arguments: Stage) -> None:
    board = memory.board
    board[JOB] = job
    board[PARTS] = parts
    for index in range(len(arguments)):
        board[ARGUMENTS + index] = arguments[index]
    board[PARTS_HELPED] = 0
    board[PARTS_DONE] = 0
    write_shared(board, PARTS_LEFT, parts)
    own = 0
    while add_shared(board, PARTS_LEFT, -1) > 0:
        do_part(network, memory, own)
        own += 1
    spins = 0
    while read_shared(board, PARTS_DONE) < parts - own:
        spins = waited(spins)


def help_out(network: Network, memory: Memory) -> None:
    """An entry: a helper's thread stays here until the caller sends the helpers away."""
    board = memory.board
    spins = 0
    while read_shared(board, HELPERS) > 0:
        if read_shared(board, PARTS_LEFT) > 0 and add_shared(board, PARTS_LEFT, -1) > 0:
            do_part(network, memory, board[PARTS] - 1 - add_shared(board, PARTS_HELPED, 1))
            add_shared(board, PARTS_DONE, 1)
            spins = 0
        else:
            spins = waited(spins)


def waited(spins: int) -> int:
    if spins > SPINS:
        give_way()
    return spins + 1


def do_part(network: Network, memory: Memory, part: int) -> None:
    board = memory.board
    at = ARGUMENTS
    if board[JOB] == LEARNING:
        stage = (board[at], board[at + 1], board[at + 2], board[at + 3], board[at + 4], board[at + 5])
        learn(network, memory, network.spans[part], stage)
    else:
        lines = board[at + 2]
        first = lines * part // board[PARTS]
        end = lines * (part + 1) // board[PARTS]
        fill_lines(network, memory, board[at], board[at + 1], first, end, board[at + 3] != 0)
