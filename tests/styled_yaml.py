"""Writes a tree as YAML in a random style. The same seed gives the same style, whatever the numbers are."""

import json
import random

ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


class Style:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.is_json = rng.random() < 0.15
        self.step = rng.choice(["  ", "    ", "   ", "\t"])
        self.margin = rng.choice(["", "", "  "])
        self.newline = rng.choice(["\n", "\n", "\r\n"])
        self.encoding = rng.choice(ENCODINGS)
        self.flow_share = rng.choice([0.1, 0.4, 0.8])
        self.comments = 0

    def encoded(self, tree):
        rng = self.rng
        if self.is_json:
            text = json.dumps(tree, indent=rng.choice([None, 2, "\t"])) + rng.choice(["", "\n"])
        else:
            head = rng.choice(["", "---\n", "# before, café\n---\n", "%YAML 1.1\n---\n"])
            is_flow = rng.random() < 0.1
            body = self.flow(tree, "") + "\n" if is_flow else self.block(tree, self.margin)
            text = head + body + rng.choice(["", "...\n", "---", "# the end", "\n\n"])
            if rng.random() < 0.2:
                text = text.rstrip("\n")
        return text.replace("\n", self.newline).encode(self.encoding)

    def comment(self, chance=0.2):
        self.comments += 1
        return f"  # note {self.comments}: [it's, {{é" if self.rng.random() < chance else ""

    def scalar(self, value):
        return self.rng.choice(["{}", "{}", "{}", "'{}'", '"{}"']).format(value)

    def flow(self, tree, indent):
        if not isinstance(tree, dict | list):
            return self.scalar(tree)
        if isinstance(tree, dict):
            parts = [f"{key}: {self.flow(value, indent)}" for key, value in tree.items()]
        else:
            parts = [self.flow(value, indent) for value in tree]
        opening, closing = "{}" if isinstance(tree, dict) else "[]"
        if self.rng.random() < 0.2:
            lines = [f"{indent}    {part},{self.comment()}\n" for part in parts]
            return f"{opening}\n{''.join(lines)}{indent}  {closing}"
        pad = self.rng.choice(["", "", " "])
        return opening + pad + ", ".join(parts) + pad + closing

    def block(self, tree, indent):
        rng = self.rng
        text = ""
        is_mapping = isinstance(tree, dict)
        for key, value in tree.items() if is_mapping else enumerate(tree):
            if (text or indent == self.margin) and (comment := self.comment()):
                text += f"\n{indent}{comment.strip()}\n"
            lead = f"{indent}{key}:" if is_mapping else f"{indent}-"
            if not isinstance(value, dict | list) or rng.random() < self.flow_share:
                text += f"{lead} {self.flow(value, indent)}{self.comment()}\n"
            elif not is_mapping and rng.random() < 0.7:
                text += f"{lead} {self.block(value, indent + '  ').lstrip()}"
            else:
                is_flush = is_mapping and isinstance(value, list) and rng.random() < 0.3
                inner = indent if is_flush else indent + self.step
                text += f"{lead}{self.comment()}\n{self.block(value, inner)}"
        return text
