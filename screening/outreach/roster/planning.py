"""Sets a roster beside the children that the clinic has, and says what importing it would do."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from django.db.models import Q

from screening.basics import phones
from screening.children.models import Child, FormerIdentity, Sex
from screening.children.names import fold, spelling
from screening.clinics.scoping import looked_up
from screening.outreach.roster import booking
from screening.outreach.roster.fields import DETAILS
from screening.outreach.roster.reading import Entry, Roster

OFFERED = [detail.name for detail in DETAILS if detail.if_known == "offer"]
REPLACED = [detail.name for detail in DETAILS if detail.if_known == "replace"]


@dataclass(frozen=True)
class Match:
    row: int
    listed: Child  # as the roster has it
    known: Child  # as the clinic, or an earlier row, has it
    changes: dict[str, Any] = field(default_factory=dict)

    @property
    def replaced(self) -> list[Any]:
        return [getattr(self.known, name) for name in self.changes]


@dataclass
class Plan:
    new_rows: dict[int, Child] = field(default_factory=dict)
    known: list[Match] = field(default_factory=list)  # `changes` fill the record's blanks
    new_contacts: list[Match] = field(default_factory=list)  # `changes` replace contact details
    disagreements: list[Match] = field(default_factory=list)  # left out
    repeats: list[Match] = field(default_factory=list)  # of an earlier row
    died: list[Match] = field(default_factory=list)  # the clinic's, whose screening is to end
    bookings: booking.Bookings = field(default_factory=booking.Bookings)
    rests_on: dict[int, datetime] = field(default_factory=dict)  # children, and their last change

    @property
    def new(self) -> list[Child]:
        return list(self.new_rows.values())


class Register:
    """The children whom a roster could mean, by record number and by name with date of birth."""

    def __init__(self, listed: list[Child]) -> None:
        self.by_record: dict[str, list[Child]] = defaultdict(list)
        self.by_identity: dict[tuple[str, date], list[Child]] = defaultdict(list)
        self.merged: dict[tuple[str, date], list[tuple[str, Child]]] = defaultdict(list)
        births = {child.date_of_birth for child in listed}
        formerly = list(FormerIdentity.objects.filter(date_of_birth__in=births))
        self.children = _load(listed, {former.child_id for former in formerly})
        for child in self.children.values():
            self.add(child)
        for former in formerly:
            if now := self.children.get(former.child_id):
                identity = spelling(former.name), former.date_of_birth
                self.merged[identity].append((fold(former.record_number), now))

    def add(self, child: Child) -> None:
        if child.record_key:
            self.by_record[child.record_key].append(child)
        self.by_identity[_identity(child)].append(child)

    def same_as(self, listed: Child) -> Child | None:
        """One with this name and date of birth, now or before a merge, and no other number."""
        identity, holders = _identity(listed), self.by_record[listed.record_key]
        alike = [(child.record_key, child) for child in self.by_identity[identity]]
        alike += self.merged[identity]
        if holders:
            return next((child for _, child in alike if any(child is h for h in holders)), None)
        # Spreadsheets drop a number's leading zeros.
        number = listed.record_key.lstrip("0")
        numbered = (child for key, child in alike if key.lstrip("0") == number)
        unnumbered = (child for key, child in alike if not (key and listed.record_key))
        return next(numbered, None) or next(unnumbered, None)


def plan(roster: Roster) -> Plan:
    entries = roster.entries
    listed = [_as_child(entry) for entry in entries]
    register, seen = Register(listed), set()
    result = Plan(rests_on={pk: child.updated_at for pk, child in register.children.items()})
    imported = []
    for entry, child in zip(entries, listed, strict=True):
        if known := register.same_as(child):
            imported.append((entry, known))
            if known.public_id in seen:
                result.repeats.append(Match(entry.row, child, known))
            _compare(entry, child, known, result, first_time=known.public_id not in seen)
            register.add(known)  # It may have gained a record number.
            seen.add(known.public_id)
        elif holders := register.by_record[child.record_key]:
            result.disagreements.append(Match(entry.row, child, holders[0]))
        else:
            imported.append((entry, child))
            result.new_rows[entry.row] = child
            register.add(child)
            seen.add(child.public_id)
    result.died = _died(roster)
    result.rests_on |= {match.known.pk: match.known.updated_at for match in result.died}
    if any(entry.visit for entry in entries):
        passed_over = [match.known for match in _not_imported(roster) + result.disagreements]
        result.bookings = booking.plan(imported, passed_over, roster.today)
    return result


def known_children(entries: list[Entry]) -> list[Match]:
    """Those of these rows that name, or give the record number of, a child whom the clinic has."""
    listed = {each.row: _as_child(each) for each in entries if not each.problems}
    register = Register(list(listed.values()))
    return [
        Match(row, child, known)
        for row, child in listed.items()
        if (
            known := register.same_as(child)
            or next(iter(register.by_record[child.record_key]), None)
        )
    ]


def _died(roster: Roster) -> list[Match]:
    """Never by a record number alone, as a slip in it would end another child's screening."""
    listed = {
        entry.row: _as_child(entry)
        for entry in roster.rows
        if entry.died and entry.left_out and "date_of_birth" in entry.details
    }
    if not listed:
        return []
    register = Register(list(listed.values()))
    found = ((row, child, register.same_as(child)) for row, child in listed.items())
    return [Match(row, child, known) for row, child, known in found if known]


