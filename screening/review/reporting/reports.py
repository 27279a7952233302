"""Turns a revision of a screening into its report."""

from dataclasses import asdict
from datetime import date, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from screening import instruments
from screening.children import screenings
from screening.children.models import Screening, Snapshot
from screening.clinics.actors import Actor
from screening.clinics.models import Clinic
from screening.instruments import Answered, Assessment, Band, Instrument, Reason, Result, Subject
from screening.jobs import kinds
from screening.jobs.models import Job
from screening.review.deciding import opening
from screening.review.models import Report
from screening.webhooks import events

HELD_UP_AFTER = timedelta(minutes=10)

COULD_NOT_SCORE = Reason(
    "scoring_failed",
    "A fault kept this screen from being scored. An admin can retry it from the status page.",
    Result.NOT_SCORABLE,
    strength=1,
    brief="Scoring failed",
)


def assess(snapshot: Snapshot) -> Assessment:
    screening, stood = snapshot.screening, snapshot.subject
    if not stood["instrument"]:
        return Assessment(reasons=[])
    return instruments.by_key(stood["instrument"]).assess(
        Subject(
            screening_id=screening.pk,
            age_months=stood["age_months"],
            sex=stood["sex"],
            language=stood["language"],
            site=screening.site.name,
            screened_on=date.fromisoformat(stood["screened_on"]),
            finished=stood["finished"],
            given=snapshot.given,
            last_activation=snapshot.last_activation,
        )
    )


def unwritten(screening: Screening, revision: int, cause: str) -> list[Snapshot]:
    """This revision and those before it that have no report yet, in the order to write them.

    A case depends on the order of its reports, and jobs run in any order.
    """
    waiting = list(screening.snapshots.filter(revision__lte=revision).order_by("revision"))
    if waiting or screening.reports.filter(revision=revision).exists():
        return waiting
    # A job that was stored by a release without snapshots.
    return [screenings.snapshot_of(screening, revision, cause)]


@transaction.atomic
def write(*, actor: Actor, snapshot: Snapshot, assessment: Assessment) -> None:
    """Store the report and bring the case up to date, unless this revision has its report."""
    screening, revision = screenings.lock(snapshot.screening), snapshot.revision
    screening.snapshots.filter(revision=revision).delete()
    if screening.reports.filter(revision=revision).exists():
        return
    reasons = sorted(
        [*_workflow_reasons(snapshot.subject), *assessment.reasons],
        key=lambda reason: reason.precedence,
    )
    report = Report.objects.create(
        screening=screening,
        revision=revision,
        cause=snapshot.cause,
        result=reasons[0].result if reasons else Result.NO_FLAG,
        band=Band.of(reasons) or "",
        screen_flagged=any(reason.result.is_flag for reason in assessment.reasons),
        subject=snapshot.subject,
        **asdict(assessment) | {"reasons": [asdict(reason) for reason in reasons]},
    )
    screenings.audit(actor, screening, "report.written", revision=revision)
    events.about(actor, screening, events.REPORT_WRITTEN, report=report.public_id)
    # The family's wait began with the revision, however late the worker is.
    opening.follow(actor=actor, report=report, since=snapshot.created_at)


def could_not_score(report: Report) -> bool:
    return any(reason["code"] == COULD_NOT_SCORE.code for reason in report.reasons)


def current(screening: Screening) -> Report | None:
    return screening.reports.order_by("revision").last()


def are_held_up(clinic: Clinic) -> bool:
    """With the worker down, an empty queue would pass for a quiet day."""
    return Job.objects.filter(
        state__in=Job.UNFINISHED,
        kind=kinds.WriteReport.kind,
        clinic_id=clinic.pk,
        created_at__lt=timezone.now() - HELD_UP_AFTER,
    ).exists()


def assessed_by(report: Report) -> Instrument | None:
    """None if scoring failed, or if no screen fitted the child when the report was written."""
    return None if could_not_score(report) else report.screen


def answers_in(report: Report) -> list[Answered]:
    screen = assessed_by(report)
    return screen.answers(report.assessment) if screen else []


def _workflow_reasons(stood: dict[str, Any]) -> list[Reason]:
    """The reasons that hold whichever screen was taken, or if none was."""
    concern = partial(Reason, band=Band.MODERATE)
    reasons = []
    if stood["lost_skills"]:
        text = "The parent says that the child has lost words or skills."
        reasons.append(concern("lost_skills", text, Result.URGENT, 1, brief="Lost words or skills"))
    if stood["worried"]:
        text = "The parent is worried."
        reasons.append(concern("worried", text, Result.REVIEW, 0.5, brief="Parent is worried"))
    if stood["concern_raised"] and not reasons:
        text = "The parent reported lost skills or a worry, then changed the answer."
        reasons.append(concern("concern_withdrawn", text, Result.REVIEW, brief="Concern withdrawn"))
    screen = stood["instrument"] and instruments.by_key(stood["instrument"])
    if screen and stood["age_months"] not in screen.ages:
        text = "By the corrected date of birth, this screen does not fit the child’s age."
        reasons.append(
            Reason("wrong_age", text, Result.NOT_SCORABLE, 1, brief="Wrong screen for age")
        )
    return reasons
