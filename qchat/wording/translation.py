"""A translation as a table: wide, with a row for each item, or long, with one for each option."""

import re
from contextlib import suppress

from qchat.scoring.items import ITEMS
from qchat.wording.alignment import aligned
from qchat.wording.practice import PRACTICE
from qchat.wording.wording import Question, Wording, WordingError
from screening.tables.asking import Reading
from screening.tables.questions import Field
from screening.tables.table import Row, Table, TableError, name_key, named
from screening.tables.values import parse_number
from screening.tables.writing import csv_lines

MAX_BYTES = 2**20  # it is read within a request, and 25 questions take a hundredth of this
NUMBER_NAMES = (
    *("item number", "item no", "question number", "question no"),
    *("number", "numero", "no", "item", "id", "q"),
)
QUESTION_NAMES = ("question text", "item text", "question", "pregunta", "wording", "text", "texto")
OPTION_NAMES = ("option text", "answer text", "option", "answer", "response", "opcion", "respuesta")
POSITION_NAMES = ("option number", "option no", "position", "order", "orden")
SCORE_NAMES = ("score", "points", "value", "puntuacion", "puntos")
OPTION_COLUMN = re.compile(r"(?:option|answer|response|choice|opcion|respuesta)([1-9a-f])")
SCORE_COLUMN = re.compile(r"(?:score|points|puntuacion)([1-9a-f])|option([1-9a-f])score")
MOST_OPTIONS = max(item.option_count for item in ITEMS.values())
PLACES = range(1, MOST_OPTIONS + 1)

MORE = "Scores, and a table with a row for each option"
NUMBER = Field("item", "Item", NUMBER_NAMES, required=True)
FIELDS = (
    NUMBER,
    Field("question", "Question", QUESTION_NAMES, required=True),
    *(Field(f"option_{place}", f"Option {place}") for place in PLACES),
    *(Field(f"score_{place}", f"Score {place}", group=MORE) for place in PLACES),
    Field("option", "Option, if each has a row", OPTION_NAMES, group=MORE),
    Field("position", "Its position", POSITION_NAMES, group=MORE),
    Field("score", "Its score", SCORE_NAMES, group=MORE),
)

Entry = tuple[Question, list[str]]  # with the score that the file gives each option, if any

_is_named = named(*NUMBER_NAMES, *QUESTION_NAMES, *OPTION_NAMES, *POSITION_NAMES, *SCORE_NAMES)


def template() -> bytes:
    """A CSV file to fill in. Its last two columns guide the translator, and are not read."""
    options = [f"option {place}" for place in range(1, MOST_OPTIONS + 1)]
    header = ["item", "question", *options, "behaviour", "order of the options"]
    rows = (
        [q.number, "", *[""] * MOST_OPTIONS, ITEMS[q.number].label, " / ".join(q.options)]
        for q in PRACTICE["en"].questions
    )
    return "".join(csv_lines(header, rows)).encode()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise WordingError(
            f"The file is larger than {MAX_BYTES // 2**20} MB. Keep only the table of questions."
        )


def read_translation(reading: Reading) -> Wording:
    """The table's questions and options, or WordingError."""
    try:
        columns = reading.columns(FIELDS, _candidates(reading.table))
        reading.refuse_overlong_rows()
        reading.settle()
        is_wide = any(f"option_{place}" in columns for place in PLACES)
        entries = (_wide if is_wide else _long)(reading.table, columns)
        wording = aligned([question for question, _ in entries])
        for entry in entries:
            _check_scores(*entry)
    except TableError as error:
        raise WordingError(str(error)) from error
    return wording


def is_expected(header: str) -> bool:
    return _is_named(header) or bool(OPTION_COLUMN.fullmatch(name_key(header)))


def _candidates(table: Table) -> dict[str, list[str]]:
    """Columns such as "option 2" or "option B", by the position that they name."""
    found = {NUMBER.name: ["#"]} if "#" in table.columns and not table.find(*NUMBER_NAMES) else {}
    for kind, pattern in (("option", OPTION_COLUMN), ("score", SCORE_COLUMN)):
        for column in table.columns:
            if named_so := pattern.fullmatch(name_key(re.split(r"[(\[]", column)[0])):
                mark = named_so[named_so.lastindex or 0]
                position = int(mark) if mark.isdigit() else ord(mark) - ord("a") + 1
                found.setdefault(f"{kind}_{position}", []).append(column)
    return found


def _wide(table: Table, columns: dict[str, str]) -> list[Entry]:
    number, question = columns["item"], columns["question"]
    option_columns = {n: columns[f"option_{n}"] for n in PLACES if f"option_{n}" in columns}
    entries = []
    for row in table.rows:
        options = [_text(row[column]) for column in option_columns.values()]
        while options and options[-1] in ("", "-", "–", "n/a", "N/A", "NA"):
            options.pop()
        scores = [row[columns.get(f"score_{position}")] for position in option_columns]
        entries.append(
            (Question(_whole(row, number), _text(row[question]), tuple(options)), scores)
        )
    return entries


def _long(table: Table, columns: dict[str, str]) -> list[Entry]:
    number, question, option = columns["item"], columns["question"], columns.get("option")
    if not option:
        raise WordingError(
            "The table needs the columns “option 1” to “option 6”, or a column “option” with a "
            "row for each. Start from the template."
        )
    position, score = columns.get("position"), columns.get("score")
    items: dict[int, list[Row]] = {}
    current = None
    for row in table.rows:
        if row[number] or current is None:  # A merged cell is filled only in its first row.
            current = _whole(row, number)
        items.setdefault(current, []).append(row)

    entries = []
    for item, rows in items.items():
        texts = {_text(row[question]) for row in rows} - {""}
        if len(texts) > 1:
            raise WordingError(f"Item {item} has more than one question.")
        rows = [row for row in rows if row[option]]
        if position:
            places = {_whole(row, position): row for row in rows}
            if len(places) < len(rows):
                raise WordingError(f"Item {item} has two options in the same position.")
            rows = [places[place] for place in sorted(places)]
        options = tuple(_text(row[option]) for row in rows)
        entries.append((Question(item, "".join(texts), options), [row[score] for row in rows]))
    return entries


def _whole(row: Row, column: str) -> int:
    with suppress(TableError):
        number = parse_number(re.sub(r"^(q|item)\s*|\)$", "", row[column], flags=re.IGNORECASE))
        if number is not None and number.is_integer():
            return int(number)
    raise WordingError(f"Row {row.number}, column “{column}” needs a number, not “{row[column]}”.")


def _text(cell: str) -> str:
    return " ".join(cell.split())


def _check_scores(question: Question, scores: list[str]) -> None:
    key = ITEMS[question.number].scores
    for option, given, expected in zip(question.options, scores, key, strict=False):
        if parse_number(given) not in (None, expected):
            raise WordingError(
                f"Item {question.number} gives “{option}” the score {given}, but the key gives "
                f"the option in that position {expected}. List the options in printed order."
            )
