"""Whose each file in a folder is, going by a record number in its name. In doubt, nobody's."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from django.db.models import Q

from audio.examining.classes import Pupil
from screening.children.models import Child
from screening.children.names import fold
from screening.clinics.scoping import looked_up

# A shorter number, as in "Recording 12", is a record number only if it is the file's whole name.
SHORTEST_AMONG_WORDS = 3
MOST_WORDS = 12
NOT_SOUND = {".csv", ".db", ".doc", ".docx", ".ini", ".jpg", ".pdf", ".png", ".txt", ".xlsx"}


@dataclass(frozen=True)
class Match:
    name: str
    pupil: Pupil | None = None
    note: str = ""


def match(names: list[str], pupils: list[Pupil]) -> list[Match]:
    numbers = {number for name in names for number in _numbers_in(PurePosixPath(name).stem)}
    holders = looked_up(Child, Q(record_key__in=numbers))
    others = holders.exclude(pk__in=[each.child.pk for each in pupils])
    elsewhere = set(others.values_list("record_key", flat=True))
    matches = [_match(name, pupils, elsewhere) for name in names]
    files = Counter(each.pupil.child for each in matches if each.pupil)
    several = "This pupil has more than one file."
    return [
        Match(each.name, each.pupil, several)
        if each.pupil and files[each.pupil.child] > 1
        else each
        for each in matches
    ]


def _match(name: str, pupils: list[Pupil], elsewhere: set[str]) -> Match:
    """`elsewhere` has the record numbers of children in other classes."""
    path = PurePosixPath(name)
    if path.suffix.lower() in NOT_SOUND:
        return Match(name, note="This is not a recording.")
    numbers = _numbers_in(path.stem)
    # A spreadsheet drops a number's leading zeros.
    bare = {_bare(number) for number in numbers}
    found = [each for each in pupils if _bare(each.child.record_key) in bare]
    if numbers & elsewhere:
        return Match(name, note="Its name holds the record number of a child in another class.")
    if len(found) != 1:
        held = "several pupils’ record numbers" if found else "no pupil’s record number"
        return Match(name, note=f"Its name holds {held}.")
    (pupil,) = found
    if pupil.obstacle:
        return Match(name, note=f"{pupil.child.name}: {pupil.obstacle}")
    return Match(name, pupil, "This pupil is recorded already." if pupil.is_recorded else "")


def _numbers_in(stem: str) -> set[str]:
    """Each word, and each run of words that a record number such as "S-101" would make."""
    words = [fold(word) for word in re.findall(r"[^\W_]+", stem)][:MOST_WORDS]
    runs = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
    # A date's parts must not be joined into a number that nobody wrote.
    joined = {"".join(run) for run in runs if len(run) == 1 or not "".join(run).isdigit()}
    return {each for each in joined if len(each) >= SHORTEST_AMONG_WORDS} | {fold(stem)} - {""}


def _bare(key: str) -> str:
    return key.lstrip("0") or key
