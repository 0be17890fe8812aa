import csv
import io
import json

import numpy as np
import pytest
from helpers import XOR, command, neuron, random_scenario

from deltastep.engine import Timeline, load
from deltastep.tui.cli import exact


def hard_numbers():
    random = np.random.RandomState(0)
    round_ones = np.r_[10.0 ** np.arange(-323, 309), 2.0 ** np.arange(-1074, 1024)]
    neighbours = [np.nextafter(round_ones, 0), round_ones, np.nextafter(round_ones, np.inf)]
    usual = random.normal(size=30_000) * 10.0 ** random.randint(-12, 19, 30_000)
    any_bits = np.frombuffer(random.bytes(8 * 9000), np.float64)
    ties = 2.0**50 + np.arange(300) / 4
    return np.r_[*neighbours, usual, usual.round(6), any_bits, ties, 0.0, -0.0, np.nan, np.inf, -np.inf, 1.0]


@pytest.mark.parametrize("is_fast", [True, False])
def test_numbers_are_written_as_repr_writes_them(monkeypatch, is_fast):
    monkeypatch.setattr(exact, "_is_as_repr", lambda: is_fast)
    table = hard_numbers().reshape(-1, 3)
    assert exact.exact_lines(table, repr) == [",".join(map(repr, line)) for line in table.tolist()]
    assert exact.exact_lines(np.array([[np.nan], [1e-7], [np.nan]]), lambda _: "") == ["", "1e-07", ""]


def test_the_fast_way_is_taken():
    assert exact._is_as_repr()


@pytest.mark.parametrize("seed", range(12))
def test_every_cell_is_its_rows_value(folder, seed):
    (folder / "s.json").write_text(json.dumps(random_scenario(seed), default=np.ndarray.tolist))
    timeline = Timeline(load("s.json"))
    wanted = [dict(line) for update in timeline[1:7] for line in update.lines]
    as_json = command("trace", "s.json", "--to", 6, "--format", "jsonl").out
    assert list(map(json.loads, as_json.splitlines())) == wanted
    for line in wanted:
        line["unchanged"] = " ".join(map(":".join, line["unchanged"].items()))
    as_csv = command("trace", "s.json", "--to", 6, "--format", "csv").out
    assert list(csv.DictReader(io.StringIO(as_csv))) == [
        {name: str(value) for name, value in line.items()} for line in wanted
    ]


@pytest.mark.parametrize(
    ("style", "start", "last"),
    [
        ("csv", "0.0,,,,0", "0.05,w2:zero_input,1.0,2,1"),
        ("markdown", "| 0 |  | NaN | NaN | 0 |", r"| 0.05 | w2:zero\_input | 1 | 2 | 1 |"),
    ],
)
def test_columns_keep_the_order_asked_for_and_the_start_has_gaps(folder, style, start, last):
    (folder / "s.json").write_text(json.dumps(neuron(XOR, batch=2)))
    only = ["--only", "w1,unchanged,x1,row,update"]
    lines = command("trace", "s.json", "--from", 0, "--to", 1, *only, "--format", style).out.splitlines()
    assert (lines[-3], lines[-1]) == (start, last)
