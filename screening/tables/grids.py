"""Plain grids of text, which is what every format of table is read into."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time

from screening.basics.text import plain
from screening.tables.limits import MAX_COLUMNS, MAX_LINES, TOO_LARGE, check_size, check_text
from screening.tables.table import TableError

NOT_A_TABLE = "This is not a CSV, Excel or SPSS file, or it is damaged."
AS_FORMULA = re.compile(r'="([^"]*)"')  # how a program makes Excel keep leading zeros
INVISIBLE = re.compile("[\u200b\u200e\u200f]")


@dataclass(frozen=True)
class Grid:
    """One sheet: its rows that are not empty, each with its number."""

    rows: list[tuple[int, list[str]]]
    sheet: str = ""
    delimited: bool = False
    hidden: frozenset[int] = frozenset()
    accented: bytes = b""  # a few words, if the file is in a code page
    garbled: bool = False  # by the code page that was assumed


@dataclass(frozen=True)
class SpssGrid(Grid):
    columns: list[str] = field(default_factory=list)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        if value.startswith('="') and (quoted := AS_FORMULA.fullmatch(value)):
            value = quoted[1]
        return value.strip() if value.isprintable() and value.isascii() else _tidy(value)
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:  # A long record number keeps its digits.
            return str(int(value))
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return "" if value is None else str(value)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", INVISIBLE.sub("", plain(text)).replace("\xa0", " ")).strip()


def numbered(
    records: Iterable[Sequence[object]],
    stop_after: int | None,
    text: Callable[[object], str] = cell_text,
) -> list[tuple[int, list[str]]]:
    rows: list[tuple[int, list[str]]] = []
    width = characters = 0
    for number, record in enumerate(records, start=1):
        if number > MAX_LINES:
            raise TableError(TOO_LARGE)
        if _is_padding(record):
            continue
        if len(record) > MAX_COLUMNS and _is_padding(record[MAX_COLUMNS:]):
            record = record[:MAX_COLUMNS]
        width = max(width, len(record))
        check_size(len(rows), width)
        cells = list(map(text, record))
        characters += sum(map(len, cells))
        check_text(characters)
        if any(cells) and not cells[0].startswith("```"):  # The fence around a pasted table.
            rows.append((number, cells))
        if len(rows) == stop_after:
            break
    return rows


def _is_padding(cells: Sequence[object]) -> bool:
    return not any(cells) and cells.count("") == len(cells)
