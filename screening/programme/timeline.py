"""Everything that has happened to a child, in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Prefetch
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from screening.basics import languages
from screening.children.models import Child, Purpose, Screening
from screening.clinics.audit_actions import Audited
from screening.clinics.models import AuditEvent
from screening.outreach.models import Message
from screening.records import holdings
from screening.records.merging import DETAILS
from screening.review.models import Case, Report

# What leaves no row of its own, and is known only from the audit trail.
FROM_THE_TRAIL: dict[Audited, str] = {
    Audited.CHILD_ADDED: "Record made",
    Audited.CHILD_CHANGED: "Details changed",
    Audited.CHILD_DEATH_NOTED: "Withdrawn from screening, as a roster says that the child has died",
    Audited.CHILD_EXPORTED: "Copy made for the family",
    Audited.CHILD_MERGED: "A duplicate record was merged into this one",
    Audited.SCREENING_INVITED_AGAIN: "Invited again",
    Audited.SCREENING_ABANDONED: "Screen left unfinished",
    Audited.SCREENING_CANCELLED: "Screening cancelled",
    Audited.PAPER_CORRECTED: "Paper form corrected",
    Audited.PAPER_MARKED_IN_ERROR: "Paper form marked as entered in error",
    Audited.PAPER_MARK_UNDONE: "Paper form no longer marked as entered in error",
    Audited.MAIL_OPTED_OUT: "The family asked for no more emails",
    Audited.MAIL_OPTED_IN: "The family asked for emails again",
    Audited.TEXT_STOPPED: "The family’s number replied STOP",
    Audited.TEXT_STARTED: "The family’s number replied START",
    Audited.CASE_OPENED: "Case opened",
    Audited.CASE_REOPENED: "Case reopened",
    Audited.CASE_ASSIGNED: "Case’s owner or due date changed",
    Audited.CASE_ESCALATED: "Case brought forward, as its recording will soon be deleted",
    Audited.CASE_SETTLED_WITH_REPEAT: "Case closed by the decision on the repeat screen",
    Audited.CASE_CLOSED: "Case closed",
    Audited.CASE_TO_TELL_AGAIN: "The family is to be told again",
    Audited.LETTER_RELEASED: "Letter released to the family",
    Audited.LETTER_TAKEN_BACK: "Released letter taken back",
}
OPENED = {
    Screening.Source.PUBLIC_LINK: "Registered by the public link",
    Screening.Source.INVITATION: "Invited",
    Screening.Source.TABLET: "Invited to use the clinic’s tablet",
    Screening.Source.PAPER: "Paper form entered",
    Screening.Source.EXAMINER: "Examined by staff, with the family’s consent on paper",
    Screening.Source.API: "Screening opened through the API",
}
CHANGED = DETAILS | {
    "may_text": "Consent to texts",
    "next_visit": "Next visit",
    "next_visit_time": "Time of the next visit",
}


@dataclass(frozen=True)
class Event:
    at: datetime
    title: str
    detail: str = ""
    who: str = ""
    url: str = ""
    result: str = ""
    is_milestone: bool = False


@dataclass(frozen=True)
class Day:
    date: date
    age: str
    events: list[Event]


def days(child: Child) -> list[Day]:
    """Oldest first, in the current time zone."""
    by_day: dict[date, list[Event]] = {}
    for event in sorted(_events(child), key=lambda event: event.at):
        by_day.setdefault(timezone.localdate(event.at), []).append(event)
    return [Day(day, child.age_on(day), events) for day, events in by_day.items()]


def _events(child: Child) -> Iterator[Event]:
    yield from map(_from_the_trail, holdings.trail(child).filter(action__in=FROM_THE_TRAIL))
    yield from _consents(child)
    reports = Report.objects.defer("inputs", "details", "measures")
    for screening in child.screenings.select_related("case").prefetch_related(
        Prefetch("reports", reports),
        "messages__user",
        "letters__user",
        "case__decisions__user",
        "case__contacts__user",
        "case__referrals__updates__user",
        "case__referrals__family_updates__answered_by",
    ):
        yield from _screening(screening)
        yield from map(_mail, screening.messages.all())
        if hasattr(screening, "case"):
            yield from _case(screening.case)
    for entry in child.diagnoses.select_related("user"):
        title = f"{entry.finding}: {entry.get_condition_display()}"
        detail = f"Assessed on {_day(entry.assessed_on)}, at {child.age_on(entry.assessed_on)}."
        yield Event(
            entry.created_at, title, f"{detail} {entry.note}", entry.author, is_milestone=True
        )


def _from_the_trail(event: AuditEvent) -> Event:
    detail = ", ".join(CHANGED.get(name, name) for name in event.detail.get("fields", []))
    if event.action == Audited.CASE_REOPENED:
        detail = f"{Case.Reopened(event.detail['why']).label}."
    return Event(event.created_at, FROM_THE_TRAIL[Audited(event.action)], detail, event.author)


def _consents(child: Child) -> Iterator[Event]:
    standing: dict[str, bool] = {}
    for consent in child.consents.select_related("user").order_by("pk"):
        no = "withdrawn" if standing.get(consent.purpose) else "declined"
        purpose = Purpose(consent.purpose).label.lower()
        title = f"Consent to {purpose} {'given' if consent.given else no}"
        language, _, upload = consent.words.partition(" ")
        if language not in ("", "en"):
            title += f" in {languages.english_name(language)}" + (upload and f" (upload {upload})")
        standing[consent.purpose] = consent.given
        yield Event(consent.created_at, title, who=consent.author)


def _screening(screening: Screening) -> Iterator[Event]:
    name = screening.screen.name if screening.screen else "Opening questions"
    yield Event(screening.created_at, OPENED[Screening.Source(screening.source)], is_milestone=True)
    if screening.in_error:
        return  # Its answers and results are not this child's.
    if screening.started_at and screening.screened_on:
        taken = f"Taken on {_day(screening.screened_on)}, at {screening.age}."
        yield Event(screening.started_at, f"{name} started", taken)
    if screening.submitted_at:
        yield Event(screening.submitted_at, f"{name} finished")
    for report in screening.reports.all():
        reasons = [reason["text"] for reason in report.reasons]
        yield Event(
            report.created_at,
            f"Report {report.revision}",
            " ".join([f"{report.get_cause_display()}.", *reasons]),
            url=reverse("review:revision", args=[screening.public_id, report.revision]),
            result=report.result,
            is_milestone=True,
        )
    for letter in screening.letters.all():
        yield Event(letter.created_at, f"{letter.get_kind_display()} edited", who=letter.author)


def _mail(mail: Message) -> Event:
    title = f"{mail.get_kind_display()} {mail.channel}: {mail.get_state_display().lower()}"
    detail = f"To {mail.address}. {mail.problem}"
    return Event(mail.sent_at or mail.created_at, title, detail, mail.author)


def _case(case: Case) -> Iterator[Event]:
    for decision in case.decisions.all():
        title = f"Decision: {decision.headline}"
        yield Event(decision.created_at, title, decision.reason, decision.author, is_milestone=True)
    for contact in case.contacts.all():
        title = f"{contact.get_method_display()}: {contact.get_outcome_display().lower()}"
        yield Event(contact.created_at, title, contact.note, contact.author)
    for referral in case.referrals.all():
        url = reverse("review:referral", args=[referral.public_id])
        service = referral.get_service_display()
        for update in referral.updates.all():
            title = f"{service} referral: {update.get_status_display().lower()}"
            booked = (
                f"Appointment on {_day(update.appointment_on)}." if update.appointment_on else ""
            )
            yield Event(update.created_at, title, f"{booked} {update.note}", update.author, url)
        for said in referral.family_updates.all():
            by = f" by {said.answered_by.name}" if said.answered_by else ""
            detail = f"{said.headline}. {said.get_state_display()}{by}."
            yield Event(
                said.created_at, f"{service}: update from the family", detail, "Parent", url
            )


def _day(day: date) -> str:
    return date_format(day, "j M Y")
