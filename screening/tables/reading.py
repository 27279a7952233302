"""From a file to its `Reading`: the encoding, the sheet, the header and the rows to read."""

import re
from dataclasses import replace
from typing import IO

from screening.basics import confined
from screening.tables import delimited, layout, spss, workbooks
from screening.tables.asking import Reading, listed_rows
from screening.tables.grids import NOT_A_TABLE, Grid, SpssGrid
from screening.tables.layout import Expect, Line
from screening.tables.limits import MAX_BYTES, MAX_MEMORY, MAX_SECONDS, MAX_TITLE_LENGTH, TOO_LARGE
from screening.tables.questions import Choices, Remembered
from screening.tables.table import Row, Table, TableError

FILE_GROUP = "Header row, encoding and rows to leave out"
NO_ROWS = "The table has a header but no rows."
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western, Windows",
    "mac-roman": "Western, Mac",
    "cp850": "Western, DOS",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}


def read(
    source: bytes | IO[bytes],
    *,
    expect: Expect,
    choices: Choices | None = None,
    remembered: Remembered | None = None,
    most_rows: int | None = None,
) -> Reading:
    """Raises TableError if there is no table to ask about.

    `expect` recognises the headings that the caller wants (see `named`), which suggests the sheet
    and the header row. Check each row's `surplus`: its cells may be in the wrong columns.
    A table that is far past `most_rows` is refused unread. The caller checks the exact limit.
    """
    data = source if isinstance(source, bytes) else source.read(MAX_BYTES + 1)
    reading, remembered = Reading(Table([], []), dict(choices or {})), remembered or {}
    encoding = str(reading.choices.get("encoding", ""))
    # With room for rows that are not data, such as a header on every printed page.
    stop_after = most_rows and 2 * most_rows
    sheets = read_grids(data, encoding if encoding != "utf-8" else "", stop_after)
    grids = [sheet for sheet in sheets if sheet.rows]
    if not grids:
        raise TableError("The file is empty.")
    guesses = {grid.sheet: _guess(grid, expect, remembered) for grid in grids}
    grid = _sheet(reading, grids, guesses, expect, remembered)
    if len(grid.rows) == stop_after:
        raise TableError(f"The table has more than {most_rows:,} rows. Split it into parts.")
    header = _header(reading, grid, guesses[grid.sheet])
    reading.headings = layout.header_digest(header)
    recalled = remembered.get(reading.headings, {})
    # A file in UTF-8 says so itself, whatever the last one was in.
    if grid.accented and "encoding" in recalled and not encoding:
        again = {**reading.choices, "encoding": recalled["encoding"]}
        return read(data, expect=expect, choices=again, remembered=remembered, most_rows=most_rows)
    if grid.delimited:
        _encoding(reading, grid, encoding)
    _fill(reading, grid, header, expect)
    reading.recall({name: answer for name, answer in recalled.items() if name != "encoding"})
    if not reading.table.rows:
        if len(grid.rows) == 1 and not choices:
            raise TableError(NO_ROWS)
        reading.object("leave_out", NO_ROWS)
    return reading


def read_grids(data: bytes, encoding: str = "", stop_after: int | None = None) -> list[Grid]:
    """The content decides the format, because files are often misnamed.

    No sheet is read further than `stop_after` rows that are not empty.
    """
    if len(data) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it.")
    if not data.startswith((*spss.SIGNATURES, workbooks.ZIP, workbooks.OLD_EXCEL)):
        return [delimited.read(data, encoding, stop_after)]
    reader = spss.read if data.startswith(spss.SIGNATURES) else workbooks.read
    try:
        return confined.call(
            reader, data, stop_after, refusal=TableError, seconds=MAX_SECONDS, memory=MAX_MEMORY
        )
    except confined.Exhausted as error:
        raise TableError(TOO_LARGE) from error
    except confined.Failed as error:
        raise TableError(NOT_A_TABLE) from error


def _guess(grid: Grid, expect: Expect, remembered: Remembered) -> list[Line]:
    if isinstance(grid, SpssGrid):
        return [(0, grid.columns)]
    possible = layout.headers(grid) if remembered else ()
    known = (header for header in possible if layout.header_digest(header) in remembered)
    return max(known, key=len, default=None) or layout.guess_header(grid, expect)


def _sheet(
    reading: Reading,
    grids: list[Grid],
    headers: dict[str, list[Line]],
    expect: Expect,
    remembered: Remembered,
) -> Grid:
    if len(grids) == 1 and "sheet" not in reading.choices:
        return grids[0]

    def merit(grid: Grid) -> tuple[bool, bool, int, int]:
        header = headers[grid.sheet]
        hits = layout.recognised(layout.titles(header, expect), expect)
        is_known = layout.header_digest(header) in remembered
        return grid.rows[-1] != header[-1], is_known, hits, len(grid.rows) * len(header[0][1])

    merits = {grid.sheet: merit(grid) for grid in grids}
    best, *others = sorted(merits, key=merits.__getitem__, reverse=True)
    rivals = [s for s in others if merits[s][:3] == merits[best][:3] and any(merits[s][1:3])]
    rival = rivals[0] if rivals and merits[best][0] else ""
    chosen = reading.ask(
        "sheet",
        "Sheet",
        None if rival else best,
        {sheet: sheet for sheet in merits},
        doubt=f"The sheets “{best}” and “{rival}” both hold such a table. Say which to read.",
        advice="--sheet NAME",
        lasting=False,
    )
    chosen = best if chosen is None else chosen
    for sheet in merits:
        if sheet != chosen:
            reading.table.notes.append(f"The sheet “{chosen}” was read, and “{sheet}” was not.")
    return next(grid for grid in grids if grid.sheet == chosen)


