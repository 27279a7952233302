"""An uploaded table of Q-CHAT scores: the questions that its preview asks, and its rows."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from statistics import mean

from qchat.scoring.columns import DETAILS, Columns, ask_columns
from qchat.scoring.fingerprints import fingerprint
from qchat.scoring.forms import FULL
from qchat.scoring.items import ITEMS
from qchat.scoring.labels import guess_positive, label_meanings
from qchat.scoring.model import as_matrix
from qchat.scoring.reader import LabelledChild, TrainingSet, read_responses, training_set
from qchat.scoring.rules import prorated_totals
from qchat.study.data import StudyData
from qchat.study.label_check import cut_off_labels
from screening.statistics import findings
from screening.tables.asking import MOST_VALUES, Reading
from screening.tables.questions import Choices, Question, meaning_name
from screening.tables.table import Table, TableError
from screening.tables.values import distinct
from screening.trainers import Account, Example

GROUP_NAMES = ("Autistic", "Not autistic")
BAD_CELL = "A cell cannot be read."


def chosen_columns(reading: Reading) -> Columns:
    """The guess, corrected by the admin's choices."""
    table = reading.table
    _rename_stored_sexes(reading)
    columns = _with_label_values(table, ask_columns(reading), reading.choices)
    if columns.label and (values := _values(table, columns.label)):
        later = reading.questions
        place = 1 + [question.name for question in later].index("label")
        reading.questions, options = later[:place], list(values.items())
        name = _about(table, columns.label, "positive")
        positive = columns.positive or ""
        reading.add(Question(name, "Value for autistic", positive, [("", "Choose"), *options]))
        if positive:
            name = _about(table, columns.label, "negatives")
            others = [option for option in options if option[0] != positive]
            reading.add(Question(name, "Values for not autistic", columns.negatives, others))
        reading.questions += later[place:]
    return columns


def read_rows(table: Table, columns: Columns) -> tuple[list[Example], Account]:
    """Raises TableError if the columns or the scale are wrong."""
    read = training_set(table, columns)
    groups = [[c for c in read.children if c.autistic == side] for side in (True, False)]
    totals = [
        mean(prorated_totals(read.form, as_matrix(c.scores for c in group)).tolist())
        if group
        else None
        for group in groups
    ]
    warnings = []
    if totals[0] is not None and totals[1] is not None and totals[0] < totals[1]:
        warnings.append(
            "The autistic children score lower than the others. Check which value means "
            "autistic, and that higher scores mean more traits."
        )
    left_out = {
        BAD_CELL: read.bad_rows,
        "Over 25% of the items are missing.": read.incomplete_rows,
        "The diagnosis is missing.": read.unlabelled_rows,
    }
    refusal = cut_off_labels(StudyData.from_children(read.children)) if read.children else None
    sizes = [len({child.first_row for child in group}) for group in groups]
    notes = list(table.notes)
    if sum(sizes) < len(read.children):
        notes.append(
            f"{len(read.children)} rows count as {sum(sizes)} children, because rows at different "
            "sites share an id and a diagnosis. If they are different children, give them "
            "different ids."
        )
    account = Account(
        counts=[("Children", sum(sizes)), *zip(GROUP_NAMES, sizes, strict=True)],
        left_out={reason: len(rows) for reason, rows in left_out.items() if rows},
        problems=[
            *map(str, read.bad_cells),
            *(f"Row {row}: Over 25% of the items are missing." for row in read.incomplete_rows),
            *(f"Row {row}: The diagnosis is missing." for row in read.unlabelled_rows),
        ],
        tables=[_groups_table(groups, totals), _columns_table(read, columns)],
        notes=notes,
        warnings=warnings,
        refusal=refusal or "",
    )
    marks = _fingerprints(table, columns)
    return [_example(child, marks.get(child.row)) for child in read.children], account


