from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers

from screening.api.base import Listed
from screening.api.filters import MomentFilter
from screening.clinics.audit_actions import REMOVALS
from screening.clinics.models import AuditEvent
from screening.clinics.scoping import unscoped


class RemovalSerializer(serializers.Serializer):
    child = serializers.UUIDField(source="child_id")
    merged_into = serializers.UUIDField(
        source="detail.into", allow_null=True, help_text="Null if the child was erased."
    )
    removed_at = serializers.DateTimeField(source="created_at")


class RemovalFilter(filters.FilterSet):
    changed_since = MomentFilter("created_at", "gte", help_text="Only those from this time on.")


class Removals(Listed):
    """List children who were erased, or merged into another record.

    Do the same to your own copy.
    """

    title = "Children"
    model = AuditEvent
    child_field = None
    serializer_class = RemovalSerializer
    filterset_class = RemovalFilter

    def load(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        # The subquery keeps this to the clinic. Scoped again, SQLite would read the whole trail.
        return unscoped(AuditEvent).filter(pk__in=rows.filter(action__in=REMOVALS).values("pk"))
