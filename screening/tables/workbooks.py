"""Excel and OpenDocument workbooks. calamine loads a sheet whole, so read them confined."""

import io
import zipfile
from collections.abc import Iterator
from functools import lru_cache

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from screening.tables.appearance import Appearance, appearances
from screening.tables.grids import NOT_A_TABLE, Grid, cell_text, numbered
from screening.tables.limits import (
    MAX_CELLS,
    MAX_SHEETS,
    MAX_UNPACKED_BYTES,
    TOO_LARGE,
    check_size,
)
from screening.tables.table import TableError

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ODS = b"opendocument.spreadsheet"
HAS_PASSWORD = "The workbook has a password. Save a copy without one."

# Most cells recur, and so share one string.
_recurring_text = lru_cache(4096, typed=True)(cell_text)


def read(data: bytes, stop_after: int | None) -> list[Grid]:
    looks, is_ods = {}, False
    if data.startswith(ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(archive)
            looks = appearances(archive)
            is_ods = ODS in _member(archive, "mimetype")
    try:
        return _grids(CalamineWorkbook.from_filelike(io.BytesIO(data)), looks, stop_after)
    except PasswordError as error:
        raise TableError(HAS_PASSWORD) from error
    except CalamineError as error:
        # calamine has a limit of its own. It does not say why it refuses an .ods, but by now that
        # is known to be whole and to have no password.
        is_too_large = "limit exceeded" in str(error) or is_ods
        raise TableError(TOO_LARGE if is_too_large else NOT_A_TABLE) from error


def _grids(
    workbook: CalamineWorkbook, looks: dict[str, Appearance], stop_after: int | None
) -> list[Grid]:
    if len(workbook.sheets_metadata) > MAX_SHEETS:
        raise TableError(
            f"The workbook has more than {MAX_SHEETS} sheets. Save the table’s sheet alone."
        )
    grids, cells = [], 0
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            rows, columns = (last + 1 for last in sheet.end or (0, 0))
            check_size(rows, columns)
            if (cells := cells + rows * columns) > MAX_CELLS:
                raise TableError(TOO_LARGE)
            look = looks.get(about.name, Appearance())
            lines = numbered(look.applied(_values(sheet)), stop_after, _text)
            grids.append(Grid(lines, about.name, hidden=frozenset(look.hidden)))
    return grids


def _values(sheet: CalamineSheet) -> Iterator[list[object]]:
    """A row at a time, which spares a copy of the sheet. calamine omits empty first columns."""
    _, margin = sheet.start or (0, 0)
    return ([*[""] * margin, *row] for row in sheet.iter_rows(preserve_errors=True))


def _text(value: object) -> str:
    return value.value if isinstance(value, CellError) else _recurring_text(value)


def _check(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TableError(
            f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. Split it."
        )
    if "xl/workbook.bin" in archive.namelist():
        raise TableError("This is a binary workbook (.xlsb). Save it as .xlsx.")
    if b"encryption-data" in _member(archive, "META-INF/manifest.xml"):
        raise TableError(HAS_PASSWORD)
    # Counting an .xlsx sheet's filled rows refuses a long one far sooner than loading it would.
    for member in archive.infolist():
        check_size(archive.read(member).count(b"</c></row>"), 1)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    return archive.read(name) if name in archive.namelist() else b""
