"""Where a child was sent, and what has come of it."""

import uuid
from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from screening.clinics.models import Attributed, Clinic, Immutable, Site, User
from screening.clinics.scoping import scoped
from screening.review.models.cases import UNFINISHED, Case, Decision, Versioned


class Service(models.TextChoices):
    AUTISM_ASSESSMENT = "autism_assessment", "Autism assessment"
    SPEECH_THERAPY = "speech_therapy", "Speech and language therapy"
    AUDIOLOGY = "audiology", "Audiology"
    EARLY_INTERVENTION = "early_intervention", "Early intervention"
    PAEDIATRICS = "paediatrics", "Paediatrics"


class DirectoryEntry(models.Model):
    """A service to which the clinic refers. It is retired, never deleted."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+")
    # It is offered only for this site's children. With none, it is offered for all.
    site = models.ForeignKey(Site, models.SET_NULL, null=True, blank=True, related_name="+")
    service = models.CharField(max_length=20, choices=Service)
    name = models.CharField(max_length=200)
    addressee = models.CharField(max_length=100, blank=True)
    address = models.TextField(max_length=300, blank=True)
    phone = models.CharField(max_length=40, blank=True)
    email = models.EmailField(blank=True)
    website = models.URLField(blank=True)
    note_for_families = models.TextField(max_length=500, blank=True)
    is_default = models.BooleanField(default=False)  # among those of its kind and site
    is_retired = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        verbose_name_plural = "directory entries"

    def __str__(self) -> str:
        return self.name


class ReferralStatus(models.TextChoices):
    TO_SEND = "to_send", "To be sent"
    SENT = "sent", "Sent"
    ACCEPTED = "accepted", "On the waiting list"
    BOOKED = "booked", "Appointment booked"
    MISSED = "missed", "Appointment missed"
    SEEN = "seen", "Seen by the service"
    DECLINED = "declined", "Declined by the family"
    REJECTED = "rejected", "Turned down by the service"
    LOST = "lost", "Family moved or lost touch"
    CANCELLED = "cancelled", "Cancelled by the clinic"

    @property
    def is_outcome(self) -> bool:
        return self in ("seen", "declined", "rejected", "lost", "cancelled")


class Referral(Versioned):
    """One service that a child was referred to. It outlives the closing of its case."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    # Given an index on the clinic alone, SQLite takes it to find a case's referrals.
    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="referrals")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="referrals")
    service = models.CharField(max_length=20, choices=Service)
    status = models.CharField(max_length=10, choices=ReferralStatus, default=ReferralStatus.TO_SEND)
    # Whom it goes to, and the directory's entry of that name. `directory.address` sets both.
    provider = models.CharField(max_length=200, blank=True)
    entry = models.ForeignKey(DirectoryEntry, models.PROTECT, null=True, related_name="referrals")
    appointment_on = models.DateField(null=True, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="referrals")
    due_on = models.DateField()  # with no outcome and no news after this day, it has stalled
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)
    closed_at = models.DateTimeField(null=True)  # when it reached an outcome

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        indexes = [
            models.Index(
                fields=["clinic", "due_on", "id"], condition=UNFINISHED, name="referral_due"
            ),
            models.Index(
                fields=["clinic", "status", "due_on", "id"],
                condition=UNFINISHED,
                name="referral_by_status",
            ),
            models.Index(
                fields=["clinic", "closed_at", "id"],
                condition=Q(closed_at__isnull=False),
                name="referral_closed",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["case", "service"], condition=UNFINISHED, name="one_live_referral"
            )
        ]


class ReferralUpdate(Immutable, Attributed):
    """A referral's history: one row when it is made, and one for each piece of news."""

    referral = models.ForeignKey(Referral, models.CASCADE, related_name="updates")
    status = models.CharField(max_length=10, choices=ReferralStatus)
    appointment_on = models.DateField(null=True, blank=True)
    note = models.TextField(blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("referral__clinic")


class FamilyUpdate(models.Model):
    """What a family says of a referral. The referral changes only once staff confirm it."""

    class Kind(models.TextChoices):
        BOOKED = "booked", "They have an appointment"
        SEEN = "seen", "They were seen"
        NOTHING = "nothing", "They have heard nothing"

    class State(models.TextChoices):
        WAITING = "waiting", "To confirm"
        CONFIRMED = "confirmed", "Confirmed"
        DISMISSED = "dismissed", "Dismissed"
        REPLACED = "replaced", "Replaced by the family"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    referral = models.ForeignKey(Referral, models.CASCADE, related_name="family_updates")
    kind = models.CharField(max_length=10, choices=Kind)
    appointment_on = models.DateField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    answered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects: ClassVar[models.Manager[Self]] = scoped("referral__clinic")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["referral"], condition=Q(state="waiting"), name="one_update_to_confirm"
            )
        ]

    @property
    def headline(self) -> str:
        day = f" on {date_format(self.appointment_on, 'j F Y')}" if self.appointment_on else ""
        return f"{self.get_kind_display()}{day}"
