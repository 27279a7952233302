"""How large a table may be."""

from screening.tables.table import TableError

MAX_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 150 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 5_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = 50_000_000
MAX_LINES = 2**20  # with the empty ones, which a spreadsheet may write down to its last row
MAX_SHEETS = 200
MAX_TITLE_LENGTH = 500
HEADER_SEARCH_ROWS = 50
# For the process that reads a workbook or an SPSS file. A table at the limits needs less.
MAX_SECONDS = 30
MAX_MEMORY = 2**30

TOO_LARGE = (
    f"The table is larger than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
    "Split it, or delete any stray cells far from the data."
)


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS + HEADER_SEARCH_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TableError(TOO_LARGE)


def check_text(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TableError(
            f"The cells hold more than {MAX_CHARACTERS:,} characters in all. "
            "Delete any columns of long text that are not needed."
        )
