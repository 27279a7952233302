import pytest

from screening.tables.table import TableError
from screening.tables.values import parse_age_months, parse_number, parse_sex, sex_codes
from tests.screening.tables.builders import read_table


@pytest.mark.parametrize(
    ("text", "number"),
    [("2", 2), ("2,5", 2.5), ("−2.5", -2.5), ("1E+01", 10), ("３", 3), ("", None), ("N/A", None)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["1,234", "inf", "about 2", "1_0", "#DIV/0!", "1e999"])
def test_what_is_not_plainly_a_number_is_refused(text):
    with pytest.raises(TableError):
        parse_number(text)


@pytest.mark.parametrize(
    ("text", "header", "months"),
    [
        ("18", "age", 18),
        ("18", "Age_Mons", 18),
        ("2,5", "Age (years)", 30),
        ("2", "AgeYears", 24),
        ("2", "edad (años)", 24),
        ("18 months", "age in years", 18),
        ("2y 3m", "age", 27),
        ("4;06", "age", 54),
        ("", "age", None),
    ],
)
def test_ages(text, header, months):
    assert parse_age_months(text, header) == months


@pytest.mark.parametrize("text", ["-3", "two", "3 apples", "45000"])
def test_impossible_ages(text):
    with pytest.raises(TableError):
        parse_age_months(text)


def test_sex():
    assert list(map(parse_sex, ["M", "Girl", "niño", "unknown"])) == [
        "male",
        "female",
        "male",
        None,
    ]
    with pytest.raises(TableError, match="not a sex"):
        parse_sex("1")


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ("12", {"1": "male", "2": "female"}),
        ("01", {}),
        ("HM", {"H": "male", "M": "female"}),
        ("FM", {"F": "female", "M": "male"}),
    ],
)
def test_sex_codes_depend_on_the_whole_column(values, codes):
    assert sex_codes(read_table("\n".join(["sex", *values]).encode()), "sex") == codes
