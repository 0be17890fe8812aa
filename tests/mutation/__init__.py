"""A yardstick for `deltastep check`, made without regard to its catalogue of mistakes.

python -m tests.mutation --help
"""

from .mutants import mutants
from .scoring import gap_from_timeline, judge, score_correct, score_mutants, score_not_done
from .work import correct_by_hand, correct_programs, work_not_done

__all__ = [
    "correct_by_hand",
    "correct_programs",
    "gap_from_timeline",
    "judge",
    "mutants",
    "score_correct",
    "score_mutants",
    "score_not_done",
    "work_not_done",
]
