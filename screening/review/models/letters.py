"""What was written about a case, and released to the family."""

import uuid
from typing import ClassVar, Self

from django.db import models
from django.db.models import Q

from screening.children.models import Screening
from screening.clinics.models import Attributed, Immutable
from screening.clinics.scoping import scoped
from screening.review.models.cases import Case, Decision
from screening.review.models.referrals import Referral


class Letter(Immutable, Attributed):
    """A clinician's edit of a drafted text. The latest row for a kind and referral stands."""

    class Kind(models.TextChoices):
        SUMMARY = "summary", "Summary"
        PARENT = "parent", "Letter to the parent"
        REFERRAL = "referral", "Referral letter"

    screening = models.ForeignKey(Screening, models.CASCADE, related_name="letters")
    kind = models.CharField(max_length=10, choices=Kind)
    referral = models.ForeignKey(Referral, models.CASCADE, null=True, related_name="letters")
    text = models.TextField()
    # Of the draft that was edited. Once today's draft differs, the edit is out of date.
    draft_digest = models.CharField(max_length=64)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")


class Release(Attributed):
    """The letter to the parent as a clinician let it go. One message carries its only link."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    case = models.ForeignKey(Case, models.CASCADE, related_name="releases")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="releases")
    text = models.TextField()
    language = models.CharField(max_length=10)
    referrals = models.JSONField(default=list)  # public ids of those that were under way
    open_by = models.DateField()  # unopened after this day, the family is again one to tell
    opened_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)  # when it was taken back, or replaced
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects: ClassVar[models.Manager[Self]] = scoped("case__clinic")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["case"], condition=Q(ended_at=None), name="one_release_at_a_time"
            )
        ]
        indexes = [models.Index(fields=["open_by"], name="release_open_by")]

    @property
    def stands(self) -> bool:
        """Only while its decision does may the family read it."""
        case = self.case
        settled = case.status in (Case.Status.DECIDED, Case.Status.CLOSED)
        return self.ended_at is None and settled and case.latest_decision == self.decision
