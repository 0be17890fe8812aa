"""The words under a landscape: what it is of, and what must not be read into it."""

from deltastep.engine.common.numbers import brief
from deltastep.engine.facade import has_penalty, held_values, moves_others

from ..render.drawing import Line, paragraph
from ..view.scenes import Scene
from ..view.view import View

MOST_NAMED = 3  # of the parameters that a slice holds
HELD_DIGITS = 3


def title(view: View, names: list[str]) -> str:
    height = "Loss + penalty" if has_penalty(view.update.scenario) else "Loss"
    kind = ", a slice" if view.layout.parameter_count > len(names) else ""
    return f"{height} over {' and '.join(names)}{kind}"


def notes(view: View, scene: Scene, has_shadows: bool, width: int, height: int) -> list[Line]:
    """The fullest wording that fits."""
    full = _sentences(view, scene, has_shadows, is_short=False)
    if not full:
        return []
    short = _sentences(view, scene, has_shadows, is_short=True)
    wordings = [full[:count] + short[count:] for count in range(len(full), -1, -1)]
    for sentences in wordings:
        lines = paragraph(" ".join(sentences), width)
        if len(lines) <= height:
            return lines
    return [*lines[: height - 1], [span for line in lines[height - 1 :] for span in line]]


def _sentences(view: View, scene: Scene, has_shadows: bool, is_short: bool) -> list[str]:
    """The most needed first."""
    found = scene.landscape
    scenario = scene.scenario
    rows = len(scenario.data)
    pairs = []  # in full, and in short
    if view.layout.parameter_count > len(found.parameters):
        pairs.append(_held(view, scene))
    if has_shadows and moves_others(view.scenario, found.parameters):
        pairs.append(("Dotted: only the path's shadow, as those moved too.", "Dotted: a shadow."))
    elif has_shadows:
        pairs.append(("Dotted: a shadow, as that path had another landscape.", "Dotted: a shadow."))
    if found.rows < rows:
        sample = f"{found.rows:,} of {rows:,} rows"
        pairs.append((f"The loss is estimated from {sample}.", f"From {sample}."))
    if absent := len(view.runs) - len(scene.tracks):
        pairs.append((f"Runs of another shape are left out: {absent}.", f"{absent} left out."))
    if view.layout.is_perceptron:
        pairs.append(("The perceptron rule follows no slope.", "It has no slope."))
    elif scenario.batch < rows:
        seen = f"A step sees {scenario.batch:,} of {rows:,} rows"
        pairs.append((f"{seen}, so it may climb.", ""))
    return [short if is_short else full for full, short in pairs]


def _held(view: View, scene: Scene) -> tuple[str, str]:
    found = scene.landscape
    layout = view.layout
    count = layout.parameter_count - len(found.parameters)
    when = f"update {scene.last:,}" if scene.last else "the start"
    if count > MOST_NAMED:
        return f"The other {count:,} parameters are held as at {when}.", f"{count:,} held as at {when}."
    digits = min(view.digits, HELD_DIGITS)
    held = held_values(found, layout)
    values = ", ".join(f"{name} = {brief(value, digits)}" for name, value in held.items())
    return f"Held at {values}.", f"At {values.replace(' = ', '=')}."
