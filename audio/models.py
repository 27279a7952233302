import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import dropwhile
from typing import ClassVar, Self

from django.db import models, transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from audio.dsp.events import (
    Event,
    Span,
    find_events,
    has_little_speech,
    merge,
    speech_spans,
    speech_time,
    subtract,
)
from audio.dsp.problems import Problem
from audio.words.transcript import Word, outside
from screening.basics import languages
from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.clinics.models import Attributed, Clinic, Immutable, User
from screening.clinics.scoping import scoped

# An adult who speaks for less has only invited or prompted the child.
LEAST_TELLING_SECONDS = 15


class Answer(models.TextChoices):
    YES = "yes", _("Yes")
    NO = "no", _("No")
    UNSURE = "unsure", _("Not sure")


class LanguagesHeard(models.TextChoices):
    ONE = "one", _("One")
    TWO = "two", _("Two")
    MORE = "more", _("Three or more")


class History(models.Model):
    """What a clinician needs to know before listening. Blank is not answered yet."""

    screening = models.OneToOneField(Screening, models.CASCADE, related_name="retell_history")
    hearing = models.CharField(max_length=10, choices=Answer, blank=True)
    stammer = models.CharField(max_length=10, choices=Answer, blank=True)
    languages_heard = models.CharField(max_length=10, choices=LanguagesHeard, blank=True)
    language = models.CharField(max_length=10, choices=languages.choices, blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    class Meta:
        verbose_name_plural = "histories"


class NoRetell(Immutable, Attributed):
    """The family finished without a retell."""

    class Why(models.TextChoices):
        COULD_NOT = "could_not", _("My child tried, but could not tell the story")
        WOULD_NOT = "would_not", _("My child did not want to tell the story")
        NO_RECORDING = "no_recording", _("We could not get the recording to work")

    screening = models.OneToOneField(Screening, models.CASCADE, related_name="no_retell")
    why = models.CharField(max_length=20, choices=Why)
    note = models.TextField(blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")


class Recording(Attributed):
    """One attempt at a retell. Spans are [start, end] in seconds, and outlive the files."""

    class State(models.TextChoices):
        WAITING = "waiting"
        MEASURED = "measured"
        FAILED = "failed"

    FILES = ("original", "playback", "waveform")
    FILES_FOR_FAMILY = ("playback",)

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    screening = models.ForeignKey(Screening, models.CASCADE, related_name="recordings")
    upload_id = models.UUIDField()
    sha256 = models.CharField(max_length=64)
    story = models.CharField(max_length=40)
    story_version = models.PositiveSmallIntegerField()
    language = models.CharField(max_length=10)
    # What the browser says that it did to the sound. Empty for an uploaded file.
    browser_settings = models.JSONField(default=dict)
    parent_talking = models.JSONField(default=list)

    # Never served: it may be a video, and its metadata may name the phone's owner.
    original = models.FileField(blank=True)
    playback = models.FileField(blank=True)
    waveform = models.FileField(blank=True)
    audio_deleted_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    segmenter = models.CharField(max_length=40, blank=True)
    duration = models.FloatField(null=True)
    speech = models.JSONField(default=list)  # everyone's
    problems = models.JSONField(default=list)

    excluded = models.JSONField(default=list)  # all that is left out, by whoever chose it
    matched = models.JSONField(default=list)  # the part of that which the worker chose by its voice
    voices_to_find = models.JSONField(default=list)  # a clinician's samples, until they are matched
    voices_alike = models.BooleanField(default=False)  # what is left may be the adult too
    edits = models.PositiveIntegerField(default=0)  # so that two clinicians cannot overwrite
    voices_checked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    voices_checked_at = models.DateTimeField(null=True)
    # For staff, while words are awaited: that they are on their way, or what stops them.
    transcript_status = models.CharField(max_length=600, blank=True)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    class Meta:
        ordering = ["pk"]
        constraints = [
            # With the content, because a form reached by the Back button repeats its upload id.
            models.UniqueConstraint(fields=["screening", "upload_id", "sha256"], name="sent_once")
        ]
        indexes = [
            models.Index(
                fields=["created_at"], condition=Q(audio_deleted_at=None), name="recording_kept"
            ),
            models.Index(fields=["state", "created_at"], name="recording_state"),
        ]

    @property
    def events(self) -> list[Event]:
        return find_events(self.speech, self.excluded)

    @property
    def usable(self) -> bool:
        return self.state == self.State.MEASURED and not self.problems

    @property
    def little_speech(self) -> bool:
        """Also when it is unusable: a child who says nothing makes a silent or short recording."""
        return self.duration is not None and has_little_speech(self.events)

    @property
    def is_whole(self) -> bool:
        return self.usable and not self.little_speech

    @property
    def child_speech(self) -> list[Span]:
        return speech_spans(self.events)

    @property
    def mostly_other_voices(self) -> bool:
        child = speech_time(self.events)
        return speech_time(find_events(self.speech)) - child > max(child, LEAST_TELLING_SECONDS)

    @property
    def voices_in_doubt(self) -> bool:
        return self.voices_alike and not self.voices_checked_at

    @property
    def transcript(self) -> "Transcript | None":
        return self.transcripts.order_by("version").last()

    @property
    def voice_heard(self) -> bool:
        """Whether it shows that the microphone works. A blip in loud noise may be no voice."""
        if Problem.TOO_NOISY in self.problems:
            return subtract(self.speech, self.excluded) != merge(self.speech)  # the adult's
        return bool(self.speech)

    def audit(self, actor: Actor, action: str, **detail: int) -> None:
        screenings.audit(actor, self.screening, action, recording=str(self.public_id), **detail)


def little_speech_tries(recordings: Iterable[Recording]) -> int:
    """Silence says something about the child only once the microphone is known to work."""
    little = (each for each in recordings if each.little_speech)
    return len(list(dropwhile(lambda each: not each.voice_heard, little)))


@contextmanager
def locked(recording: Recording) -> Iterator[Recording | None]:
    """The row as it is now, under its screening's lock. None if the child has been erased."""
    with transaction.atomic():
        try:
            screening = screenings.lock(recording.screening)
        except Screening.DoesNotExist:
            screening = None
        yield screening.recordings.filter(pk=recording.pk).first() if screening else None


class Transcript(Immutable, Attributed):
    """One version of a recording's words. All its versions are deleted with the sound."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="transcripts")
    version = models.PositiveIntegerField(default=0)
    transcriber = models.CharField(max_length=300)
    words = models.JSONField(default=list)  # also those in spans that were excluded later
    heard = models.JSONField(default=list)  # the spans that the transcriber was given
    hard_to_transcribe = models.BooleanField(default=False)

    objects: ClassVar[models.Manager[Self]] = scoped("recording__screening__clinic")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recording", "version"], name="one_per_version")
        ]

    @property
    def timed_words(self) -> list[Word]:
        return [Word(**word) for word in self.words]

    @property
    def child_words(self) -> list[Word]:
        return outside(self.timed_words, self.recording.excluded)


class WordCount(models.Model):
    """The figures from a recording's latest transcript. It holds no word, and outlives them."""

    class Doubt(models.TextChoices):
        HARD = "hard"
        RECITED = "recited"
        OTHER_VOICES = "other_voices"

    clinic = models.ForeignKey(Clinic, models.PROTECT, related_name="+", db_index=False)
    recording = models.OneToOneField(Recording, models.CASCADE, related_name="word_count")
    transcript_version = models.PositiveIntegerField()
    transcriber = models.CharField(max_length=300)
    values = models.JSONField()
    suggested_events = models.JSONField()  # places in the story's key points
    doubt = models.CharField(max_length=20, choices=Doubt, blank=True)
    # The story and its version, the language and the transcriber, which comparable retells share.
    group = models.CharField(max_length=400)
    comparable = models.BooleanField()

    objects: ClassVar[models.Manager[Self]] = scoped("clinic")

    class Meta:
        indexes = [
            models.Index(
                fields=["clinic", "group", "-id"], condition=Q(comparable=True), name="comparable"
            )
        ]


class Checklist(Immutable, Attributed):
    """What a clinician heard. Blank is not judged, and each clinician's latest row stands."""

    class Intelligibility(models.TextChoices):
        CLEAR = "clear", "Easy to understand"
        PARTLY = "partly", "Sometimes hard to understand"
        UNCLEAR = "unclear", "Often hard to understand"

    class Grammar(models.TextChoices):
        EXPECTED = "expected", "As expected for age"
        SOME = "some", "Some errors, or simple for age"
        MANY = "many", "Many errors, or few sentences"

    class Content(models.TextChoices):
        MOST = "most", "Most key events, in order"
        SOME = "some", "Some key events, or out of order"
        FEW = "few", "Few or no key events"

    class Fluency(models.TextChoices):
        FLUENT = "fluent", "Fluent"
        HESITANT = "hesitant", "Hesitant, or searches for words"
        STAMMERING = "stammering", "Repetitions, prolongations or blocks"

    ITEMS = ("intelligibility", "grammar", "story_content", "fluency")

    screening = models.ForeignKey(Screening, models.CASCADE, related_name="checklists")
    intelligibility = models.CharField(max_length=10, choices=Intelligibility, blank=True)
    grammar = models.CharField(max_length=10, choices=Grammar, blank=True)
    story_content = models.CharField(max_length=10, choices=Content, blank=True)
    fluency = models.CharField(max_length=10, choices=Fluency, blank=True)
    note = models.TextField(blank=True, max_length=2000)
    key_events = models.JSONField(default=list)  # places in the story's key points
    key_events_of = models.PositiveSmallIntegerField(default=0)

    objects: ClassVar[models.Manager[Self]] = scoped("screening__clinic")

    @property
    def findings(self) -> list[tuple[str, str]]:
        told = f"{len(self.key_events)} of {self.key_events_of} told"
        lines = [
            (item.replace("_", " ").capitalize(), getattr(self, f"get_{item}_display")())
            for item in self.ITEMS
            if getattr(self, item)
        ]
        return [*lines, ("Key events", told)] if self.key_events else lines
