"""Reads the names that people give their numbers: deltastep's own, and those of the books."""

import re
from difflib import get_close_matches
from typing import Literal

from ..common.errors import InputError, listed, quoted
from ..model.layout import Unit
from ..model.scenario import Scenario
from .quantities import OF_PARAMETERS, UNPLACED, Array, Quantity

_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉∆′’⁺𝛿", "0123456789Δ''+δ")
_LOSS = r"(?:e|l|c|j|loss|cost|total_?error|total_?loss)(?:_?tot(?:al)?)?"
_NEW = re.compile(r"(?:new|updated)[ _](.+)|(.+?)(?:[ _]?\(?(?:new|updated|after)\)?|[+'*])", re.IGNORECASE)
_OLD = re.compile(r"old[ _](.+)|(.+?)[ _]?\(?(?:old|before)\)?", re.IGNORECASE)
_DERIVATIVE = re.compile(r"[d∂] ?(.+?) ?/ ?[d∂] ?(.+)")
# What comes before a unit's name, and the kind of value that it means.
_OF_A_UNIT = {
    **dict.fromkeys(["net", "z", "in", "i", "sum"], "net"),
    **dict.fromkeys(["output", "out", "o", "a", "activation", "y_hat", "yhat", "ŷ"], "out"),
    **dict.fromkeys(["signal", "delta", "δ"], "signal"),
    **dict.fromkeys(["error", "err"], "error"),
    **dict.fromkeys(["target", "t"], "target"),
    **dict.fromkeys(["e", "loss"], "unit_loss"),
    "prediction": "out_after",
    "slope": "slope",
}
_OF_A_PARAMETER = {
    "gradient": "grad",
    "grad": "grad",
    "∇": "grad",
    "delta": "delta",
    "Δ": "delta",
    "d": "grad",
}
_ONLY_AT_THE_OUTPUT = ("error", "target", "unit_loss")
_UNIT_NAMES = {"out_after": "prediction_{}", "unit_loss": "E_{}", "slope": "∂out_{0}/∂net_{0}"}
_ARRAYS = {
    "w": ("weight", 1.0),
    "b": ("weight", 1.0),
    "dw": ("grad", 1.0),
    "db": ("grad", 1.0),
    "z": ("net", 1.0),
    "a": ("out", 1.0),
    "dz": ("signal", -1.0),
    "δw": ("delta", 1.0),  # ΔW, in lower case
    "δb": ("delta", 1.0),
    "δ": ("signal", 1.0),
}
_SPELLING = 0.75  # how alike two words must be for one to be the other, mistyped
_GRADIENT = re.compile(rf"(?:∇ ?|grad_?|[d∂]{_LOSS} ?/ ?[d∂])(?=[wbz])", re.IGNORECASE)

Mark = Literal["old", "new"] | None


