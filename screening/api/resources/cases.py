from datetime import date
from http import HTTPStatus
from typing import Any

from django.db.models import Model, Prefetch, QuerySet
from rest_framework import serializers
from rest_framework.decorators import action

from screening.api.base import Readable, writes
from screening.api.filters import ChildFilter, status_filter
from screening.api.inputs import Input, Reference
from screening.api.resources.reports import BandField
from screening.children.models import Screening
from screening.clinics.actors import Permission, staff_who_may
from screening.errors import Refused
from screening.instruments import Result
from screening.outreach.sending import releasing
from screening.review.deciding import cases
from screening.review.models import (
    MAX_NOTE_LENGTH,
    Case,
    Contact,
    Decision,
    Referral,
    Release,
    SecondLook,
    Service,
)
from screening.review.second_looks import sending
from screening.review.telling import releases


class DecisionSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")
    report = serializers.UUIDField(source="report.public_id", help_text="The report it rests on.")

    class Meta:
        model = Decision
        fields = ["id", "report", "kind", "rescreen_on", "reason", "actor_kind", "created_at"]
        read_only_fields = fields


class ContactSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")

    class Meta:
        model = Contact
        fields = ["id", "method", "outcome", "note", "actor_kind", "created_at"]
        read_only_fields = fields


class SecondLookSerializer(serializers.ModelSerializer):
    outcome = serializers.ChoiceField(
        SecondLook.Outcome.choices, allow_blank=True, help_text="Blank while it waits."
    )
    repeat = serializers.UUIDField(
        source="repeat.public_id", allow_null=True, help_text="The screening that answered it."
    )

    class Meta:
        model = SecondLook
        fields = ["repeat_on", "outcome", "repeat"]
        read_only_fields = fields


class ReleaseSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")
    decision = serializers.UUIDField(source="decision.public_id")
    address = serializers.CharField(source="message.address", help_text="Where its link went.")
    delivery = serializers.CharField(source="message.state", help_text="That message’s state.")

    class Meta:
        model = Release
        fields = [
            *("id", "decision", "text", "language", "address", "delivery"),
            *("open_by", "opened_at", "ended_at", "actor_kind", "created_at"),
        ]
        read_only_fields = fields
        extra_kwargs = {"ended_at": {"help_text": "When it was taken back, or replaced."}}


class CaseSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="screening.public_id", help_text="Also its screening’s id.")
    child = serializers.UUIDField(source="about")
    report = serializers.UUIDField(source="report.public_id")
    urgency = serializers.ChoiceField(
        Result.choices, source="result", help_text="The most urgent result since it opened."
    )
    band = BandField("Of its strongest flag, counting any that a later report dropped.")
    reopened_for = serializers.ChoiceField(
        Case.Reopened.choices, allow_blank=True, help_text="Blank unless it is open again."
    )
    owner = serializers.EmailField(source="owner.email", allow_null=True)
    decisions = DecisionSerializer(many=True, help_text="Oldest first. The last one stands.")
    contacts = ContactSerializer(many=True)
    releases = ReleaseSerializer(many=True, help_text="Of the parent’s letter, oldest first.")
    second_look = SecondLookSerializer(allow_null=True)
    referrals = serializers.SerializerMethodField()

    class Meta:
        model = Case
        fields = [
            "id",
            "child",
            "report",
            "status",
            "reopened_for",
            "urgency",
            "band",
            "owner",
            "due_on",
            "listen_by",
            "version",
            "decisions",
            "contacts",
            "releases",
            "second_look",
            "referrals",
            "opened_at",
            "closed_at",
        ]
        read_only_fields = fields

    def get_referrals(self, case: Case) -> list[str]:
        return [str(referral.public_id) for referral in case.referrals.all()]


class NewCase(Input):
    screening = Reference(Screening)


class Versioned(Input):
    version = serializers.IntegerField(
        min_value=1, help_text="As you last read it. If it has moved on, the reply is 409."
    )


