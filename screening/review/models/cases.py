"""A report that needs a clinician, and what was decided and said about it."""

import uuid
from datetime import date, timedelta
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from screening.children.models import Screening
from screening.clinics.models import Attributed, Clinic, Immutable, Membership, Site, User
from screening.clinics.scoping import scoped, unscoped
from screening.instruments import Band, Result
from screening.review.models.reports import Report

MAX_NOTE_LENGTH = 4000  # characters of a reason or a note
SUMMARY_LENGTH = 80
UNFINISHED = Q(closed_at__isnull=True)  # of cases and referrals
RESCREEN_PATIENCE = timedelta(days=28)  # time for an invitation and its reminders


class Versioned(models.Model):
    """A form carries the version it was drawn from, so that two clinicians cannot overwrite."""

    version = models.PositiveIntegerField(default=1)

    class Meta:
        abstract = True

    def save_new_version(self) -> None:
        self.version += 1
        self.save()


class Case(Versioned):
    """A screening that a clinician must see through."""

    class Status(models.TextChoices):
        OPEN = "open", "Needs a decision"
        DECIDED = "decided", "Family to be told"
        CLOSED = "closed", "Closed"
        IN_ERROR = "in_error", "Entered in error"

    class Reopened(models.TextChoices):
        REPORT = "report", "The report has changed since the last decision"
        RESCREEN = "rescreen", "The rescreen has not happened"
        REFERRAL = "referral", "A referral ended without the child being seen"
        # What came of a second look.
        CLEAR = "clear", "The repeat screen raised no flag"
        REPEAT = "repeat", "Another screen of this child has needed a decision"
        WORDS = "words", "The parent has added words of their own"
        WITHDREW = "withdrew", "The family withdrew before the repeat screen"
        TOO_OLD = "too_old", "The screen no longer fits the child’s age, and was not repeated"

    SITE = "site"

    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+")
    # The child's, for the indexes. It moves with the child: see children/moving.py.
    site = models.ForeignKey(
        Site, models.PROTECT, null=True, editable=False, related_name="+", db_index=False
    )
    screening = models.OneToOneField(Screening, models.CASCADE, related_name="case")
    report = models.ForeignKey(Report, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    reopened_for = models.CharField(max_length=10, choices=Reopened, blank=True)  # while open
    instrument = models.CharField(max_length=30, blank=True)  # the screening's, for the index
    urgency = models.PositiveSmallIntegerField()  # the rank of the most urgent result so far
    band = models.CharField(max_length=10, choices=Band, blank=True)  # dropped flags count too
    strength = models.FloatField()  # orders cases of one urgency: by band, then by evidence
    # From the latest report, so that a list need not load it.
    score = models.CharField(max_length=40, blank=True)
    summary = models.CharField(max_length=SUMMARY_LENGTH, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="cases")
    due_on = models.DateField()
    # Set once the deletion of its recording draws near, if the case is open then.
    listen_by = models.DateField(null=True)
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        # One for each order in which the queue lists cases, so that a page never sorts.
        indexes = [
            models.Index(
                fields=["clinic", "status", "urgency", "-strength", "due_on", "id"],
                name="case_queue",
            ),
            models.Index(
                fields=["clinic", "owner", "status", "urgency", "-strength", "due_on", "id"],
                name="case_queue_by_owner",
            ),
            models.Index(
                fields=["clinic", "instrument", "status", "urgency", "-strength", "due_on", "id"],
                name="case_queue_by_screen",
            ),
            models.Index(
                fields=["clinic", "site", "status", "urgency", "-strength", "due_on", "id"],
                name="case_queue_by_site",
            ),
            models.Index(fields=["clinic", "due_on", "id"], condition=UNFINISHED, name="case_due"),
            models.Index(fields=["clinic", "status", "closed_at", "id"], name="case_closed"),
            models.Index(
                fields=["clinic", "status", "listen_by", "id"],
                condition=Q(listen_by__isnull=False),
                name="case_listen_by",
            ),
            # For the lists that are dealt with in bulk.
            models.Index(
                fields=[
                    *("clinic", "status", "band", "reopened_for"),
                    *("urgency", "-strength", "due_on", "id"),
                ],
                name="case_queue_by_band",
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(status__in=["closed", "in_error"], closed_at__isnull=False)
                | Q(UNFINISHED, status__in=["open", "decided"]),
                name="closed_cases_have_a_time",
            )
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.site_id = self.childs_place()[0]
        super().save(*args, **kwargs)

    def childs_place(self) -> tuple[int | None, int | None]:
        """The child's site and usual clinician, read afresh, as the child may just have moved."""
        screening = unscoped(Screening).filter(pk=self.screening_id)
        return screening.values_list("child__site", "child__usual_clinician").get()

    @property
    def result(self) -> Result:
        """What sets its place in the queue. A flag that was dropped still counts."""
        return list(Result)[self.urgency]

    @property
    def latest_decision(self) -> "Decision | None":
        return self.decisions.order_by("pk").last()


class Decision(Immutable, Attributed):
    class Kind(models.TextChoices):
        REFER = "refer", "Refer"
        RESCREEN = "rescreen", "Rescreen on a date"
        NO_ACTION = "no_action", "No action"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    case = models.ForeignKey(Case, models.CASCADE, related_name="decisions")
    report = models.ForeignKey(Report, models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    rescreen_on = models.DateField(null=True, blank=True)
    reason = models.TextField(blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("case__clinic")

    @property
    def headline(self) -> str:
        if self.rescreen_on:
            return f"Rescreen on {date_format(self.rescreen_on, 'j F Y')}"
        return self.get_kind_display()


class SecondLook(models.Model):
    """A rescreen of a Borderline flag that is followed for the clinician."""

    class Outcome(models.TextChoices):
        CLEAR = "clear", "The repeat raised no flag"
        FLAGGED = "flagged", "Flagged again"
        UNSCORED = "unscored", "The repeat needed a clinician, though it raised no flag"
        NO_ANSWER = "no_answer", "No finished repeat in time"
        WITHDREW = "withdrew", "The family withdrew"
        TOO_OLD = "too_old", "The screen no longer fitted the child’s age"
        OVERTAKEN = "overtaken", "Overtaken by a decision, a report or the parent’s words"

    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+", db_index=False)
    case = models.OneToOneField(Case, models.CASCADE, related_name="second_look")
    decision = models.OneToOneField(Decision, models.CASCADE, related_name="second_look")
    repeat_on = models.DateField()
    invited_at = models.DateTimeField(null=True)  # when the invitation was queued, unasked
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)  # blank while it waits
    repeat = models.ForeignKey(Screening, models.CASCADE, null=True, related_name="+")
    # Until then a late or corrected repeat can change the outcome.
    ended_at = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        indexes = [models.Index(fields=["clinic", "outcome"], name="second_look_outcome")]

    @classmethod
    def end(cls, case: Case) -> bool:
        """The case goes its own way from here. False if no second look was following it."""
        look = cls.objects.filter(case=case, ended_at=None).first()
        if look:
            look.outcome, look.ended_at = look.outcome or cls.Outcome.OVERTAKEN, timezone.now()
            look.save()
        return look is not None

    @property
    def answer_by(self) -> date:
        return self.repeat_on + RESCREEN_PATIENCE

    @property
    def repeat_score(self) -> str:
        reports = unscoped(Report).filter(screening=self.repeat_id).order_by("revision")
        return reports.values_list("score", flat=True).last() or ""


class Contact(Immutable, Attributed):
    """One attempt to reach the family."""

    class Method(models.TextChoices):
        PHONE = "phone", "Phone"
        IN_PERSON = "in_person", "In person"
        LETTER = "letter", "Letter"
        MESSAGE = "message", "Email or text"

    class Outcome(models.TextChoices):
        TOLD = "told", "Told them the decision"
        SPOKE = "spoke", "Spoke, but not about a decision"
        NO_ANSWER = "no_answer", "No answer"
        LEFT_MESSAGE = "left_message", "Left a message"
        UNREACHABLE = "unreachable", "Could not be reached"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    case = models.ForeignKey(Case, models.CASCADE, related_name="contacts")
    method = models.CharField(max_length=10, choices=Method)
    outcome = models.CharField(max_length=15, choices=Outcome)
    note = models.TextField(blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("case__clinic")


class Digest(models.Model):
    """The last day on which a clinician was sent the morning's mail."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="+")
    sent_on = models.DateField(null=True)

    objects: ClassVar[models.Manager[Self]] = scoped("membership__clinic")
