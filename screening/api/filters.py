"""What the lists' filters share."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework.exceptions import ValidationError

from screening.clinics.audit_actions import Audited
from screening.clinics.models import AuditEvent
from screening.clinics.scoping import unscoped

EARLIEST, LATEST = datetime(2000, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)


class MomentField(forms.Field):
    """Django's own field also takes 03/04/2027, and guesses which is the month."""

    def to_python(self, value: Any) -> datetime | None:
        if value is None:
            return None
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is None:
            raise forms.ValidationError(
                "Give a time and its zone, such as 2027-01-31T09:00:00Z. URL-encode any +."
            )
        return min(max(moment, EARLIEST), LATEST)


class MomentFilter(filters.IsoDateTimeFilter):
    field_class = MomentField


def status_filter(choices: Any) -> filters.ChoiceFilter:
    return filters.ChoiceFilter(choices=choices, help_text="Not with `changed_since`.")


class Changes(filters.FilterSet):
    # The path to each time stamp that moves when anything in a row's JSON does.
    stamps: ClassVar[tuple[str, ...]]

    changed_since = MomentFilter(
        method="changed", help_text="Only what was made or changed from this time on."
    )

    def changed(self, rows: QuerySet[Any], name: str, since: datetime) -> QuerySet[Any]:
        if "status" in self.data:
            message = "With changed_since, this would hide each record that leaves the status."
            raise ValidationError({"status": message})
        # `rows` are the clinic's own. Scoped again, SQLite would read them all for each stamp.
        every = unscoped(rows.model).values("pk")
        stamped = [every.filter(**{f"{stamp}__gte": since}) for stamp in self.stamps]
        # A merge gives rows to another child, even those that can never be saved again.
        merges = AuditEvent.objects.filter(action=Audited.CHILD_MERGED, created_at__gte=since)
        moved = rows.values("pk").filter(about__in=list(merges.values_list("child_id", flat=True)))
        return rows.filter(pk__in=moved.union(*stamped))


class ChildFilter(Changes):
    child = filters.UUIDFilter("about", help_text="Only this child’s.")