class NewDecision(Versioned):
    kind = serializers.ChoiceField(Decision.Kind.choices)
    services = serializers.ListField(
        child=serializers.ChoiceField(Service.choices),
        max_length=len(Service),
        required=False,
        help_text="For `refer`. Each gets a referral.",
    )
    providers = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        required=False,
        help_text="Whom each of `services` goes to, if not to the directory’s usual entry.",
    )
    rescreen_on = serializers.DateField(required=False, help_text="For `rescreen`.")
    reason = serializers.CharField(
        max_length=MAX_NOTE_LENGTH,
        allow_blank=True,
        required=False,
        help_text="Needed for `no_action`.",
    )
    told_by = serializers.ChoiceField(
        Contact.Method.choices,
        required=False,
        help_text="How the family has already been told. This closes the case.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        # Dropping either would leave the caller believing that it had been arranged.
        for name, kind in (("services", "refer"), ("rescreen_on", "rescreen")):
            if data.get(name) and data["kind"] != kind:
                raise serializers.ValidationError({name: f"This is only for the kind “{kind}”."})
        if data.get("providers", {}).keys() - data.get("services", []):
            raise serializers.ValidationError({"providers": "Each key must be one of `services`."})
        return data


class NewContact(Versioned):
    method = serializers.ChoiceField(Contact.Method.choices)
    outcome = serializers.ChoiceField(Contact.Outcome.choices)
    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, allow_blank=True, required=False)


class NewRelease(Versioned):
    address = serializers.CharField(
        max_length=254, help_text="The child’s email address, or phone number with its + and code."
    )
    address_checked = serializers.BooleanField(
        required=False,
        help_text="Needed if it has changed since the screen began, or if the front desk entered "
        "it and the family has not confirmed it.",
    )


class Assignment(Versioned):
    owner = serializers.EmailField(help_text="A clinician’s or clinic admin’s address.")
    due_on = serializers.DateField(required=False)


class CaseFilter(ChildFilter):
    stamps = (
        "updated_at",
        "contacts__created_at",
        "releases__updated_at",
        "releases__message__moved_at",
        "owner__renamed_at",
    )

    status = status_filter(Case.Status.choices)


class Cases(Readable):
    """List cases.

    Any result but `no_flag` opens a case. It closes once decided and the family is told.
    """

    title = "Cases"
    model = Case
    child_field = "screening__child__public_id"
    lookup_field = "screening__public_id"
    serializer_class = CaseSerializer
    filterset_class = CaseFilter

    def load(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.select_related(
            "screening", "report", "owner", "second_look__repeat"
        ).prefetch_related(
            Prefetch("decisions", Decision.objects.select_related("report").order_by("pk")),
            Prefetch("contacts", Contact.objects.order_by("pk")),
            Prefetch(
                "releases", Release.objects.select_related("decision", "message").order_by("pk")
            ),
            Prefetch("referrals", Referral.objects.order_by("pk")),
        )

    @writes(NewCase, HTTPStatus.CREATED)
    def create(self, screening: Screening) -> Model:
        """Take up a screening that raised no flag."""
        return cases.open_case(actor=self.actor, screening=screening)

    @action(methods=["post"], detail=True)
    @writes(NewDecision, HTTPStatus.CREATED)
    def decisions(self, **decision: Any) -> Model:
        """Record a clinician’s decision."""
        return cases.decide(actor=self.actor, case=self.get_object(), **decision).case

    @action(methods=["post"], detail=True, url_path="second-look")
    @writes(Versioned, HTTPStatus.CREATED)
    def second_look(self, version: int) -> Model:
        """Send a Borderline case for a repeat screen. The family is emailed."""
        case = self.get_object()
        sending.send(actor=self.actor, case=case, version=version)
        return case

    @action(methods=["post"], detail=True)
    @writes(NewContact, HTTPStatus.CREATED)
    def contacts(self, **contact: Any) -> Model:
        """Log an attempt to reach the family.

        `told` closes a decided case. So does `unreachable`, after an attempt that got no answer.
        """
        return cases.log_contact(actor=self.actor, case=self.get_object(), **contact).case

    @action(methods=["post"], detail=True)
    @writes(NewRelease, HTTPStatus.CREATED)
    def release(self, **release: Any) -> Model:
        """Release the letter to the parent, as it stands. The case closes once they open it."""
        return releasing.release(actor=self.actor, case=self.get_object(), **release).case

    @action(methods=["post"], detail=True, url_path="take-back")
    @writes(Versioned)
    def take_back(self, version: int) -> Model:
        """Take back the released letter. Its link stops working."""
        case = self.get_object()
        releases.take_back(actor=self.actor, case=case, version=version)
        return case

    @action(methods=["post"], detail=True)
    @writes(Assignment)
    def assign(self, version: int, owner: str, due_on: date | None = None) -> Model:
        """Change a case’s owner or due date."""
        case = self.get_object()
        user = staff_who_may(Permission.REVIEW).filter(email__iexact=owner).first()
        if user is None:
            raise Refused("No active clinician or admin of this clinic has that address.")
        due_on = due_on or case.due_on
        cases.assign(actor=self.actor, case=case, version=version, owner=user, due_on=due_on)
        return case
