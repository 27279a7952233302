"""Records that may be of the same child."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any

from django.db.models import Q

from screening.children.models import Child
from screening.children.names import spelling
from screening.clinics.scoping import looked_up

MOST_SUGGESTIONS = 5
MOST_COMPARED = 20  # of those who share one clue, such as a placeholder for a date of birth
COMPARED = ("given_key", "family_key", "date_of_birth", "record_key", "email", "phone_key")


def before_adding(child: Child) -> list[Child]:
    """Born on the same day, and alike in a name or in how to reach them. Twins are among them."""
    child.normalise()
    alike = Q(given_key=child.given_key) | Q(given_key=child.family_key)
    for name in ("family_key", "email", "phone_key"):
        if value := getattr(child, name):
            alike |= Q(**{name: value})
    others = Child.objects.filter(alike, date_of_birth=child.date_of_birth).exclude(pk=child.pk)
    return list(others[:MOST_SUGGESTIONS])


def to_merge(child: Child) -> list[Child]:
    """Likeliest first. A parent may have mistyped the date of birth, or used a pet name."""
    born = Q(date_of_birth=child.date_of_birth)
    swapped = Q(given_key=child.family_key, family_key=child.given_key)
    named = Q(given_key=child.given_key, family_key=child.family_key)
    near = born | swapped | named | (Q(email=child.email) if child.email else Q())
    others = looked_up(Child, near).exclude(pk=child.pk)
    likely = [other for other in others if is_likely(child, other)]
    return sorted(likely, key=lambda other: (-_likeness(child, other), other.pk))[:MOST_SUGGESTIONS]


def among_new(children: Sequence[Child]) -> list[Child | None]:
    """For each unsaved child, a likely record of them: the clinic's, or one earlier in the list."""
    clues = [_clues(child) for child in children]
    wanted = set().union(*clues)
    sharing: dict[Hashable, list[Any]] = defaultdict(list)
    for row in Child.objects.order_by().values_list("pk", *COMPARED, named=True) if clues else ():
        for clue in wanted.intersection(_clues(row)):
            sharing[clue].append(row)
    found: list[Any] = []
    for child, own in zip(children, clues, strict=True):
        near = (other for clue in own for other in sharing[clue][-MOST_COMPARED:])
        found.append(next((other for other in near if is_likely(child, other)), None))
        for clue in own:
            sharing[clue].append(child)
    saved = Child.objects.in_bulk({other.pk for other in found if other and other.pk})
    return [saved.get(other.pk) if other and other.pk else other for other in found]


def is_likely(child: Child, other: Child) -> bool:
    """The one rule by which a child's page and a roster's preview suggest a second record."""
    numbers = {child.record_key.lstrip("0"), other.record_key.lstrip("0")}
    born_together = child.date_of_birth == other.date_of_birth
    if len(numbers) > 1 and "" not in numbers:
        # Under two numbers, children with other first names or birthdays are twins or namesakes.
        is_named_alike = _alike(child.given_key, other.given_key) or _swapped(child, other)
        return born_together and is_named_alike and _is_alike_enough(child, other)
    if born_together and child.given_key == other.given_key:
        # A parent gives no number, and may give another last name or none.
        has_gap = len(numbers) > 1 or not (child.family_key and other.family_key)
        return has_gap or _is_alike_enough(child, other)
    return _is_alike_enough(child, other)


def _is_alike_enough(child: Child, other: Child) -> bool:
    return not set(_clues(child)).isdisjoint(_clues(other)) and _likeness(child, other) >= 3


def _clues(child: Any) -> list[Hashable]:
    """Two records are compared only if they share one of these, or a large roster would crawl."""
    born, names = child.date_of_birth, tuple(sorted((child.given_key, child.family_key)))
    clues = [(born, names), (born, child.record_key.lstrip("0")), names]
    clues += [(born, name[:2]) for name in names] + [(born, child.phone_key), (child.email,)]
    return [clue for clue in clues if clue[-1]]


def same_child(child: Child) -> list[Child]:
    return second_records([child])[child]


def second_records(children: Collection[Child]) -> dict[Child, list[Child]]:
    """For each child, the other records of which `are_same` is true."""
    numbered = [child for child in children if child.record_number]
    others = [child for child in children if not child.record_number]
    namesakes = defaultdict(list)
    for other in looked_up(Child, _near(others) | _near(numbered) & Q(record_key="")):
        namesakes[other.given_key].append(other)
    return {
        child: [
            each for each in namesakes[child.given_key] if each != child and are_same(child, each)
        ]
        for child in children
    }


def _near(children: Collection[Child]) -> Q:
    near = Q(date_of_birth__in={child.date_of_birth for child in children})
    near |= Q(family_key__in={child.family_key for child in children} - {""})
    return near & Q(given_key__in={child.given_key for child in children})


def are_same(child: Child, other: Child) -> bool:
    """Sure enough to spare a family a message, though only staff may merge the records.

    The first names must be spelt alike, as that may be all that tells twins apart.
    """
    if spelling(child.given_name) != spelling(other.given_name):
        return False
    if child.record_number and other.record_number:
        return False
    agreements = (
        child.date_of_birth == other.date_of_birth,
        bool(child.family_key) and child.family_key == other.family_key,
        _share_contact(child, other),
    )
    return sum(agreements) >= 2


def _share_contact(child: Child, other: Child) -> bool:
    contacts = [(child.email, other.email), (child.phone_key, other.phone_key)]
    return any(one and one == another for one, another in contacts)


def _swapped(child: Child, other: Child) -> bool:
    return (child.given_key, child.family_key) == (other.family_key, other.given_key)


def _alike(one: str, another: str) -> bool:
    shorter, longer = sorted((one, another), key=len)
    if not shorter or (len(shorter) > 2 and shorter in longer):
        return bool(shorter)
    matcher = SequenceMatcher(None, one, another)
    return matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8


def _likeness(child: Child, other: Child) -> float:
    """Three points make a suggestion. Siblings, or strangers with one birthday, fall short."""
    swapped = _swapped(child, other)
    days_apart = abs(child.date_of_birth - other.date_of_birth).days
    number = child.record_key.lstrip("0")
    return (
        (1.5 if days_apart == 0 else 0.75 if days_apart <= 366 else 0)
        + 1.25 * (swapped or _alike(child.given_key, other.given_key))
        + (swapped or _alike(child.family_key, other.family_key))
        + _share_contact(child, other)
        + (bool(number) and number == other.record_key.lstrip("0"))
    )
