"""Which rows an update takes."""

from .memory import Memory, Network

_LOW_32_BITS = 0xFFFFFFFF


def scramble(value: int) -> int:
    """A 32-bit hash. No product reaches 2**63, so Python's integers and compiled ones agree."""
    value = ((value & _LOW_32_BITS ^ value >> 16 & 0xFFFF) * 0x5BD1E995) & _LOW_32_BITS
    value = ((value ^ value >> 15) * 0x2C1B3C6D) & _LOW_32_BITS
    return value ^ value >> 16


def shuffle(network: Network, memory: Memory, epoch: int) -> None:
    """Put the rows in this epoch's order, which depends on the seed and the epoch alone."""
    if network.shuffle_key < 0 or memory.order_epoch[0] == epoch:
        return
    memory.order_epoch[0] = epoch
    key = scramble(scramble(network.shuffle_key + (epoch >> 32)) ^ epoch)
    for place in range(len(memory.order)):
        other = scramble(key + place * 0x9E3779B9) * (place + 1) >> 32
        memory.order[place] = memory.order[other]
        memory.order[other] = place


def locate(network: Network, memory: Memory, done: int) -> tuple[int, int]:
    """The epoch that follows `done` updates, and the place of the next row in its order."""
    per_epoch = (len(network.x) + network.batch - 1) // network.batch
    epoch = done // per_epoch + 1
    shuffle(network, memory, epoch)
    return epoch, done % per_epoch * network.batch
