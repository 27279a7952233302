"""The one reader of Q-CHAT item scores, for the `score` command and for data sets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median
from typing import IO, TypeVar

import numpy as np

from qchat.scoring.columns import Columns, is_expected
from qchat.scoring.forms import FIXED_FORMS, Form
from qchat.scoring.headings import NO_ITEMS, find_items
from qchat.scoring.items import ITEMS, MAX_SCORE
from qchat.scoring.labels import label_meanings
from qchat.scoring.model import as_scores
from qchat.scoring.scale import WrongScale, check_scale
from screening.tables.reading import read
from screening.tables.table import Row, Table, TableError, words
from screening.tables.values import Sex, is_missing, parse_age_months, parse_number, sex_codes

Value = TypeVar("Value")

YOUNGEST_MEDIAN_MONTHS = 6  # no Q-CHAT sample is younger, so such ages are years
_NO_NUMBER = np.inf  # stands for a cell that is neither blank nor a number


@dataclass(frozen=True)
class BadCell:
    row: int
    column: str | None  # None when the whole row is at fault
    reason: str

    def __str__(self) -> str:
        column = f", column {self.column}" if self.column else ""
        return f"Row {self.row}{column}: {self.reason}"


@dataclass(frozen=True)
class Response:
    row: int
    id: str  # the row's number, if the file gives none
    answers: np.ndarray  # as a row of `as_matrix`
    bad_cells: list[BadCell]  # if there are any, the scores must not be used

    @cached_property
    def scores(self) -> dict[int, int]:
        return as_scores(self.answers)


@dataclass(frozen=True)
class LabelledChild:
    row: int
    id: str
    scores: dict[int, int]
    autistic: bool
    age_months: float | None
    sex: Sex | None
    site: str | None
    first_row: int  # shared by the rows of a child who is at several sites
    language: str | None = None


@dataclass(frozen=True)
class TrainingSet:
    """Every row of the table is a child, or is in exactly one list of row numbers."""

    form: Form
    children: list[LabelledChild]
    bad_cells: list[BadCell]
    bad_rows: list[int]
    incomplete_rows: list[int]  # over 25% missing
    unlabelled_rows: list[int]


def open_table(source: bytes | IO[bytes]) -> Table:
    """For when nobody can be asked. Raises TableError if the file leaves any doubt."""
    reading = read(source, expect=is_expected)
    reading.settle()
    return reading.table


def read_responses(table: Table, columns: Columns) -> list[Response]:
    """Each row's scores on `columns.form`; TableError if the columns or the scale are wrong."""
    form = FIXED_FORMS[columns.form]
    _check_columns(table, columns, form)
    numbers, is_answer = _numbers(table, columns)
    surplus = np.array([row.surplus for row in table.rows])
    _check_values(table, columns, numbers, is_answer, surplus <= 0)

    # Typed rows may all stop at their last answer. Among full rows, a short one lost a cell.
    short_is_usual = 2 * np.sum(surplus < 0) > len(surplus)
    is_askew = surplus > 0 if short_is_usual else surplus != 0
    is_answer &= np.isin(list(ITEMS), form.items) & ~is_askew[:, None]
    is_score = is_answer & np.isin(numbers, range(MAX_SCORE + 1))
    responses = [
        Response(row.number, row[columns.id] or str(row.number), answers, [])
        for row, answers in zip(table.rows, np.where(is_score, numbers, np.nan), strict=True)
    ]
    for index in np.flatnonzero(is_askew).tolist():
        size = "more" if surplus[index] > 0 else "fewer"
        reason = f"It has {size} cells than the header, so they may be in the wrong columns."
        responses[index].bad_cells.append(BadCell(responses[index].row, None, reason))
    for index, place in np.argwhere(is_answer & ~is_score).tolist():
        row, column = table.rows[index], columns.items[place + 1]
        reason = f"“{row[column]}” is not a score from 0 to {MAX_SCORE}."
        responses[index].bad_cells.append(BadCell(row.number, column, reason))
    return responses


