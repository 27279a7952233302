"""Finding a child from what staff type."""

from contextlib import suppress
from datetime import date

from django import forms
from django.db.models import Q

from screening.basics import phones
from screening.children.models import Child
from screening.clinics.scoping import looked_up
from screening.tables.dates import parse_date
from screening.tables.table import TableError


class SearchForm(forms.Form):
    search = forms.CharField(
        label="Find a child by name, record number, date of birth, email or phone",
        max_length=254,
        required=False,
        widget=forms.SearchInput({"autocomplete": "off"}),
    )


def search(text: str, limit: int) -> list[int]:
    """By name, record number, email, phone or date of birth. 1/2/25 is tried both ways round."""
    dates: set[date | None] = set()
    for order in ("day-first", "month-first"):
        with suppress(TableError):
            dates.add(parse_date(text, order))
    if "@" in text:
        wanted = Q(email=text.lower())
    else:
        wanted = Child.matching(text) | Q(date_of_birth__in=dates - {None})
        if len(key := phones.key(text)) == phones.KEY_DIGITS:
            wanted |= Q(phone_key=key)
    matches = looked_up(Child, wanted)
    # Whole rows, or SQLite would read all of an index that covers the clinic's names.
    found = sorted(matches[:limit], key=lambda child: (child.family_key, child.given_key, child.pk))
    return [child.pk for child in found]
