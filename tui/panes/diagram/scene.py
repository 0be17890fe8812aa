"""What a diagram may say at this moment: the values known so far, and the paths of the present sum.

The weights on show are always those that gave the nets on show, so the sums can be checked by eye.
"""

from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from deltastep.engine.facade import (
    PARAMETER_KINDS,
    UNIT_KINDS,
    Explainer,
    Parameter,
    Row,
    Step,
    parameters_set_after,
    scenario_after,
)

from ...view.view import View
from ..equations import is_first_lesson


class Phase(Enum):
    START = auto()
    FORWARD = auto()
    BACKWARD = auto()
    LEARNING = auto()  # the gradients and the steps
    AGAIN = auto()  # forward, with the new weights
    WHOLE = auto()


class Fan(NamedTuple):
    """The lit weights of one layer."""

    source: int | None  # None stands for all
    unit: int | None
    is_backward: bool = False

    def holds(self, source: int, unit: int) -> bool:
        return self.source in (None, source) and self.unit in (None, unit)


def _phase_of(view: View) -> Phase:
    if view.step is None:
        return Phase.WHOLE if view.update.number else Phase.START
    kind = view.step.kind
    if kind == "signal":
        return Phase.BACKWARD
    if kind == "again" or (kind == "loss_after" and view.scenario.batch == 1):
        return Phase.AGAIN
    is_past_the_signals = kind in (*PARAMETER_KINDS, "loss_after", "batch_loss")
    return Phase.LEARNING if is_past_the_signals and not view.is_forward_only else Phase.FORWARD


def _step_in_hand(view: View) -> Step:
    """Between updates, the selection stands in for the present calculation."""
    if view.step:
        return view.step
    if unit := view.selection.unit:
        return Step("net", unit.layer, unit.place)
    return Step("delta", view.selection.parameter.layer, view.selection.parameter.number)


