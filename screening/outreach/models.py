import uuid
from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from screening.children.models import Child, Screening
from screening.clinics.models import Attributed
from screening.clinics.scoping import scoped
from screening.review.models import Release


class Channel(models.TextChoices):
    EMAIL = "email", "Email"
    TEXT = "text", "Text"


class Message(Attributed):
    """One message to a family. Its words and its link are made as it is sent, and are not kept."""

    class Kind(models.TextChoices):
        """Each has its rules and its words in kinds.py."""

        INVITATION = "invitation", "Invitation"
        REGISTERED = "registered", "Link after registering"
        REMINDER = "reminder", "Reminder"
        LOST_LINK = "lost_link", "Lost link"
        SECOND_LOOK = "second_look", "Second look"
        NEWS = "news", "News of a letter"

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting to be sent"
        SENDING = "sending", "Being sent"
        SENT = "sent", "Sent"
        DELIVERED = "delivered", "Delivered"  # which only a text is known to be
        FAILED = "failed", "Could not be sent"
        # Cut off part-way. Only a person may decide to send it again.
        UNCERTAIN = "uncertain", "May not have been sent"
        WITHDRAWN = "withdrawn", "Not sent: no longer needed"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    screening = models.ForeignKey(Screening, models.CASCADE, related_name="messages")
    kind = models.CharField(max_length=12, choices=Kind)
    channel = models.CharField(max_length=10, choices=Channel, default=Channel.EMAIL)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    address = models.CharField(max_length=254)
    release = models.OneToOneField(Release, models.CASCADE, null=True, related_name="message")
    # Rises with each try, and when one is known to have failed, so that late news is passed over.
    attempt = models.PositiveSmallIntegerField(default=0, editable=False)
    # A reminder is for so many days after the message that it follows.
    follows = models.ForeignKey("self", models.CASCADE, null=True, related_name="reminders")
    after_days = models.PositiveSmallIntegerField(null=True)
    # In our words, for staff: a server's own may quote the address.
    problem = models.CharField(max_length=200, blank=True)
    # It failed, and nobody has reached the family another way since.
    needs_attention = models.BooleanField(default=False)
    sent_at = models.DateTimeField(null=True, db_index=True)
    moved_at = models.DateTimeField(null=True, db_index=True)  # when its state last changed

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["follows", "after_days"], name="each_reminder_once")
        ]
        indexes = [
            models.Index(
                fields=["created_at"], condition=Q(needs_attention=True), name="mail_failures"
            )
        ]


class OptOut(models.Model):
    """This address wants no invitations or reminders, about this child or any other."""

    SITE = None  # A sibling may be at another site.

    child = models.ForeignKey(Child, models.CASCADE, related_name="opt_outs")
    address = models.EmailField(db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[models.Manager[Self]] = scoped("child__clinic")


class ErrorMark(Attributed):
    """Why a paper form is in error, and what undoing that must put back.

    Undoing it deletes this row. The audit trail keeps both steps.
    """

    class Why(models.TextChoices):
        WRONG_CHILD = "wrong_child", "It is another child’s form"
        TWICE = "twice", "It was entered twice"
        NO_FORM = "no_form", "It was a test, or the family did not fill it in"

    screening = models.OneToOneField(Screening, models.CASCADE, related_name="error_mark")
    why = models.CharField(max_length=20, choices=Why)
    status = models.CharField(max_length=10)
    submitted_at = models.DateTimeField(null=True)
    case_status = models.CharField(max_length=10, blank=True)
    case_closed_at = models.DateTimeField(null=True)
    consents = models.JSONField(default=list)  # ids of the rows that took its consent back

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")
