"""`check` and `why`: speed, and accuracy on logs from the independent trainer in tests/"""

from deltastep.scenarios import COURSE

from .history import mazur
from .tools import command, report, seconds


def run(folder) -> None:
    from buggy_logs import BUGS, buggy_verdict, correct_verdict, verdict_on

    firsts = {bug: [buggy_verdict(bug, seed).causes[:1] for seed in range(100, 150)] for bug in BUGS}
    hits = {bug: sum(bool(first) and first[0].id == bug for first in found) for bug, found in firsts.items()}
    worst = min(hits, key=hits.get)
    report(
        f"the right cause comes first, of {50 * len(BUGS)} logs",
        f"{sum(hits.values()) / (50 * len(BUGS)):.1%}",
        "95%",
    )
    if hits[worst] < 50:
        report("  least often", f"{worst}, {hits[worst]} of 50")
    for arithmetic in ("float64", "float32", "hand"):
        verdicts = [
            correct_verdict(seed, digits, arithmetic) for seed in range(100, 130) for digits in range(3, 13)
        ]
        report(
            f"false alarms at 3 to 12 digits, {arithmetic}",
            f"{sum(not each.agrees for each in verdicts)} of {len(verdicts)}",
            "none",
        )

    took = seconds(lambda: verdict_on("mazur", ["w1 = 0.141234567", "w5 = 0.331234567"]))
    report("one update, with every cause and pair tried", f"{took:.2f} s", "1 s")
    for label, only in (
        ("10 columns", ["--only", "update,w1,w2,w3,w4,w5,w6,w7,w8,loss"]),
        ("every column", []),
    ):
        with (folder / "log.csv").open("w") as log:
            command("trace", *mazur(100_000), "--format", "csv", *only, to=log)
        took, peak = command("check", *mazur(100_000), folder / "log.csv")
        report(f"a correct log of 100,000 lines, {label}", f"{took:.1f} s, {peak:.0f} MB", "5 s")
    took, name = max((command("why", name)[0], name) for name in COURSE)
    report("the slowest `why` on a lesson", f"{took:.1f} s ({name})", "2 s")
