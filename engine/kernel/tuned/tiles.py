"""The heart of a matrix product: a tile of sums that stay in vector registers while their terms are added.

Each lane is a sum of its own, and takes its terms in order. So no bit depends on the size of a vector.
"""

from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from ..native.pointers import WORD, declared, instruction
from ..native.processor import vector_registers
from .instructions import NUMBER

# An address in bytes, and the items from one row to the next and from one column to the next.
Matrix = tuple[int, int, int]
# Sums can move weights and not be stored: the bytes from a sum's place to its weight, a rate and a divisor.
Step = tuple[int, float, float]
NO_STEP = (0, 0.0, 1.0)

LANES, _REGISTERS = vector_registers()
_SUMS = _REGISTERS // 2  # the other registers hold their terms
_VECTORS = 4  # across a strip
WIDTH = _VECTORS * LANES
DEPTH = 2048 // WIDTH  # terms at a time, so that a strip of the right matrix takes half the nearest cache

_VECTOR = ir.VectorType(NUMBER, LANES)
_LANE = ir.IntType(32)
_ITEM_BYTES = 8


class _Places:
    """Pointers into a Matrix."""

    def __init__(self, code: Any, matrix: Any) -> None:
        self.code = code
        self.start = code.inttoptr(code.extract_value(matrix, 0), NUMBER.as_pointer())
        self.row_step = code.extract_value(matrix, 1)
        self.column_step = code.extract_value(matrix, 2)

    def item(self, row: Any, column: Any) -> Any:
        code = self.code
        return code.gep(
            self.start, [code.add(code.mul(row, self.row_step), code.mul(column, self.column_step))]
        )

    def vector(self, row: Any, number: int) -> Any:
        """Only where the columns are neighbours."""
        code = self.code
        at = code.add(code.mul(row, self.row_step), WORD(number * LANES))
        return code.bitcast(code.gep(self.start, [at]), _VECTOR.as_pointer())


