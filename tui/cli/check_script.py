"""`deltastep check SCRIPT.py`."""

from deltastep.engine.script import Script, check_script, report

from . import output


def print_verdict(script: Script, as_json: bool) -> int:
    with output.status_line("Running") as show:
        verdict = check_script(script, show)
    output.write([output.as_json(report.as_json(verdict))] if as_json else report.lines(verdict))
    return 0 if verdict.verdict == "agrees" else 1
