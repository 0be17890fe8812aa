"""The JSON Schema and the loader agree."""

import jsonschema
import pytest

from deltastep.engine import InputError, load
from deltastep.engine.files.reading import schema

VALIDATOR = jsonschema.Draft202012Validator(schema.json_schema())


def document(layer=(), train=(), **top):
    return {
        "layers": [{"units": 1, **dict(layer)}],
        "train": {"rate": 0.1, "epochs": 1, **dict(train)},
        "data": [{"x": [1, 2], "target": 1}],
        **top,
    }


def loads(scenario):
    try:
        load(scenario)
    except InputError:
        return False
    return True


def test_it_is_a_schema():
    VALIDATOR.check_schema(VALIDATOR.schema)


@pytest.mark.parametrize("value", [-1, 0, 0.5, 1, 2, "-1/3", "1/4000", "1e-3", "fast", None])
@pytest.mark.parametrize("key", ["rate", "momentum", "dampening", "decay"])
def test_numbers(key, value):
    scenario = document(train={key: value})
    assert VALIDATOR.is_valid(scenario) == loads(scenario)


@pytest.mark.parametrize("value", [-1, 0, 1, 1.5, "0", "-2", "2e3", "2,000", "all", "ALL", 2**32])
@pytest.mark.parametrize("key", ["epochs", "batch", "seed"])
def test_counts(key, value):
    scenario = document(train={key: value})
    assert VALIDATOR.is_valid(scenario) == loads(scenario)


@pytest.mark.parametrize(
    "scenario",
    [
        *(document({"weights": form}) for form in ("1/3", "−2", ".5", "0,5", "Zeros", [["1/3", 2]], [1, 2])),
        document({"bias": "None", "activation": "Leaky-ReLU"}),
        document({"weights": {"normal": "1/10"}, "Shared_Bias": "yes"}),
        document(inputs="p, q", title=None, expect={"at": "End", "that": "mse < 1"}),
        {key.upper(): value for key, value in document().items()},
    ],
)
def test_documented_forms_are_accepted(scenario):
    assert loads(scenario)
    VALIDATOR.validate(scenario)


@pytest.mark.parametrize(
    "scenario",
    [
        document({"units": 0}),
        document({"weights": {"normal": -1}}),
        document({"activation": "sigmod"}),
        document(grid=-1),
        document(expect={"at": -1, "that": "mse < 1"}),
        document(expect={"within": -1, "that": "mse < 1"}),
        document(data={"file": "d.csv", "test": 1}),
        {key: value for key, value in document().items() if key != "train"},
    ],
)
def test_what_the_loader_refuses_is_refused(scenario):
    assert not loads(scenario)
    assert not VALIDATOR.is_valid(scenario)
