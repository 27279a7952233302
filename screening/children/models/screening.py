"""One screening of a child, what its reports rest on, and the links that lead to it."""

import uuid
from datetime import date
from typing import ClassVar, Self

from dateutil.relativedelta import relativedelta
from django.db import models
from django.utils import timezone

from screening import instruments
from screening.children.models.child import (
    Child,
)
from screening.clinics.models import Clinic, Immutable, Site, User
from screening.clinics.scoping import scoped


class Screening(models.Model):
    """One invitation to screen, and all that comes of it."""

    class Source(models.TextChoices):
        PUBLIC_LINK = "public_link", "Public link"
        INVITATION = "invitation", "Invitation"
        TABLET = "tablet", "Clinic tablet"
        PAPER = "paper", "Paper form"
        API = "api", "API"
        EXAMINER = "examiner", "Examiner"

    class Status(models.TextChoices):
        INVITED = "invited", "Invited"
        STARTED = "started", "Started"
        SUBMITTED = "submitted", "Finished"
        CANCELLED = "cancelled", "Cancelled"

    OPEN = (Status.INVITED, Status.STARTED)

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+")
    child = models.ForeignKey(Child, models.CASCADE, related_name="screenings")
    source = models.CharField(max_length=20, choices=Source)
    status = models.CharField(max_length=10, choices=Status, default=Status.INVITED)
    language = models.CharField(max_length=10)
    # Where it was taken, for training and for a model's coverage. The child may move later.
    site = models.ForeignKey(Site, models.PROTECT, related_name="+", db_index=False)
    # The member of staff who gave the screen. No parent was there, or was asked anything.
    examiner = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    # Blank until the screening starts, and afterwards if no screen fits the child's age.
    instrument = models.CharField(max_length=30, blank=True)
    screened_on = models.DateField(null=True)
    age_months = models.PositiveSmallIntegerField(null=True)
    lost_skills = models.BooleanField(null=True)
    worried = models.BooleanField(null=True)
    worry = models.TextField(blank=True)
    # The parent chose No but wrote something, and has yet to say whether it is a worry.
    worry_unclear = models.BooleanField(default=False, editable=False)
    # Stays set if the parent later changes the answer.
    concern_raised = models.BooleanField(default=False)
    # Each revision gets exactly one report. 0 means that there has been nothing to assess.
    revision = models.PositiveIntegerField(default=0)
    # Left unfinished for so long that it was assessed as it stood, and not answered since.
    abandoned = models.BooleanField(default=False)
    # A paper form that should not have been entered. It is also cancelled, and counts nowhere.
    in_error = models.BooleanField(default=False)
    # The child's record holds nothing but what this screening's parent typed.
    self_registered = models.BooleanField(default=False, editable=False)
    # Each browser that has answered, and the questions whose answers are its own: see givers.py.
    givers = models.JSONField(default=dict, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    consented_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    submitted_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        indexes = [
            models.Index(fields=["clinic", "status", "created_at"], name="screening_status"),
            # Every query names the clinic, whose own index SQLite would take over the child's.
            # This one gives a child's screenings in their order.
            models.Index(fields=["clinic", "child"], name="screening_of_child"),
            # With the rest, coverage is counted without reading a row.
            models.Index(
                fields=["clinic", "child", "instrument", "status", "in_error"],
                name="screening_by_child",
            ),
        ]

    @property
    def screen(self) -> instruments.Instrument | None:
        return instruments.by_key(self.instrument) if self.instrument else None

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def is_past_opening_questions(self) -> bool:
        answered = self.lost_skills is not None and self.worried is not None
        return answered or self.examiner_id is not None

    @property
    def examined_note(self) -> str:
        if self.examiner is None:
            return ""
        return f"Examined by {self.examiner.name}. No parent was asked about the child."

    @property
    def parent_may_correct_child(self) -> bool:
        """While the record holds only what this parent typed, and no screen rests on it."""
        return (
            self.self_registered
            and self.status == self.Status.STARTED
            and not self.is_past_opening_questions
        )

    @property
    def next_screen_from(self) -> date | None:
        """When a child whom no screen fitted is old enough for one."""
        spans = [screen.ages for screen in instruments.installed()]
        later = [span.start for span in spans if span.stop > (self.age_months or 0)]
        return self.child.date_of_birth + relativedelta(months=min(later)) if later else None

    @property
    def missed_its_screen(self) -> bool:
        """It ended with no screen, but by the corrected date of birth one fitted."""
        ended_without = self.status == self.Status.SUBMITTED and not self.instrument
        return ended_without and instruments.for_age(self.age_months or 0) is not None

    @property
    def is_being_typed_in(self) -> bool:
        """Staff have begun to enter a paper form, and have the screen's own answers to go."""
        on_paper = self.source == self.Source.PAPER and self.status == self.Status.STARTED
        return on_paper and self.screen is not None and self.screen.paper_page is not None

    @property
    def has_concern(self) -> bool:
        return bool(self.lost_skills or self.worried)

    @property
    def age(self) -> str:
        return self.child.age_on(self.screened_on) if self.screened_on else ""


class Snapshot(Immutable):
    """A screening as one of its revisions stood. It is kept until that report is written."""

    screening = models.ForeignKey(Screening, models.CASCADE, related_name="snapshots")
    revision = models.PositiveIntegerField()
    cause = models.CharField(max_length=20)
    subject = models.JSONField()  # the child's age, sex and opening answers
    given = models.JSONField()  # what the screen gathered
    last_activation = models.PositiveBigIntegerField()  # which says what models were active
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["screening", "revision"], name="one_snapshot")
        ]


class Link(models.Model):
    """A parent's way into one screening. Only the token's digest is stored."""

    MAX_TRIES = 5

    screening = models.ForeignKey(Screening, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    # For a device that the next family will hold: it soon expires when left alone.
    on_tablet = models.BooleanField(default=False)
    # The id of the released letter that it opens. Only the family's message ever held this link.
    letter = models.UUIDField(null=True, editable=False)
    wrong_tries = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    @property
    def works(self) -> bool:
        return (
            self.revoked_at is None
            and self.expires_at > timezone.now()
            and self.wrong_tries < self.MAX_TRIES
        )