class Notation:
    def __init__(self, scenario: Scenario) -> None:
        self.layout = layout = scenario.layout
        self.train = scenario.train
        self.last = len(layout.blocks) - 1
        self._units = {name.lower(): unit for name, unit in layout.units.items()} | layout.units
        self._inputs = {name.lower(): place for place, name in enumerate(layout.inputs)}
        self._inputs |= {name: place for place, name in enumerate(layout.inputs)}

    def quantity(self, typed: str) -> Quantity:
        """Raises InputError for a name that means nothing here."""
        found = self._find(typed.strip()) or self._find(_tidy(typed))
        if found is None:
            raise InputError(self._unknown(_tidy(typed)))
        return found

    def array(self, typed: str, shape: tuple[int, ...]) -> Array | None:
        word = _GRADIENT.sub("d", typed.strip()).lower()
        if word in ("x", "target", "rows"):
            return Array(typed, word, 0 if word == "x" else self.last, shape)
        match = re.fullmatch(r"(d?[wbz]|δ[wb]?|a)_?([1-9][0-9]{0,5})?", word)
        if not match or (not match[2] and self.last > 0) or int(match[2] or 1) > self.last + 1:
            return None
        layer = int(match[2] or 1) - 1
        kind, sign = _ARRAYS[match[1]]
        is_bias = match[1].endswith("b")
        if is_bias and self.layout.blocks[layer].layer.threshold:
            sign = -1.0
        return Array(typed, kind, layer, shape, is_bias, sign)

    def marked_array(self, typed: str) -> tuple[Array, Mark] | None:
        """An array by its name on a page, where it may be marked as in W1' or old W1. It has no shape yet."""
        word = _tidy(typed)
        old = _OLD.fullmatch(word)
        if old and (array := self.array(old[1] or old[2], ())):
            return (array, "old") if array.kind == "weight" else None
        new = _NEW.fullmatch(word)
        if new and (array := self.array(new[1] or new[2], ())):
            return array, "new"
        array = self.array(word, ())
        return (array, None) if array else None

    def of_parameter(self, kind: str, typed: str) -> Quantity | None:
        word = typed.lower().replace("θ", "theta")
        if not self.layout.find_parameter(word):
            word = re.sub(r"^([wb])[ _]([0-9]+)$", r"\1\2", word)
        word = re.sub(r"^(?:bias|threshold)", lambda match: "b" if match[0] == "bias" else "theta", word)
        letter, _, owner = word.replace(" ", "_").partition("_")
        unit = self._units.get(typed[len(typed) - len(owner) :]) or self._units.get(owner)
        parameter = self.layout.find_parameter(f"{letter}_{unit.name}" if unit else word)
        if parameter is None:
            return None
        # A bias keeps its unit, as the user's own may not be shared.
        place = unit.place if unit else parameter.unit or 0
        name = f"{letter}_{unit.name}" if unit and parameter.unit is None else parameter.name
        prefix = {"weight": "", "before": "old ", "share": "share of ", "share_sum": "sum so far for "}
        return Quantity.of_parameter(self.layout, kind, prefix.get(kind, f"{kind}_") + name, parameter, place)

    def _find(self, word: str) -> Quantity | None:
        return self._plain(word) or self._derivative(word) or self._earlier_or_later(word)

    def _plain(self, word: str) -> Quantity | None:
        if word in self._inputs:
            return self._input(self._inputs[word])
        if found := self.of_parameter("weight", word) or self._of_the_update(word):
            return found
        # The longest first, as m_hat begins with m.
        of_the_rule = {formula.name: formula.name for formula in self.train.rule.formulas[-2::-1]}
        for prefix, kind in (_OF_A_PARAMETER | of_the_rule).items():
            # Lower case would turn Δ, a weight's step, into δ, a unit's signal.
            has_prefix = word.startswith(prefix) or word.lower().startswith(prefix)
            if has_prefix and (found := self.of_parameter(kind, word[len(prefix) :].strip("_ ()"))):
                return found
        if word.lower() in self._inputs:
            return self._input(self._inputs[word.lower()])
        return self._of_a_unit(word)

    def _input(self, place: int) -> Quantity:
        return Quantity(self.layout.inputs[place], "x", 0, place)

    def _of_the_update(self, word: str) -> Quantity | None:
        if word == "e":
            return None  # the error, where E is the loss
        word = word.lower().replace(" ", "_")
        name = "loss" if re.fullmatch(_LOSS, word) else word
        is_scheduled_rate = name == "rate" and self.train.schedule is not None
        if is_scheduled_rate or name in ("loss", "loss_after", "running_mse", *self.layout.measures):
            return Quantity(name, name, self.last)
        return None

    def _of_a_unit(self, word: str) -> Quantity | None:
        if unit := self._unit(word):
            return self._units_value("out", unit)
        for prefix, kind in _OF_A_UNIT.items():
            if word.lower().startswith(prefix):
                owner = word[len(prefix) :].strip("_ ()")
                unit = self._unit(owner) if owner else self._implied_unit(kind)
                if word.startswith("e") and kind == "unit_loss":
                    kind = "error"
                if unit and unit.layer < self.last and kind == "error":
                    kind = "signal"  # some books call a hidden unit's δ its error
                if unit and (unit.layer == self.last or kind not in _ONLY_AT_THE_OUTPUT):
                    return self._units_value(kind, unit)
        return None

    def _unit(self, word: str) -> Unit | None:
        return (
            self._units.get(word) or self._units.get(word.lower()) or self._units.get(word.replace("_", ""))
        )

    def _implied_unit(self, kind: str) -> Unit | None:
        """`out` alone is the only output's. `prediction` alone may be from before the update or after it."""
        if len(self.layout.outputs) > 1 or kind == "out_after":
            return None
        return self.layout.units[self.layout.outputs[0]]

    def _units_value(self, kind: str, unit: Unit) -> Quantity:
        return Quantity.of_unit(kind, _UNIT_NAMES.get(kind, kind + "_{}").format(unit.name), unit)

    def _derivative(self, word: str) -> Quantity | None:
        match = _DERIVATIVE.fullmatch(word)
        by = match and self._plain(match[2])
        if not match or not by:
            return None
        if re.fullmatch(f"{_LOSS}|error", match[1].lower()):
            if by.kind == "weight":
                return by.as_kind("grad", f"grad_{by.name}")
            if by.kind == "net" or (by.kind == "out" and self._has_a_pull(by.layer)):
                kind = "signal" if by.kind == "net" else "back"
                return Quantity(f"∂E/∂{by.name}", kind, by.layer, by.unit, sign=-1.0)
            return None
        of = self._plain(match[1])
        if of and of.kind == "unit_loss":
            return self._derivative_of_a_share(of, by, match[2])
        if of and (of.kind, by.kind) == ("net", "out") and of.layer == by.layer + 1:
            return self.of_parameter("before", self.layout.weight(of.layer, of.unit, by.unit).name)
        if of and (of.kind, by.kind, of.layer, of.unit) == ("out", "net", by.layer, by.unit):
            return of.as_kind("slope", f"∂{of.name}/∂{by.name}")
        is_own_net = match[1].lower() == "net" or (
            of and (of.kind, of.layer, of.unit) == ("net", by.layer, by.unit)
        )
        if by.kind == "weight" and is_own_net and by.source < len(self.layout.blocks[by.layer].sources):
            name = f"∂net/∂{by.name}"
            return Quantity(name, "out" if by.layer else "x", max(by.layer - 1, 0), by.source)
        return None

    def _derivative_of_a_share(self, share: Quantity, by: Quantity, typed: str) -> Quantity | None:
        """One output's share of the loss, as in ∂E_o1/∂out_h1. Under softmax every net moves every share."""
        outputs = self.layout.blocks[-1]
        if outputs.layer.function.sums_to_one:
            return None
        if (by.layer, by.unit) == (share.layer, share.unit):
            return self._derivative(f"∂E/∂{typed}")
        if (by.kind, by.layer) == ("out", self.last - 1):
            path = by.unit * outputs.units + share.unit
            return Quantity(f"∂{share.name}/∂{by.name}", "path", self.last, path, sign=-1.0)
        return None

    def _has_a_pull(self, layer: int) -> bool:
        """With cross-entropy, the record holds the output's signal in place of ∂E/∂out."""
        return layer < self.last or not self.train.objective.is_cross_entropy

    def _earlier_or_later(self, word: str) -> Quantity | None:
        if match := _OLD.fullmatch(word):
            return self.of_parameter("before", match[1] or match[2])
        match = _NEW.fullmatch(word)
        plain = match and self._plain(match[1] or match[2])
        return self.afterwards(plain) if plain else None

    def afterwards(self, quantity: Quantity) -> Quantity | None:
        """The same quantity under the new weights."""
        if quantity.kind == "weight" or quantity.kind.endswith("_after"):
            return quantity
        if quantity.kind == "loss":
            return quantity.as_kind("loss_after", "loss_after")
        if quantity.kind == "out" and quantity.layer == self.last:
            name = f"prediction_{self.layout.outputs[quantity.unit]}"
            return quantity.as_kind(
                "out_after", name if quantity.place == UNPLACED else f"new {quantity.name}"
            )
        if quantity.kind in ("net", "out", "error", "unit_loss"):
            return quantity.as_kind(f"{quantity.kind}_after", f"new {quantity.name}")
        return None

    def _unknown(self, typed: str) -> str:
        """A suggestion mends only the spelling of a word: another number or unit is another quantity."""
        layout, output = self.layout, self.layout.outputs[0]
        unknown = f"There is no value named {quoted(typed)}."
        if typed.lower() == "y":
            return f"{unknown} Write out_{output} for the output, or target_{output} for the target."
        if typed.lower() == "prediction":
            return f"{unknown} Write out_{output} for before the update, or prediction_{output} for after it."
        if typed.lower() in _OF_A_UNIT:
            return f"{quoted(typed)} needs its unit: there are {listed(layout.units)}."
        if re.search(r"(?i)w_?[0-9]+\W*$", typed) and not self.of_parameter(
            "weight", typed[typed.lower().rfind("w") :]
        ):
            count = sum(block.weights for block in layout.blocks)
            return f"{unknown} The weights are w1 to w{count}."
        if re.fullmatch(r"(?i)(b|bias|theta|θ)_?[0-9]*", typed):
            biases = [layout.bias(unit.layer, unit.place) for unit in list(layout.units.values())[:20]]
            names = dict.fromkeys(bias.name for bias in biases if bias)
            return (
                f"{unknown} The biases are {listed(names)}." if names else f"{unknown} There are no biases."
            )
        if respelled := self._respelled(typed):
            return f"{unknown} Did you mean {quoted(respelled.name)}?"
        return f"{unknown} Names look like w1, grad_w1, Δw1, out_{output}, signal_{output} or loss."

    def _respelled(self, typed: str) -> Quantity | None:
        whole = ["loss", "loss_after", "running_mse", *self.layout.measures]
        word, _, owner = typed.lower().rpartition("_")
        guesses = [f"{near}_{owner}" for near in get_close_matches(word, [*_OF_A_UNIT, "grad"], 1, _SPELLING)]
        if not self._unit(owner) and not self.of_parameter("weight", owner):
            guesses += get_close_matches(typed.lower(), whole, 1, _SPELLING + 0.1)
        return next(filter(None, map(self._plain, guesses)), None)


def is_marked_as_new(typed: str, quantity: Quantity) -> bool:
    return quantity.kind in OF_PARAMETERS and _NEW.fullmatch(_tidy(typed)) is not None


def _tidy(typed: str) -> str:
    """Without subscripts, braces, or the apostrophe that keeps a spreadsheet from running a name."""
    word = re.sub("[{}$`]", "", typed.translate(_SUBSCRIPTS)).replace("^+", "+").replace("\u0302", "_hat")
    word = re.sub(r"^\\hat([mv])", r"\1_hat", word)
    return " ".join(word.split()).removeprefix("'")