def _fingerprints(table: Table, columns: Columns) -> dict[int, str | None]:
    """By row, where a short form is cut from a full one, whose other answers are not kept."""
    if columns.form == FULL.key or columns.items.keys() != ITEMS.keys():
        return {}
    whole = read_responses(table, replace(columns, form=FULL.key))
    return {response.row: fingerprint(response.scores) for response in whole}


def _example(child: LabelledChild, mark: str | None) -> Example:
    """The file's own id is not kept: it may be a name or a record number."""
    values = {
        "scores": [child.scores.get(number) for number in ITEMS],
        "age_months": child.age_months,
        "sex": child.sex,
        "site": child.site,
    }
    optional = {"language": child.language, "fingerprint": mark}
    values |= {name: value for name, value in optional.items() if value}
    first, row = f"Row {child.first_row}", f"Row {child.row}"
    return Example(child=first, positive=child.autistic, values=values, origin=row)


def _groups_table(groups: list[list[LabelledChild]], totals: list[float | None]) -> findings.Table:
    rows: list[list[findings.Cell]] = []
    for name, group, total in zip(GROUP_NAMES, groups, totals, strict=True):
        ages = [child.age_months for child in group if child.age_months is not None]
        sexes = Counter({child.first_row: child.sex for child in group if child.sex}.values())
        span = f"{min(ages):.0f}–{max(ages):.0f}" if ages else None
        sites = len({child.site for child in group} - {None}) or None
        average = None if total is None else f"{total:.1f}"
        rows.append([name, average, span, sexes.get("male"), sexes.get("female"), sites])
    columns = ["Group", "Mean total", "Age in months", "Boys", "Girls", "Sites"]
    return findings.Table("The two groups", columns, rows)


def _columns_table(read: TrainingSet, columns: Columns) -> findings.Table:
    first, last = read.form.items[0], read.form.items[-1]
    rows: list[list[findings.Cell]] = [
        ["Diagnosis", f"{columns.label}, where “{columns.positive}” is autistic"],
        [read.form.name, f"{columns.items[first]} … {columns.items[last]}"],
        *([each.label, getattr(columns, each.name)] for each in DETAILS if each.name != "label"),
    ]
    return findings.Table("How it is read", ["What", "Column"], rows)


def _with_label_values(table: Table, columns: Columns, choices: Choices) -> Columns:
    if columns.label is None:
        return columns
    values = list(_values(table, columns.label))
    positive = choices.get(
        _about(table, columns.label, "positive"), guess_positive(table, columns.label)
    )
    if positive not in values:
        return columns
    ticked = choices.get(_about(table, columns.label, "negatives"), [])
    negatives = [value for value in values if value in ticked and value != positive]
    with suppress(TableError):
        meanings = label_meanings(table, columns.label, str(positive), negatives)
        negatives = [value for value in values if meanings.get(value) is False]
    return replace(columns, positive=str(positive), negatives=negatives)


def _values(table: Table, column: str) -> dict[str, str]:
    """The commonest values of a column, each with words that help to recognise it."""
    counts, described = table.counts(column), {}
    for value in distinct(table, column)[:MOST_VALUES]:
        label, count = table.label(column, value), counts[value]
        name = value if label == value else f"{value}: {label}"
        described[value] = f"{name} ({count} {'row' if count == 1 else 'rows'})"
    return described


def _rename_stored_sexes(reading: Reading) -> None:
    """An upload that was waiting at an upgrade names a sex code by its place among the others."""
    table, choices = reading.table, reading.choices
    if (column := choices.get("sex")) in table.columns:
        for place, value in enumerate(sorted(_values(table, str(column)))):
            if said := choices.get(_about(table, str(column), f"sex_{place}")):
                choices.setdefault(
                    meaning_name(value, "sex"), str(said).replace("not-said", "blank")
                )


def _about(table: Table, column: str, name: str) -> str:
    """A question's name holds its column's place, so an answer never carries over to another."""
    return f"{name}_in_{table.columns.index(column)}"
