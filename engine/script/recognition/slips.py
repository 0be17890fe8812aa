"""Activations as they come out when they are mistyped. Without these, such a script could not be followed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...checking.catalogue import CATALOGUE
from ...checking.mistake_parts import Mistake
from ...checking.suspects import Suspect
from ...common.arrays import Floats


@dataclass(frozen=True, eq=False)
class Slip:
    activation: str  # the one that was meant
    function: Callable[[Floats], Floats]  # of a whole pass's nets, [row, unit]
    cause: Suspect


def _of_sigmoid(written: str, function: Callable[[Floats], Floats]) -> Slip:
    fix = "The sigmoid is 1 / (1 + exp(−net))."
    return Slip("sigmoid", function, Suspect("wrong_activation", f"computed {written}", fix))


def _of_softmax(mistake: Mistake, net: Floats) -> Floats:
    layer: Any = SimpleNamespace(net=net[None], rows=len(net), block=SimpleNamespace(units=net.shape[1]))
    return np.asarray(mistake.changes["out"](layer, np.full(layer.net.shape, np.nan))[0])


MIRRORED = Suspect(
    "wrong_activation",
    "applied the activation to the negative of the net",
    "Check the sign inside exp: the sigmoid is 1 / (1 + exp(−net)).",
)
OF_EACH_NET = [
    _of_sigmoid("1 + exp(−net), as when the brackets are missing", lambda net: 1 + np.exp(-net)),
    _of_sigmoid("1 / (1 − exp(−net))", lambda net: 1 / (1 - np.exp(-net))),
]
OF_A_BATCH = [
    Slip("softmax", partial(_of_softmax, each), Suspect(each.id, each.did, each.fix))
    for each in CATALOGUE
    if each.id == "softmax_axis"
]
