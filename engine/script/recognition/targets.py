"""Finds a forward pass's output activation and its targets: what the outputs are set against."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...common.arrays import Floats
from ...kernel.activations import ACTIVATIONS
from ..tape import Operation, Place
from .passes import Output, Passes, is_alike, outputs_for
from .slips import OF_A_BATCH
from .streams import COMPARISONS, Answers, Stream, may_begin_with, orientations, streams_after, targets_in
from .thresholds import threshold_answers

_MOST_ROWS_LOST = 0.9
_MOST_LINES = 10  # outputs that each have their own


def answers_for(passes: Passes, places: dict[Place, list[Operation]], gains: list[float]) -> list[Answers]:
    """Every way in which the outputs meet targets, the likeliest first."""
    last_layers = [layers[-1] for layers in passes.layers]
    has_one_row = (
        len({layers[0].inputs[:2].tobytes() for layers in passes.layers}) == len(last_layers[0].inputs) == 1
    )
    streams = list(streams_after(places, last_layers[0].first.at, has_one_row))
    found: list[Answers] = []
    nets: dict[int, Floats] = {}
    for addends in range(len(last_layers[0].addends) + 1):
        whole = [layer for layer in last_layers if len(layer.addends) >= addends]
        nets[addends] = np.vstack([layer.net(addends) for layer in whole])
    for output in outputs_for(last_layers[0], gains):
        found += _answers(output, [nets[output.addends]], streams)
    if not found and 1 < last_layers[0].weights.shape[1] <= _MOST_LINES:
        for output in outputs_for(last_layers[0], gains):
            found += _unit_by_unit(output, nets[output.addends], streams)
    if not found and min(last_layers[0].products.shape) > 1:
        for addends, slip in product(nets, OF_A_BATCH):
            by_pass = [layer.net(addends) for layer in last_layers if len(layer.addends) >= addends]
            found += _answers(Output(addends, slip.activation, slip=slip), by_pass, streams)
    for addends in reversed(nets):
        found += threshold_answers(addends, nets[addends], streams)
    most_rows = max((len(each.targets) for each in found), default=0)

    def unlikeliness(answers: Answers) -> tuple[bool, ...]:
        output = answers.output
        is_cut_short = len(answers.targets) < _MOST_ROWS_LOST * most_rows
        changes_nothing = np.array_equal(answers.outs, nets[output.addends][: len(answers.outs)])
        is_needless = changes_nothing and output.activation != "linear"
        is_threshold = ACTIVATIONS[output.activation].is_threshold
        # On small whole numbers a ReLU passes for a threshold, and far from 0 so does a sigmoid.
        is_out_of_place = is_threshold != bool(np.isin(answers.outs, (-1, 0, 1)).all())
        is_indirect = answers.operation.name != "sub"
        return is_cut_short, bool(output.slip), is_out_of_place, is_indirect, is_needless, is_threshold

    return sorted(found, key=unlikeliness)


def _unit_by_unit(output: Output, nets: Floats, streams: list[Stream]) -> Iterator[Answers]:
    """As a book does it: each output meets its target on a line of its own."""
    first_row = output.of(nets[:1])
    if not any(each.name == "sub" and may_begin_with(each, first_row) for each in streams):
        return
    outs = output.of(nets)
    columns: list[tuple[Floats, Operation]] = []
    for unit in range(outs.shape[1]):
        column = outs[:, unit : unit + 1]
        taken = [operation.at for _, operation in columns]
        meetings = (each for each in streams if each.name == "sub" and each.operations[0].at not in taken)
        for stream in (each for each in meetings if may_begin_with(each, column)):
            targets = targets_in(stream, column, is_turned=False)
            if targets is not None and not _is_derived(targets, nets[:, unit : unit + 1], column):
                columns.append((targets, stream.operations[0]))
                break
        else:
            return
    rows = min(len(targets) for targets, _ in columns)
    yield Answers(output, outs[:rows], np.hstack([targets[:rows] for targets, _ in columns]), columns[0][1])


def _answers(output: Output, parts: list[Floats], streams: list[Stream]) -> Iterator[Answers]:
    """`parts` are the nets of all passes, in as many parts as the activation needs."""
    function = ACTIVATIONS[output.activation]
    first_row = output.of(parts[0] if output.slip in OF_A_BATCH else parts[0][:1])
    for stream in streams:
        is_fitting = stream.name == "sub" or (function.takes_cross_entropy and stream.name != "mul")
        if not is_fitting or stream.name in COMPARISONS or not may_begin_with(stream, first_row):
            continue
        nets = np.vstack(parts)
        outs = np.vstack([output.of(part) for part in parts])
        for is_turned in orientations(stream):
            targets = targets_in(stream, outs, is_turned)
            if targets is not None and not _is_derived(targets, nets, outs):
                yield Answers(output, outs[: len(targets)], targets, stream.operations[0])
                break


def _is_derived(targets: Floats, nets: Floats, outs: Floats) -> bool:
    """As in softmax's net − max(net), or in the slope out − out²."""
    rows = len(targets)
    derived = [outs[:rows], outs[:rows] ** 2, nets[:rows].max(axis=1, keepdims=True)]
    return any(is_alike(targets, np.broadcast_to(each, targets.shape)) for each in derived)