def _header(reading: Reading, grid: Grid, guess: list[Line]) -> list[Line]:
    if isinstance(grid, SpssGrid):
        return guess
    headers = {layout.header_name(header): header for header in [[], *layout.headers(grid)]}

    def described(header: list[Line]) -> str:
        if len(header) != 1:
            return f"Rows {header[0][0]} and {header[1][0]} together" if header else "There is none"
        return f"Row {header[0][0]}: {', '.join(filter(None, header[0][1][:20]))[:50]}"

    chosen = reading.ask(
        "header_row",
        "Header row",
        layout.header_name(guess),
        {name: described(header) for name, header in headers.items()},
        group=FILE_GROUP,
        lasting=False,
    )
    header = headers[chosen] if chosen else guess
    if len(header) > 1:
        reading.table.notes.append(f"{described(header)} are the header.")
    return header


def _encoding(reading: Reading, grid: Grid, chosen: str) -> None:
    def sample(encoding: str) -> str:
        return grid.accented.decode(encoding, "replace")

    used = chosen or ("cp1252" if grid.accented else "utf-8")
    options = {used: used} | ENCODINGS
    if grid.accented:
        options = {name: f"{label}: {sample(name)}" for name, label in options.items()}
        del options["utf-8"]
    reading.ask(
        "encoding",
        "Encoding",
        None if grid.garbled else used,
        options,
        doubt=f"The file does not say how its letters are encoded, as in “{sample(used)}”.",
        advice="--encoding NAME",
        group="" if grid.accented else FILE_GROUP,
    )
    if grid.accented and not chosen:  # With no sample, as a data set keeps its notes.
        reading.table.notes.append(
            "The file is not in UTF-8. If accented letters are misread, choose its encoding."
        )


def _fill(reading: Reading, grid: Grid, header: list[Line], expect: Expect) -> None:
    start, repeated = header[-1][0] if header else 0, [cells for _, cells in header]
    body = [(n, cells) for n, cells in grid.rows if n > start and cells not in repeated]
    titles = layout.titles(header, expect) or [""] * max(len(cells) for _, cells in grid.rows)
    left_out = _passed_over(reading, grid, titles, body) | _left_out(reading, body)
    body = [(number, cells) for number, cells in body if number not in left_out]
    places, width = _places(titles, [cells for _, cells in body]), len(titles)
    rows = [
        Row(
            number,
            cells + [""] * (width - len(cells)) if len(cells) < width else cells,
            places,
            _surplus(cells, titles) if grid.delimited and len(cells) != width else 0,
            number in grid.hidden,
        )
        for number, cells in body
    ]
    labels = grid.value_labels if isinstance(grid, SpssGrid) else {}
    reading.table = replace(reading.table, columns=list(places), rows=rows, value_labels=labels)


def _passed_over(reading: Reading, grid: Grid, titles: list[str], body: list[Line]) -> set[int]:
    hidden = [number for number, _ in body if number in grid.hidden]
    extra = sorted(layout.not_data(titles, body))
    options, passed = {"read": "Read", "skip": "Leave out"}, set[int]()
    for name, what, numbers, usually, group in (
        ("hidden_rows", "Hidden in the workbook", hidden, "read", ""),
        ("extra_rows", "Labels, totals or footnotes", extra, "skip", FILE_GROUP),
    ):
        if numbers:
            label = f"{what}: {listed_rows(numbers)}"
            skip = reading.ask(name, label, usually, options, group=group, lasting=False) == "skip"
            reading.table.notes.append(f"{label}, {'left out' if skip else 'read like the rest'}.")
            passed.update(numbers if skip else ())
    return passed


def _left_out(reading: Reading, body: list[Line]) -> set[int]:
    typed = reading.ask_for_words("leave_out", "Rows to leave out, such as 2, 10-12", FILE_GROUP)
    parts = re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split()
    spans = [re.fullmatch(r"(\d{1,7})(?:-(\d{1,7}))?", part) for part in parts]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(ranges) < len(parts) or not all(ranges):
        reading.object("leave_out", f"“{typed}” is not a list of rows, such as 2, 10-12.")
    if asked := [n for n, _ in body if ranges and any(n in span for span in ranges)]:
        reading.table.notes.append(f"Left out, as asked: {listed_rows(asked)}.")
    return set(asked)


def _surplus(cells: list[str], header: list[str]) -> int:
    extra = len(cells) - len(header)
    if extra > 0:
        return extra if any(cells[len(header) :]) else 0
    return extra if any(header[len(cells) :]) else 0


def _places(titles: list[str], body: list[list[str]]) -> dict[str, int]:
    """The position of each column that has a title or any value, under a unique name."""
    places: dict[str, int] = {}
    taken: dict[str, int] = {}
    for index, title in enumerate(titles):
        if title or any(index < len(cells) and cells[index] for cells in body):
            name = stem = " ".join(title[:MAX_TITLE_LENGTH].split()) or f"Column {index + 1}"
            while name in taken:
                taken[stem] += 1
                name = f"{stem} ({taken[stem]})"
            places[name], taken[name] = index, 1
    return places
