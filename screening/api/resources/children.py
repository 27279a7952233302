from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from django.db import IntegrityError
from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from screening.api.base import Readable, writes
from screening.api.filters import Changes
from screening.api.inputs import Input, not_among
from screening.children import services
from screening.children.models import Child, Purpose
from screening.clinics import sites
from screening.clinics.actors import Permission, staff_who_may
from screening.clinics.models import Site
from screening.errors import Conflict
from screening.records import withdrawal


class StandingConsent(serializers.Serializer):
    screening = serializers.BooleanField(allow_null=True, help_text="Null if never asked.")
    training = serializers.BooleanField(allow_null=True, help_text="Null if never asked.")


class SiteField(serializers.CharField):
    def run_validation(self, data: Any = empty) -> Any:
        name = super().run_validation(data)
        if name is None:
            return None
        if site := sites.named(name):
            return site
        raise serializers.ValidationError(not_among([s.name for s in Site.objects.all()], "site"))


class ClinicianField(serializers.EmailField):
    def run_validation(self, data: Any = empty) -> Any:
        email = super().run_validation(data)
        if email is None:
            return None
        if user := staff_who_may(Permission.REVIEW).filter(email__iexact=email).first():
            return user
        raise serializers.ValidationError("No active clinician here has this email.")

    def to_representation(self, value: Any) -> str:
        return str(value.email)


class ChildSerializer(Input, serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id", read_only=True)
    site = SiteField(
        required=False, allow_null=True, help_text="Its name. One that it used to have also works."
    )
    usual_clinician = ClinicianField(
        required=False, allow_null=True, help_text="Their email. They get the child’s new cases."
    )
    consent = serializers.SerializerMethodField()

    class Meta:
        model = Child
        fields = [
            "id",
            "record_number",
            "given_name",
            "family_name",
            "date_of_birth",
            "sex",
            "gestation_weeks",
            "home_language",
            "interpreter",
            "parent_name",
            "email",
            "phone",
            "may_text",
            "site",
            "group",
            "usual_clinician",
            "next_visit",
            "next_visit_time",
            "consent",
            "created_at",
        ]
        read_only_fields = ["created_at"]
        extra_kwargs = {
            "record_number": {"help_text": "Your own number for the child. No two may share one."},
            "interpreter": {"help_text": "Whether the family needs one, or for which language."},
            "may_text": {
                "help_text": "Whether the family agrees to texts at `phone`; null if not asked. "
                "A new number makes it null, unless it is sent too."
            },
            "group": {"help_text": "Such as a class, within the site."},
            "next_visit_time": {
                "help_text": "In the clinic’s time zone. A new date without a time clears it."
            },
            "gestation_weeks": {
                "min_value": services.GESTATION_WEEKS[0],
                "max_value": services.GESTATION_WEEKS[-1],
            },
        }

    @extend_schema_field(StandingConsent)
    def get_consent(self, child: Child) -> dict[str, bool | None]:
        latest = {purpose.value: child.latest_consent(purpose) for purpose in Purpose}
        return {purpose: consent.given if consent else None for purpose, consent in latest.items()}


class RecordNumber(Input):
    record_number = serializers.CharField(max_length=60)


class Consent(Input):
    purpose = serializers.ChoiceField(Purpose.choices)
    given = serializers.BooleanField(help_text="False declines or withdraws it.")


class ChildChanges(Changes):
    stamps = (
        "updated_at",
        "consents__created_at",
        "site__renamed_at",
        "usual_clinician__renamed_at",
    )


class Children(Readable):
    """List children."""

    title = "Children"
    model = Child
    child_field = "public_id"
    serializer_class = ChildSerializer
    filterset_class = ChildChanges

    def load(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.select_related("site", "usual_clinician").prefetch_related("consents")

    @writes(ChildSerializer, HTTPStatus.CREATED)
    def create(self, **details: Any) -> Model:
        """Add a child."""
        with _racing_for_record_number():
            return services.add_child(actor=self.actor, **details)

    @writes(ChildSerializer)
    def partial_update(self, **details: Any) -> Model:
        """Correct a child’s details.

        A change to the date of birth or the sex gives each of the child’s screenings a new report.
        """
        child = self.get_object()
        with _racing_for_record_number():
            services.update_child(actor=self.actor, child=child, **details)
        return child

    @extend_schema(request=RecordNumber)
    @action(methods=["post"], detail=False)
    def find(self, request: Request) -> Response:
        """Find a child by record number.

        A POST, to keep the number out of proxies’ logs. A read-only token may call it.
        """
        sought = RecordNumber(data=request.data)
        sought.is_valid(raise_exception=True)
        # The index of record numbers leaves out the blank ones, and serves only a query that does.
        numbered = self.get_queryset().exclude(record_number="")
        return self.show(get_object_or_404(numbered, **sought.validated_data))

    @action(methods=["post"], detail=True)
    @writes(Consent)
    def consents(self, purpose: str, given: bool) -> Model:
        """Record that consent is given or withdrawn.

        Withdrawing from `screening` also ends `training`, cancels any open screening and revokes
        the family’s links. Cases stay open.
        """
        child = self.get_object()
        if given:
            services.record_consent(
                actor=self.actor, child=child, purpose=Purpose(purpose), given=True
            )
        else:
            withdrawal.withdraw(actor=self.actor, child=child, purpose=Purpose(purpose))
        return child


@contextmanager
def _racing_for_record_number() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise Conflict("Another child has just been given this record number.") from None
