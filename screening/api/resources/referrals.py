from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.db.models import Model, Prefetch, QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers
from rest_framework.decorators import action

from screening.api.base import Readable, writes
from screening.api.filters import ChildFilter, status_filter
from screening.api.resources.cases import Versioned
from screening.errors import Refused
from screening.review.models import (
    MAX_NOTE_LENGTH,
    FamilyUpdate,
    Referral,
    ReferralStatus,
    ReferralUpdate,
    Service,
)
from screening.review.referring import referrals
from screening.review.telling.updates import answer


class ReferralUpdateSerializer(serializers.ModelSerializer):
    class Meta:
        model = ReferralUpdate
        fields = ["status", "appointment_on", "note", "actor_kind", "created_at"]
        read_only_fields = fields


class FamilyUpdateSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")

    class Meta:
        model = FamilyUpdate
        fields = ["id", "kind", "appointment_on", "state", "created_at"]
        read_only_fields = fields


class ReferralSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")
    child = serializers.UUIDField(source="about")
    case = serializers.UUIDField(source="case.screening.public_id")
    owner = serializers.EmailField(source="owner.email", allow_null=True)
    directory_entry = serializers.UUIDField(
        source="entry.public_id", allow_null=True, help_text="The entry that `provider` names."
    )
    updates = ReferralUpdateSerializer(many=True, help_text="Oldest first.")
    family_updates = FamilyUpdateSerializer(many=True, help_text="What the family has said.")

    class Meta:
        model = Referral
        fields = [
            "id",
            "child",
            "case",
            "service",
            "status",
            "provider",
            "directory_entry",
            "appointment_on",
            "owner",
            "due_on",
            "version",
            "updates",
            "family_updates",
            "created_at",
            "closed_at",
        ]
        read_only_fields = fields
        extra_kwargs = {"due_on": {"help_text": "With no news after this day, it has stalled."}}


class NewReferralUpdate(Versioned):
    status = serializers.ChoiceField(ReferralStatus.choices)
    note = serializers.CharField(
        max_length=MAX_NOTE_LENGTH,
        allow_blank=True,
        required=False,
        help_text="Needed if it ends without the child being seen.",
    )
    provider = serializers.CharField(
        max_length=200,
        allow_blank=True,
        required=False,
        help_text="Whom it goes to. A name in the directory gives the letter its address.",
    )
    appointment_on = serializers.DateField(required=False, help_text="Needed for `booked`.")
    due_on = serializers.DateField(required=False, help_text="When to chase, if not as usual.")


class AnswerToFamily(Versioned):
    family_update = serializers.UUIDField(
        help_text="One of its `family_updates` that is `waiting`."
    )
    confirm = serializers.BooleanField(help_text="False dismisses it.")


class ReferralFilter(ChildFilter):
    stamps = ("updated_at", "family_updates__updated_at", "owner__renamed_at")

    case = filters.UUIDFilter("case__screening__public_id")
    status = status_filter(ReferralStatus.choices)
    service = filters.ChoiceFilter(choices=Service.choices)


class Referrals(Readable):
    """List referrals.

    A decision to refer makes one for each service. It outlives the closing of its case.
    """

    title = "Referrals"
    model = Referral
    child_field = "case__screening__child__public_id"
    serializer_class = ReferralSerializer
    filterset_class = ReferralFilter

    def load(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.select_related("case__screening", "owner", "entry").prefetch_related(
            Prefetch("updates", ReferralUpdate.objects.order_by("pk")),
            Prefetch("family_updates", FamilyUpdate.objects.order_by("pk")),
        )

    @action(methods=["post"], detail=True, url_path="answer-family")
    @writes(AnswerToFamily)
    def answer_family(self, version: int, family_update: UUID, confirm: bool) -> Model:
        """Confirm what the family has said, which updates the referral, or dismiss it."""
        referral = self.get_object()
        update = referral.family_updates.filter(public_id=family_update).first()
        if update is None:
            raise Refused("This referral has no such update from the family.")
        answer(actor=self.actor, update=update, version=version, confirm=confirm)
        return referral

    @action(methods=["post"], detail=True)
    @writes(NewReferralUpdate, HTTPStatus.CREATED)
    def updates(self, **news: Any) -> Model:
        """Record news of a referral, or its outcome."""
        referral = self.get_object()
        referrals.update(actor=self.actor, referral=referral, **news)
        return referral
