"""`deltastep practice [SCENARIO]`."""

import sys
from collections.abc import Sequence

from deltastep.engine.facade import RUNGS

from ..state.practice import Practice
from .open import need_a_terminal
from .output import read_scenario


def practice(scenario: str | None, settings: Sequence[str], seed: int | None) -> None:
    if scenario:
        state = Practice.of_scenario(read_scenario(scenario, settings), seed)
    else:
        RUNGS[0].scenario(tuple(settings))  # a mistyped setting is told now
        state = Practice(seed, settings)
    need_a_terminal("Practice", "`deltastep homework`")

    from ..app.practice import PracticeApp
    from ..app.running import run_to_the_end

    sys.exit(run_to_the_end(PracticeApp(state)))
