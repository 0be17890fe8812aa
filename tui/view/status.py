"""What the bars around the panes tell of the session."""

from typing import NamedTuple


class Message(NamedTuple):
    text: str
    is_error: bool = False


class Hint(NamedTuple):
    action: str
    keys: str
    label: str


class Progress(NamedTuple):
    label: str
    share: float | None  # of one long pass over the rows
    any_key_cancels: bool


class TourStop(NamedTuple):
    """The stop of the tour that is on show."""

    number: int
    stops: int
    note: str


class Status(NamedTuple):
    message: Message | None
    file_error: str
    has_unsaved_work: bool
    is_as_written: bool  # whether the run up to here is its file's, so that the notes hold
    breakpoints: int
    speed: int | None  # updates a second, while it plays
    progress: Progress | None
    has_a_tour: bool
    stop: TourStop | None
    hints: tuple[Hint, ...]
