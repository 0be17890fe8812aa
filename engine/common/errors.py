"""What the user is told about bad input."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

MOST_SHOWN = 20
LONGEST_QUOTE = 60  # characters, so that a message stays a line or two

# Finding the nearest word is slow, so both the word and the list are cut short.
_LONGEST_COMPARED = 100
_MOST_COMPARED = 5000
_MOST_CHOICES = 12
_CLOSE_LIKENESS = 0.6  # where all choices can be listed, a list helps more than a far guess
_LOOSE_LIKENESS = 0.4


@dataclass(frozen=True)
class Problem:
    cause: str
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


class InputError(ValueError):
    """Input that cannot be used. It holds every problem found, each with its place."""

    def __init__(self, *problems: Problem | str) -> None:
        found = (Problem(problem) if isinstance(problem, str) else problem for problem in problems)
        self.problems = tuple(dict.fromkeys(found))
        lines = [str(problem) for problem in self.problems[:MOST_SHOWN]]
        if len(self.problems) > MOST_SHOWN:
            lines.append(f"… and {len(self.problems) - MOST_SHOWN:,} more")
        super().__init__("\n".join(lines))


def excerpt(text: object) -> str:
    """The user's text inside a message: short, on one line, and unable to drive a terminal."""
    start = str(text)[: LONGEST_QUOTE + 1]
    shown = "".join(letter if letter.isprintable() else " " for letter in start)
    return shown[: LONGEST_QUOTE - 1] + "…" if len(shown) > LONGEST_QUOTE else shown


def quoted(text: object) -> str:
    return f"'{excerpt(text)}'"


def cannot(action: str, error: OSError | ValueError) -> str:
    """'Cannot read it: Permission denied.' A path that no system allows raises ValueError."""
    return f"Cannot {action}: {getattr(error, 'strerror', error)}."


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists a few where none is near."""
    by_lower = {name.lower(): name for name in islice(known, _MOST_COMPARED)}
    likeness = _CLOSE_LIKENESS if len(by_lower) <= _MOST_CHOICES else _LOOSE_LIKENESS
    near = get_close_matches(word.lower()[:_LONGEST_COMPARED], by_lower, n=1, cutoff=likeness)
    if near:
        return f"Did you mean {quoted(by_lower[near[0]])}?"
    return f"Choose from {listed(list(by_lower.values()), 'or', _MOST_CHOICES)}." if by_lower else ""


def listed(words: Iterable[object], last: str = "and", most: int = 8) -> str:
    """'a, b and c'."""
    items = [str(word) for word in words]
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    if count != 1:
        noun += "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}"