def _numbers(table: Table, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """Shaped (rows, 25): each cell's number or NaN, and whether it holds an answer of any kind."""
    numbers = np.full((len(ITEMS), len(table.rows)), np.nan)
    for item, column in columns.items.items():
        # A column has few distinct cells, so each is parsed once.
        parsed = {text: _number(text, columns.blanks) for text in table.counts(column)}
        numbers[item - 1] = np.fromiter(map(parsed.__getitem__, table.values(column)), float)
    return np.where(numbers == _NO_NUMBER, np.nan, numbers).T, ~np.isnan(numbers).T


def _number(text: str, blanks: frozenset[str]) -> float:
    try:
        number = None if text in blanks else parse_number(text)
    except TableError:
        return _NO_NUMBER
    return np.nan if number is None else number


def by_event(table: Table, responses: list[Response]) -> tuple[list[Response], list[int]]:
    """REDCap gives a child a row for every event, even one at which the Q-CHAT is not asked.

    Returns the responses, with the event named where a child has several, and the other rows.
    """
    marks = ("redcap event name", "event name", "redcap repeat instance", "repeat instance")
    if not (columns := list(filter(None, map(table.find, marks)))):
        return responses, []
    answered = Counter(each.id for each in responses if each.scores or each.bad_cells)
    kept, passed_over, seen = [], [], set(answered)
    for row, each in zip(table.rows, responses, strict=True):
        if not (each.scores or each.bad_cells) and each.id in seen:
            passed_over.append(each.row)
            continue
        seen.add(each.id)
        event = " ".join(filter(None, (row[column] for column in columns)))
        kept.append(replace(each, id=f"{each.id} ({event})") if answered[each.id] > 1 else each)
    return kept, passed_over


def training_set(table: Table, columns: Columns) -> TrainingSet:
    """The children that a study can use, and an account of every other row."""
    responses = read_responses(table, columns)
    if columns.label is None:
        raise TableError("Say which column holds the label.")
    if columns.positive is None:
        raise TableError(f"Say which value of “{columns.label}” means autistic.")
    labels = label_meanings(table, columns.label, columns.positive, columns.negatives)
    sexes = {**sex_codes(table, columns.sex), **columns.sexes} if columns.sex else {}
    read_age = _age_reader(table, columns.age)
    sites = _group_names(table, columns.site) if columns.site else {}
    languages = _group_names(table, columns.language) if columns.language else {}

    result = TrainingSet(FIXED_FORMS[columns.form], [], [], [], [], [])
    first_rows: dict[tuple[str | None, str], int] = {}
    namesakes: dict[tuple[str, bool], list[LabelledChild]] = defaultdict(list)
    for row, response in zip(table.rows, responses, strict=True):
        bad = list(response.bad_cells)
        autistic = _read(row, columns.label, _one_of(labels, "a label for either group"), bad)
        sex = _read(row, columns.sex, _one_of(sexes, "a sex"), bad)
        age = _read(row, columns.age, read_age, bad)
        site = sites.get(row[columns.site])
        identity = site, row[columns.id].casefold()
        # A child who appeared twice could be on both sides of a fold.
        if first := first_rows.get(identity):
            bad.append(BadCell(row.number, columns.id, f"This child is already in row {first}."))

        if bad:
            result.bad_cells.extend(bad)
            result.bad_rows.append(row.number)
        elif not result.form.is_scorable(response.scores):
            result.incomplete_rows.append(row.number)
        elif autistic is None:
            result.unlabelled_rows.append(row.number)
        else:
            child = LabelledChild(
                row.number,
                response.id,
                response.scores,
                autistic,
                age,
                sex,
                site,
                row.number,
                languages.get(row[columns.language]),
            )
            if is_missing(row[columns.id]):
                result.children.append(child)
            else:
                first_rows[identity] = row.number
                namesakes[row[columns.id].casefold(), autistic].append(child)
    for rows in namesakes.values():
        result.children.extend(_joined(rows))
    result.children.sort(key=lambda child: child.row)
    return result


def _joined(namesakes: list[LabelledChild]) -> list[LabelledChild]:
    """Rows with one id and label are one child, unless their sexes tell them all apart."""
    by_sex = all(child.sex for child in namesakes)
    first: dict[Sex | None, int] = {}
    return [
        replace(child, first_row=first.setdefault(child.sex if by_sex else None, child.row))
        for child in namesakes
    ]


def _check_columns(table: Table, columns: Columns, form: Form) -> None:
    others = (columns.id, columns.label, columns.age, columns.sex, columns.site)
    for column, uses in Counter(filter(None, (*columns.items.values(), *others))).items():
        if column not in table.columns:
            raise TableError(f"There is no column “{column}”.")
        if uses > 1:
            raise TableError(f"The column “{column}” is chosen more than once.")

    missing = [item for item in form.items if item not in columns.items]
    candidates, doubt = find_items(table) if missing else ({}, "")
    for item in missing:
        if len(rivals := candidates.get(item, [])) > 1:
            raise TableError(
                f"“{rivals[0]}” and “{rivals[1]}” could both be item {item}. Choose one."
            )
    if not columns.items:
        raise TableError(doubt or NO_ITEMS)
    if missing:
        raise TableError(
            f"The {form.name} needs a column for item {', '.join(map(str, missing))}. Number the "
            "columns as on the 25-item form, add an empty one for an item that was not asked, or "
            "choose another form."
        )


def _check_values(
    table: Table, columns: Columns, numbers: np.ndarray, is_answer: np.ndarray, rows: np.ndarray
) -> None:
    """Judge the scale on every item, even those outside the form."""
    counted = is_answer & rows[:, None]
    unread = counted & np.isnan(numbers)
    if 2 * unread.sum() > counted.sum():
        cells = (
            table.rows[index][columns.items[place + 1]]
            for index, place in np.argwhere(unread).tolist()
        )
        [(example, _)] = Counter(cells).most_common(1)
        raise WrongScale(f"The items hold words, such as “{example}”, not scores from 0 to 4.")
    check_scale(numbers[rows], confirmed=columns.scale_confirmed)


def _read(
    row: Row, column: str | None, parse: Callable[[str], Value], bad_cells: list[BadCell]
) -> Value | None:
    if is_missing(row[column]):
        return None
    try:
        return parse(row[column])
    except TableError as error:
        bad_cells.append(BadCell(row.number, column, str(error)))
        return None


def _one_of(meanings: Mapping[str, Value], what: str) -> Callable[[str], Value]:
    def parse(text: str) -> Value:
        if text not in meanings:
            raise TableError(f"“{text}” is not known as {what}.")
        return meanings[text]

    return parse


def _group_names(table: Table, column: str) -> dict[str, str]:
    """Each cell's group. “North End” and “north-end” are one, under the first spelling."""
    labels = {text: table.label(column, text) for text in table.values(column)}
    spellings: dict[tuple[str, ...], str] = {}
    return {
        text: spellings.setdefault(tuple(words(label)), label)
        for text, label in labels.items()
        if not is_missing(text)
    }


def _age_reader(table: Table, column: str | None) -> Callable[[str], float | None]:
    parse = partial(parse_age_months, header=column or "")
    ages = [age for row in table.rows if (age := _read(row, column, parse, []))]
    if ages and median(ages) < YOUNGEST_MEDIAN_MONTHS:
        raise TableError(
            f"The ages in “{column}” are too low to be months. "
            "If they are years, name the column “age (years)”."
        )
    return parse
