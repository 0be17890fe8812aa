"""New values as text, in the manner of the file that they go into."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ...common.errors import InputError
from ...common.numbers import typed
from ..reading.tree import LARGEST, Array

INDENT = "  "
_JSON_WORD = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false")
_PLAIN = re.compile(r"-?[\w.]([\w.+\-*/^()<>=! ]*[\w.)])?")  # safe both in and out of brackets


def is_table(value: Any) -> bool:
    """Rows, layers and edits read best with a line each."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


@dataclass(frozen=True)
class Spelling:
    is_json: bool = False
    is_unicode: bool = True  # whether the file's encoding holds every character

    def inline(self, value: Any) -> str:
        if value is None:
            return "null"
        if isinstance(value, Array):
            if value.values.size > LARGEST:
                raise InputError("An array is too large to be written inside a scenario file.")
            return self.inline(value.values.tolist())
        if isinstance(value, dict):
            return "{" + ", ".join(self.pair(key, item) for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.inline, value)) + "]"
        text = typed(value) if isinstance(value, float) else value
        return text if _JSON_WORD.fullmatch(text) else self.word(text)

    def pair(self, key: str, value: Any) -> str:
        return f"{self.word(key)}: {self.inline(value)}"

    def word(self, text: str) -> str:
        is_plain = _PLAIN.fullmatch(text) and text != "null"
        can_be_encoded = self.is_unicode or text.isascii()
        if is_plain and can_be_encoded and not self.is_json:
            return text
        return json.dumps(text, ensure_ascii=not self.is_unicode)

    def item_lines(self, items: list[Any]) -> list[str]:
        return [f"- {self.inline(item)}" for item in items]

    def pair_lines(self, key: str, value: Any) -> list[str]:
        if is_table(value):
            return [f"{self.word(key)}:", *(INDENT + line for line in self.item_lines(value))]
        return [self.pair(key, value)]
