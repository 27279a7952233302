"""All that is known about one screening, read once for a page or a letter."""

from collections import defaultdict
from functools import cached_property
from typing import TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from screening.children.models import Purpose, Screening
from screening.clinics.scoping import unscoped
from screening.instruments import Reason
from screening.review.models import (
    Case,
    Contact,
    Decision,
    Diagnosis,
    Letter,
    Referral,
    ReferralStatus,
    Release,
    Report,
    SecondLook,
)
from screening.review.referring import diagnoses
from screening.review.reporting import changes
from screening.review.second_looks import following
from screening.review.telling import unopened

Read = tuple[Case | None, list[Report]]  # with the newest report first
Row = TypeVar("Row")
OfCase = TypeVar("OfCase", Decision, Referral, Release)
Grouped = defaultdict[int, list[Row]]  # by their screening


class Shelf:
    """Files that are read together. Each kind of row is read once for all, when first needed."""

    def __init__(self, screenings: list[Screening]) -> None:
        self.read = dict(zip(screenings, _read(screenings), strict=True))
        self.cases = {case.pk: case for case, _ in self.read.values() if case}

    @cached_property
    def decisions(self) -> Grouped[Decision]:
        return self._by_case(unscoped(Decision).select_related("user", "report").order_by("-pk"))

    @cached_property
    def referrals(self) -> Grouped[Referral]:
        return self._by_case(unscoped(Referral).select_related("entry").order_by("pk"))

    @cached_property
    def releases(self) -> Grouped[Release]:
        return self._by_case(unscoped(Release).filter(ended_at=None))

    @cached_property
    def letters(self) -> Grouped[Letter]:
        found = defaultdict(list)
        for letter in unscoped(Letter).filter(screening__in=list(self.read)).order_by("-pk"):
            found[letter.screening_id].append(letter)
        return found

    def _by_case(self, rows: QuerySet[OfCase]) -> Grouped[OfCase]:
        """The cases were found in scope. Scoped again, SQLite could read all the clinic's rows."""
        found = defaultdict(list)
        for row in rows.filter(case__in=list(self.cases)):
            row.case = self.cases[row.case_id]
            found[row.case.screening_id].append(row)
        return found


class CaseFile:
    def __init__(self, screening: Screening, shelf: Shelf | None = None) -> None:
        self.screening = screening
        self.child = screening.child
        self._shelf = shelf or Shelf([screening])
        self.case, self.reports = self._shelf.read[screening]

    @property
    def report(self) -> Report | None:
        return self.reports[0] if self.reports else None

    @property
    def revision(self) -> int:
        return self.report.revision if self.report else 0

    @property
    def is_pending(self) -> bool:
        """A newer report has been asked for, and is not written yet."""
        return self.screening.revision > self.revision

    @property
    def dropped_reasons(self) -> list[Reason]:
        """Flags that an earlier revision raised and the current one does not."""
        return changes.dropped_flags(reversed(self.reports))

    @property
    def dropped_worry(self) -> str:
        """The words of a worry that the parent has since taken back."""
        if all(reason.code != "worried" for reason in self.dropped_reasons):
            return ""
        return next(each.subject["worry"] for each in self.reports if each.subject["worried"])

    @property
    def decisions(self) -> list[Decision]:
        """Newest first."""
        return self._shelf.decisions[self.screening.pk]

    @property
    def letters(self) -> list[Letter]:
        """Each edit that was saved, newest first."""
        return self._shelf.letters[self.screening.pk]

    @property
    def decision(self) -> Decision | None:
        """The one that stands. A case that was reopened has none until it is decided again."""
        settled = self.case and self.case.status in (Case.Status.DECIDED, Case.Status.CLOSED)
        return self.decisions[0] if settled else None

    @cached_property
    def contacts(self) -> list[Contact]:
        return list(self.case.contacts.select_related("user").order_by("-pk") if self.case else [])

    @property
    def referrals(self) -> list[Referral]:
        return self._shelf.referrals[self.screening.pk]

    @property
    def unsent_referrals(self) -> list[Referral]:
        return [each for each in self.referrals if each.status == ReferralStatus.TO_SEND]

    @property
    def release(self) -> Release | None:
        return next(iter(self._shelf.releases[self.screening.pk]), None)

    @property
    def release_is_awaited(self) -> bool:
        return self.release is not None and unopened.is_awaited(self.release)

    @cached_property
    def diagnoses(self) -> list[Diagnosis]:
        return diagnoses.standing(self.child)

    @cached_property
    def other_screenings(self) -> list[Screening]:
        """The child's others that have a report, newest first."""
        others = Report.assessed(self.child.screenings.exclude(pk=self.screening.pk))
        return list(others.order_by("-screened_on", "-pk"))

    @cached_property
    def second_look(self) -> SecondLook | None:
        """The one of which this is the first screen or the repeat."""
        looks = following.of_child(self.child.pk).select_related("case__screening", "repeat")
        screening = self.screening
        return looks.filter(Q(case__screening=screening) | Q(repeat=screening)).first()

    @property
    def has_withdrawn(self) -> bool:
        return self.screening.consented_at is not None and not self.child.consents_to(
            Purpose.SCREENING
        )


def case_file(screening_id: UUID) -> CaseFile:
    found = Screening.objects.select_related("child", "clinic")
    return CaseFile(get_object_or_404(found, public_id=screening_id))


def case_files(screenings: list[Screening]) -> list[CaseFile]:
    """For a page that lists many, with no queries for each."""
    shelf = Shelf(screenings)
    for screening, (case, reports) in shelf.read.items():
        if case:
            case.screening = screening
            case.report = next(each for each in reports if each.pk == case.report_id)
    return [CaseFile(screening, shelf) for screening in screenings]


def _read(screenings: list[Screening]) -> list[Read]:
    """Each case is read with the report that it points at, so its version fits what is shown."""
    by_id, reports = {each.pk: each for each in screenings}, defaultdict(list)
    # These screenings were found in scope. Scoped again, SQLite would read all of the clinic's.
    for report in unscoped(Report).filter(screening__in=screenings).order_by("-revision"):
        report.screening = by_id[report.screening_id]
        reports[report.screening_id].append(report)
    found = Case.objects.select_related("owner").filter(screening__in=screenings)
    cases = {case.screening_id: case for case in found}
    read = {report.pk for theirs in reports.values() for report in theirs}
    if any(case.report_id not in read for case in found):  # One was written in between.
        return _read(screenings)
    return [(cases.get(each.pk), reports[each.pk]) for each in screenings]
