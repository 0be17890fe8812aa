"""The keys of a scenario file and the kinds of their values. The JSON Schema is generated from these."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    InstanceOf,
    Tag,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from ...common.errors import InputError, listed, quoted
from ...common.numbers import read_count, read_number
from ...kernel.activations import ACTIVATIONS
from ...kernel.losses import LOSSES
from ...kernel.memory import USUAL_TUNING
from ...kernel.optimizers import OPTIMIZERS
from ...model.lesson import MOST_DIGITS, NOTATIONS, USUAL_DIGITS, VIEWS
from .editor_schema import COUNT, NUMBER, as_people_type, count_or, limits_of
from .text import one_line
from .tree import Array, as_list, plain_word

FORMAT = 1


def _single(value: Any, kind: str) -> Any:
    if value is None or isinstance(value, dict | list):
        raise InputError(
            f"{kind} is missing." if value is None else f"{kind} is needed here, not a list or keys."
        )
    return value


def _name(value: Any) -> str:
    name = one_line(str(_single(value, "A name")))
    if not name or len(name) > 60 or "`" in name:
        raise InputError(f"{quoted(name)} cannot be a name: it needs 1 to 60 characters, and no backtick.")
    return name


def _forms(value: Any) -> list[str]:
    """The forms that a value may be in, with the most particular first."""
    if isinstance(value, Array):
        return ["array"]
    if isinstance(value, AllRowsSpec):  # checked already
        return ["rows"]
    if not isinstance(value, dict):
        return ["list" if isinstance(value, list) else "one"]
    keys = {plain_word(key) for key, item in value.items() if item is not None}
    if "file" in keys:
        return ["file", "keys"]
    return ["rows", "keys"] if "x" in keys else ["keys", "file", "rows"]


def _either(**forms: Any) -> Any:
    """A value that may be written in several forms. Only the one that was used reports errors."""

    def tag_of(value: Any) -> str:
        used = next((form for form in _forms(value) if form in forms), next(iter(forms)))
        return f"<{used}>"

    choices = [Annotated[kind, Tag(f"<{form}>")] for form, kind in forms.items()]
    return Annotated[reduce(or_, choices), Discriminator(tag_of)]


def _number_or(word: str, read: Any = read_number, others: tuple[str, ...] = ()) -> BeforeValidator:
    def validate(value: Any) -> Any:
        if plain_word(value) in (word, *others):
            return plain_word(value)
        try:
            return read(_single(value, "A number"))
        except InputError as error:
            raise InputError(
                f"{error} It may also be {listed(map(quoted, (word, *others)), 'or')}."
            ) from None

    return BeforeValidator(validate)


def _one_or_list(item: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


_NUMBER_SCHEMA = WithJsonSchema(NUMBER)
Number = Annotated[
    float, BeforeValidator(lambda value: read_number(_single(value, "A number"))), _NUMBER_SCHEMA
]
Count = Annotated[
    int, BeforeValidator(lambda value: read_count(_single(value, "A whole number"))), WithJsonSchema(COUNT)
]
_TEXT_SCHEMA = WithJsonSchema({"type": ["string", "number"]})
Text = Annotated[str, BeforeValidator(lambda value: str(_single(value, "Text"))), _TEXT_SCHEMA]
Name = Annotated[str, BeforeValidator(_name), _TEXT_SCHEMA]
Numbers = Annotated[list[Number], _one_or_list(Number)]
Names = Annotated[list[Name], _one_or_list(Name)]
# `a, b` without its brackets is still two names.
Words = Annotated[Names, BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)]
Texts = Annotated[list[Text], _one_or_list(Text)]
UpdateOrEnd = Annotated[
    Literal["end"] | int, _number_or("end", read_count), WithJsonSchema(count_or("end", 0))
]
_WORD = BeforeValidator(plain_word)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        spelled = {plain_word(key): key for key in reversed(given)}
        if twice := next((key for key in given if spelled[plain_word(key)] != key), None):
            raise InputError(f"{quoted(twice)} is given twice.")
        fields = cls.model_fields
        # A key with nothing after it counts as left out.
        return {
            word: given[key]
            for word, key in reversed(spelled.items())
            if given[key] is not None or word not in fields
        }


def _about(description: str, default: Any = ..., **limits: Any) -> Any:
    return Field(default, description=description, json_schema_extra=limits_of(limits), **limits)


class RandomSpec(Section):
    uniform: list[Number] | None = _about("[low, high]", None, min_length=2, max_length=2)
    normal: Number | None = _about("The standard deviation", None, ge=0)


class ArrayFileSpec(Section):
    file: Text = _about("A .npy file, relative to the scenario")


class WeightsFileSpec(ArrayFileSpec):
    rows: Annotated[Literal["units", "inputs"], _WORD] | None = _about(
        "What the file has a row for. By default its shape decides, and a square one has units.", None
    )


def _one_of(names: Iterable[str]) -> Any:
    return Annotated[Literal[tuple(dict.fromkeys(names))], _WORD]


ActivationName: Any = _one_of(ACTIVATIONS)
LossName: Any = _one_of(LOSSES)
OptimizerName: Any = _one_of(optimizer.name for optimizer in OPTIMIZERS)
FromPython: Any = SkipJsonSchema[InstanceOf[Array]]
Share: Any = Annotated[Number, Field(ge=0, lt=1)]
UnitsForm: Any = _either(
    one=Annotated[Count, Field(ge=1), WithJsonSchema(COUNT | limits_of({"ge": 1}))],
    list=Annotated[list[Name], Field(min_length=1)],
)
WeightsForm: Any = _either(
    one=Annotated[Literal["zeros", "glorot", "he"] | Number, _number_or("zeros", others=("glorot", "he"))],
    list=list[Numbers],
    keys=RandomSpec,
    file=WeightsFileSpec,
    array=FromPython,
)
_FOR_EACH_UNIT = {"list": list[Number], "keys": RandomSpec, "file": ArrayFileSpec, "array": FromPython}
BiasForm: Any = _either(one=Annotated[Literal["none"] | Number, _number_or("none")], **_FOR_EACH_UNIT)
ThresholdForm: Any = _either(one=Number, **_FOR_EACH_UNIT)


class LayerSpec(Section):
    units: UnitsForm = _about("A count, or a list of names")
    activation: ActivationName = "linear"
    gain: Number = _about("out = activation(gain * net)", 1, gt=0)
    weights: WeightsForm = _about(
        "A row for each unit, or zeros, glorot, he, {uniform: [low, high]}, {normal: sd} or {file: W1.npy}",
        None,
    )
    bias: BiasForm = _about("A number for every unit, a list, a random form, {file: b1.npy}, or none", None)
    shared_bias: bool = _about("One bias for the whole layer", False)
    threshold: ThresholdForm = _about("In place of bias: net = sum of w*x - threshold", None)
    at_zero: Annotated[Literal["fire", "rest"], _WORD] = _about("What step and sign do at net = 0", "fire")

    @property
    def unit_count(self) -> int:
        return self.units if isinstance(self.units, int) else len(self.units)

    @property
    def bias_count(self) -> int:
        if self.bias == "none":
            return 0
        return 1 if self.shared_bias else self.unit_count


class ScheduleSpec(Section):
    every: Count = _about("After every so many epochs", ge=1)
    times: Number = _about("The rate is multiplied by this", gt=0, le=1)


class TrainSpec(Section):
    rate: Number = _about("The learning rate; 0 runs the network forward only", ge=0)
    epochs: Count = _about("Passes over the data", ge=1)
    loss: LossName = "half_squared"
    batch: Annotated[
        Literal["all"] | int, _number_or("all", read_count), WithJsonSchema(count_or("all", 1))
    ] = _about("Rows per update, or all", 1)
    reduce: Annotated[Literal["mean", "sum"], _WORD] = _about("How a batch's rows are combined", "mean")
    momentum: Number = _about("The share of the previous delta that is kept", 0, ge=0, le=1)
    dampening: Number = _about("The gradient's step is multiplied by 1 - dampening", 0, ge=0, lt=1)
    decay: Number = _about("Adds decay*w to each weight's gradient", 0, ge=0)
    decay_biases: bool = _about("Decay applies to biases too", False)
    l1: Number = _about("Adds l1*sign(w) to each weight's gradient", 0, ge=0)
    optimizer: OptimizerName = "sgd"
    momentum_form: Annotated[Literal["delta", "velocity"], _WORD] = _about(
        "velocity is PyTorch's form", "delta"
    )
    betas: list[Share] = _about(
        "Adam's shares of m and v that are kept",
        [USUAL_TUNING.beta1, USUAL_TUNING.beta2],
        min_length=2,
        max_length=2,
    )
    alpha: Number = _about("RMSProp's share of v that is kept", USUAL_TUNING.alpha, ge=0, lt=1)
    eps: Number = _about("Added to the square root of v", USUAL_TUNING.eps, gt=0)
    schedule: ScheduleSpec | None = _about("Lowers the rate as the epochs go by", None)
    freeze: Words = _about("Parameter names, or biases", [])
    order: Annotated[Literal["fixed", "shuffled"], _WORD] = "fixed"
    seed: Count = _about("Drives everything random", 0, ge=0, lt=2**32)
    until: Text | None = _about("A condition, tested after each epoch, that ends the run", None)


class RowSpec(Section):
    x: Numbers = _about("The inputs", min_length=1)
    target: Numbers | None = _about("The wanted outputs. A test row may leave them out.", None)


ColumnsForm: Any = _either(
    list=Annotated[list[Numbers], _one_or_list(Numbers), Field(min_length=1)],
    file=ArrayFileSpec,
    array=FromPython,
)


class AllRowsSpec(Section):
    x: ColumnsForm = _about("The inputs of every row, or {file: X.npy}")
    target: ColumnsForm = _about(
        "The targets of every row, or {file: y.npy}. Test rows may go without.", None
    )


class DataFileSpec(Section):
    file: Text = _about("A table as text, ARFF or .xlsx, relative to the scenario")
    target: Names = _about("The column to predict, by name or number from 1. By default the last.", [])
    inputs: Names = _about("The input columns. By default all the others.", [])
    scale: Annotated[Literal["standard", "minmax", "none"], _WORD] = _about(
        "Fitted on the training rows", "none"
    )
    scale_target: bool = _about("Scale a numeric target as well", False)
    test: Number = _about("The share of rows to hold out", 0, ge=0, lt=1)
    header: bool | None = _about("Whether the first row holds names, where the file leaves it open", None)
    decimal: Annotated[Literal["point", "comma"], _WORD] | None = _about("What 1,234 means", None)
    encoding: Text | None = _about("Such as shift_jis, for a file in neither Unicode nor Windows-1252", None)
    sheet: Text | None = _about("A workbook's sheet, by name or number from 1", None)
    totals: Annotated[Literal["skip", "keep"], _WORD] = _about("Rows that sum up the others", "skip")
    missing: Texts = _about("Further marks of a missing value, such as ND or -999", [])
    not_missing: Texts = _about("Marks, such as NA, that are values in columns of text", [])
    gaps: Annotated[Literal["drop", "fill"], _WORD] = _about(
        "What becomes of a row that lacks an input", "drop"
    )
    categories: Names = _about("Columns whose values are categories, though they look like numbers", [])
    match_case: Names | None = _about("The columns in which letter case tells values apart", None)


class ExpectSpec(Section):
    at: UpdateOrEnd = _about("An update, or end", "end")
    values: dict[str, Number] = _about("Names and the values that they should have", {})
    within: Number = _about("How far a value may be off", 1e-9, ge=0)
    that: Texts = _about("Conditions that should hold", [])


class EditSpec(Section):
    after: Count = _about("The last update that stays as it was", ge=0)
    set: dict[str, Number] = _about("A parameter, train.rate or data.ROW.target, and its new value")


class StopSpec(Section):
    at: UpdateOrEnd = _about("An update, or end", 0)
    step: Text = _about("A calculation inside that update, such as grad_w5", "")
    select: Words = _about("A parameter or a unit, or two parameters for the landscape", [])
    view: Annotated[Literal[VIEWS] | None, _WORD] = _about("The pane to call up", None)  # type: ignore[valid-type]
    note: Text = ""


RowForm: Any = _either(keys=RowSpec, list=list[Number])
DataForm: Any = _either(
    list=Annotated[list[RowForm], Field(min_length=1)], keys=DataFileSpec, rows=AllRowsSpec, array=FromPython
)
TestForm: Any = _either(list=list[RowForm], rows=AllRowsSpec, array=FromPython)


class ScenarioSpec(Section):
    """A deltastep scenario."""

    format: Count = _about("The version of this format", FORMAT, ge=1)
    title: Text = ""
    about: Text = ""
    inputs: Words = _about("Input names. By default x1, x2, ...", [])
    grid: Count = _about("Show the inputs as a picture with this many columns", 0, ge=0)
    features: dict[Name, Text] = _about("Extra inputs, computed from the others", {})
    scale: Annotated[Literal["standard", "minmax", "none"], _WORD] = _about(
        "Scales the inputs of the rows typed here", "none"
    )
    layers: Annotated[list[LayerSpec], _one_or_list(LayerSpec)] = _about("From the inputs on", min_length=1)
    train: TrainSpec
    data: DataForm = _about("Rows, all rows at once as {x: …, target: …}, or a data file")
    test: TestForm = _about("Rows that are never trained on", [])
    notes: dict[str, Text] = _about("Commentary, by update number", {})
    expect: Annotated[list[ExpectSpec], _one_or_list(ExpectSpec)] = _about("Checks that `run` makes", [])
    breakpoints: Texts = _about("Conditions to continue to", [])
    edits: Annotated[list[EditSpec], _one_or_list(EditSpec)] = _about("What-if changes", [])
    digits: Count = _about("Decimals shown", USUAL_DIGITS, ge=1, le=MOST_DIGITS)
    notation: Annotated[Literal[NOTATIONS], _WORD] = _about("Unit by unit, or a layer at a time", "units")  # type: ignore[valid-type]
    compare: dict[Name, dict[str, Any] | None] = _about("Other runs: a label, and the keys that differ", {})
    tour: Annotated[list[StopSpec], _one_or_list(StopSpec)] = _about("The stops of a lesson", [])
    ask: Words = _about("The values that practice and homework ask for", [])


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **as_people_type(ScenarioSpec.model_json_schema()),
        "title": "deltastep scenario",
    }
