"""Says why a script gets no verdict, what was recognised, and how to check it anyway."""

from textwrap import wrap

from ..checking.report import WIDTH
from ..common.errors import InputError, counted, listed
from ..files.reading.text import printable
from . import describing
from .judgement.findings import CannotTell
from .recognition.training import SeenTraining
from .tape import Line
from .watching import Watched

_FRAMEWORKS = {
    "torch": "PyTorch computes its own gradients. To step through its run, use `from_torch` in Python.",
    "tensorflow": "TensorFlow computes its own gradients, out of sight.",
    "jax": "JAX computes its own gradients, out of sight.",
}
_REASONS = {
    "skipped": "Update {update} moves nothing, though it has a gradient. It may be left out on purpose.",
    "parted_targets": (
        "Every step is right for the targets that it is given, but the same inputs meet different targets "
        "from one epoch to the next. Check that the inputs and the targets are shuffled together:"
    ),
    "other_rule": (
        "At update {update}, this line's step is not that of any optimiser that deltastep knows, "
        "though it may be sound:"
    ),
    "other_rates": "Each step goes along its right gradient, but not all at one rate. That may be meant:",
    "clipped": "At update {update}, this line's step looks clipped, and deltastep does not clip:",
    "other_loss": (
        "At update {update} the steps follow neither squared error nor cross-entropy, "
        "and no known mistake gives them. "
        "It may be a mistake, or a loss that deltastep does not know. They part at or before:"
    ),
}


def _error(*parts: str | list[str]) -> InputError:
    """A text is wrapped, and a list's lines stay as they are."""
    lines = [line for part in parts for line in (wrap(part, WIDTH) if isinstance(part, str) else part)]
    return InputError("\n".join(lines))


def _code(watched: Watched, line: Line) -> list[str]:
    return [describing.code_at(line, watched.tape)]


def cannot_tell(watched: Watched, finding: CannotTell) -> InputError:
    lines = _code(watched, finding.operation.place.line) if finding.operation else []
    if finding.reason == "other_parameters":
        said = (
            f"Cannot follow all of {_name(watched)}. "
            f"It ends in {describing.network(finding.training)}, whose "
            "steps are right. But this line trains something before that, perhaps through an activation "
            "that deltastep does not know:"
        )
        return _error(said, lines, *_remedy(None))
    reason = _REASONS[finding.reason].format(update=finding.update + 1)
    said = f"Cannot tell whether it is right. {reason}"
    return _error([describing.found(finding)], said, lines, *_remedy(finding.training))


def inexpressible(watched: Watched, error: InputError) -> InputError:
    training = watched.recognised.trainings[0]
    causes = " ".join(problem.cause for problem in error.problems)
    return _error(f"Found {describing.network(training)} in {_name(watched)}, but cannot check it. {causes}")


def no_training(watched: Watched) -> InputError:
    """No update was recognised."""
    ending = watched.ending
    passes = watched.recognised.passes
    if ending.how in ("crashed", "exited", "asked", "died"):
        return _failure(watched)
    if passes and len(passes.layers) > 1:
        return _error(*_partly(watched), *_remedy(None))
    name = _name(watched)
    hints = [hint for module, hint in _FRAMEWORKS.items() if module in watched.tape.modules]
    if ending.how == "finished":
        said = f"{name} ran to its end, and no training was seen in it."
        if not hints:
            hints = [
                "If it trains only with some arguments, give them after `--`. "
                "If it only defines the network, name the script that uses it."
            ]
        return _error(f"{said} {hints[0]}", *_remedy(None) if passes else [])
    seconds = counted(round(watched.script.patience), "second")
    advice = hints[0] if hints else "If it needs longer to get there, give `--wait SECONDS`."
    lines = _code(watched, ending.lines[0]) if ending.lines else []
    return _error(f"No training was seen in {name} within {seconds}, so it was stopped. {advice}", lines)


