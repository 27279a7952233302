"""Numbers, ages and sex from cells. A blank gives None; anything unreadable raises TableError."""

import re
import unicodedata
from contextlib import suppress
from typing import Literal

from screening.tables.table import Table, TableError, name_key, words

Sex = Literal["male", "female"]

AGE_NAMES = (
    *("age months", "age in months", "age mons", "age mo", "age mos", "age mths", "age m"),
    *("age", "child age", "age years", "age in years", "age yrs", "age y", "age days"),
    *("months", "edad meses", "edad"),
)
SEX_NAMES = ("child sex", "child gender", "sex", "sex at birth", "gender", "sexo", "genero")

MISSING = {"", "-", "–", "—", ".", "?", "na", "n/a", "#n/a", "nan", "null", "#null!", "missing"}
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},(?!000)\d{3}")
MONTHS_PER_UNIT = {
    **dict.fromkeys(("m", "mo", "mos", "mons", "mth", "mths", "month", "months", "meses"), 1.0),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years", "ano", "anos"), 12.0),
    **dict.fromkeys(("wk", "wks", "week", "weeks", "semanas"), 7 * 12 / 365.25),
    **dict.fromkeys(("d", "day", "days", "dias"), 12 / 365.25),
}
MALE = {"m", "male", "boy", "b", "masculino", "masc", "hombre", "h", "varon", "v", "nino"}
FEMALE = {"f", "female", "girl", "g", "femenino", "fem", "mujer", "nina"}
UNSTATED = {
    *("u", "x", "unk", "unknown", "other", "intersex", "notknown", "notstated", "prefernottosay"),
    *("notspecified", "unspecified", "indeterminate", "undetermined", "notrecorded", "declined"),
}


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def distinct(table: Table, column: str) -> list[str]:
    """The column's values that are not blank, commonest first."""
    return [value for value, _ in table.counts(column).most_common() if not is_missing(value)]


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma. "1,234" could be either, and is refused."""
    if is_missing(text):
        return None
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    if THOUSANDS_OR_DECIMAL.fullmatch(plain):
        raise TableError(f"The comma in “{text}” could mark thousands or decimals.")
    if not NUMBER.fullmatch(plain):
        raise TableError(f"“{text}” is not a number.")
    return float(plain.replace(",", "."))


def parse_age_months(text: str, header: str = "") -> float | None:
    """Months, unless the cell ("2y 3m", "4;6") or its column's header names another unit."""
    if is_missing(text):
        return None
    if match := re.fullmatch(r"(\d{1,2})[;:](0?\d|1[01])(\.\d*)?", text):
        return int(match[1]) * 12.0 + int(match[2])
    amount = r"(\d+(?:[.,]\d+)?)\s*([^\W\d]+)\.?[\s,]*"
    if re.fullmatch(f"(?:{amount}){{1,3}}", text):
        parts = [(number, name_key(unit)) for number, unit in re.findall(amount, text)]
    else:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
        stated = (word.removeprefix("age").removeprefix("in") for word in words(spaced))
        parts = [(text, next((word for word in stated if word in MONTHS_PER_UNIT), "months"))]
    if any(unit not in MONTHS_PER_UNIT for _, unit in parts):
        raise TableError(f"“{text}” is not an age.")
    months = sum((parse_number(number) or 0) * MONTHS_PER_UNIT[unit] for number, unit in parts)
    if not 0 <= months <= 120 * 12:
        raise TableError(f"“{text}” is not an age.")
    return months


def parse_sex(text: str) -> Sex | None:
    """A word or initial in English or Spanish. Codes need the whole column: see `sex_codes`."""
    key = name_key(re.sub(r"^\w\s*[-–=:.,]\s*(?=\w{3})", "", text))  # as in "2 - Female"
    if key in MALE:
        return "male"
    if key in FEMALE:
        return "female"
    if is_missing(text) or key in UNSTATED:
        return None
    raise TableError(f"“{text}” is not a sex. Write male or female, or leave it blank.")


def sex_codes(table: Table, column: str) -> dict[str, Sex | None]:
    """What each value of a column means. A value that cannot be told is left out.

    Unlabelled 1 and 2 follow ISO 5218, male and female. No standard covers 0 and 1.
    """
    labels = {value: table.label(column, value) for value in set(table.values(column))}
    keys = {name_key(label) for label in labels.values() if not is_missing(label)}
    numbers = {value: _code(label) for value, label in labels.items()}
    standard = 2 in numbers.values() or 0 not in numbers.values()
    codes: dict[str, Sex | None] = {}
    for value, label in sorted(labels.items()):
        if standard and numbers[value] in (1, 2):
            codes[value] = "male" if numbers[value] == 1 else "female"
        elif name_key(label) == "m" and keys & {"h", "v"} and "f" not in keys:
            codes[value] = "female"  # Hombre and mujer.
        else:
            with suppress(TableError):
                codes[value] = parse_sex(label)
    return codes


def _code(text: str) -> float | None:
    return parse_number(text) if re.fullmatch(r"\d([.,]0+)?", text) else None
