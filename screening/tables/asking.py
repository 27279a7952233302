"""The preview step that every table shares: guess where one reading is possible, or else ask."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from typing import get_args

from screening.tables.appearance import UNCALCULATED
from screening.tables.dates import AmbiguousDates, DateOrder, date_order, parse_date, zoned_days
from screening.tables.questions import (
    UNANSWERED,
    Choices,
    Field,
    Question,
    Unsettled,
    digest,
    meaning_name,
)
from screening.tables.table import Table, TableError
from screening.tables.values import Sex, distinct, sex_codes

MOST_VALUES = 20  # asked about in one column
MOST_ROWS_LISTED = 20
SEXES: dict[str, Sex | None] = {"male": "male", "female": "female", "blank": None}
VALUES_GROUP = "What the values mean"
RECALLED = "These headings have been seen before, so the choices that were made then apply."


@dataclass
class Reading:
    """A table, and the questions that have been put about it so far."""

    table: Table
    choices: dict[str, str | list[str]] = field(default_factory=dict)
    headings: str = ""  # their digest, under which the choices are remembered
    questions: list[Question] = field(default_factory=list)
    _advice: dict[str, str] = field(default_factory=dict)
    _lasting: set[str] = field(default_factory=set)
    _recalled: set[str] = field(default_factory=set)

    @property
    def obstacle(self) -> str:
        return next((question.doubt for question in self.questions if question.doubt), "")

    def settle(self) -> None:
        """Raises Unsettled while any question must still be answered."""
        for question in self.questions:
            if question.doubt:
                raise Unsettled(question.doubt, self._advice.get(question.name, ""))

    def ask(
        self,
        name: str,
        label: str,
        guess: str | None,
        options: Mapping[str, str],
        *,
        doubt: str = "",
        advice: str = "",
        group: str = "",
        lasting: bool = True,
    ) -> str | None:
        """The person's choice, or else the guess. Without either, a `doubt` stops the reading.

        `advice` is the shell's option for it. A `lasting` answer holds for the next such file.
        """
        chosen, answer = self.choices.get(name, UNANSWERED), guess
        if isinstance(chosen, str) and chosen in options:
            answer = chosen
        elif chosen != UNANSWERED and name not in self._recalled:
            some = ", ".join(islice(filter(None, options), 20))
            answer, doubt, advice = None, f"{label}: there is no “{chosen}” among {some}.", ""
        offered = [(UNANSWERED, "Choose")] * (answer is None) + list(options.items())
        if answer is None:  # It must not be folded away.
            self.questions.append(Question(name, label, UNANSWERED, offered, doubt=doubt))
        else:
            self.questions.append(Question(name, label, answer, offered, group))
        self._advice[name] = advice
        if lasting:
            self._lasting.add(name)
        return answer

    def ask_for_words(self, name: str, label: str, group: str = "") -> str:
        answer = str(self.choices.get(name, ""))[:500]
        self.questions.append(Question(name, label, answer, group=group))
        return answer

    def add(self, question: Question) -> None:
        """A lasting question whose answer the caller has worked out from the choices."""
        self.questions.append(question)
        self._lasting.add(question.name)

    def object(self, name: str, doubt: str) -> None:
        """The answer to this question cannot stand."""
        self._advice[name] = ""
        self.questions = [
            replace(each, doubt=doubt, group="") if each.name == name else each
            for each in self.questions
        ]

    def refuse_overlong_rows(self) -> None:
        if overlong := next((row for row in self.table.rows if row.surplus > 0), None):
            self.object(
                "header_row",
                f"Row {overlong.number} has more cells than the header. "
                "Put quotation marks around any cell that contains the separator.",
            )

    def columns(
        self,
        fields: Sequence[Field],
        candidates: Mapping[str, list[str]] | None = None,
        doubts: Mapping[str, str] | None = None,
    ) -> dict[str, str]:
        """The column for each field that has one. No column serves two.

        `candidates` gives a field's equally likely columns, in place of those with its headings.
        `doubts` says why a field's column must not be guessed.
        """
        table, taken = self.table, dict[str, str]()
        for each in fields:  # From a shell, a heading need not be typed exactly.
            chosen = self.choices.get(each.name, UNANSWERED)
            if isinstance(chosen, str) and chosen not in ("", UNANSWERED, *table.columns):
                self.choices[each.name] = table.find(chosen) or chosen
        reserved = {str(self.choices.get(each.name)) for each in fields}
        for each in fields:
            unavailable = reserved | set(taken.values())
            likely = (candidates or {}).get(each.name)
            if likely is None:
                likely = table.find_all(*each.headings, without=unavailable)
            likely = [name for name in likely if name not in unavailable]
            column = self._column(each, likely, (doubts or {}).get(each.name, ""))
            if column in taken.values():
                self.object(each.name, f"The column “{column}” is chosen more than once.")
            if column:
                taken[each.name] = column
        return taken

    def meanings(
        self, of: Field, guesses: Mapping[str, str | None], options: Mapping[str, str]
    ) -> dict[str, str]:
        """What each value means, of those for which there is a guess or an answer."""
        answers: dict[str, str | None] = {}
        for value, guess in guesses.items():
            name = meaning_name(value, of.name)
            if (general := self.choices.get(meaning_name(value))) and name not in self.choices:
                self.choices[name] = general
            if name not in answers and (len(answers) < MOST_VALUES or name in self.choices):
                label = f"{of.label} “{value[:60]}” means"
                answers[name] = self.ask(name, label, guess, options, group=VALUES_GROUP)
        found = {v: answers.get(meaning_name(v, of.name), guess) for v, guess in guesses.items()}
        return {value: answer for value, answer in found.items() if answer is not None}

    def distinct(self, column: str) -> list[str]:
        return distinct(self.table, column)

    def sexes(self, of: Field, column: str) -> dict[str, Sex | None]:
        """A value that is neither known nor explained is absent."""
        codes = sex_codes(self.table, column)
        guesses = {v: codes[v] or "blank" if v in codes else None for v in self.distinct(column)}
        said = self.meanings(of, guesses, {"male": "Male", "female": "Female", "blank": "Not said"})
        return codes | {value: SEXES[answer] for value, answer in said.items()}

    def date_order(self, name: str, label: str, texts: Iterable[str]) -> DateOrder | None:
        """Asked only if the dates do not show it. None until it is answered."""
        try:
            return date_order(dict.fromkeys(texts))
        except AmbiguousDates as doubt:
            options = {o: o.replace("-", " ").capitalize() for o in get_args(DateOrder)}
            for order in options:
                with suppress(TableError):
                    options[order] += f": {parse_date(doubt.example, order):%-d %B %Y}"
            asked = f"{label}, as in {doubt.example}"
            answer = self.ask(name, asked, None, options, doubt=str(doubt))
            return next((order for order in options if order == answer), None)

    def dates(self, of: Field, column: str) -> Callable[[str], date | None]:
        """A parser for the column's cells. It asks whatever they leave open."""
        texts = self.distinct(column)
        order = self.date_order(f"{of.name}_order", of.label, texts) or "day-first"
        zoned = {text: days for text in texts if (days := zoned_days(text))}
        shift = None
        if example := next((text for text, days in zoned.items() if days[0] != days[1]), None):
            written, nearest = (f"{day:%-d %B %Y}" for day in zoned[example])
            shift = self.ask(
                f"{of.name}_zone",
                f"{of.label}, as in {example}",
                None,
                {"written": f"As written: {written}", "nearest": f"Nearest midnight: {nearest}"},
                doubt=f"“{example}” may be midnight in another time zone. Say which day it means.",
            )

        def parse(text: str) -> date | None:
            is_shifted = shift == "nearest" and text in zoned
            return zoned[text][1] if is_shifted else parse_date(text, order)

        return parse

    def recall(self, remembered: Choices) -> None:
        names = {digest(column): column for column in self.table.columns}
        for name, answer in remembered.items():
            if name not in self.choices:
                self.choices[name] = names.get(str(answer), answer)
                self._recalled.add(name)
        if self._recalled:
            self.table.notes.append(RECALLED)

    def to_remember(self) -> dict[str, Choices]:
        """The lasting choices under the headings' digest, to be given to `read` another time."""
        kept = {
            name: digest(str(answer)) if answer in self.table.columns else answer
            for name, answer in self.choices.items()
            if name in self._lasting | self._recalled and answer != UNANSWERED
        }
        was_corrected = kept or "header_row" in self.choices
        return {self.headings: kept} if self.headings and was_corrected else {}

    def _column(self, of: Field, likely: list[str], doubt: str) -> str | None:
        if len(likely) > 1 and len({tuple(self.table.values(name)) for name in likely[:5]}) > 1:
            doubt = f"“{likely[0]}” and “{likely[1]}” could both be the column for “{of.label}”."
        elif of.required and not likely and not doubt:
            found = ", ".join(self.table.columns[:20])
            doubt = f"No column is headed “{of.label}”. The headings found are: {found}."
        options = dict.fromkeys([] if of.required else [""], "None")
        options |= {name: name for name in self.table.columns}
        column = self.ask(
            of.name,
            of.label,
            None if doubt else (likely or [""])[0],
            options,
            doubt=doubt,
            advice=f"--column {of.name}=HEADING",
            group=of.group,
        )
        if not column:
            return None
        values = self.table.counts(column)
        shown = (self.table.label(column, value)[:40] for value in values if value)
        self.questions[-1] = replace(self.questions[-1], samples=list(islice(shown, 3)))
        if UNCALCULATED in values:
            self.object(
                of.name,
                f"The column “{column}” has formulas that were never worked out. Open the workbook "
                "in a spreadsheet program, and save it again.",
            )
        return column


def listed_rows(numbers: Iterable[int]) -> str:
    texts = list(map(str, numbers))
    more = len(texts) - MOST_ROWS_LISTED
    listed = ", ".join(texts[:MOST_ROWS_LISTED]) + (f" and {more:,} more" if more > 0 else "")
    return f"row {listed}" if len(texts) == 1 else f"rows {listed}"