def _name(watched: Watched) -> str:
    return printable(str(watched.script.path))


def _failure(watched: Watched) -> InputError:
    ending = watched.ending
    says = printable(ending.says.strip().partition("\n")[0][: describing.LONGEST_CODE])
    lines = [line for each in ending.lines[:1] if each.file and each.number for line in _code(watched, each)]
    name = _name(watched)
    if ending.how == "asked":
        advice = f"Give its answers in a file: deltastep check {name} < answers.txt"
        return _error(lines, f"{name} waits for input here, before its first update. {advice}")
    if ending.how == "exited":
        told = printable(watched.last_words[: describing.LONGEST_CODE]) or f"exit code {says}"
        return _error(
            lines,
            f"{name} exited before its first update: {told if says.isdecimal() else says}",
            "Its own arguments go after `--`.",
        )
    if ending.how == "died":
        return _error(
            f"{name} ended abruptly before its first update, under {printable(watched.python)}: {says}"
        )
    hints = []
    if says.startswith("ModuleNotFoundError"):
        hints = [
            f"It ran under {printable(watched.python)}. Activate its environment, or give `--python PATH`."
        ]
    return _error(lines, f"{name} crashed before an update was complete.", [says], *hints)


def _partly(watched: Watched) -> list[str | list[str]]:
    passes = watched.recognised.passes
    answers = watched.recognised.answers
    assert passes
    activations = [link.output.activation for link in passes.links]
    last = passes.layers[0][-1].first.place.line
    if answers is None:
        seen = "-".join(map(str, passes.shape))
        if activations:
            seen += f", with {listed(activations)} between"
        return [
            f"Cannot follow {_name(watched)}. Its layers begin {seen}. "
            "The last weighted sum is on this line:",
            _code(watched, last),
            "No activation that deltastep knows leads from there to another layer, "
            "or to a difference from targets.",
        ]
    seen = describing.shape_and_kind(passes.shape, [*activations, answers.output.activation])
    has_moved = len({each[-1].weights.tobytes() for each in passes.layers}) > 1
    what = (
        "no addition leads from one pass's weights to the next's"
        if has_moved
        else "its weights never changed"
    )
    return [
        f"Found {seen} in {_name(watched)}, but no training: "
        f"in {counted(len(passes.layers), 'forward pass')}, {what}. "
        "Check that each step is added to the arrays that this line reads:",
        _code(watched, last),
    ]


def _remedy(training: SeenTraining | None) -> list[str | list[str]]:
    """The lines that check a loop from inside, with the script's own names where they are known."""
    names = ["W1", "b1", "W2", "b2"]
    activations = ["sigmoid", "sigmoid"]
    keys = list(names)
    if training:
        activations = [plan.output.activation for plan in training.layers]
        keys = []
        names = []
        for number, plan in enumerate(training.layers, 1):
            keys += [f"W{number}", f"b{number}"] if plan.has_bias else [f"W{number}"]
            names += [plan.weights_name, plan.bias_name] if plan.has_bias else [plan.weights_name]
        if len(set(names)) < len(names) or not all(name and "[" not in name for name in names):
            names = keys
    pairs = ", ".join(f'"{key}": {printable(name)}' for key, name in zip(keys, names, strict=True))
    words = ", ".join(f'"{name}"' for name in activations)
    return [
        [""],
        "To compare its numbers with a run that you describe, add these lines, "
        "with your own names and settings:",
        [
            "  from copy import deepcopy",
            "  from deltastep.engine import check, from_arrays",
            f"  parameters = lambda: deepcopy({{{pairs}}})",
            f"  scenario = from_arrays(parameters(), [{words}], X, y,",
            '                         rate=0.5, epochs=10, batch="all")',
            "  log = []                     # these before the loop",
            "  log.append(parameters())     # after each update",
            "  print(check(scenario, log))  # after the loop",
        ],
    ]
