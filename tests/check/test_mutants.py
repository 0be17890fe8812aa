"""A quick, seeded part of what `make bench` measures."""

from mutation import (
    correct_by_hand,
    correct_programs,
    gap_from_timeline,
    mutants,
    score_correct,
    score_mutants,
    score_not_done,
    work_not_done,
)


def test_the_trainers_are_right_until_they_are_mutated():
    assert max(gap_from_timeline(5, trainer) for trainer in ("tuning", "held_back")) < 1e-10


def test_no_mutant_agrees_and_nine_in_ten_are_placed():
    counts = score_mutants(mutants(30)).counts
    assert (counts["agrees"], counts["error"]) == (0, 0)
    assert counts["headline"] >= 27


def test_correct_work_is_never_called_wrong():
    assert score_correct(correct_programs(15)).misses == []
    assert score_correct(correct_by_hand(40)).misses == []


def test_rounded_terms_may_miss_a_sum_that_happens_to_be_short():
    assert score_correct(correct_by_hand(1, 20258)).misses == []


def test_float32_may_part_from_a_calm_run_that_turns_unstable():
    assert score_correct(correct_programs(1, "held_back", 20180)).misses == []


def test_work_that_was_not_done_never_agrees():
    assert score_not_done(work_not_done(45)).misses == []
