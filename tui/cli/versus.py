"""`--vs`."""

from collections.abc import Sequence
from functools import reduce

from deltastep.engine.facade import Scenario, compare_setting, compared_runs, load, with_another


def with_versus(scenario: Scenario, versus: Sequence[str]) -> Scenario:
    """Raises InputError if a compared run, of these or of its own, does not fit the scenario."""
    compare = reduce(with_another, versus, scenario.compare)
    compared_runs(scenario, compare)
    return load(scenario, [compare_setting(compare)]) if versus else scenario
