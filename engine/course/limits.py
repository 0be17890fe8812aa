"""How large a problem may be. More neither fits on a small screen nor gets worked by hand."""

from ..common.errors import InputError
from ..model.scenario import Scenario

MOST_PARAMETERS = 40
MOST_ROWS = 8  # in one update


def refuse_if_too_large(scenario: Scenario, advice: str = "") -> None:
    parameters = scenario.layout.parameter_count
    too_much = "is too much to work by hand: a problem may have at most"
    if parameters > MOST_PARAMETERS:
        raise InputError(
            f"A network of {parameters:,} parameters {too_much} {MOST_PARAMETERS}. {advice}".strip()
        )
    if scenario.batch > MOST_ROWS:
        advice = advice or "Try --set train.batch=2."
        raise InputError(f"A batch of {scenario.batch:,} rows {too_much} {MOST_ROWS}. {advice}")
