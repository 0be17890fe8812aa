"""What is worth a remark, though it makes no step wrong."""

import numpy as np

from ..tape import RESULT, Operation
from .findings import Finding


def other_loss_at(finding: Finding) -> Operation | None:
    """Where the script measures a loss whose gradient it does not follow."""
    comparison = finding.comparisons[0]
    scenario = finding.rule.scenario
    if not scenario.layers[-1].function.takes_cross_entropy:
        return None
    outs = comparison.right("out")[-1]
    squares = (comparison.update.targets - outs) ** 2
    terms = squares if scenario.train.objective.is_cross_entropy else np.log(outs)
    wanted = float(terms.flat[np.abs(terms).argmax()])
    for operation in comparison.update.operations:
        if operation.name in ("call", "pow") and np.isclose(operation.values[RESULT], wanted, atol=0).any():
            return operation
    return None


def has_targets_out_of_range(finding: Finding) -> bool:
    function = finding.rule.scenario.layers[-1].function
    targets = np.vstack([each.update.targets for each in finding.comparisons])
    return bool(targets.min() < function.low or targets.max() > function.high)
