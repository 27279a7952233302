"""Makes an export's rows hard to trace to a child."""

import hmac
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from django.db.models import Expression, QuerySet

from screening.basics import ages
from screening.children.models import Screening
from screening.programme.sql import without_compiling

FEWEST_ALIKE = 5
WITHHELD = "withheld"
# What a neighbour might know of a child. The last is the first to be withheld.
TRAITS = ("year", "sex", "age_band", "born_early", "home_language")

Traits = tuple[object, ...]


def disguised(rows: Iterable[dict[str, Any]], safe: dict[int, Traits]) -> Iterator[dict[str, Any]]:
    """A child's code joins their rows in this file alone: its key is thrown away."""
    key = secrets.token_bytes()
    for row in rows:
        # All of a measure's digits would be as good as an id.
        row |= {name: round(value, 2) for name, value in row.items() if type(value) is float}
        row["child"] = "c" + hmac.digest(key, row["child_id"].bytes, "sha256").hex()[:15]
        row.update(zip(TRAITS, safe[row["pk"]], strict=True))
        yield row


@without_compiling()
def safe_traits(screenings: QuerySet[Screening], invited: Expression) -> dict[int, Traits]:
    """For each screening, as many traits as it shares with enough other children."""
    known = ("child__sex", "age_months", "child__gestation_weeks", "child__home_language")
    traits_of = cache(_traits)
    groups: defaultdict[Traits, list[tuple[int, int]]] = defaultdict(list)
    for pk, child, month, *facts in screenings.values_list("pk", "child", invited, *known):
        groups[traits_of(month.year, *facts)].append((pk, child))
    for shown in reversed(range(len(TRAITS))):
        rare = [
            traits
            for traits, members in groups.items()
            if len({child for _, child in members}) < FEWEST_ALIKE
        ]
        for traits, members in [(traits, groups.pop(traits)) for traits in rare]:
            groups[traits[:shown] + (WITHHELD,) * (len(TRAITS) - shown)] += members
    return {pk: traits for traits, members in groups.items() for pk, _ in members}


def _traits(year: int, sex: str, months: int | None, weeks: int | None, language: str) -> Traits:
    born_early = None if weeks is None else weeks < ages.PRETERM_BEFORE_WEEKS
    return year, sex, _age_band(months), born_early, language


def _age_band(months: int | None) -> str:
    if months is None:
        return ""
    first = months - months % 6
    return f"{first} to {first + 5} months" if months < 48 else f"{months // 12} years"
