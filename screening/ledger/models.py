import uuid

from django.db import models


class Topic(models.TextChoices):
    """The label counts the changes that a restore made again. Beside each is its subject."""

    CHILD = "child", "Children erased"  # a child's id
    SCREENING = "screening", "Withdrawals from screening"  # the same
    TRAINING = "training", "Withdrawals from training"  # the same
    EMAILS = "emails", "Emails stopped"  # the same
    TEXTS = "texts", "Withdrawals of consent to texts"  # the same
    NUMBER = "number", "Numbers that replied STOP"  # its digest
    IN_ERROR = "in_error", "Forms marked as entered in error, or reinstated"  # a screening's id
    LINK = "link", "Parents’ links revoked"  # its digest
    ACCESS = "access", "Staff disabled, or given a lesser role"  # a membership's id
    SITES = "sites", "Staff whose sites an admin must choose again"  # the same
    SIGN_IN = "sign_in", "Passwords stopped"  # the same
    IDENTITY = "identity", "Staff disconnected from single sign-on"  # its id
    PROVIDER = "provider", "Clinics whose single sign-on must be set up again"  # its id
    INVITATION = "invitation", "Staff invitations withdrawn"  # its id
    TOKEN = "token", "API tokens revoked"  # its id
    WEBHOOK = "webhook", "Webhook endpoints removed, or in need of a new secret"  # its id
    DATA_SET = "data_set", "Data sets deleted"  # its id


class Entry(models.Model):
    """The database's copy, by which a restore knows which entries its backup has seen.

    It holds opaque ids and codes. The fields and topics are a stored format: see `name`.
    """

    public_id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Orders the entries about one subject. Hosts' clocks differ, and a restore winds ids back.
    number = models.PositiveBigIntegerField(db_index=True)
    topic = models.CharField(max_length=20)
    subject = models.CharField(max_length=64)
    value = models.CharField(max_length=20)

    class Meta:
        verbose_name_plural = "entries"

    @property
    def name(self) -> str:
        """The whole entry is the name of an empty file, so none is ever half written."""
        return f"{self.number:010}.{self.topic}.{self.value}.{self.subject}.{self.public_id.hex}"
