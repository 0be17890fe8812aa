"""Measures `deltastep check` on mutants, on correct work, and on work not done."""

import argparse
import json
from pathlib import Path

from .mutants import mutants
from .running import TRAINERS
from .scoring import score_correct, score_mutants, score_not_done
from .work import correct_by_hand, correct_programs, work_not_done

SUITES = {
    "mutants": (mutants, score_mutants),
    "programs": (correct_programs, score_correct),
    "hand": (lambda count, _, first_seed: correct_by_hand(count, first_seed), score_correct),
    "not-done": (work_not_done, score_not_done),
}


def save(misses, folder, suite):
    folder.mkdir(parents=True, exist_ok=True)
    for miss in misses:
        stem = folder / f"{suite}-{miss.case.seed}"
        stem.with_suffix(".yaml").write_text(json.dumps(miss.case.scenario), encoding="utf-8")
        stem.with_suffix(".log").write_text("\n".join(miss.case.lines) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, help="default: all of them")
    parser.add_argument("--trainer", choices=TRAINERS, default="tuning")
    parser.add_argument("--seed", type=int, default=0, help="the first seed; each case takes the next")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--misses", action="store_true", help="list the misses")
    parser.add_argument("--save", type=Path, metavar="DIR", help="write each miss's scenario and log")
    options = parser.parse_args()
    if options.trainer == "held_back" and (options.misses or options.save):
        parser.error("the held-back trainer gives totals only")
    for suite in [options.suite] if options.suite else SUITES:
        cases, score_of = SUITES[suite]
        score = score_of(cases(options.count, options.trainer, options.seed))
        if options.misses:
            for miss in score.misses:
                print(miss)
        if options.save:
            save(score.misses, options.save, suite)
        print(f"{suite}\n{score}")


if __name__ == "__main__":
    main()
