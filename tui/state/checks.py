"""Turns the engine's verdicts into what the app shows of them."""

from typing import TYPE_CHECKING

from deltastep.engine.facade import Steps, Timeline

from ..view.checked import Checked, WrongValue

if TYPE_CHECKING:
    from deltastep.engine.checking import Verdict
    from deltastep.engine.script import ScriptVerdict

_OPEN_IT = " Enter opens the report."


def of_numbers(verdict: "Verdict", is_on_show: bool) -> Checked:
    """`is_on_show`: the app has the very run that was compared."""
    from deltastep.engine.checking import report

    first = verdict.first
    says = report.summary(verdict)
    wrong = None
    if first and is_on_show:
        wrong = WrongValue(first.update, report.step_index(verdict), first.name, first.typed, first.right)
    if first and not is_on_show:
        # Said first, as the line may be cut.
        says = f"Your log has its own start or rows, so its calculation is in the report (Enter). {says}"
    elif not verdict.agrees or verdict.allowed:
        says += _OPEN_IT
    return Checked("Your numbers", "\n".join(report.lines(verdict)), says, verdict.agrees, wrong)


def of_a_script(verdict: "ScriptVerdict", timeline: Timeline | None) -> Checked:
    """`timeline` is its network's run, unless the user has changed a setting."""
    from deltastep.engine.script import report

    blame = verdict.blame
    wrong = None
    if blame and timeline and timeline.reach(blame.update) == blame.update:
        inside = Steps(timeline[blame.update]).index(blame.step)
        shown = (report.item_name(blame), *report.shown_values(blame))
        wrong = WrongValue(blame.update, inside, *shown, report.meaning(blame), report.code(verdict))
    lines = "\n".join(report.lines(verdict))
    return Checked(
        "Your script", lines, report.summary(verdict) + _OPEN_IT, verdict.verdict == "agrees", wrong
    )
