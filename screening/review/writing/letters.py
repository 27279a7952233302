"""A letter follows the record until a clinician edits it. The edit is then kept."""

import re
from dataclasses import dataclass
from hashlib import sha256

from django.db import transaction

from screening.basics.text import plain
from screening.children import screenings
from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.review.models import Case, Letter, Referral
from screening.review.writing import drafts
from screening.review.writing.casefile import CaseFile


@dataclass(frozen=True)
class Document:
    file: CaseFile
    kind: Letter.Kind
    referral: Referral | None
    draft: str
    saved: Letter | None

    @property
    def version(self) -> int:
        return self.saved.pk if self.saved else 0

    @property
    def draft_digest(self) -> str:
        return digest(self.draft)

    @property
    def edit(self) -> Letter | None:
        """None also if what was last saved is the draft of its day, unchanged."""
        saved = self.saved
        return saved if saved and digest(saved.text) != saved.draft_digest else None

    @property
    def text(self) -> str:
        return plain(self.edit.text) if self.edit else self.draft

    @property
    def text_on_paper(self) -> str:
        """Under an address, the line that says whom it is to would only repeat that."""
        referral = self.referral
        if referral and referral.entry and referral.entry.address:
            return re.sub(rf"^To: {re.escape(referral.provider)}\s*\n", "", self.text)
        return self.text

    @property
    def is_out_of_date(self) -> bool:
        return self.edit is not None and self.edit.draft_digest != self.draft_digest

    @property
    def title(self) -> str:
        if self.referral:
            return f"{self.kind.label} ({self.referral.get_service_display().lower()})"
        return self.kind.label

    @property
    def language(self) -> str:
        if self.kind is not Letter.Kind.PARENT:
            return "en"
        screening = self.file.screening
        with screening.clinic.speaking(screening.language) as language:
            return language

    @property
    def may_need_translating(self) -> bool:
        return self.kind is Letter.Kind.PARENT and self.file.child.may_not_read(self.language)

    @property
    def obstacle(self) -> str:
        """Why it should not be sent as it stands."""
        file = self.file
        if self.is_out_of_date:
            return "The record has changed since this text was edited, so it may be wrong."
        if file.is_pending:
            return "A newer report is being prepared. Wait for it before you send this."
        is_undecided = self.referral and file.case and file.case.status == Case.Status.OPEN
        if is_undecided and file.decisions[0].report != file.report:
            return "The report has changed since the decision. A clinician must decide again first."
        return ""


def document(
    file: CaseFile, kind: Letter.Kind, referral: Referral | None = None
) -> Document | None:
    """None until there is a report to write about, or if it was entered in error."""
    if file.report is None or file.screening.in_error:
        return None
    if referral:
        draft = drafts.referral_letter(file, file.report, referral)
    elif kind is Letter.Kind.PARENT:
        draft = drafts.parent_letter(file, file.report)
    else:
        draft = drafts.summary(file, file.report)
    this = kind, referral and referral.pk
    saved = (each for each in file.letters if (each.kind, each.referral_id) == this)
    return Document(file, kind, referral, draft, next(saved, None))


def to_send(file: CaseFile) -> list[Document]:
    """A letter for each referral that is under way, and then the parent's."""
    under_way = [referral for referral in file.referrals if not referral.closed_at]
    found = [document(file, Letter.Kind.REFERRAL, referral) for referral in under_way]
    return list(filter(None, [*found, document(file, Letter.Kind.PARENT)]))


@transaction.atomic
def save(*, actor: Actor, document: Document, version: int, draft_digest: str, text: str) -> None:
    """`version` and `draft_digest` are the document's as the clinician began to edit."""
    actor.require(Permission.REVIEW)
    screening = screenings.lock(document.file.screening)
    edits = screening.letters.filter(kind=document.kind, referral=document.referral)
    latest = edits.order_by("pk").last()
    if version != (latest.pk if latest else 0):
        raise Conflict("Someone saved this while you were editing. Compare the two texts.")
    if not text.strip():
        raise Refused("The text cannot be empty.")
    Letter.objects.create(
        screening=screening,
        kind=document.kind,
        referral=document.referral,
        text=text,
        draft_digest=draft_digest,
        **actor.attribution,
    )
    screenings.audit(actor, screening, "letter.edited", kind=document.kind)


def digest(text: str) -> str:
    # A browser sends a text area back with line ends of its own.
    return sha256("\n".join(text.strip().splitlines()).encode()).hexdigest()
