"""`why`: whether its first advice mends scenarios that were broken at random"""

from deltastep.engine import Timeline, load
from deltastep.engine.diagnose import diagnose

from .tools import report

BROKEN_SEEDS = range(50_000, 50_240)
WORKING_SEEDS = range(60_000, 60_060)


def run(_) -> None:
    from breaking import HELD_BACK, broken, end_of, follow, working

    followed = [follow(broken(HELD_BACK, seed)[0]) for seed in BROKEN_SEEDS]
    for what, count, goal in (
        ("the first advice at least halves the error", sum(each.is_halved for each in followed), "9 in 10"),
        ("  and leaves under 5% of the variance", sum(each.works_again for each in followed), ""),
        ("every quoted outcome equals the rerun", sum(each.is_as_quoted for each in followed), "all"),
    ):
        report(what, f"{count} of {len(followed)}", goal)

    learned = improved = 0
    for seed in WORKING_SEEDS:
        spec = working(HELD_BACK, seed)
        first = diagnose(Timeline(load(spec)))[0]
        learned += first.id == "learned"
        improved += end_of(spec, first.settings).mse < end_of(spec).mse
    report("working scenarios that are told they have learned", f"{learned} of {len(WORKING_SEEDS)}")
    report("  given a change that lowers their error further", str(improved))
    report("  told anything else", str(len(WORKING_SEEDS) - learned - improved), "none")
