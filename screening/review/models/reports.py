"""What a screening was found to show, at each of its revisions."""

import uuid
from functools import cached_property
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from screening import instruments
from screening.children.models import Screening
from screening.children.screenings import Cause
from screening.clinics.models import Immutable
from screening.clinics.scoping import scoped, unscoped
from screening.instruments import Assessment, Band, Instrument, Measure, Reason, Result


class Report(Immutable):
    """What was found in one revision of a screening, and from what."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    screening = models.ForeignKey(Screening, models.CASCADE, related_name="reports")
    revision = models.PositiveIntegerField()
    cause = models.CharField(max_length=20, choices=Cause)
    result = models.CharField(max_length=20, choices=Result)
    # Blank without a flag, and where none of the flags has a band.
    band = models.CharField(max_length=10, choices=Band, blank=True)
    score = models.CharField(max_length=40, blank=True)
    # By the screen's own rules, and not just for a parent's concern.
    screen_flagged = models.BooleanField(default=False)
    reasons = models.JSONField()
    measures = models.JSONField()
    form = models.CharField(max_length=100, blank=True)
    subject = models.JSONField()  # the child's age, sex and opening answers, as they then stood
    inputs = models.JSONField()
    versions = models.JSONField()
    details = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    class Meta:
        # Reports are large, and the programme page counts them by these fields alone.
        indexes = [
            models.Index(
                fields=["screening", "revision", "result", "screen_flagged", "form"],
                name="report_results",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["screening", "revision"], name="one_per_revision")
        ]

    @classmethod
    def current(cls, field: str) -> Subquery:
        """For a query on screenings, which is scoped already: a field of each one's last report."""
        reports = unscoped(cls).filter(screening=OuterRef("pk"))
        return Subquery(reports.order_by("-revision").values(field)[:1])

    @classmethod
    def assessed(cls, screenings: QuerySet[Screening]) -> QuerySet[Any]:
        """Those that have a report, or soon will. `result` and `reported` are the last one's."""
        found = screenings.filter(revision__gt=0, in_error=False).select_related("case")
        return found.annotate(result=cls.current("result"), reported=cls.current("revision"))

    @property
    def screen(self) -> Instrument | None:
        """As it then stood: a corrected date of birth can give the screening another."""
        key = self.subject["instrument"]
        return instruments.by_key(key) if key else None

    @property
    def screen_name(self) -> str:
        """With the form that was taken, which may hold the name already."""
        screen = self.screen
        if screen is None:
            return "Opening questions only"
        if screen.name.lower() in self.form.lower():
            return self.form
        return f"{screen.name} ({self.form})" if self.form else screen.name

    @property
    def result_for_family(self) -> Result:
        """A message that changed with a score would tell the family that score."""
        unshared = self.screen.unshared_reasons if self.screen else ()
        results = (
            Result.MEASURED if each.code in unshared else each.result
            for each in self.assessment.reasons
        )
        return min(results, key=lambda result: result.rank, default=Result.NO_FLAG)

    @cached_property
    def assessment(self) -> Assessment:
        return Assessment(
            reasons=[Reason.read(reason) for reason in self.reasons],
            measures=[Measure(**measure) for measure in self.measures],
            score=self.score,
            form=self.form,
            inputs=self.inputs,
            versions=self.versions,
            details=self.details,
        )
