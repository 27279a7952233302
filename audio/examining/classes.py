"""A class is the children who share a site and a group. Any one of them names it."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from audio.models import Recording
from audio.recording.problems import FOR_STAFF
from audio.recording.services import KEY
from screening import instruments
from screening.basics import ages
from screening.children.models import Child, Screening
from screening.clinics.models import Clinic
from screening.clinics.scoping import looked_up

# An older retell belongs to an earlier round, and its pupil is to be recorded again.
ROUND = timedelta(days=180)
WITHDRAWN = "The family has withdrawn from screening."
WRONG_AGE = "The story retell does not fit this child’s age."


@dataclass(frozen=True)
class Pupil:
    child: Child
    screening: Screening | None  # their latest retell of this round
    today: date

    @property
    def age_months(self) -> int:
        return ages.age_in_months(self.child.date_of_birth, self.today)

    @property
    def age(self) -> str:
        return self.child.age_on(self.today)

    @cached_property
    def obstacle(self) -> str:
        return obstacle(self.child, self.today)

    @property
    def latest_recording(self) -> Recording | None:
        recordings = list(self.screening.recordings.all()) if self.screening else []
        return recordings[-1] if recordings else None

    @property
    def is_recorded(self) -> bool:
        finished = self.screening is not None and not self.screening.is_open
        latest = self.latest_recording
        return finished or (latest is not None and latest.state == Recording.State.WAITING)

    @property
    def is_to_do(self) -> bool:
        return not (self.obstacle or self.is_recorded)

    @property
    def state(self) -> str:
        """It gives no result, as the front desk may examine too."""
        screening, latest = self.screening, self.latest_recording
        if screening is None or self.child.has_withdrawn:
            return self.obstacle or "Not recorded"
        if screening.examiner_id is None:
            return "The family has begun at home" if screening.is_open else "Done by the family"
        if not screening.is_open:
            return "Done"
        if latest is None:
            return "Not recorded"
        if self.is_recorded:
            return "Sent, and being checked"
        faults = "; ".join(FOR_STAFF[problem] for problem in latest.problems)
        return f"Record again: {faults}" if faults else "Record once more"


def obstacle(child: Child, day: date) -> str:
    if child.has_withdrawn:
        return WITHDRAWN
    fits = ages.age_in_months(child.date_of_birth, day) in instruments.by_key(KEY).ages
    return "" if fits else WRONG_AGE


def every_class() -> list[dict[str, Any]]:
    grouped = Child.objects.exclude(group="").values("site", "site__name", "group")
    found = list(grouped.annotate(size=Count("pk"), one=Min("pk")).order_by("site__name", "group"))
    children = Child.objects.in_bulk([each["one"] for each in found])
    return [each | {"named_by": children[each["one"]]} for each in found if each["one"] in children]


def classmates(child: Child) -> QuerySet[Child]:
    """With the child. One who is in no group is a class of one."""
    if not child.group:
        return Child.objects.filter(pk=child.pk)
    return looked_up(Child, Q(clinic=child.clinic_id, site=child.site_id, group=child.group))


def pupils(clinic: Clinic, child: Child) -> list[Pupil]:
    today, children = clinic.today(), list(classmates(child).prefetch_related("consents"))
    # Here, as SQLite would walk all the clinic's names to give a few in their order.
    children.sort(key=lambda each: (each.family_key, each.given_key, each.pk))
    retells = (
        looked_up(Screening, Q(child__in=children))
        .filter(instrument=KEY, screened_on__gt=today - ROUND)
        .exclude(status=Screening.Status.CANCELLED)
        .select_related("child__clinic", "child__site", "clinic", "examiner")
        .prefetch_related("recordings")
    )
    latest = {each.child_id: each for each in retells.order_by("screened_on", "pk")}
    return [Pupil(each, latest.get(each.pk), today) for each in children]
