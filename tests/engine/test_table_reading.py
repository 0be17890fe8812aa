"""Tables are read as they were meant, or refused with the cause."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pytest
from helpers import TESTS
from hypothesis import given
from hypothesis import strategies as st

from deltastep.engine import InputError, load
from deltastep.engine.analysis.predictions import read_input
from deltastep.engine.files.reading import arff, workbook
from deltastep.engine.files.reading.table import Hints, read_table

FAULTS = TESTS / "faults" / "data"


def scenario(file, units=1, **data):
    layers = [{"units": units}]
    return load({"layers": layers, "train": {"rate": 0.1, "epochs": 1}, "data": {"file": str(file), **data}})


def written(folder, text, encoding="utf-8"):
    path = folder / "d.csv"
    path.write_bytes(text.encode(encoding))
    return path


def with_column(folder, cells, separator=","):
    rows = "".join(f"{place % 2}{separator}{cell}\n" for place, cell in enumerate(cells))
    return written(folder, f"side{separator}value\n{rows}")


def targets(file, **data):
    return scenario(file, **data).data.targets[:, 0].tolist()


def test_thousands_points():
    assert targets(FAULTS / "rent.csv") == [650, 820, 1150, 1400, 980, 1900]
    assert targets(FAULTS / "rent.csv", decimal="point") == [650, 820, 1.15, 1.4, 980, 1.9]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["980", "1.151", "650"], ";"), (["1.150", "1.400"], ";"), (["980", "1.150", "650"], ",")],
)
def test_points_that_may_group_thousands_are_asked_about(folder, cells, separator):
    with pytest.raises(InputError, match="thousands separator or a decimal point"):
        scenario(with_column(folder, cells, separator))


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1.125", "2", "3.375"], ";"), (["1.150", "1.400"], ","), (["980", "1.150", "0.125"], ";")],
)
def test_points_that_are_decimal_stay_so(folder, cells, separator):
    assert targets(with_column(folder, cells, separator)) == list(map(float, cells))


def test_a_decimal_comma_late_in_a_long_file_holds_for_all_of_it(folder):
    cells = ["1.150" for _ in range(100_001)] + ["2,5"]
    found = targets(with_column(folder, cells, "\t"))
    assert (found[0], found[-1]) == (1150, 2.5)


def test_letter_case(folder):
    assert scenario(FAULTS / "geno.csv", 6).dataset.classes == ("AA", "Aa", "aa", "BB", "Bb", "bb")
    assert scenario(FAULTS / "geno.csv", 2, match_case=[]).dataset.classes == ("AA", "BB")
    answers = with_column(folder, ["Yes", "yes", "NO", "no"])
    assert scenario(answers, 2).dataset.classes == ("NO", "Yes")
    assert scenario(answers, 4, match_case="value").dataset.classes == ("NO", "no", "Yes", "yes")


def test_typed_inputs_keep_their_case_where_it_matters():
    genes = scenario(FAULTS / "geno.csv", target="dose", inputs="genotype")
    assert read_input(genes, "aa").tolist() == [0, 0, 1, 0, 0, 0]
    with pytest.raises(InputError, match="letter case matters"):
        read_input(genes, "aA")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("shift_jis", ["犬", "猫", "鳥"]),
        ("gbk", ["玫瑰", "百合", "菊花"]),
        ("euc_kr", ["사과", "포도", "수박"]),
        ("cp1251", ["да", "нет", "иногда"]),
        ("cp1253", ["ψωμί", "όχι", "ίσως"]),
        ("cp1250", ["Łódź", "Kraków", "Wrocław"]),
    ],
)
def test_another_encoding_is_named_as_the_cause(folder, encoding, words):
    path = written(folder, "n,kind\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words)), encoding)
    with pytest.raises(InputError, match=r"line \d: .*encoding"):
        scenario(path, 3)
    assert set(scenario(path, 3, encoding=encoding).dataset.classes) == set(words)


def test_western_text_needs_no_encoding(folder):
    words = ["créée", "ação", "Größe", "päättää", "l’été", "m² à 5 €", "¿sí?", "½ °C"]
    path = written(folder, "n;kind\n" + "".join(f"{n};{word}\n" for n, word in enumerate(words)), "cp1252")
    assert set(words[:5]) < set(scenario(path, len(words)).dataset.classes)


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "line 1: This is not in"), ("hex", "no encoding")])
def test_a_wrong_encoding(encoding, cause):
    assert len(scenario(FAULTS / "ja.csv", 3, encoding="shift_jis").dataset.classes) == 3
    with pytest.raises(InputError, match=cause):
        scenario(FAULTS / "ja.csv", 3, encoding=encoding)


def test_totals():
    assert len(targets(FAULTS / "total1.csv", inputs="ads")) == 15
    assert targets(FAULTS / "total1.csv", inputs="ads", totals="keep")[-1] == 3038


@given(
    st.lists(st.tuples(st.integers(1, 999), st.integers(1, 999)), min_size=3, max_size=12),
    st.sampled_from(["Gesamt", "", "合計", "Total"]),
    st.booleans(),
)
def test_a_total_is_known_by_its_sums(tmp_path_factory, rows, label, is_first):
    lines = [f"shop{place},{ads},{sales}" for place, (ads, sales) in enumerate(rows)]
    lines.insert(0 if is_first else len(lines), f"{label},{','.join(map(str, np.sum(rows, axis=0)))}")
    path = written(tmp_path_factory.getbasetemp(), "\n".join(["shop,ads,sales", *lines]))
    assert targets(path, inputs="ads") == [sales for _, sales in rows]


def test_subtotals_and_means(folder):
    text = "n,a,y\np,1,10\nq,2,30\nSubtotal,3,40\nr,4,20\ns,5,60\nSubtotal,9,80\nTotal,12,120\nMean,3,30\n"
    assert targets(written(folder, text), inputs="a") == [10, 30, 20, 60]


@pytest.mark.parametrize(
    "rows",
    [
        "1,2\n2,4\n3,6\n",
        "0,0,0\n0,1,1\n1,0,1\n1,1,0\n",
        "1,0,0,1\n0,1,0,1\n0,0,1,1\n1,1,1,3\n",
        "-1,-1\n1,1\n-1,-1\n1,1\n1,1\n1,1\n",
    ],
)
def test_a_row_that_is_a_sum_by_chance_stays(folder, rows):
    assert len(targets(written(folder, rows))) == rows.count("\n")


def test_units_and_brackets():
    assert targets(FAULTS / "kg.csv")[:3] == [50, 50, 51]
    assert targets(FAULTS / "acct.csv")[:4] == [0, -4, -5, 3]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["70%", "5.5 %"], [70, 5.5]),
        (["$1,200.50", "($3)", "-$4", "$(5)"], [1200.5, -3, -4, -5]),
        (["1,5 €", "1.200,25 €"], [1.5, 1200.25]),
        (["1 year", "2 years", "3 years", "NA"], [1, 2, 3]),
        (["−3°C", "4°C", "12°C"], [-3, 4, 12]),
        (["5kg", "6 KG", "0", "7 kg"], [5, 6, 0, 7]),
    ],
)
def test_quantities(folder, cells, numbers):
    assert targets(with_column(folder, cells, "\t")) == numbers


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5 kg", "6 kg", "7 kg", "heavy"], "line 5: .*'heavy' is not a number"),
        (["70%", "0.5", "80%"], "different units"),
        (["980 €", "1.150 €", "650 €"], "thousands separator"),
    ],
)
def test_unclear_quantities(folder, cells, cause):
    with pytest.raises(InputError, match=cause):
        scenario(with_column(folder, cells, "\t"))


@pytest.mark.parametrize(
    "cells", [["1st", "2nd", "3rd"], ["3G", "4G", "5G"], ["1 month", "2 weeks", "1 day"]]
)
def test_words_that_start_with_a_digit_stay_categories(folder, cells):
    path = with_column(folder, cells)
    assert set(scenario(path, target="side").dataset.fields[0].categories) == set(cells)


@pytest.mark.parametrize("levels", [["10 mg", "20 mg", "50 mg"], ["1 l", "2 l", "500 ml"]])
def test_a_few_levels_that_repeat_are_categories(folder, levels):
    path = with_column(folder, [level for level in levels for _ in range(4)])
    assert list(scenario(path, target="side").dataset.fields[0].categories) == levels


def test_amounts_may_still_be_categories(folder):
    path = with_column(folder, ["5 mg", "10 mg", "20 mg"])
    assert scenario(path, 3).dataset.classes == ("10 mg", "20 mg", "5 mg")
    assert len(scenario(path, target="side", categories="value").inputs) == 3


@pytest.mark.parametrize("mark", ["ND", "none", "<0.1", "xx", "trace"])
def test_a_first_row_of_words_is_no_title_and_no_units(folder, mark):
    path = written(folder, (FAULTS / "nd.csv").read_text("utf-8").replace("ND", mark))
    with pytest.raises(InputError, match=r"line 2: In column 2 \(lead\)"):
        scenario(path, inputs="lead")
    assert scenario(path, inputs="lead", missing=mark).dataset.left_out == (2,)


def test_a_header_spaced_more_tightly_than_its_rows():
    table = read_table(FAULTS / "header-tab.txt", Hints())
    assert [column.header for column in table.columns] == list("abcdefghi")
    assert table.lines.tolist() == [2, 3, 4]


def test_a_ragged_first_row_is_no_title(folder):
    with pytest.raises(InputError, match="line 1: This row has 4 cells"):
        scenario(written(folder, "red,big,1,x\nred,big,2\nblue,small,3\nred,small,4\n"))


def test_na_as_a_class_and_numbers_as_gaps(folder):
    assert scenario(FAULTS / "region.csv", 3, not_missing="NA").dataset.classes == ("AS", "EU", "NA")
    assert targets(with_column(folder, ["1", "NA", "-999.0", "4"]), not_missing="NA", missing=-999) == [1, 4]


def test_gaps_are_filled_from_the_training_rows_alone(folder):
    rows = "".join(f"{'' if n % 5 == 0 else n * n},{n}\n" for n in range(1, 41))
    for seed in range(3):
        filled = scenario(written(folder, f"square,n\n{rows}"), gaps="fill", test=0.5).with_training(
            seed=seed
        )
        known = [n * n for n in filled.data.targets[:, 0] if n % 5]
        for part in (filled.data, filled.test):
            wanted = [n * n if n % 5 else np.median(known) for n in part.targets[:, 0]]
            assert part.x[:, 0].tolist() == wanted
        assert read_input(filled, "?").tolist() == [np.median(known)]


def test_gaps_drop_rows_unless_the_scenario_says_otherwise():
    assert len(scenario(FAULTS / "gappy.csv", target="cap").data) == 6
    filled = scenario(FAULTS / "gappy.csv", target="kind", gaps="fill")
    assert filled.data.x[:, filled.inputs.index("root_missing")].tolist() == [0, 1, 0, 0, 1, 0, 0, 1, 0]


ARFF = """% a comment
@RELATION 'odd things'
@attribute 'length, cm' REAL
@attribute count integer % whole
@attribute kind {'it\\'s, big', NA, "a%"}
@data
1.150, 980, 'it\\'s, big' % a remark
?,2,NA
{1 3, 2 "a%"}
{0 4}
5 6 NA
"""


def test_arff(folder):
    read = scenario(written(folder, ARFF.replace("\n", "\r\n")), 3)
    assert read.inputs == ("length_cm", "count")
    assert read.data.x.tolist() == [[1.15, 980], [0, 3], [4, 0], [5, 6]]
    assert read.dataset.classes == ("a%", "it's, big", "NA")
    assert read.data.targets.argmax(axis=1).tolist() == [1, 0, 1, 2]
    assert read.dataset.left_out == (8,)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("?,2,NA", "1,2,na", "line 8: 'na' is not among"),
        ("?,2,NA", "1,NA", "line 8: This row has 2 values"),
        ("?,2,NA", "1,x,NA", "line 8: 'x' is not a number"),
        ("?,2,NA", "1,2,'NA", "line 8: A quote"),
        ("?,2,NA", "1,2,NA,{5}", "line 8: .*weight"),
        ("{0 4}", "{3 4}", "line 10: .*index from 0 to 2"),
        ("REAL", "relational", "line 3: The type"),
        ("@data", "", "no @data"),
    ],
)
def test_damaged_arff(folder, old, new, cause):
    with pytest.raises(InputError, match=cause):
        scenario(written(folder, ARFF.replace(old, new)), 3)


def test_sparse_rows_have_a_limit(folder, monkeypatch):
    monkeypatch.setattr(arff, "MOST_CELLS", 12)
    with pytest.raises(InputError, match="over 12 cells"):
        scenario(written(folder, ARFF), 3)


def book(folder, **cells):
    made = openpyxl.Workbook()
    made.active.append(["Read me first"])
    sheet = made.create_sheet("Data")
    sheet.append([None, "Rents"])
    sheet.append([])
    sheet.append([None, "day", "area", "rent"])
    for day, area, rent in [(1, 1.125, 980), (2, None, 650), (3, 2, 1.151)]:
        sheet.append([None, datetime.date(2020, 1, day), area, rent])
    made.create_sheet("Other").append([1, 2])
    for place, value in cells.items():
        sheet[place] = value
    made.save(folder / "d.xlsx")
    return folder / "d.xlsx"


def test_xlsx(folder):
    for keys in ({}, {"sheet": "data"}, {"sheet": 2}, {"decimal": "comma"}):
        read = scenario(book(folder), inputs="area", **keys)
        assert read.data.x.tolist() == [[1.125], [2]]
        assert read.data.targets.tolist() == [[980], [1.151]]
        assert read.dataset.left_out == (5,)
    assert targets(book(folder), sheet="Other") == [2]


def test_xlsx_that_cannot_be_read(folder):
    with pytest.raises(InputError, match="no sheet 'Dta'. Did you mean 'Data'"):  # noqa: RUF043
        scenario(book(folder), sheet="Dta")
    with pytest.raises(InputError, match="line 5: The formula in C5 has no stored result"):
        scenario(book(folder, C5="=C4*2"))
    path = book(folder)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        scenario(path)


def test_a_small_workbook_that_expands_is_refused(folder, monkeypatch):
    with pytest.raises(InputError, match="spans over"):
        scenario(book(folder, **{f"XFD{row}": 1 for row in range(1, 700)}))
    path = book(folder)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2_000_000))
    monkeypatch.setattr(workbook, "LARGEST_UNPACKED", 1_000_000)
    with pytest.raises(InputError, match="Unpacked, it is over 1 MB"):
        scenario(path)
