"""Which parameters stand in the formula that the Why pane shows."""

from deltastep.engine.facade import PARAMETER_KINDS, Layout, Step, shown_of

from ..view.view import View

FORWARD_KINDS = ("net", "again")

# Parameters' numbers, those that the formula names first. There may be millions, so they are ranges.
Used = list[range]


def parameters_in_use(view: View) -> Used:
    layout = view.layout
    unit = view.selection.unit
    step = view.step
    if not view.update.number:
        return []
    if step is None and unit:
        step = Step("net", unit.layer, unit.place)
    elif step is None:  # the selected parameter has a mark of its own
        return []
    return (
        _by_layer(layout, step)
        if view.notation == "matrix"
        else _by_unit(layout, step, len(view.update.rows) > 1)
    )


def _by_layer(layout: Layout, step: Step) -> Used:
    if step.kind in (*FORWARD_KINDS, "out", *PARAMETER_KINDS):
        return [layout.blocks[step.layer].parameters]
    if step.kind == "signal" and step.layer + 1 < len(layout.blocks):
        above = layout.blocks[step.layer + 1]
        return [above.parameters[: above.weights]]
    return []


def _by_unit(layout: Layout, step: Step, is_batch: bool) -> Used:
    block = layout.blocks[step.layer]
    if step.kind in FORWARD_KINDS:
        count = len(block.sources)
        weights = block.parameters[step.place * count : (step.place + 1) * count]
        bias = layout.bias(step.layer, step.place)
        named = len(shown_of(count))  # a long sum names only its first weights, and its bias
        biases = [range(bias.number, bias.number + 1)] if bias else []
        return [weights[:named], *biases, weights[named:]]
    if step.kind == "signal":
        return _leaving(layout, step.layer, step.place)
    if step.kind not in PARAMETER_KINDS:
        return []
    own = range(step.place, step.place + 1)
    unit = layout.parameter(step.place).unit
    if step.kind == "grad" and unit is not None and not is_batch:
        return [own, *_leaving(layout, step.layer, unit)]
    return [own]


def _leaving(layout: Layout, layer: int, unit: int) -> Used:
    """The weights by which a signal comes back to this unit."""
    if layer + 1 == len(layout.blocks):
        return []
    above = layout.blocks[layer + 1]
    return [above.parameters[unit : above.weights : len(above.sources)]]
