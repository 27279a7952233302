"""Tables saved as text, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import charset_normalizer

from screening.tables.grids import NOT_A_TABLE, Grid, cell_text, numbered
from screening.tables.table import TableError

# What English and Spanish spreadsheets write. Allowed more, detection reads Muñoz as Muńoz.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
BINARY = re.compile(rb"[\x00-\x08]")
MARKUP = re.compile(r"(?i)\s*(<(!doctype|html|head|meta|body|table|style|div|\?xml)\b|MIME-Ver)")
ACCENTED_WORD = re.compile(rb"[A-Za-z]{0,15}[\x80-\xff][A-Za-z\x80-\xff]{0,15}")


def read(data: bytes, encoding: str, stop_after: int | None) -> Grid:
    found = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS).best()
    if data.startswith(b"%PDF") or (found is None and not encoding and BINARY.search(data)):
        raise TableError(NOT_A_TABLE)
    assumed = found.encoding if found else "cp1252"
    try:
        text = data.decode(encoding or assumed, "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise TableError(f"“{encoding}” is not the name of an encoding.") from error
    if MARKUP.match(text):
        raise TableError(
            "This is a web page or XML, whatever its name says. Open it in a spreadsheet program, "
            "and save it as .xlsx."
        )
    words = ACCENTED_WORD.finditer(data) if assumed == "cp1252" and not data.isascii() else ()
    accented = b" ".join(word[0] for word in islice(words, 3))
    separator = max(",;\t|", key=lambda candidate: _regularity(text[:200_000], candidate))
    # Strict, or one unclosed quote would swallow every row after it.
    stream = io.StringIO(re.sub(r'" +(?=[,;\t|\r\n]|$)', '"', text), newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    finished = 0

    def records() -> Iterable[list[str]]:
        nonlocal finished
        for record in reader:
            finished += 1
            yield record

    try:
        rows = numbered(records(), stop_after, lru_cache(4096)(cell_text))  # most cells recur
    except csv.Error as error:
        raise TableError(
            f"Row {finished + 1} has a quotation mark that is not closed, or an overlong cell."
        ) from error
    return Grid(rows, delimited=True, accented=accented, garbled=bool(accented and not found))


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows this separator cuts to one width, and that width.

    csv.Sniffer is misled by titles and by decimal commas.
    """
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        widths = Counter(len(record) for record in islice(reader, 200) if len(record) > 1)
    except csv.Error:
        return 0, 0
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
