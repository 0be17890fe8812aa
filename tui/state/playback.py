"""Whether the run plays, and how fast."""

from dataclasses import dataclass

SPEEDS = (1, 2, 5, 10, 30, 100, 1_000, 10_000, 100_000, 1_000_000)  # updates or calculations a second
LONGEST_TICK = 0.1  # seconds; after a longer wait, play does not rush to catch up


@dataclass
class Playback:
    is_playing: bool = False
    gear: int = 1  # a place in SPEEDS
    owed: float = 0.0  # updates that are due and not yet made

    @property
    def speed(self) -> int:
        return SPEEDS[self.gear]

    def start(self, *, at_once: bool) -> None:
        self.is_playing = True
        self.owed = 1.0 if at_once else 0.0

    def pause(self) -> None:
        self.is_playing = False

    def shift(self, direction: int) -> None:
        self.gear = min(max(self.gear + direction, 0), len(SPEEDS) - 1)

    def moves_due(self, seconds: float) -> int:
        updates, self.owed = divmod(self.owed + self.speed * min(seconds, LONGEST_TICK), 1)
        return int(updates)
