from datetime import date
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.db.models import Model, OuterRef, QuerySet, Subquery
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from screening import instruments
from screening.api import fhir, instrument_apis
from screening.api.base import Readable, writes
from screening.api.filters import ChildFilter, status_filter
from screening.api.inputs import Input, Reference
from screening.api.resources.reports import BandField
from screening.basics import languages
from screening.children import screenings, services
from screening.children.models import Child, Screening
from screening.errors import Conflict, Refused
from screening.instruments import Result
from screening.outreach.inviting import invitations
from screening.review.models import Report

Status = Screening.Status


class ScreeningSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id")
    child = serializers.UUIDField(source="about")
    report = serializers.UUIDField(
        allow_null=True, help_text="The report on this `revision`. Null until it is written."
    )
    result = serializers.ChoiceField(Result.choices, allow_null=True, help_text="That report’s.")
    band = BandField("That report’s.")
    examiner = serializers.CharField(
        source="examiner.name",
        allow_null=True,
        help_text="The member of staff who gave the screen. If set, no parent was asked anything.",
    )

    class Meta:
        model = Screening
        fields = [
            "id",
            "child",
            "status",
            "in_error",
            "source",
            "examiner",
            "language",
            "instrument",
            "screened_on",
            "age_months",
            "lost_skills",
            "worried",
            "worry",
            "revision",
            "report",
            "result",
            "band",
            "created_at",
            "started_at",
            "submitted_at",
        ]
        read_only_fields = fields
        extra_kwargs = {
            "in_error": {"help_text": "A paper form entered in error. Disregard its reports."},
            "instrument": {"help_text": "Blank until it starts, or if no screen fits the age."},
            "revision": {"help_text": "Each gets one report. 0 means there is nothing to assess."},
        }


class NewScreening(Input):
    child = Reference(Child)
    language = serializers.ChoiceField(
        languages.choices(), required=False, help_text="That in which the family is asked."
    )


class Start(Input):
    consent_to_screening = serializers.BooleanField(
        help_text="True: a parent or guardian has agreed to this screening."
    )
    consent_to_training = serializers.BooleanField(
        help_text="Whether the answers or recording may be used to train the clinic’s models."
    )
    screened_on = serializers.DateField(required=False, help_text="Today, if not given.")


class Concerns(Input):
    lost_skills = serializers.BooleanField(help_text="Has the child lost any words or skills?")
    worried = serializers.BooleanField(
        help_text="Is the parent worried about how the child talks, plays, learns or behaves?"
    )
    worry = serializers.CharField(max_length=2000, allow_blank=True, required=False)
    not_a_worry = serializers.BooleanField(
        required=False,
        help_text="True if the parent confirms that the words in `worry` are no worry. Otherwise "
        "they count as one, even with `worried` false.",
    )


class ScreeningFilter(ChildFilter):
    stamps = ("updated_at", "reports__created_at", "examiner__renamed_at")

    status = status_filter(Status.choices)
    instrument = filters.ChoiceFilter(
        choices=[(each.key, each.name) for each in instruments.installed()]
    )


class FhirRenderer(JSONRenderer):
    media_type = fhir.MEDIA_TYPE


def with_report(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Never an earlier revision's, which could say "no flag" of answers that have since changed."""
    current = Report.objects.filter(screening=OuterRef("pk"), revision=OuterRef("revision"))
    return rows.select_related("examiner").annotate(
        report=Subquery(current.values("public_id")),
        result=Subquery(current.values("result")),
        band=Subquery(current.values("band")),
    )


class FhirQuery(serializers.Serializer):
    pdf = serializers.BooleanField(default=True)


class Screenings(Readable):
    """List screenings.

    A screening is `invited`, then `started`, then `submitted`, unless it is `cancelled`.
    """

    title = "Screenings"
    model = Screening
    child_field = "child__public_id"
    serializer_class = ScreeningSerializer
    filterset_class = ScreeningFilter

    def load(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return with_report(rows)

    @writes(NewScreening, HTTPStatus.CREATED)
    def create(self, child: Child, language: str = "") -> Model:
        """Open a screening whose answers you will send.

        To have the family answer on Earlyscreen’s own pages, invite them instead.
        """
        child.lock()
        if earlier := child.screenings.filter(status__in=Screening.OPEN).first():
            raise Conflict(f"Finish or cancel the child’s open screening, {earlier.public_id}.")
        return screenings.create(
            actor=self.actor, child=child, source=Screening.Source.API, language=language
        )

    @action(methods=["post"], detail=True)
    @writes(Start)
    def start(
        self, consent_to_screening: bool, consent_to_training: bool, screened_on: date | None = None
    ) -> Model:
        """Record consent, and start.

        The child’s age on the day picks the screen, which the reply names as `instrument`.
        """
        screening = screenings.lock_open(self.get_object())
        if not consent_to_screening:
            raise Refused("A screening cannot start without the family’s consent.")
        if screening.screened_on and screened_on not in (None, screening.screened_on):
            raise Conflict(f"This screening has already started, on {screening.screened_on}.")
        services.consent_to_screening(
            actor=self.actor, screening=screening, training=consent_to_training
        )
        screenings.start(actor=self.actor, screening=screening, on=screened_on)
        return screening

    @action(methods=["post"], detail=True)
    @writes(Concerns)
    def concerns(self, not_a_worry: bool = False, **answers: Any) -> Model:
        """Answer the two opening questions.

        Every screening needs them. A yes reaches a clinician at once, finished or not.
        """
        screening = self.get_object()
        answers["worried"] |= bool(answers.get("worry")) and not not_a_worry
        screenings.save_concerns(actor=self.actor, screening=screening, asked_again=True, **answers)
        return screening

    @action(methods=["post"], detail=True)
    @writes()
    def submit(self) -> Model:
        """Finish a screening.

        A worker then writes the report: read the screening until its `report` is not null.
        If its `revision` is 0, no screen fitted and there was no concern, so none will come.
        """
        screening = screenings.lock(self.get_object())
        api = screening.screen and instrument_apis.find(screening.screen)
        if api and screening.is_open:
            api.check_finished(screening)
        screenings.submit(actor=self.actor, screening=screening)
        return screening

    @action(methods=["post"], detail=True)
    @writes()
    def cancel(self) -> Model:
        """Cancel a screening.

        Whatever the family has already answered still reaches a clinician.
        """
        screening = self.get_object()
        invitations.cancel(actor=self.actor, screening=screening)
        return screening

    @action(methods=["post"], detail=True, url_path="revoke-links")
    @writes()
    def revoke_links(self) -> Model:
        """Revoke the family’s links, and stop reminders."""
        screening = self.get_object()
        invitations.revoke_links(actor=self.actor, screening=screening)
        return screening

    def query_parameters(self) -> set[str]:
        return {"pdf"} if self.action == "fhir" else super().query_parameters()

    @extend_schema(
        parameters=[OpenApiParameter("pdf", bool, description="`false` is quicker, with no PDF.")],
        responses={(200, fhir.MEDIA_TYPE): OpenApiTypes.OBJECT},
    )
    @action(detail=True, renderer_classes=[FhirRenderer, JSONRenderer])
    def fhir(self, request: Request, id: UUID) -> Response:
        """Export a screening as a FHIR R4 bundle.

        It answers 409 until the report on the current revision is written.
        """
        query = FhirQuery(data=request.query_params.dict())
        query.is_valid(raise_exception=True)
        screening, with_pdf = self.get_object(), query.validated_data["pdf"]
        return Response(fhir.export(actor=self.actor, screening=screening, with_pdf=with_pdf))
