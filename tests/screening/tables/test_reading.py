import io
import random
from contextlib import suppress
from datetime import datetime

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from screening.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_LINES, MAX_ROWS, MAX_UNPACKED_BYTES
from screening.tables.table import TableError, named
from tests.screening.tables.builders import archive, ods, read_table, xlsx

CLEAN = "name,age,site\nJosé Muñoz,18,North\nAnn Lee,24,South\n"
CELLS = [["José Muñoz", "18", "North"], ["Ann Lee", "24", "South"]]
EXPECT = named("name", "age")


def cells(table):
    return [list(row.cells.values()) for row in table.rows]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("expect", [None, EXPECT])
@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " , ", ",,"]),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n"),
        CLEAN.replace("\n", "\n,,\n \n"),
        CLEAN.replace("Ann Lee", '"Ann\xa0Lee" '),
        CLEAN.replace("é", "e\u0301"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Roster, spring\n\n" + CLEAN,
        "Child,,Clinic\n" + CLEAN,
        CLEAN.replace("site\n", "site\n-,-,-\n"),
        CLEAN + "Total,42,\nMean,21,\n",
        CLEAN.replace("Ann", "name,age,site\nAnn"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_text_as_people_save_it(text, expect):
    table = read_table(text.encode(), expect=expect)
    assert (table.columns, cells(table)) == (["name", "age", "site"], CELLS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    table = read_table(io.BytesIO(CLEAN.encode(encoding)))
    assert (table.columns[0], cells(table)) == ("name", CELLS)


def test_decimal_commas_are_not_separators():
    assert cells(read_table(b"a;b\n1,5;2,5\n3,5;4,5\n")) == [["1,5", "2,5"], ["3,5", "4,5"]]


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    table = read_table(b'Title\n\nname,age\n"A\nB",1\n\nC,2\n')
    assert [row.number for row in table.rows] == [4, 6]


def test_a_row_of_units_joins_the_header():
    table = read_table(b"name,age\n-,(years)\nAnn,2\n")
    assert (table.columns, cells(table)) == (["name", "age (years)"], [["Ann", "2"]])


def test_a_child_called_sum_is_not_a_total():
    assert read_table(b"name,born\nAnn,2024-01-02\nSum,2024-03-04\n").values("name")[-1] == "Sum"


SCORES = "id,q1,q2,q3\nAB,0,2,4\nJK,1,2,4\n"


@pytest.mark.parametrize(
    "row",
    ["SD,1,0,0", "S.D.,1,2.5,0", "SD,,,", "Sum,1,2,3", "Suma,1,11,3", "AVG,1,2,4", "7,0,1,average"],
)
def test_a_last_row_that_could_be_a_child_is_kept(row):
    assert len(read_table(f"{SCORES}{row}\nTotal,9,9,9".encode()).rows) == 3


def test_scores_that_happen_to_add_up_are_a_childs():
    assert len(read_table(b"id,q1,q2\nAB,2,0\nJK,2,1\nSum,4,1").rows) == 3


@pytest.mark.parametrize(
    "rows", ["Total,1,4,8", "Mean,0.5,2,4\nSD,0.71,0,0", "\nTotal patients: 2\nPrinted today,,,"]
)
def test_totals_and_footnotes_are_passed_over_with_a_note(rows):
    table = read_table(f"{SCORES}{rows}".encode())
    assert table.values("id") == ["AB", "JK"]
    assert table.notes[0].startswith("Labels, totals or footnotes: row")


@pytest.mark.parametrize("row", ["NA,NA,NA", "A1,never,always", ",UNK,3"])
def test_a_first_row_that_could_be_a_child_is_not_more_headings(row):
    assert len(read_table(f"id,q1,q2\n{row}\nA2,1,2".encode(), expect=named("id")).rows) == 2


def test_repeated_and_absent_headers_lose_no_cell():
    table = read_table(b"a,a,,b,c\n1,2,3,4,5\n", expect=named("a", "b"))
    assert table.rows[0].cells == {"a": "1", "a (2)": "2", "Column 3": "3", "b": "4", "c": "5"}


def test_columns_are_found_however_they_are_typed():
    table = read_table(b"Child's ID,DATE_OF_BIRTH (d/m/y)\n1,2\n")
    assert table.find("mrn", "child id") == "Child's ID"
    assert table.find("date of birth") == "DATE_OF_BIRTH (d/m/y)"
    assert table.rows[0][table.find("sex")] == ""


def test_data_on_a_later_sheet_below_a_title():
    rows = [["Roster"], [], [None, "name", "age", "born", "mrn"]]
    rows += [
        [None, " Ann ", 18.0, datetime.fromisoformat("2024-02-29"), 4e15],
        [None, "Bo", "#REF!"],
    ]
    book = workbook(About=[["Read", "me"]] + [["a", "b"]] * 20, Children=rows)
    table = read_table(saved(book), expect=EXPECT)
    assert cells(table) == [["Ann", "18", "2024-02-29", "4" + "0" * 15], ["Bo", "#REF!", "", ""]]
    assert table.rows[0].number == 4
    assert table.notes == ["The sheet “Children” was read, and “About” was not."]


def test_children_on_a_second_sheet_are_not_dropped():
    rows = [["name", "age"], ["Ann", 18]]
    with pytest.raises(TableError, match="“May” and “June” both"):
        read_table(saved(workbook(May=rows, June=rows)), expect=EXPECT)


def test_open_document():
    table = read_table(ods((1, ["name", "age"]), (2, ["Ann", "18"]), (1_000_000, [])))
    assert cells(table) == [["Ann", "18"]] * 2


@pytest.fixture
def spss(tmp_path):
    frame = pd.DataFrame({"id": ["a", "b", "c"], "group": [1, 7, 99]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"group": {1: "ASD"}},
        missing_ranges={"group": [99]},
    )
    return (tmp_path / "a.sav").read_bytes()


def test_spss_has_labels_and_declared_missing_values(spss):
    table = read_table(spss)
    assert [table.label("group", value) for value in table.values("group")] == ["ASD", "7", ""]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "empty"),
        (lambda: b"name,age\n", "no rows"),
        (lambda: b"name,age\nAnn,1\nLee, Bo,2\n", "Row 3 has more cells"),
        (lambda: b'name,age\nAnn,1\n"Bo,2\nCy,3\n', "Row 3 has a quotation mark"),
        (lambda: b"<html><table><tr><td>name,age", "web page"),
        (lambda: b"%PDF-1.4\na,b\n1,2", "not a CSV"),
        (lambda: random.Random(0).randbytes(5000), "not a CSV"),
        (lambda: archive({"word/document.xml": "<a/>"}), "not a CSV"),
        (lambda: archive({"mimetype": "opendocument.text", "content.xml": "<a/>"}), "not a CSV"),
        (lambda: archive({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "password"),
        (lambda: b"a" * (MAX_BYTES + 1), "larger than 20 MB"),
        (lambda: b"a,b\n" + b"1,2\n" * (MAX_ROWS + 100), "larger than 100,000 rows"),
        (lambda: archive({"a": bytes(MAX_UNPACKED_BYTES + 1)}), "unpacks to more"),
        (lambda: ods((1_000_000, ["a"] * 1000)), "larger than"),
    ],
)
def test_refusals_name_the_cause(make, reason):
    with pytest.raises(TableError, match=reason):
        read_table(make(), expect=EXPECT)


def test_a_stray_cell_in_the_far_corner_does_not_exhaust_memory():
    book = workbook(A=[["name"], ["Ann"]])
    book["A"]["XFD1048576"] = 1
    with pytest.raises(TableError, match="stray cells"):
        read_table(saved(book))


def test_a_damaged_spss_file(spss):
    with pytest.raises(TableError, match="damaged"):
        read_table(spss[:200])


def test_damage_raises_nothing_but_table_errors():
    chance = random.Random(0)
    for whole in (saved(workbook(A=[["a"], [1]])), ods((2, ["a", "b"])), CLEAN.encode()):
        for _ in range(40):
            damaged = bytearray(whole)
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
            with suppress(TableError):
                assert read_table(bytes(damaged)).rows


def filled_down():
    """A workbook that stores one long text once, for every row of a column."""
    return xlsx('<row><c t="s"><v>0</v></c></row>' * 2000, shared="x" * 32_000)


def wide_spss(tmp_path):
    frame = pd.DataFrame([[1.0] * (MAX_COLUMNS + 1)]).add_prefix("v")
    pyreadstat.write_sav(frame, tmp_path / "wide.sav")
    return (tmp_path / "wide.sav").read_bytes()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda _: b"a," * MAX_COLUMNS + b"a\n1", "5,000 columns"),
        (lambda _: saved(workbook(A=[[1] * (MAX_COLUMNS + 1)])), "5,000 columns"),
        (lambda _: ods((2, ["a"] * (MAX_COLUMNS + 1))), "5,000 columns"),
        (wide_spss, "5,000 columns"),
        (lambda _: CLEAN.encode() + b"\n" * MAX_LINES, "larger than"),
        (lambda _: filled_down(), "characters in all"),
        (lambda _: ods((2000, ["x" * 32_000])), "characters in all"),
        (lambda _: saved(workbook(**{f"S{n}": [] for n in range(200)})), "more than 200 sheets"),
    ],
)
def test_a_small_file_cannot_hold_a_vast_table(make, reason, tmp_path):
    with pytest.raises(TableError, match=reason):
        read_table(make(tmp_path), expect=EXPECT)


def test_empty_cells_up_to_a_spreadsheets_edge_are_not_columns():
    padded = CLEAN.replace("\n", "," * 16_381 + "\n")
    assert cells(read_table(padded.encode(), expect=EXPECT)) == CELLS


def test_a_long_cell_is_kept_whole_and_a_long_title_is_cut():
    long = "x" * 100_000
    table = read_table(f"name,age,{long},{long}\nAnn,18,{long},1\n".encode(), expect=EXPECT)
    assert table.columns[2:] == [long[:500], f"{long[:500]} (2)"]
    assert cells(table) == [["Ann", "18", long, "1"]]
