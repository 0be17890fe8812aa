"""Numba types for the kernel's records and arrays: each is one pointer to its words (see `words.py`).

Numba's own tuples of arrays pass hundreds of values to each function, and take five times as long to compile.
Indices are not checked, and a negative one does not count from the end.
"""

import operator
from collections.abc import Callable
from types import NoneType
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, ConcreteTemplate, infer_global
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from ..memory import OVERLAPPING, SHAPE, Network
from .words import ADDRESS, COLUMNS, ITEMS, LENGTH, STEP, fields_of, is_sequence, place_of

WORD = ir.IntType(64)
INSTRUCTIONS: set[Callable[..., Any]] = set()
_SIMPLE = {int: types.int64, float: types.float64, bool: types.boolean, NoneType: types.none}
_ITEM_TYPES = {"f": types.float64, "i": types.int64, "b": types.boolean}


class Record(types.Type):  # type: ignore[misc]
    def __init__(self, kind: type) -> None:
        self.kind = kind
        super().__init__(kind.__name__)


class Array(types.Type):  # type: ignore[misc]
    """Arrays of different fields never overlap. One that is known by no field may overlap any."""

    def __init__(self, item: Any, field: str = "") -> None:
        self.item = item
        self.field = field
        super().__init__(f"array {field} of {item}")

    def can_convert_to(self, _: Any, other: Any) -> Any:
        return Conversion.safe if other == Array(self.item) else None

    def unify(self, _: Any, other: Any) -> Any:
        return Array(self.item) if isinstance(other, Array) and other.item == self.item else None


def type_of(kind: Any) -> Any:
    """The Numba type for an annotation."""
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if kind in ITEMS:
        return Array(_ITEM_TYPES[ITEMS[kind].kind])
    if get_origin(kind) is tuple and ... not in get_args(kind):
        return types.Tuple([type_of(each) for each in get_args(kind)])
    if is_sequence(kind):
        return Array(type_of(get_args(kind)[0]))
    return Record(kind)


def word(code: Any, words: Any, place: int, kind: Any = WORD) -> Any:
    """Words never change during a call. Knowing that, LLVM reads each once, outside any loop."""
    value = code.load(code.bitcast(code.gep(words, [WORD(place)], inbounds=True), kind.as_pointer()))
    value.set_metadata("invariant.load", code.module.add_metadata([]))
    return value


def item_pointer(code: Any, array: Any, indices: list[Any], item: Any) -> Any:
    at = indices[-1]
    if len(indices) == 2:
        at = code.add(code.mul(indices[0], word(code, array, STEP), flags=["nsw"]), at, flags=["nsw"])
    return code.gep(word(code, array, ADDRESS, item.as_pointer()), [at], inbounds=True)


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        found = type_of(fields_of(record.kind)[name])
        return Array(found.item, name) if isinstance(found, Array) and name not in OVERLAPPING else found


class _Shape(AttributeTemplate):  # type: ignore[misc]
    key = Array

    def resolve_shape(self, _: Array) -> Any:
        return types.UniTuple(types.int64, 2)


def _field(_: Any, code: Any, record: Record, words: Any, name: str) -> Any:
    kind = fields_of(record.kind)[name]
    place = place_of(record.kind, name)
    if record.kind is Network and name in SHAPE:
        words = shape_of(code, words)
    if kind is bool:
        return code.icmp_signed("!=", word(code, words, place), WORD(0))
    if kind in (int, float):
        return word(code, words, place, WORD if kind is int else ir.DoubleType())
    return code.gep(words, [WORD(place)], inbounds=True)


def _shape(context: Any, code: Any, _: Array, words: Any, __: str) -> Any:
    sizes = [word(code, words, LENGTH), word(code, words, COLUMNS)]
    return context.make_tuple(code, types.UniTuple(types.int64, 2), sizes)


def _pointer_to(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
    array, index = arguments[:2]
    item = signature.args[0].item
    if isinstance(item, Record):
        return item_pointer(code, array, [index, WORD(0)], WORD)
    is_pair = isinstance(signature.args[1], types.BaseTuple)
    indices = [code.extract_value(index, place) for place in range(2)] if is_pair else [index]
    return item_pointer(code, array, indices, context.get_data_type(item))


def _tag(access: Any, array: Array) -> None:
    """Spares the loops their tests for overlap."""
    if array.field:
        metadata = access.module.add_metadata
        kind = metadata([array.field, metadata(["arrays"]), WORD(0)])
        access.set_metadata("tbaa", metadata([kind, kind, WORD(0)]))


def _get_item(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
    pointer = _pointer_to(context, code, signature, arguments)
    array = signature.args[0]
    if isinstance(array.item, Record):
        return pointer
    value = code.load(pointer)
    _tag(value, array)
    return context.data_model_manager[array.item].from_data(code, value)


def _set_item(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
    array, _, given = signature.args
    value = context.cast(code, arguments[2], given, array.item)
    _tag(code.store(value, _pointer_to(context, code, signature, arguments)), array)
    return context.get_dummy_value()


def _length(_: Any, code: Any, __: Any, arguments: Any) -> Any:
    return word(code, arguments[0], LENGTH)


class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, WORD.as_pointer())


def register() -> None:
    register_model(Record)(_Pointer)
    register_model(Array)(_Pointer)
    infer_getattr(_Fields)
    infer_getattr(_Shape)
    lower_getattr_generic(Record)(_field)
    lower_getattr_generic(Array)(_shape)
    type_callable(len)(lambda _: lambda array: types.int64 if isinstance(array, Array) else None)
    type_callable(operator.getitem)(
        lambda _: lambda array, index: array.item if isinstance(array, Array) else None
    )
    type_callable(operator.setitem)(
        lambda _: lambda array, index, value: types.none if isinstance(array, Array) else None
    )
    lower_cast(Array, Array)(lambda context, code, old, new, words: words)
    lower_builtin(len, Array)(_length)
    lower_builtin(operator.getitem, Array, types.Any)(_get_item)
    lower_builtin(operator.setitem, Array, types.Any, types.Any)(_set_item)


def declared(code: Any, name: str, gives: Any, arguments: list[Any]) -> Any:
    """A function that is defined elsewhere, and found by its name."""
    kind = ir.FunctionType(gives, [argument.type for argument in arguments])
    return cgutils.get_or_insert_function(code.module, kind, name)


def shape_of(code: Any, words: Any) -> Any:
    """The words to read a network's SHAPE from. `optimising.py` defines this function."""
    return code.call(declared(code, "shape_of", words.type, [words]), [words])


def define(function: Callable[..., Any], signature: Any, write: Callable[..., Any]) -> None:
    """Wherever the kernel calls this function, `write(context, code, arguments)` gives the LLVM code."""

    def lower(context: Any, code: Any, _: Any, arguments: Any) -> Any:
        result = write(context, code, list(arguments))
        return context.get_dummy_value() if result is None else result

    template = type("Typing", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))
    lower_builtin(function, *signature.args)(lower)


def instruction(takes: tuple[Any, ...], gives: Any = NoneType) -> Callable[[Any], Callable[..., Any]]:
    """Marks a function that writes LLVM code. The kernel calls it without its first argument, the builder."""

    def mark(write: Callable[..., Any]) -> Callable[..., Any]:
        signature = type_of(gives)(*map(type_of, takes))
        INSTRUCTIONS.add(write)
        define(write, signature, lambda _, code, arguments: write(code, *arguments))
        return write

    return mark
