"""Builds the layers from a checked file, and finds the settings that do not fit together."""

from functools import partial

from ...kernel.activations import ACTIVATIONS
from ...model.parts import Layer, Start, Uniform
from .npy import ArrayFiles
from .schema import LayerSpec, ScenarioSpec
from .starts import Fault, doubt_square_files, start_of
from .validation import Report

MOST_PARAMETERS = 1_000_000


def layers_of(spec: ScenarioSpec, inputs: int, files: ArrayFiles, report: Report) -> tuple[Layer, ...]:
    sizes = [inputs, *(layer.unit_count for layer in spec.layers)]
    total = sum(sizes[index] * layer.unit_count + layer.bias_count for index, layer in enumerate(spec.layers))
    if total > MOST_PARAMETERS:
        report.add(["layers"], f"The network has {total:,} parameters, and the limit is {MOST_PARAMETERS:,}.")
        report.stop_if_any()
    layers = []
    for index, layer in enumerate(spec.layers):
        fault = partial(_fault, report, index)
        _check_settings(spec, index, fault)
        layers.append(
            Layer(
                units=_unit_names(spec, index, hidden_before=sum(sizes[1 : index + 1])),
                activation=layer.activation,
                weights=_weights(layer, sizes[index], len(spec.layers) == 1, files, fault),
                bias=_bias(layer, files, fault),
                threshold=layer.threshold is not None,
                shared_bias=layer.shared_bias,
                fires_at_zero=layer.at_zero == "fire",
                gain=layer.gain,
            )
        )
    doubt_square_files(spec.layers, sizes, files, report)
    return tuple(layers)


def _fault(report: Report, layer: int, key: str, cause: str, *deeper: int) -> None:
    report.add(["layers", layer, key, *deeper], cause)


def _check_settings(spec: ScenarioSpec, index: int, fault: Fault) -> None:
    layer = spec.layers[index]
    function = ACTIVATIONS[layer.activation]
    is_last = index == len(spec.layers) - 1
    if function.sums_to_one and not (is_last and layer.unit_count > 1):
        fault("activation", f"{layer.activation} is for a last layer of two or more units.")
    if function.is_threshold and len(spec.layers) > 1 and spec.train.rate:
        cause = f"{layer.activation} has no slope to learn through, so it needs a single layer"
        fault("activation", f"{cause}, or train.rate: 0 to run forward only.")
    if function.is_threshold and layer.gain != 1:
        fault("gain", f"A gain changes nothing for {layer.activation}.")
    if layer.threshold is not None and layer.bias is not None:
        fault("threshold", "A layer has a bias or a threshold, not both.")
    if layer.shared_bias and layer.bias == "none":
        fault("shared_bias", "There is no bias to share.")


def _unit_names(spec: ScenarioSpec, index: int, hidden_before: int) -> tuple[str, ...]:
    """Unless they are given, outputs count from o1, and hidden units from h1 through all the layers."""
    units = spec.layers[index].units
    if isinstance(units, list):
        return tuple(units)
    if index == len(spec.layers) - 1:
        return tuple(f"o{place + 1}" for place in range(units))
    return tuple(f"h{hidden_before + place + 1}" for place in range(units))


def _weights(layer: LayerSpec, inputs: int, is_alone: bool, files: ArrayFiles, fault: Fault) -> Start:
    if layer.weights is None:
        return 0.0 if is_alone else Uniform.glorot(inputs, layer.unit_count)
    return start_of(layer.weights, (layer.unit_count, inputs), files, partial(fault, "weights"))


def _bias(layer: LayerSpec, files: ArrayFiles, fault: Fault) -> Start | None:
    """Or the threshold."""
    key = "bias" if layer.threshold is None else "threshold"
    given = getattr(layer, key)
    if given == "none":
        return None
    count = 1 if layer.shared_bias else layer.unit_count
    return start_of(given or 0.0, (count,), files, partial(fault, key))
