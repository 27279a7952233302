import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from qchat.forms import UploadForm
from qchat.scoring.items import ITEMS
from qchat.wording.practice import PRACTICE
from qchat.wording.translation import is_expected, read_translation, template
from qchat.wording.wording import WordingError
from screening.tables import reading
from screening.tables.writing import csv_lines

SPANISH = PRACTICE["es"]
WIDE = ["Item", "Question", *(f"Option {place}" for place in range(1, 7))]


def read(header, rows):
    return read_file("".join(csv_lines(header, rows)).encode())


def read_file(data):
    return read_translation(reading.read(data, expect=is_expected))


def wide(write=str):
    return {q.number: [q.number, q.text, *map(write, q.options)] for q in SPANISH.questions}


def long():
    return [
        [q.number, q.text, option, place + 1, ITEMS[q.number].scores[place]]
        for q in SPANISH.questions
        for place, option in enumerate(q.options)
    ]


def test_a_row_for_each_item_in_any_order():
    assert read(WIDE, reversed(wide().values())) == SPANISH


def test_a_row_for_each_option():
    assert read(["item", "question", "option", "position", "score"], long()[::-1]) == SPANISH
    merged = [row[:3] if row[3] == 1 else ["", "", row[2]] for row in long()]
    assert read(["Número", "Pregunta", "Respuesta"], merged) == SPANISH


def test_the_template_is_refused_blank_and_read_once_filled():
    with pytest.raises(WordingError, match="Item 1 has no question"):
        read_file(template())
    header, *rows = csv.reader(template().decode("utf-8-sig").splitlines())
    for row, filled in zip(rows, wide().values(), strict=True):
        row[: len(filled)] = filled
    assert read(header, rows) == SPANISH


@pytest.mark.parametrize(
    ("item", "change", "reason"),
    [
        (7, lambda row: [], "Missing: 7"),
        (7, lambda row: [6, *row[1:]], "Repeated: 6"),
        (1, lambda row: [26, *row[1:]], "Not in the Q-CHAT: 26"),
        (1, lambda row: ["one", *row[1:]], "Row 2, column “Item” needs a number"),
        (4, lambda row: row[:-1], "Item 4 needs 6 options, and has 5"),
        (5, lambda row: [*row, "otra"], "Item 5 needs 5 options, and has 6"),
        (5, lambda row: [*row[:3], "", *row[4:]], "Option 2 of item 5 is empty"),
        (5, lambda row: [*row[:-1], row[2]], "same option twice"),
        (6, lambda row: [6, *wide()[5][1:]], "Items 5 and 6 ask the same"),
        (2, lambda row: row[:2] + wide()[1][2:], "has the options of item 1"),
        (3, lambda row: row[:2] + row[:1:-1], "item 3 are reversed"),
        (2, lambda row: [*row[:2], row[3], row[2], *row[4:]], "item 2 are reversed or out of"),
        (1, lambda row: [*row[:2], "Jamais", "b", "c", "d", "e"], "item 1 are reversed"),
        (8, lambda row: [*row[:2], ">100", "51+", "10+", "1+", "x"], "item 8 are reversed"),
    ],
)
def test_what_does_not_line_up_with_the_key(item, change, reason):
    rows = wide()
    rows[item] = change(rows[item])
    with pytest.raises(WordingError, match=reason):
        read(WIDE, rows.values())


def test_a_scale_listed_both_ways_in_an_unknown_language():
    rows = wide(lambda option: f"ж {option}")
    assert read(WIDE, rows.values()).question(3).options[0] == "ж siempre"
    rows[3][2:] = rows[3][:1:-1]
    with pytest.raises(WordingError, match="Items 1 and 3 list the same options"):
        read(WIDE, rows.values())


def test_scores_that_disagree_with_the_key():
    with pytest.raises(WordingError, match="Item 3 gives “siempre” the score 0"):
        read(["item", "question", "option", "score"], [[*r[:3], min(r[3] - 1, 4)] for r in long()])
    with pytest.raises(WordingError, match="Item 3 gives “siempre” the score 0"):
        read(["score 1", *WIDE], [[0, *row] for row in wide().values()])


def test_another_table():
    with pytest.raises(WordingError, match="No column is headed “Item”"):
        read(["name", "age"], [["Ann", 18]])


def test_a_large_table_is_refused_unread():
    file = SimpleUploadedFile("items.csv", b"item,question\n" + b"1,a\n" * 2**18)
    assert "larger than 1 MB" in UploadForm({"language": "es"}, {"file": file}).errors["file"][0]