class Scene:
    def __init__(self, view: View) -> None:
        self.view = view
        self.layout = view.layout
        self.phase = _phase_of(view)
        self.step = _step_in_hand(view)
        # The names in each column of the diagram. Layer 0 is column 1.
        self.columns = [self.layout.inputs, *(block.layer.units for block in self.layout.blocks)]
        self.is_matrix = view.notation == "matrix"
        self._is_by_layer = self.is_matrix and not view.is_whole
        self.parameter = self.layout.parameter(self.step.place) if self.step.kind in PARAMETER_KINDS else None
        # The delta rule needs neither signals nor gradients.
        self.goes_back = not view.is_forward_only and (not is_first_lesson(view) or self.is_matrix)
        self.fans = self._fans()

    @property
    def data_row(self) -> int:
        """The row whose values are on show, from 0."""
        if self.phase is Phase.START:
            return self.view.shown_row
        return int(self.view.update.rows[self.view.place_in_batch])

    @property
    def layer_in_hand(self) -> int:
        is_of_a_layer = self.step.kind in (*UNIT_KINDS, *PARAMETER_KINDS)
        return self.step.layer if is_of_a_layer else len(self.layout.blocks) - 1

    @cached_property
    def _row(self) -> Row:
        return Explainer(self.view.update).again if self.phase is Phase.AGAIN else self.view.row

    def input(self, place: int) -> float:
        if self.phase is Phase.START:
            return float(scenario_after(self.view.timeline, 0).data.x[self.data_row, place])
        return self._row.source(0, place).value

    def value(self, kind: str, layer: int, place: int) -> float | None:
        """A unit's net, out, target, error or signal. None until it has been computed."""
        if self.phase is Phase.START:
            targets = scenario_after(self.view.timeline, 0).data.targets
            return float(targets[self.data_row, place]) if kind == "target" else None
        if kind != "target" and not self._knows(kind, layer, place):
            return None
        value = self._row.value(kind, layer, place).value
        # Matrix notation sends back δ = ∂L/∂z, which is minus the signal.
        return -value if kind == "signal" and self.is_matrix else value

    def _knows(self, kind: str, layer: int, place: int) -> bool:
        if self.phase is Phase.AGAIN:
            return kind != "signal" and self.view.knows("again", layer, place)
        return self.view.knows(kind, layer, place)

    def weight(self, parameter: Parameter) -> float:
        if self.phase is Phase.START:
            edited = parameters_set_after(self.view.timeline, 0)
            return edited.get(parameter, self.view.update.start_value(parameter))
        if self.phase is Phase.AGAIN:
            return float(self.view.update[parameter.name])
        return self.view.update.start_value(parameter)

    def gradient(self, parameter: Parameter) -> float | None:
        if not self.goes_back or self.phase is Phase.AGAIN:
            return None
        is_known = self.view.knows("grad", parameter.layer, parameter.number)
        return self.view.update.own("grad", parameter) if is_known else None

    def new_weight(self, parameter: Parameter) -> float | None:
        if self.phase is Phase.AGAIN or self.view.is_forward_only or not self.view.has_moved(parameter):
            return None
        return float(self.view.update[parameter.name])

    def _fans(self) -> dict[int, Fan]:
        kind, layer, place, _ = self.step
        is_hidden = layer < len(self.layout.blocks) - 1
        if self._is_by_layer and (self.parameter or kind in ("net", "out", "again")):
            return {layer: Fan(None, None)}
        if kind in ("net", "again"):
            return {layer: Fan(None, place)}
        if kind == "signal" and is_hidden:
            return {layer + 1: Fan(None if self._is_by_layer else place, None, is_backward=True)}
        fans = {}
        if self.parameter and not self.parameter.is_bias:
            fans[layer] = Fan(self.parameter.source, self.parameter.unit)
        # A hidden weight's gradient is a sum over the paths from its unit to the layer above.
        is_of_one_row = kind == "share" or (kind == "grad" and len(self.view.update.rows) == 1)
        if self.parameter and is_of_one_row and is_hidden:
            fans[layer + 1] = Fan(self.parameter.unit, None, is_backward=True)
        return fans

    def lights_parameter(self, parameter: Parameter) -> bool:
        fan = self.fans.get(parameter.layer)
        if parameter.source is not None:
            return fan is not None and fan.holds(parameter.source, parameter.unit or 0)
        return parameter == self.parameter

    def lights_bias(self, layer: int, place: int) -> bool:
        """Where it enters this unit: a shared bias enters several."""
        fan = self.fans.get(layer)
        is_in_the_sum = fan and fan.source is None and not fan.is_backward and fan.unit in (None, place)
        return bool(is_in_the_sum) or self.layout.bias(layer, place) == self.parameter

    def lights_unit(self, layer: int, place: int) -> bool:
        if self.step.kind not in UNIT_KINDS or self.step.layer != layer:
            return False
        return self._is_by_layer or self.step.place == place

    def is_result(self, kind: str, layer: int, place: int) -> bool:
        """Whether the present calculation gives this value."""
        if self.view.is_whole or not self.lights_unit(layer, place):
            return False
        if self.step.kind == "again" or (self._is_by_layer and self.step.kind == "out"):
            return kind in ("net", "out")
        return kind == self.step.kind

    def is_operand(self, kind: str, column: int, place: int) -> bool:
        """Whether this output or signal travels along a lit path."""
        if kind == "out":
            fan = self.fans.get(column)
            return fan is not None and not fan.is_backward and fan.source in (None, place)
        fan = self.fans.get(column - 1)
        is_used = fan is not None and (fan.is_backward or self.step.kind in ("grad", "share"))
        return kind == "signal" and is_used and fan is not None and fan.unit in (None, place)

    def place_in_hand(self, column: int) -> int:
        """The unit or input that must stay in view where a column is too long."""
        if self.step.kind in UNIT_KINDS and self.step.layer == column - 1:
            return self.step.place
        if self.parameter and self.parameter.layer == column - 1:
            return self.parameter.unit or 0
        if self.parameter and self.parameter.layer == column:
            return self.parameter.source or 0
        return 0
