import copy
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, ClassVar, NoReturn, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac

from screening.basics import languages, phones
from screening.clinics.scoping import scoped, unscoped

# A site's public link is its clinic's slug, then this, then its number. No slug holds it.
AT_SITE = "--"


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150)
    is_active = models.BooleanField(default=True)
    # Runs the installation. That gives no sight of any clinic's children.
    is_system_admin = models.BooleanField(default=False)
    # A session works only while this is what it was at sign-in.
    session_round = models.PositiveIntegerField(default=0)
    # They have a second factor there, so a sign-in without it must not set up a new one here.
    has_factor_at_provider = models.BooleanField(default=False, db_default=False)
    renamed_at = models.DateTimeField(null=True, editable=False)  # or given a new email

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        state = f"{super().get_session_auth_hash()}:{self.session_round}"
        return salted_hmac("session", state, algorithm="sha256").hexdigest()

    def end_sessions(self) -> None:
        User.objects.filter(pk=self.pk).update(session_round=models.F("session_round") + 1)
        self.refresh_from_db(fields=["session_round"])


def default_screening_ages() -> list[int]:
    return [18, 24]


def default_reminder_days() -> list[int]:
    return [3, 10]


class Clinic(models.Model):
    name = models.CharField(max_length=150)
    slug = models.SlugField(unique=True)
    time_zone = models.CharField(max_length=60, default="UTC")
    country = models.CharField(max_length=2, blank=True)  # if it is not the time zone's
    phone = models.CharField(max_length=40)
    email = models.EmailField(blank=True)
    address = models.TextField(blank=True, max_length=300)
    public_link_open = models.BooleanField(default=True)
    default_owner = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    urgent_due_days = models.PositiveSmallIntegerField(default=2)
    review_due_days = models.PositiveSmallIntegerField(default=14)
    second_look_weeks = models.PositiveSmallIntegerField(default=4)
    second_looks_are_automatic = models.BooleanField(default=False)
    link_days = models.PositiveSmallIntegerField(default=30)
    screening_ages = models.JSONField(default=default_screening_ages)  # in months
    reminder_days = models.JSONField(default=default_reminder_days)  # after the invitation
    invite_days_before_visit = models.PositiveSmallIntegerField(null=True, blank=True)  # or never
    keep_recordings_days = models.PositiveSmallIntegerField(default=365)
    prevalence = models.FloatField(default=0.02)
    # The id of the upload in use for each language. It is here so that no page need query for it.
    translations = models.JSONField(default=dict, editable=False)

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        """A clinic always has a site."""
        is_new = self._state.adding
        with transaction.atomic():
            super().save(*args, **kwargs)
            if is_new:
                unscoped(Site).create(clinic=self, name=self.name)

    @property
    def main_site(self) -> "Site":
        """Its first, at which children with no site are screened."""
        return unscoped(Site).filter(clinic=self).earliest("pk")

    @property
    def has_several_sites(self) -> bool:
        return unscoped(Site).filter(clinic=self).count() > 1

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def phone_country(self) -> str:
        """Where a number is that has no country's code."""
        return self.country or phones.country_of(self.time_zone)

    @property
    def names_by_site(self) -> list[list[str]]:
        return [site.names for site in unscoped(Site).filter(clinic=self).order_by("pk")]

    @property
    def site_names(self) -> list[str]:
        """All that training data may call this clinic's sites, from the first one's name on."""
        return [name for names in self.names_by_site for name in names]

    def at(self, site: "Site | None") -> "Clinic":
        """A copy to show to that site's families, with its phone number, address and link."""
        shown = copy.copy(self)
        if site:
            shown.slug = f"{self.slug.partition(AT_SITE)[0]}{AT_SITE}{site.pk}"
            shown.phone, shown.address = site.phone or self.phone, site.address or self.address
        return shown

    @contextmanager
    def speaking(self, language: str) -> Iterator[str]:
        """Activate a language if this clinic's pages exist in it, or else English. Yields which."""
        with languages.with_uploaded(self.translations):
            language = languages.for_pages(language)
            with translation.override(language):
                yield language

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def lock(self) -> "Clinic":
        """The row as it is now, held so that clinic-wide changes take turns. Take it first."""
        return Clinic.objects.select_for_update(no_key=True).get(pk=self.pk)


class Site(models.Model):
    """A practice or a school. Where it leaves a detail blank, the clinic's stands."""

    SITE = "pk"

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="sites")
    # Also what the site column of a training table calls it.
    name = models.CharField(max_length=150)
    former_names = models.JSONField(default=list, editable=False)  # latest first
    renamed_at = models.DateTimeField(null=True, editable=False)
    phone = models.CharField(max_length=40, blank=True)
    address = models.TextField(blank=True, max_length=300)
    default_owner = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clinic", "name"], name="one_site_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def names(self) -> list[str]:
        """A renamed site is the same site, so a model may know it by any of these."""
        return [self.name, *self.former_names]


