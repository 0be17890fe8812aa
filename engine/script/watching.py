"""Lets a script run until enough of its training has been seen, and then stops it."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import InputError, Problem
from .process import Ending, Process, pythons_for
from .recognition.recognising import Recognised, recognise
from .recognition.training import SeenTraining
from .tape import Tape

PATIENCE = 20.0  # seconds until the first update
ENOUGH_UPDATES = 20
FEWEST_UPDATES = 3  # momentum, and a gradient that is not reset, show from the second on
# Once it trains, a script is watched for so long, or for so many operations, unless it has shown too little.
SECONDS_OF_TRAINING = 1.0
SECONDS_FOR_AN_EPOCH = 4.0
SECONDS_FOR_THE_FEWEST = 10.0
LONG_TAPE = 30_000
LONGEST_TAPE = 300_000
MOST_BYTES = 1_500_000_000
_GROWTH = 2  # each stretch is so many times the tape so far, so that reading it again costs little
_BUSY = 1000  # operations at one place, on a tape that had no update


@dataclass(frozen=True)
class Script:
    path: Path
    arguments: Sequence[str] = ()
    python: str | None = None
    answers: bytes = b""  # its standard input
    patience: float = PATIENCE


@dataclass(frozen=True)
class Watched:
    script: Script
    python: str
    tape: Tape
    recognised: Recognised
    ending: Ending
    last_words: str  # on its error stream


@contextmanager
def watched(
    script: Script, has_all_rows: Callable[[SeenTraining], bool] | None, progress: Callable[[str], object]
) -> Iterator[Watched]:
    """The script cleans up while the caller judges it. With `has_all_rows` it may run for a whole epoch."""
    if not script.path.is_file():
        raise InputError(Problem("There is no such file.", str(script.path)))
    pythons = [script.python] if script.python else pythons_for(script.path)
    # If none has all the imports, the first one runs it anyway, and the script says what is missing.
    attempts = [(python, True) for python in pythons if len(pythons) > 1] + [(pythons[0], False)]
    for python, needs_imports in attempts:
        process = Process(python, script.path, script.arguments, script.answers, needs_imports)
        try:
            progress(f"Running {script.path.name}")
            recognised, is_final = _follow(process, script.patience, has_all_rows)
            ending = process.stop()
            has_not_begun = ending.how == "missing" or (ending.how == "died" and not process.tape.sources)
            if not (needs_imports and has_not_begun):
                if not is_final:
                    latest = recognise(process.tape, ending.how == "finished")
                    recognised = latest if latest.passes or latest.trainings else recognised
                yield Watched(script, python, process.tape, recognised, ending, process.last_words())
                return
        finally:
            process.close()


def _follow(
    process: Process, patience: float, has_all_rows: Callable[[SeenTraining], bool] | None
) -> tuple[Recognised, bool]:
    """Also whether that is final. If not, it is what a tape held that was started afresh."""
    tape = process.tape
    deadline = time.monotonic() + patience
    training_since = None
    read_length = 0
    read_at = 0.0
    forgotten = Recognised([])
    while process.receive(deadline - time.monotonic()) and not process.ending:
        now = time.monotonic()
        is_full = len(tape.operations) >= LONGEST_TAPE or tape.bytes > MOST_BYTES
        is_due = len(tape.operations) >= _GROWTH * read_length or now > read_at
        if not (is_full or is_due):
            process.go_on(max(read_length, 1))
            continue
        recognised = recognise(tape, has_ended=False)
        read_length = len(tape.operations)
        read_at = time.monotonic() + _GROWTH * (time.monotonic() - now)
        if recognised.trainings:
            if training_since is None:
                training_since = now
                deadline = now + SECONDS_FOR_THE_FEWEST
            seconds = time.monotonic() - training_since
            if is_full or _has_enough(recognised.trainings[0], tape, seconds, has_all_rows):
                return recognised, True
        elif recognised.is_trained:
            return recognised, True
        elif is_full:
            # Perhaps it is preparing its data, or testing the untrained network.
            forgotten = recognised if recognised.passes else forgotten
            counts = Counter(each.place.number for each in tape.operations)
            process.go_on(_BUSY, [place for place, count in counts.items() if count >= _BUSY], forget=True)
            read_length = 0
            continue
        process.go_on(max(min(_GROWTH * read_length, LONGEST_TAPE - read_length), _BUSY))
    return forgotten, False


def _has_enough(
    training: SeenTraining, tape: Tape, seconds: float, has_all_rows: Callable[[SeenTraining], bool] | None
) -> bool:
    start, end = training.span
    is_over = len(tape.operations) - end > max(end - start, LONG_TAPE)
    if is_over:
        return True
    if has_all_rows and not has_all_rows(training) and seconds < SECONDS_FOR_AN_EPOCH:
        return False
    is_long = end - start > LONG_TAPE or seconds > SECONDS_OF_TRAINING
    return training.moves >= (FEWEST_UPDATES if is_long else ENOUGH_UPDATES)
