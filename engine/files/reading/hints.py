"""Hints for a first attempt at a scenario: which key was meant, and the form that it takes."""

import re
from difflib import get_close_matches
from typing import Any

from ...common.errors import listed, quoted
from . import schema

_LAYER = "layers: [{units: 1, activation: sigmoid}]"
_ROW = "data: [{x: [0, 1], target: 1}]"
_FORMS = {
    "layers": _LAYER,
    "units": _LAYER,
    "train": "train: {rate: 0.1, epochs: 100}",
    "rate": "train: {rate: 0.1, epochs: 100}",
    "epochs": "train: {rate: 0.1, epochs: 100}",
    "data": _ROW,
    "x": _ROW,
    "test": "test: [{x: [0, 1], target: 1}]",
    "expect": "expect: [{at: end, that: [mse < 0.01]}]",
    "values": "values: {w1: 0.5}",
    "edits": "edits: [{after: 1, set: {w1: 0.5}}]",
    "after": "edits: [{after: 1, set: {w1: 0.5}}]",
    "set": "edits: [{after: 1, set: {w1: 0.5}}]",
    "notes": "notes: {1: The first update.}",
    "features": "features: {x3: x1 * x2}",
    "schedule": "schedule: {every: 10, times: 0.5}",
    "every": "schedule: {every: 10, times: 0.5}",
    "times": "schedule: {every: 10, times: 0.5}",
    "betas": "betas: [0.9, 0.999]",
    "file": "data: {file: table.csv}",
}
# What other tools and the books call the same things.
_SYNONYMS = {
    "rate": "learning_rate learningrate learn_rate learning lr eta η",
    "epochs": "epoch iterations iters n_epochs num_epochs max_epochs max_iter steps",
    "batch": "batch_size batchsize minibatch mini_batch",
    "decay": "weight_decay l2 lambda regularization regularisation",
    "order": "shuffle",
    "optimizer": "optimiser solver optim",
    "eps": "epsilon",
    "every": "step_size",
    "times": "gamma",
    "seed": "random_seed random_state",
    "loss": "cost loss_function criterion",
    "target": "y t targets output outputs label labels expected desired",
    "x": "input inputs features",
    "units": "neurons size nodes n_units hidden hidden_units hidden_size",
    "activation": "activation_function act transfer function",
    "weights": "weight w init",
    "bias": "biases b use_bias",
    "threshold": "theta θ",
    "layers": "layer network model architecture hidden_layers net",
    "train": "training hyperparameters params settings config",
    "data": "dataset rows samples examples training_data train_data patterns",
    "file": "path csv filename",
    "title": "name",
    "about": "description",
    "sigmoid": "logistic logsig",
    "linear": "identity none purelin",
    "step": "heaviside hardlim perceptron",
    "mean_squared": "mse",
    "cross_entropy": "bce log_loss binary_cross_entropy categorical_cross_entropy",
    "shuffled": "random true",
}
_MEANING = {word: key for key, words in _SYNONYMS.items() for word in words.split()}
_ALIKE = 0.75  # two words that are less alike are not one word mistyped
_LONGEST_COMPARED = 100  # characters, as finding the nearest word is slow
_LONGEST_ECHOED = 40  # characters of the user's value in an example
_MOST_CHOICES = 20


def _homes() -> dict[str, str]:
    """The section that each inner key belongs in."""
    sections: dict[str, type[schema.Section]] = {
        "data": schema.RowSpec,
        "layers": schema.LayerSpec,
        "train": schema.TrainSpec,
    }
    homes = {key: name for name, section in sections.items() for key in section.model_fields}
    return {"file": "data"} | homes


def nearest(word: str, known: list[str]) -> str:
    """The known word that this one is a synonym or a misspelling of, if any."""
    if _MEANING.get(word) in known:
        return _MEANING[word]
    if word in _MEANING or word in _homes():
        return ""
    synonyms = [synonym for synonym, meaning in _MEANING.items() if meaning in known]
    near = get_close_matches(word[:_LONGEST_COMPARED], [*known, *synonyms], 1, _ALIKE)
    if not near:
        return ""
    return near[0] if near[0] in known else _MEANING[near[0]]


def form_of(key: str) -> str:
    return f"Write it as in {_FORMS[key]}" if key in _FORMS else ""


def for_array_file(value: Any) -> str:
    """For the name of a .npy file where numbers are needed."""
    is_file = isinstance(value, str) and value.lower().endswith(".npy")
    return f"Write it as in {{file: {_as_typed(value)}}}" if is_file else ""


def for_unknown_key(key: str, value: Any, known: list[str]) -> str:
    if ":" in key:
        return "Put a space after the colon."
    if meant := nearest(key, known):
        return f"Did you mean {quoted(meant)}?"
    homes = _homes()
    meant = key if key in homes else nearest(key, list(homes))
    if meant:
        return _belongs_in(homes[meant], meant, value)
    if key in schema.ScenarioSpec.model_fields:
        return "It belongs at the top, with no indentation."
    return f"Choose from {listed(known, 'or', _MOST_CHOICES)}."


def _belongs_in(home: str, key: str, value: Any) -> str:
    shown = _as_typed(value)
    if home == "train":
        return f"Did you mean 'train.{key}'? It belongs under 'train', as in train: {{{key}: {shown}}}"
    if key == "file":
        return f"Did you mean 'data.file'? Write it as in data: {{file: {shown}}}"
    if home == "data":
        return f"It belongs in each row under 'data', as '{key}'. {form_of('data')}"
    example = f"{key}: {shown}" if key == "units" else f"units: 1, {key}: {shown}"
    return f"It belongs under 'layers', as in layers: [{{{example}}}]"


def _as_typed(value: Any) -> str:
    text = re.sub("['\"]", "", str(value))
    can_be_echoed = isinstance(value, str | list) and len(text) <= _LONGEST_ECHOED and text.isprintable()
    return text if can_be_echoed else "…"
