import random

import numpy as np
import pytest
from helpers import command

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.analysis.predictions import read_input, write_input

HEADER = ["größe", "mass", "kind"]
ROWS = [["1.5", "-1234.25", "oak"], ["2", "0.125", "elm"], ["3.75", "7", "oak"], ["0.5", "1e-3", "fir"]]
NUMBERS = [[1.5, -1234.25], [2, 0.125], [3.75, 7], [0.5, 0.001]]


def table(separator=",", rows=(HEADER, *ROWS)):
    return "".join(separator.join(row) + "\n" for row in rows)


def scenario_for(folder, text, encoding="utf-8", units=3, **data):
    (folder / "d.csv").write_bytes(text.encode(encoding))
    return load(
        {"layers": [{"units": units}], "train": {"rate": 0.1, "epochs": 1}, "data": {"file": "d.csv", **data}}
    )


VARIANTS = {
    "commas": table(),
    "spaced commas": table(", "),
    "tabs": table("\t"),
    "doubled tabs": table("\t").replace("\t7", "\t\t7"),
    "decimal commas": table(";").replace(".", ","),
    "spaces and decimal commas": table(" ").replace(".", ","),
    "quoted decimal commas": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS).replace(
        ".", ","
    ),
    "thousands": table(";").replace(".", ",").replace("1234", "1.234"),
    "aligned": "".join("".join(f"{cell:>12}" for cell in row) + "\n" for row in [HEADER, *ROWS]),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "no header": table(rows=ROWS),
    "title": "Trees of 2020\n\n" + table(),
    "title with commas": "Trees, measured, 2020\n" + table(),
    "title from a spreadsheet": "Trees,,\n,,\n" + table(),
    "title and no header": "Trees\n" + table(rows=ROWS),
    "comment header": "# " + table(" "),
    "blank rows": table().replace("\n", "\n\n,,\n"),
    "trailing separator": table().replace("\n", ",\n"),
    "trailing separator, but not in the header": table().replace("\n", ",\n").replace("kind,", "kind"),
    "units": table(rows=[HEADER, ["cm", "(kg)", "-"], *ROWS]),
    "letter case": table().replace("oak", "OAK ", 1),
    "typographic minus": table().replace("-", "−"),
    "missing cells": table() + "NA,1,oak\n1,?,elm\n1,2,\n",
}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "utf-8") for name in VARIANTS),
        *(("commas", each) for each in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_files_as_people_save_them(folder, name, encoding):
    scenario = scenario_for(folder, VARIANTS[name], encoding)
    assert scenario.data.x.tolist() == NUMBERS
    assert scenario.data.targets.argmax(axis=1).tolist() == [2, 0, 2, 1]
    assert scenario.inputs in (("größe", "mass"), ("x1", "x2"))
    assert scenario.dataset.left_out == ((6, 7, 8) if name == "missing cells" else ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table().replace("3.75", "3.7S"), r"line 4: In column 1 \(größe\), '3.7S' is not a number"),
        (table().replace("1.5", "l.5"), r"line 2: In column 1 \(größe\), 'l.5' is not a number"),
        (table(rows=ROWS).replace("1.5", "l.5"), "line 1: In column 1, 'l.5' is not a number"),
        (table().replace("3.75", "inf"), "line 4: In column 1 .* not a finite number"),
        (table().replace("3.75", "3,75"), "line 4: This row has 4 cells"),
        (table(";").replace("3.75", "3,75"), "line 4: In column 1 .* does not fit the decimal points"),
        (
            "a;b;c\n1,234;1;x\n2,500;2;y\n3;3;z\n",
            "line 2: In column 1 .* decimal comma or a thousands separator",
        ),
        (table().replace("elm", '"elm'), "line 3: A quote"),
        ("0,1,2,3\n5,6,7,8\n", "may hold names or data"),
        ("400,450,kind\n" + "1.5,2,a\n3,4.5,b\n" * 5, "line 1: This row may hold names"),
        ("a,y\n7,35,1\n8,25,0\n7,15,2\n", "2 names for rows of 3 cells"),
        ("a,y\n7 kg,1\n8 kg,2\n9 lb,3\n", "line 4: In column 1 .* different units: 'kg' and 'lb'"),
        ("name,a,y\nx,1,2\nz,1,3\nTotal,7,9\n", "line 4: The last row"),
        ("", "at least two columns"),
        ("a,b\n", "no rows of data"),
    ],
)
def test_what_is_unclear_is_named(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        scenario_for(folder, text)


def test_a_dash_is_a_class_among_plus_signs_and_else_missing(folder):
    assert scenario_for(folder, "a,y\n1,+\n2,-\n3,o\n").dataset.classes == ("+", "-", "o")
    assert scenario_for(folder, "a,y\n1,p\n2,-\n-,q\n3,q\n4,r\n").dataset.left_out == (3, 4)


def test_a_named_column_that_counts_up_is_no_id(folder):
    (folder / "h.csv").write_text(
        "hours,sleep,score\n" + "".join(f"{n},{n % 4},{2.5 * n}\n" for n in range(1, 30)), "utf-8"
    )
    command("new", "h.csv", "-o", "h.yaml")
    assert load("h.yaml").inputs == ("hours", "sleep")


def test_scaling_is_fitted_on_the_training_rows_and_undone_for_people(folder):
    text = table(rows=[["n", "colour", "y"], *([str(n * n), "rg"[n % 2], str(n)] for n in range(20))])
    scenario = scenario_for(folder, text, units=1, scale="standard", test=0.25)
    assert (len(scenario.data), len(scenario.test), scenario.inputs) == (15, 5, ("n", "colour_g", "colour_r"))
    assert (scenario.data.x[:, 0].mean(), scenario.data.x[:, 0].std()) == pytest.approx((0, 1))
    squares = scenario.data.targets[:, 0] ** 2
    typed = read_input(scenario, "100, G")
    assert typed == pytest.approx([(100 - squares.mean()) / squares.std(), 1, 0])
    assert write_input(scenario, typed) == "100, g"


def test_new_writes_a_scenario_that_learns_and_says_what_it_decided(folder):
    rng = np.random.RandomState(0)
    lines = ["Id,height (mm),site,Species,note"]
    for number in range(150):
        kind = number % 3
        lines.append(
            f"{number + 1},{1000 * kind + rng.normal(5000, 150):.1f},{'ns'[rng.randint(2)]},sp "
            f"{kind},t{number}"
        )
    (folder / "trees.csv").write_text("\n".join([*lines, "151,NA,n,sp 1,x"]), "utf-8")
    (folder / "sub").mkdir()
    said = command("new", "trees.csv", "-o", "sub/t.yaml").out
    for words in (
        "Id as an id",
        "note as names or free text",
        "3 classes",
        "in height (mm) a gap gets the training rows' median",
    ):
        assert words in said
    assert Timeline(load("sub/t.yaml"))[-1]["test_accuracy"] > 0.9
    assert command("new", "-o", "sub/t.yaml").code == 2
    assert command("new", "trees.csv", "-o", "trees.csv", "--force").code == 2
    assert "height" in (folder / "sub/t.yaml").read_text("utf-8") and "NA" in (
        folder / "trees.csv"
    ).read_text("utf-8")


def test_new_learns_a_target_in_large_units(folder):
    (folder / "p.csv").write_text(
        table(rows=[[str(n), str(n % 7), str(100_000 + 2500 * n)] for n in range(40, 240, 2)]), "utf-8"
    )
    command("new", "p.csv", "-o", "p.yaml")
    assert Timeline(load("p.yaml"))[-1]["test_mse"] < 0.01
    assert "(target " in command("run", "p.yaml").out


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_or_refused(folder, seed):
    rng, codes = random.Random(seed), set()
    for _ in range(50):
        text = list(rng.choice(list(VARIANTS.values())))
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice([*',;"\n\t .-#\x1b', "", "1e308", "NA"])
        (folder / "d.csv").write_text("".join(text), "utf-8")
        codes.add(command("new", "d.csv", "-o", "d.yaml", "--force").code)
    assert codes == {0, 2}
