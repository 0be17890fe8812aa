"""A line that is being typed."""

from deltastep.engine.facade import printable

LONGEST = 500  # characters


class TypingLine:
    def __init__(self) -> None:
        self.text = ""
        self.caret = 0

    def clear(self) -> None:
        self.text = ""
        self.caret = 0

    def insert(self, text: str) -> None:
        added = printable(" ".join(text.splitlines()))[: LONGEST - len(self.text)]
        self.text = self.text[: self.caret] + added + self.text[self.caret :]
        self.caret += len(added)

    def press(self, key: str, character: str | None) -> None:
        moves = {"left": self.caret - 1, "right": self.caret + 1, "home": 0, "end": len(self.text)}
        if key in moves:
            self.caret = min(max(moves[key], 0), len(self.text))
        elif key == "backspace":
            if self.caret:
                self.caret -= 1
                self._delete()
        elif key == "delete":
            self._delete()
        elif character and character.isprintable():
            self.insert(character)

    def _delete(self) -> None:
        self.text = self.text[: self.caret] + self.text[self.caret + 1 :]
