"""The mistakes that people make in Adam and its relatives."""

from functools import partial

from ..common.arrays import Floats
from ..model.scenario import Scenario
from .functions import computed
from .mistake_parts import Mistake, Where, zeroed
from .replay import LayerPass


def _has(name: str) -> Where:
    def has_formula(scenario: Scenario, _layer: int) -> bool:
        return any(formula.name == name for formula in scenario.train.rule.formulas)

    return has_formula


def _as(formula: str, layer: LayerPass, _: Floats) -> Floats:
    result: Floats = computed(formula, layer.rule)
    return result


def _step_with(old: str, new: str, layer: LayerPass, step: Floats) -> Floats:
    """The declared formula for the step, with its denominator written another way."""
    formula = layer.train.rule.formulas[-1].text
    for square in ("v", "v_hat"):
        formula = formula.replace(old.format(square), new.format(square))
    return _as(formula, layer, step)


_CORRECT = "Divide m by 1 − β1^t and v by 1 − β2^t, where t counts the updates from 1."
_UNCORRECTED = {
    "left out the bias correction": {"m_hat": "m", "v_hat": "v"},
    "left out the bias correction of v": {"v_hat": "v"},
    "left out the bias correction of m": {"m_hat": "m"},
    "kept t at 1 in the bias correction": {"m_hat": "m / (1 - beta1)", "v_hat": "v / (1 - beta2)"},
    "counted t from 2 in the bias correction": {
        "m_hat": "m / (1 - beta1 ** (t + 1))",
        "v_hat": "v / (1 - beta2 ** (t + 1))",
    },
}

RULE_MISTAKES = [
    *(
        Mistake(
            "no_bias_correction",
            did,
            _CORRECT,
            "step",
            {stage: partial(_as, formula) for stage, formula in formulas.items()},
            _has("m_hat"),
            is_common=True,
        )
        for did, formulas in _UNCORRECTED.items()
    ),
    Mistake(
        "momentum_not_stored",
        "never stored v, so each update starts it from 0",
        "Keep v between updates: assign it to the stored array, not to a local name.",
        "step",
        {"previous_v": zeroed},
        _has("v"),
    ),
    Mistake(
        "momentum_not_stored",
        "never stored m and v, so each update starts them from 0",
        "Keep both between updates: assign them to the stored arrays, not to local names.",
        "step",
        {"momentum": zeroed, "previous_v": zeroed},
        _has("m_hat"),
    ),
    *(
        Mistake(
            "wrong_denominator",
            did,
            "Divide by sqrt(v) + ε, as PyTorch does.",
            "step",
            {"step": partial(_step_with, "sqrt({}) + eps", written)},
            _has("v"),
        )
        for did, written in (
            ("put ε under the square root", "sqrt({} + eps)"),
            ("left out the square root", "{} + eps"),
        )
    ),
]
