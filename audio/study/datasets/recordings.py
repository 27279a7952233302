"""A table of children, matched to their recordings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from statistics import median
from typing import Any

from audio.dsp.events import Span, parse_span
from audio.dsp.problems import MAX_BYTES
from audio.study.datasets.files import File
from audio.study.datasets.manifest import (
    DataSetError,
    Entry,
    Manifest,
    Problem,
    TableInDoubt,
    checked_age,
    parse_diagnosis,
)
from audio.study.retells import Diagnosis
from screening.tables import limits
from screening.tables.asking import Reading
from screening.tables.questions import Choices, Field, Remembered, Unsettled
from screening.tables.reading import read
from screening.tables.table import Table, TableError, name_key, named
from screening.tables.values import (
    AGE_NAMES,
    SEX_NAMES,
    is_missing,
    parse_age_months,
    parse_number,
)

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".sav")
# Notes and annotations often sit beside a recording under the same name.
NOT_SOUND = (*TABLE_SUFFIXES, ".cha", ".textgrid", ".eaf", ".json", ".md", ".pdf", ".docx")
MAX_TABLES_TRIED = 20

FILE_NAMES = ("file", "file name", "file path", "recording", "audio", "audio file", "path")
CHILD_NAMES = ("child", "child id", "participant", "participant id", "subject", "subject id", "id")
SITE_NAMES = ("site", "clinic", "centre", "center", "data set", "school")
# By the part of an Entry that each gives. The questions "site", "story" and "language" are others.
COLUMNS = {
    "file": Field("file", "File", FILE_NAMES, required=True),
    "child": Field("child", "Child", CHILD_NAMES, required=True),
    "age": Field("age", "Age", AGE_NAMES, required=True),
    "sex": Field("sex", "Sex", SEX_NAMES, required=True),
    "diagnosis": Field("diagnosis", "Diagnosis", ("diagnosis", "dx", "group", "label"), True),
    "site": Field("site_column", "Column with the site", SITE_NAMES),
    "story": Field("story_column", "Column with the story", ("story",)),
    "language": Field("language_column", "Column with the language", ("language", "lang")),
    "story_version": Field("story_version", "Version of the story", ("story version",)),
    "adult": Field("adult", "Seconds of the adult alone", ("adult", "adult seconds")),
}
LABELLED = ("site", "story", "language", "story_version", "adult")  # by SPSS's words for a code


def read_recordings(
    files: Mapping[str, File],
    defaults: Mapping[str, str],
    choices: Choices | None = None,
    remembered: Remembered | None = None,
) -> Manifest:
    """`defaults` stand in for a site, story or language that the table does not give."""
    name, reading = _find_table(files, choices, remembered)
    table = reading.table
    site, has_default = COLUMNS["site"], bool(defaults.get("site"))
    asked = (
        COLUMNS if has_default else COLUMNS | {"site": replace(site, label="Site", required=True)}
    )
    taken = reading.columns(list(asked.values()))
    columns = {part: taken.get(field.name) for part, field in COLUMNS.items()}
    sex, diagnosis = (
        _sex_parser(reading, columns["sex"]),
        _diagnosis_parser(reading, columns["diagnosis"]),
    )
    try:
        reading.settle()
    except Unsettled as doubt:
        raise TableInDoubt(f"{name}: {doubt}", reading.questions, doubt.advice) from doubt
    sounds = {key: file for key, file in files.items() if not key.casefold().endswith(NOT_SOUND)}
    notes = list(table.notes)
    parsers: dict[str, Callable[[str], Any]] = {
        "file": _file_finder(sounds),
        "child": _required,
        "age": _age_parser(table, columns["age"] or "", notes),
        "sex": sex,
        "diagnosis": diagnosis,
        "site": _required,
        "story": str,
        "language": str,
        "story_version": _version,
        "adult": _spans,
    }

    entries: dict[int, Entry] = {}
    problems = []
    listed = set()
    child_spellings: dict[str, str] = {}
    for row in table.rows:
        values = {}
        if row.surplus > 0:
            problems.append(Problem(name, "It has more cells than the header.", row.number))
            continue
        for field, column in columns.items():
            text = row[column]
            if column and field in LABELLED:
                text = table.label(column, text)
            try:
                values[field] = parsers[field](
                    defaults.get(field, "") if is_missing(text) else text
                )
            except (DataSetError, TableError) as error:
                problems.append(Problem(name, str(error), row.number, column or ""))
        listed.add(values.get("file"))
        if len(values) == len(columns):
            values["child"] = child_spellings.setdefault(
                values["child"].casefold(), values["child"]
            )
            entries[row.number] = Entry(age_months=values.pop("age"), **values)

    for number, field, message in list(_contradictions(entries)):
        problems.append(Problem(name, message, number, columns[field] or ""))
        entries.pop(number, None)
    if unlisted := [key for key in sounds if key not in listed]:
        notes.append(f"Files that no row names: {len(unlisted)}, such as “{unlisted[0]}”.")
    problems.sort(key=lambda problem: problem.row or 0)
    places = {name: "The table"} | {entry.file: f"Row {row}" for row, entry in entries.items()}
    found = Manifest(
        list(entries.values()), problems, len(table.rows) - len(entries), notes, places
    )
    return replace(found, questions=reading.questions, to_remember=reading.to_remember())


def is_table(name: str) -> bool:
    return name.casefold().endswith(TABLE_SUFFIXES)


def _find_table(
    files: Mapping[str, File], choices: Choices | None, remembered: Remembered | None
) -> tuple[str, Reading]:
    expected = named(*(name for field in COLUMNS.values() for name in field.headings))
    names = sorted(filter(is_table, files), key=lambda name: name.casefold().endswith(".txt"))
    tables, errors = {}, []
    for name in names[:MAX_TABLES_TRIED]:
        try:
            data = files[name].read(limits.MAX_BYTES)
            tables[name] = read(data, expect=expected, choices=choices, remembered=remembered)
        except (DataSetError, TableError) as error:
            errors.append(f"{name}: {error}")
    merit = {
        name: sum(bool(reading.table.find(*field.headings)) for field in COLUMNS.values())
        for name, reading in tables.items()
    }
    best = [name for name in merit if merit[name] == max(merit.values())]
    if not best or (errors and merit[best[0]] < 2):
        raise DataSetError(errors[0])
    if len(best) > 1 and merit[best[0]] >= 2:
        raise DataSetError(f"Both {best[0]} and {best[1]} could be the table. Keep only one.")
    return best[0], tables[best[0]]


def _file_finder(sounds: Mapping[str, File]) -> Callable[[str], str]:
    """Match by the end of the path, whatever the letter case, with or without the extension."""
    by_ending = defaultdict(list)
    for name in sounds:
        for spelling in {name, str(PurePosixPath(name).with_suffix(""))}:
            parts = spelling.casefold().split("/")
            for start in range(len(parts)):
                by_ending[tuple(parts[start:])].append(name)

    def find(text: str) -> str:
        written = _required(text).replace("\\", "/")
        parts = written.casefold().split("/")
        # A path from the author's own computer has folders that the zip lacks. But another
        # folder's file of the same name is probably another child's.
        for start in range(len(parts)):
            ending = tuple(parts[start:])
            matches = by_ending.get(ending, [])
            if start and not (written.startswith(("/", "./", "../")) or written[1:3] == ":/"):
                matches = [name for name in matches if name.count("/") < len(ending)]
            if written in matches:
                matches = [written]
            if len(matches) > 1:
                raise DataSetError(
                    f"Several recordings fit “{text}”: “{matches[0]}” and “{matches[1]}”."
                )
            if matches and sounds[matches[0]].size > MAX_BYTES:
                raise DataSetError(f"“{text}” is over {MAX_BYTES // 10**6} MB.")
            if matches:
                return matches[0]
        raise DataSetError(f"There is no recording called “{text}”.")

    return find


def _age_parser(table: Table, column: str, notes: list[str]) -> Callable[[str], float]:
    """Bare numbers are months, unless most are too small for a child who can retell a story."""
    bare = []
    for text in table.values(column):
        with suppress(TableError):
            if (number := parse_number(text)) is not None:
                bare.append(number)
    header = column
    if name_key(column) in ("age", "childage", "edad") and bare and median(bare) < 19:
        header = "years"
        notes.append("Ages were read as years.")
    return lambda text: checked_age(parse_age_months(text, header))


def _diagnosis_parser(reading: Reading, column: str | None) -> Callable[[str], str]:
    labels = {v: reading.table.label(column, v) for v in reading.distinct(column)} if column else {}
    guesses: dict[str, str | None] = dict.fromkeys(labels.values())
    for label in guesses:
        with suppress(DataSetError):
            guesses[label] = parse_diagnosis(label)
    said = reading.meanings(COLUMNS["diagnosis"], guesses, {str(d): str(d) for d in Diagnosis})
    return lambda text: parse_diagnosis(said.get(label := labels.get(text, text), label))


def _sex_parser(reading: Reading, column: str | None) -> Callable[[str], str | None]:
    codes = {**(reading.sexes(COLUMNS["sex"], column) if column else {}), "": None}

    def parse(text: str) -> str | None:
        if text not in codes:
            raise DataSetError(f"“{text}” is not a sex. Write male or female, or leave it blank.")
        return codes[text]

    return parse


def _required(text: str) -> str:
    if not text:
        raise DataSetError("The cell is empty.")
    return text


def _version(text: str) -> int | None:
    version = parse_number(text)
    if version is not None and (version < 1 or version % 1):
        raise DataSetError(f"“{text}” is not a version. Write a whole number from 1.")
    return None if version is None else int(version)


def _spans(text: str) -> list[Span]:
    try:
        return [parse_span(part.strip()) for part in text.split(";") if part.strip()]
    except ValueError as error:
        raise DataSetError(f"{error}. Put a semicolon between spans.") from error


def _contradictions(entries: Mapping[int, Entry]) -> Iterable[tuple[int, str, str]]:
    """Rows that cannot all be right, as (row, field, message). None of them is trusted."""
    by_file, by_child = defaultdict(list), defaultdict(list)
    for number, entry in entries.items():
        by_file[entry.file].append(number)
        by_child[entry.child].append(number)
    for rows in by_file.values():
        repeated = all(entries[number] == entries[rows[0]] for number in rows)
        for number in rows[1:] if repeated else rows:
            other = rows[1] if number == rows[0] else rows[0]
            yield number, "file", f"Row {other} names the same recording."
    for rows in by_child.values():
        for field in ("sex", "diagnosis"):
            if len({getattr(entries[number], field) for number in rows} - {None}) > 1:
                for number in rows:
                    yield number, field, f"This child's rows disagree about the {field}."
