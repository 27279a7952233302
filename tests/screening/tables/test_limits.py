"""A workbook past a limit is refused, and only the process that reads it ever holds it."""

import io

import pytest
import xlwt

from screening.tables import reading, workbooks
from screening.tables.reading import read_grids
from screening.tables.table import TableError
from tests.screening.tables.builders import ods, read_table, xlsx

CELL = "<c><v>1</v></c>"
CORNER = '<row r="60000"><c r="AX60000"><v>1</v></c></row>'  # of 3,000,000 cells
TEXT = f'<c t="inlineStr"><is><t>{"x" * 30_000}</t></is></c>'


def xls(*places):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("A")
    for row, column in places:
        sheet.write(row, column, f"{row},{column}")
    book.save(file)
    return file.getvalue()


@pytest.fixture(autouse=True)
def no_calamine_in_this_process(monkeypatch):
    monkeypatch.delattr(workbooks, "CalamineWorkbook")


TOO_MUCH = {
    "rows with no addresses": [f"<row>{CELL}</row>" * 100_100],
    "columns with no addresses": [f"<row>{'<x:c/>' * 5000}<x:c><x:v>1</x:v></x:c></row>"],
    "a far row": [f'<row r="1000000">{CELL}</row>'],
    "a far cell among near ones": [f'<row><c r="A900000"><v>1</v></c>{CELL}</row>'],
    "a far cell that would fill the memory": [f'<row>{CELL}<c r="CA999999"><v>1</v></c></row>'],
    "two sheets together": [CORNER, CORNER],
    "text in the cells": [f"<row>{TEXT * 1700}</row>"],
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_refused(case):
    with pytest.raises(TableError, match=r"larger than|characters in all"):
        read_table(xlsx(*TOO_MUCH[case]))


def test_a_workbook_at_the_limits_passes_whatever_empty_cells_follow():
    formatted = '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    [grid] = read_grids(xlsx(f'<row r="100000">{TEXT * 10}{CELL * 40}</row>{formatted}'))
    assert [(number, len(cells)) for number, cells in grid.rows] == [(100_000, 50)]


def test_a_table_full_of_text_fits_in_the_memory_allowed(monkeypatch):
    """A quarter of the most cells, in a quarter of the memory."""
    monkeypatch.setattr(reading, "MAX_MEMORY", reading.MAX_MEMORY // 4)
    assert len(read_grids(ods((25_000, ["sometimes"] * 50)))[0].rows) == 25_000


def test_cells_keep_their_places_after_empty_rows_and_columns():
    [grid] = read_grids(xlsx('<row r="3"><c r="C3"><v>7</v></c><c t="e"><v>#N/A</v></c></row>'))
    assert grid.rows == [(3, ["", "", "7", "#N/A"])]


def test_an_old_excel_file_has_the_same_limits(monkeypatch):
    monkeypatch.setattr(reading, "MAX_MEMORY", 2**28)
    assert read_table(xls((0, 0), (1, 0))).values("0,0") == ["1,0"]
    with pytest.raises(TableError, match="stray cells"):
        read_table(xls((0, 0), (65_535, 255)))
