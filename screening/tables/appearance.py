"""What a workbook shows beyond its cells' values: hidden rows, leading zeros and formulas."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from xml.etree.ElementTree import fromstring, iterparse

from screening.tables.limits import MAX_LINES

ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
UNCALCULATED = "#UNCALCULATED"
HIDDEN_OR_FORMULA = re.compile(rb"""hidden=["'](?:1|true)|<(?:\w+:)?f[\s>]""")
PADDED = re.compile(r"\(?0[0 ()-]*0")  # as in 000000 or 00000 000000
REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,7})")


@dataclass
class Appearance:
    hidden: set[int] = field(default_factory=set)
    shown: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column, from 1

    def applied(self, values: Iterable[Sequence[object]]) -> Iterable[Sequence[object]]:
        for number, cells in enumerate(values, start=1):
            shown = self.shown.get(number)
            yield [shown.get(n, cell) for n, cell in enumerate(cells, start=1)] if shown else cells


def appearances(archive: zipfile.ZipFile) -> dict[str, Appearance]:
    """By sheet, for an .xlsx or .ods file."""
    names = set(archive.namelist())
    if "content.xml" in names:
        return _ods(archive.read("content.xml"))
    if not names >= {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"}:
        return {}
    book = fromstring(archive.read("xl/workbook.xml"))
    paths = {
        link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/")
        for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    padded = _padded(archive.read("xl/styles.xml")) if "xl/styles.xml" in names else {}
    is_stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    found = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if (path := paths.get(link, "")) in names:
            names.remove(path)
            found[sheet.get("name", "")] = _xlsx(archive.read(path), padded, is_stale)
    return found


def _padded(styles: bytes) -> dict[str, str]:
    """The number formats that add zeros, by the style that uses each."""
    root = fromstring(styles)
    codes = {
        each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))[:60]
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId"), "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(place): code for place, code in enumerate(used) if PADDED.fullmatch(code)}


def _xlsx(content: bytes, padded: dict[str, str], is_stale: bool) -> Appearance:
    seen = Appearance()
    if not (padded or HIDDEN_OR_FORMULA.search(content)):
        return seen
    results: dict[tuple[int, int], str] = {}
    for _, row in iterparse(io.BytesIO(content)):
        if not row.tag.endswith("}row"):
            continue
        if row.get("hidden") in ("1", "true"):
            seen.hidden.add(_count(row.get("r")))
        for cell in row:
            if cell.get("t", "n") != "n" or not (at := REFERENCE.fullmatch(cell.get("r", ""))):
                continue
            number, column, value = int(at[2]), _column_number(at[1]), cell.findtext("{*}v") or ""
            if cell.find("{*}f") is not None:
                results[number, column] = value
            if value.isdecimal() and (code := padded.get(cell.get("s", ""))):
                seen.shown.setdefault(number, {})[column] = _with_zeros(value, code)
        row.clear()
    # A program that writes formulas stores either nothing for them, or 0 for them all.
    unset = ("", "0") if is_stale and set(results.values()) == {"0"} else ("",)
    for (number, column), value in results.items():
        if value in unset:
            seen.shown.setdefault(number, {})[column] = UNCALCULATED
    return seen


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _count(text: str | None) -> int:
    return int(text) if text and text.isdecimal() else 1


def _with_zeros(value: str, code: str) -> str:
    if len(value) > code.count("0"):
        return value
    digits = iter(value.zfill(code.count("0")))
    return "".join(next(digits) if mark == "0" else mark for mark in code)


def _ods(content: bytes) -> dict[str, Appearance]:
    found: dict[str, Appearance] = {}
    if b":visibility=" not in content:
        return found
    hidden, number = set[int](), 1
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == f"{ODS_TABLE}table-row":
            height = _count(element.get(f"{ODS_TABLE}number-rows-repeated"))
            is_shown = element.get(f"{ODS_TABLE}visibility", "visible") == "visible"
            if not is_shown and any(map(len, element)):
                hidden.update(range(number, min(number + height, MAX_LINES)))
            number += height
            element.clear()
        elif element.tag == f"{ODS_TABLE}table":
            found[element.get(f"{ODS_TABLE}name", "")] = Appearance(hidden)
            hidden, number = set(), 1
    return found