def _in_every_lane(code: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(None)
    first = code.insert_element(empty, value, _LANE(0))
    return code.shuffle_vector(first, empty, ir.VectorType(_LANE, LANES)(None))


@instruction(takes=(Matrix, int, int), gives=Matrix)
def part_of(code: Any, matrix: Any, row: Any, column: Any) -> Any:
    """What lies below and to the right of this item."""
    return code.insert_value(matrix, code.ptrtoint(_Places(code, matrix).item(row, column), WORD), 0)


@instruction(takes=(Matrix, int, int), gives=Matrix)
def close_copy(code: Any, matrix: Any, rows: Any, columns: Any) -> Any:
    """Up to DEPTH by WIDTH items with no gaps, on the stack. The spare columns hold any numbers."""
    with code.goto_entry_block():
        room = code.alloca(ir.ArrayType(NUMBER, DEPTH * WIDTH))
    room.align = 64
    copy = code.insert_value(ir.ArrayType(WORD, 3)([0, WIDTH, 1]), code.ptrtoint(room, WORD), 0)
    source = _Places(code, matrix)
    target = _Places(code, copy)
    with code.if_else(code.icmp_signed("==", source.column_step, WORD(1))) as (by_vectors, by_items):
        with by_vectors, cgutils.for_range(code, rows) as row:
            for number in range(_VECTORS):
                vector = code.load(source.vector(row.index, number), align=_ITEM_BYTES)
                code.store(vector, target.vector(row.index, number))
        with by_items, cgutils.for_range(code, WORD(WIDTH)) as column:
            real = code.select(code.icmp_signed("<", column.index, columns), column.index, WORD(0))
            with cgutils.for_range(code, rows) as row:
                code.store(code.load(source.item(row.index, real)), target.item(row.index, column.index))
    return copy


@instruction(takes=(Matrix, Matrix, Matrix, int, int, int, bool, Step))
def multiply_strip(
    code: Any,
    result: Any,
    left: Any,
    right: Any,
    rows: Any,
    columns: Any,
    terms: Any,
    goes_on: Any,
    step: Any,
) -> None:
    """result = left @ right, or += if it goes on, for up to WIDTH columns.

    Up to a vector's worth of items beyond the last column are read, and none is written.
    """
    vectors = code.sdiv(code.add(columns, WORD(LANES - 1)), WORD(LANES))
    last_lanes = code.sub(columns, code.mul(code.sub(vectors, WORD(1)), WORD(LANES)))
    places = [_Places(code, matrix) for matrix in (result, left, right)]
    strip = _Strip(places[0], places[1], places[2], last_lanes, terms, goes_on, step)
    for width in range(1, _VECTORS + 1):
        with code.if_then(code.icmp_signed("==", vectors, WORD(width))):
            first = WORD(0)
            for height in _heights(width):
                end = code.and_(rows, WORD(-height))  # rounded down to a whole number of tiles
                with cgutils.for_range_slice(code, first, end, WORD(height)) as (row, _):
                    _tile(code, strip, [code.add(row, WORD(more)) for more in range(height)], width)
                first = end


def _heights(width: int) -> list[int]:
    """The tallest tile that the registers hold, and halves of it for the rows that are left."""
    return [height for height in (8, 4, 2, 1) if height * width <= _SUMS]


class _Strip(NamedTuple):
    result: _Places
    left: _Places
    right: _Places
    last_lanes: Any  # how many of the last vector's are real columns
    terms: Any
    goes_on: Any
    step: Any


def _tile(code: Any, strip: _Strip, rows: list[Any], width: int) -> None:
    homes = [[strip.result.vector(row, number) for number in range(width)] for row in rows]
    # Adding a term to −0 leaves the term as it is, even a zero.
    sums = {home: cgutils.alloca_once_value(code, _VECTOR([-0.0] * LANES)) for line in homes for home in line}
    with code.if_then(strip.goes_on):
        for home, total in sums.items():
            code.store(code.load(home, align=_ITEM_BYTES), total)
    with cgutils.for_range(code, strip.terms) as term:
        factors = [
            code.load(strip.right.vector(term.index, number), align=_ITEM_BYTES) for number in range(width)
        ]
        for row, line in zip(rows, homes, strict=True):
            value = _in_every_lane(code, code.load(strip.left.item(row, term.index)))
            for home, factor in zip(line, factors, strict=True):
                code.store(code.fadd(code.load(sums[home]), code.fmul(value, factor)), sums[home])
    ends = _apply_step(code, strip.step, sums)
    for line in homes:
        for home in line[:-1]:
            code.store(code.load(sums[home]), ends[home], align=_ITEM_BYTES)
    last_homes = [line[-1] for line in homes]
    with code.if_else(code.icmp_signed("==", strip.last_lanes, WORD(LANES))) as (whole, partly):
        with whole:
            for home in last_homes:
                code.store(code.load(sums[home]), ends[home], align=_ITEM_BYTES)
        with partly:
            for home in last_homes:
                _store_lanes(code, code.load(sums[home]), ends[home], strip.last_lanes)


def _apply_step(code: Any, step: Any, sums: dict[Any, Any]) -> dict[Any, Any]:
    """With a step, each sum becomes weight + rate × (sum / divisor). Gives the place to store each."""
    shift, rate, divisor = (code.extract_value(step, place) for place in range(3))
    ends = {home: code.inttoptr(code.add(code.ptrtoint(home, WORD), shift), home.type) for home in sums}
    with code.if_then(code.icmp_signed("!=", shift, WORD(0))):
        rates = _in_every_lane(code, rate)
        divisors = _in_every_lane(code, divisor)
        for home, total in sums.items():
            delta = code.fmul(rates, code.fdiv(code.load(total), divisors))
            code.store(code.fadd(code.load(ends[home], align=_ITEM_BYTES), delta), total)
    return ends


def _store_lanes(code: Any, vector: Any, home: Any, lanes: Any) -> None:
    numbers = ir.VectorType(WORD, LANES)(list(range(LANES)))
    mask = code.icmp_signed("<", numbers, _in_every_lane(code, lanes))
    arguments = [vector, home, _LANE(_ITEM_BYTES), mask]
    name = f"llvm.masked.store.v{LANES}f64.p0"
    code.call(declared(code, name, ir.VoidType(), arguments), arguments)