def _not_imported(roster: Roster) -> list[Match]:
    """A row may still say which child it is, though another of its cells cannot be read."""
    return known_children(
        [
            Entry(entry.row, entry.details)
            for entry in roster.rows
            if (entry.left_out or entry.problems) and "date_of_birth" in entry.details
        ]
    )


def _as_child(entry: Entry) -> Child:
    child = Child(**entry.details)
    child.normalise()
    return child


def _identity(child: Child) -> tuple[str, date]:
    """Twins differ in their first names. Where the two names were split does not matter."""
    return spelling(child.name), child.date_of_birth


def _load(listed: list[Child], also: set[int]) -> dict[int, Child]:
    found: dict[int, Child] = {}
    related = ("site", "usual_clinician")
    for start in range(0, len(listed), 500):
        batch = listed[start : start + 500]
        records = {child.record_key for child in batch if child.record_key}
        found |= looked_up(Child, Q(record_key__in=records)).select_related(*related).in_bulk()
    names = {(child.given_key + child.family_key, child.date_of_birth) for child in listed}
    # No roster holds more dates than there are days in a childhood.
    born_then = Child.objects.filter(date_of_birth__in={born for _, born in names})
    keys = born_then.values_list("pk", "given_key", "family_key", "date_of_birth")
    alike = {pk for pk, given, family, born in keys if (given + family, born) in names}
    found |= Child.objects.select_related(*related).in_bulk((alike | also) - set(found))
    return dict(sorted(found.items()))


def _compare(entry: Entry, listed: Child, known: Child, result: Plan, first_time: bool) -> None:
    given = {name: getattr(listed, name) for name in entry.details}
    given.pop("may_text", None)
    if phones.are_same(listed.phone, known.phone):
        given.pop("phone", None)
    blanks = {
        name: value
        for name, value in given.items()
        if (getattr(known, name) in ("", None, Sex.UNKNOWN) and name != "family_name")
        or (name in REPLACED and first_time and value != getattr(known, name))
    }
    contacts = {
        name: given[name]
        for name in OFFERED
        if name in given and name not in blanks and given[name] != getattr(known, name)
    }
    may_text = entry.details.get("may_text")
    if "phone" in contacts and (may_text, known.may_text) != (None, None):
        contacts["may_text"] = may_text  # It goes with the number, if staff take that.
    # An old roster's Yes must not undo a No that the family has given since.
    elif may_text not in (None, known.may_text) and known.may_text is not False:
        blanks["may_text"] = may_text
    # In memory only, so that later rows are compared with what this one gives.
    for name, value in blanks.items():
        setattr(known, name, value)
    known.normalise()
    if known.pk and (first_time or blanks):
        result.known.append(Match(entry.row, listed, known, blanks))
    if known.pk and first_time and contacts:
        result.new_contacts.append(Match(entry.row, listed, known, contacts))
