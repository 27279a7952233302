"""What a clinician should know of a child before they come in."""

from collections import defaultdict
from dataclasses import dataclass

from screening.appointments.day import Visit
from screening.children.models import Child, Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.scoping import unscoped
from screening.instruments import Result
from screening.review.models import Case, Report


@dataclass(frozen=True)
class Finding:
    screening: Screening
    case: Case | None
    result: str | None  # of its latest report
    is_being_scored: bool

    @property
    def is_waiting(self) -> bool:
        return self.case is not None and self.case.closed_at is None

    @property
    def is_waiting_flag(self) -> bool:
        return self.case is not None and self.is_waiting and self.case.result.is_flag

    @property
    def rank(self) -> int:
        return self.case.urgency if self.case and self.is_waiting else len(Result)


def of(*, actor: Actor, visits: list[Visit]) -> dict[Child, list[Finding]]:
    """Every case that waits, under a second record too, and then the latest screen."""
    actor.require(Permission.REVIEW)
    records = {visit.child: [visit.child, *visit.second_records] for visit in visits}
    children = {each for same in records.values() for each in same}
    # These children are the actor's own. Scoped again, SQLite would read every screening.
    assessed = Report.assessed(unscoped(Screening).filter(child__in=children))
    by_record = defaultdict(list)
    for each in assessed:
        case = getattr(each, "case", None)
        finding = Finding(each, case, each.result, each.reported != each.revision)
        by_record[each.child_id].append(finding)
    return {
        child: _worth_showing([finding for each in same for finding in by_record[each.pk]])
        for child, same in records.items()
    }


def _worth_showing(findings: list[Finding]) -> list[Finding]:
    findings.sort(key=lambda each: (each.screening.screened_on, each.screening.pk), reverse=True)
    shown = (
        each
        for number, each in enumerate(findings)
        if number == 0 or each.is_waiting or each.is_being_scored
    )
    return sorted(shown, key=lambda each: each.rank)
