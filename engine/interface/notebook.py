"""What an update shows at the end of a notebook's cell. It stays short, however large the network."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.errors import counted
from ..common.numbers import brief
from ..explain import document
from ..explain.steps import Steps
from ..run.update import Update

MOST_SHOWN_WHOLE = 60  # calculations; Mazur's network has 40
MOST_PARAMETERS_SHOWN_WHOLE = 60
MOST_CALCULATIONS = 400  # in a solution that was asked for
MOST_LAYERS = 12


def as_code(text: str) -> str:
    """Markdown that shows any text as it stands."""
    return "\n".join(f"    {line}" for line in text.splitlines())


@dataclass(frozen=True)
class Solution:
    """An update worked out: text when printed, and LaTeX in a notebook."""

    update: Update
    most: int | None

    def __str__(self) -> str:
        return "\n".join(document.worked_solution(self.update, "text", self.most))

    def _repr_markdown_(self) -> str:
        return "\n".join(document.worked_solution(self.update, "markdown", self.most))


def worked_solution(update: Update, most: int | None = MOST_CALCULATIONS) -> Solution:
    """The first `most` calculations of an update, or with None all of them."""
    return Solution(update, most)


def display_of(update: Update) -> str:
    is_small = update.layout.parameter_count <= MOST_PARAMETERS_SHOWN_WHOLE
    if is_small and len(Steps(update)) <= MOST_SHOWN_WHOLE:
        return Solution(update, None)._repr_markdown_()
    return "\n".join(_overview(update))


@np.errstate(all="ignore")  # the update may have overflowed
def _overview(update: Update) -> list[str]:
    title = document.markdown_text(document.title_of(update))
    lines = [f"**{title}**", ""]
    if update.number:
        losses = f"The loss goes from {brief(update['loss'])} to {brief(update['loss_after'])}."
        lines += [f"Epoch {update['epoch']:,}, on {counted(len(update.rows), 'row')}. {losses}", ""]
    lines += _layer_table(update)
    if update.number:
        lines += ["", f"`worked_solution(update)` works through its {len(Steps(update)):,} calculations."]
    return lines


def _layer_table(update: Update) -> Iterator[str]:
    yield "| Layer | Units × inputs | Activation | Largest parameter | Largest step |"
    yield "|---|---|---|---|---|"
    blocks = update.layout.blocks
    for number, block in enumerate(blocks[:MOST_LAYERS], 1):
        after = block.matrix(update.section("weight"))
        steps = after - block.matrix(update.weights_before)
        sizes = " | ".join(brief(float(np.abs(each).max())) for each in (after, steps))
        yield f"| {number} | {block.units:,} × {len(block.sources):,} | {block.layer.activation} | {sizes} |"
    if len(blocks) > MOST_LAYERS:
        yield f"| … {len(blocks) - MOST_LAYERS:,} more | | | | |"


# An update cannot import this itself, as the explanations are built on updates.
Update.in_a_notebook = staticmethod(display_of)