class Role(models.TextChoices):
    CLINICIAN = "clinician", "Clinician"
    COORDINATOR = "coordinator", "Referral coordinator"
    FRONT_DESK = "front_desk", "Front desk"
    CLINIC_ADMIN = "clinic_admin", "Clinic admin"


class Membership(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    is_active = models.BooleanField(default=True)
    # The only sites whose children they see. Null is for the whole clinic, and [] for no child.
    site_ids = models.JSONField(null=True, blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clinic", "user"], name="one_membership")]

    def sees(self, site_id: int | None) -> bool:
        return self.site_ids is None or site_id in self.site_ids

    @property
    def reaches_beyond_clinic(self) -> bool:
        """A membership that is disabled counts, as it may be enabled again."""
        elsewhere = unscoped(Membership).filter(user=self.user).exclude(pk=self.pk)
        return self.user.is_system_admin or elsewhere.exists()


class Provider(models.Model):
    """A clinic's OpenID Connect provider."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.OneToOneField(Clinic, models.CASCADE)
    name = models.CharField(max_length=40)
    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    secret = models.TextField()  # encrypted
    may_attest = models.BooleanField(default=False)  # to a second factor
    acr = models.CharField(max_length=255, blank=True)  # if this says so, and not `amr`

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    """Who a member of staff is at their clinic's provider."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    clinic = models.ForeignKey(Clinic, models.CASCADE, related_name="+")
    membership = models.OneToOneField(Membership, models.CASCADE, related_name="+")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["clinic", "issuer", "subject"], name="one_identity")
        ]


class StaffLink(models.Model):
    """Lets its holder join a clinic or choose a new password. Using it deletes it."""

    class Purpose(models.TextChoices):
        INVITATION = "invitation"
        PASSWORD = "password"

    class Delivery(models.TextChoices):
        COPIED = "copied", "Link copied"
        QUEUED = "queued", "Email waiting to go"
        SENT = "sent", "Email sent"
        FAILED = "failed", "Email not sent"
        UNCERTAIN = "uncertain", "Email may not have gone"

    UNDELIVERED = (Delivery.FAILED, Delivery.UNCERTAIN)

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    email = models.EmailField(db_index=True)
    role = models.CharField(max_length=20, choices=Role, blank=True)
    site_ids = models.JSONField(null=True, blank=True)  # as in the membership that it will make
    # Neither is set if the account's owner or the site's operator asked for the link.
    clinic = models.ForeignKey(Clinic, models.CASCADE, null=True, related_name="+")
    issued_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    delivery = models.CharField(max_length=10, choices=Delivery)
    # Empty until the token is made, which for a mail is as it is sent.
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    expires_at = models.DateTimeField()

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class ActorKind(models.TextChoices):
    STAFF = "staff", "Staff"
    PARENT = "parent", "Parent"
    API = "api", "API token"
    SYSTEM = "system", "System"


class Immutable(models.Model):
    """A row that is written once. Only erasure removes it."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {self._meta.verbose_name} cannot be changed.")
        super().save(*args, **kwargs)


class Attributed(models.Model):
    """Says who made the row, and when. Fill it with `**actor.attribution`."""

    actor_kind = models.CharField(max_length=10, choices=ActorKind)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def author(self) -> str:
        return self.user.name if self.user else ActorKind(self.actor_kind).label


class AuditEvent(Immutable, Attributed):
    """Holds opaque ids and codes, never a name or an answer, so it can outlive an erasure."""

    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+")
    credential_id = models.BigIntegerField(null=True)  # the parent's link, or the API token
    action = models.CharField(max_length=60)
    child_id = models.UUIDField(null=True)
    detail = models.JSONField(default=dict)

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        indexes = [
            models.Index(fields=["clinic", "created_at"], name="audit_by_time"),
            models.Index(fields=["clinic", "user", "created_at"], name="audit_by_person"),
            models.Index(fields=["clinic", "action", "created_at"], name="audit_by_action"),
            models.Index(fields=["child_id", "clinic", "created_at"], name="audit_by_child"),
        ]

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("The audit trail cannot be changed.")


class Tally(models.Model):
    """Tries so far against one rate limit."""

    digest = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField()
    expires_at = models.DateTimeField(db_index=True)


class SentForm(models.Model):
    """A form that has arrived, so that it is carried out once. See `repeats.py`."""

    digest = models.CharField(max_length=64, primary_key=True)
    browser = models.CharField(max_length=64, db_index=True)
    # Encrypted. Null while the form is being carried out, and empty once it may not be shown.
    reply = models.BinaryField(null=True)
    is_page = models.BooleanField(default=False)
    sent_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)


class CacheEntry(models.Model):
    """The table of Django's database cache, as a model so that `migrate` makes it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
