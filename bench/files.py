"""opening data files of 20 columns"""

import numpy as np

from .tools import command, report


def table_scenario(folder, rows: int):
    data, scenario = folder / f"rows-{rows}.csv", folder / f"rows-{rows}.yaml"
    if not scenario.exists():
        x = np.random.RandomState(0).normal(size=(rows, 19))
        table = np.column_stack([x, x[:, 0] * x[:, 1] + x[:, 2]])
        np.savetxt(data, table, "%.4f", ",", header=",".join(f"c{n}" for n in range(20)), comments="")
        command("new", data, "-o", scenario)
    return scenario


def run(folder) -> None:
    for rows, goal in ((100_000, "3 s"), (1_000_000, "ten times that")):
        took, peak = command("explain", table_scenario(folder, rows), "--at", "0")
        report(f"{rows:,} rows", f"{took:.1f} s, {peak:.0f} MB", goal)
