"""A cohort for research: every answer, under ids that stay the same, with a codebook."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from uuid import UUID

from screening.children.models import Screening, Sex
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.models import AuditEvent
from screening.instruments import Band, Column, Result
from screening.learning.models import Drawn
from screening.programme import exports
from screening.programme.cohort import Cohort
from screening.programme.sql import related
from screening.review.models import Condition, Decision, ReferralStatus, Report, Service
from screening.tables.writing import csv_lines

YES_NO = "True or False"
COLUMNS = [
    Column("study_id", "The child. It is the same in every download."),
    Column("former_study_ids", "Of records that have since been merged into this child’s."),
    Column("screening_study_id", "The screening. It is the same in every download."),
    Column("screening_number", "Its place among the child’s screenings, from 1."),
    Column("year", "The year of the invitation."),
    Column.of("sex", "The child’s sex.", Sex),
    Column("age_months", "Whole months from birth on the day of the screening."),
    Column("gestation_weeks", "Completed weeks of gestation at birth."),
    Column("home_language", "The family’s language.", "A language code"),
    Column("language", "The language of the parent’s pages.", "A language code"),
    Column("site", "The clinic’s site name on the day."),
    Column.of("source", "How the screening came in.", Screening.Source),
    Column.of("status", "How far it got.", Screening.Status),
    Column("lost_skills", "The parent says that the child has lost words or skills.", YES_NO),
    Column("worried", "The parent is worried.", YES_NO),
    Column("worry", "What the parent wrote about their worry.", typed=True),
    Column("form", "The form or story that was taken."),
    Column.of("result", "The result of the latest report.", Result),
    Column.of("band", "The band of a flag, if it has one.", Band),
    Column("reasons", "The codes of the report’s reasons, with spaces between."),
    Column("model_version", "The model that scored the report."),
    Column.of("decision", "The clinician’s latest decision.", Decision.Kind),
    Column("decision_reason", "The clinician’s reason for it.", typed=True),
    Column("family_told", "The family was told a decision.", YES_NO),
    Column("days_to_finish", "Days from the invitation to the finished screening."),
    Column("days_to_decision", "Days from the screening to the first decision."),
    *(
        Column.of(f"referral_{each}", f"The latest referral: {each.label}.", ReferralStatus)
        for each in Service
    ),
    Column("random_sample", "The screening was drawn at random for assessment.", YES_NO),
    *(
        column
        for each in Condition
        for column in (
            Column(
                f"finding_{each}", f"The standing finding: {each.label}.", "diagnosed; ruled_out"
            ),
            Column(
                f"days_to_finding_{each}",
                "Days from the screening to that assessment. Below 0 if the assessment came first.",
            ),
        )
    ),
]


def study_id(kind: str, public_id: UUID) -> str:
    """It needs no key or table, so a restore or a new secret key cannot change it."""
    return kind + sha256(b"study id" + public_id.bytes).hexdigest()[:15]


def export(*, actor: Actor, cohort: Cohort, typed_text: bool) -> Iterator[str]:
    """Audited at once. The lines may be read later, outside the clinic's scope."""
    actor.require(Permission.REVIEW)
    keys = exports.of_the_willing(cohort).values_list("child__public_id", "pk")
    # The order of the invitations would help to date a row.
    ids = [pk for _, pk in sorted((study_id("c", child), pk) for child, pk in keys)]
    header = [column.name for column in _columns(cohort, typed_text)]
    exports.audit(actor, cohort, "programme.research_exported", len(ids), typed_text=typed_text)
    rows = exports.rows(actor, ids, add_to=partial(_add_details, cohort))
    willing = (row for row in rows if row["consents_to_training"])  # still, in a long download
    return csv_lines(header, (map(row.get, header) for row in willing))


def codebook(*, actor: Actor, cohort: Cohort, typed_text: bool) -> Iterator[str]:
    actor.require(Permission.REVIEW)
    rows = [
        [
            each.name,
            each.meaning,
            "Typed text, which may name people" if each.typed else each.values,
        ]
        for each in _columns(cohort, typed_text)
    ]
    return csv_lines(["column", "meaning", "values"], rows)


def _columns(cohort: Cohort, typed_text: bool) -> list[Column]:
    screens_own = cohort.screen.research_columns() if cohort.screen else []
    every = [*COLUMNS, *exports.measure_columns(cohort), *screens_own]
    return [column for column in every if typed_text or not column.typed]


def _add_details(cohort: Cohort, rows: list[exports.Row]) -> None:
    """The rows are in the clinic's scope. With it again, SQLite would scan the clinic for each."""
    ids, children = ([row[key] for row in rows] for key in ("pk", "child_pk"))
    reports = related(Report, pk__in=[row["report_pk"] for row in rows])
    assessments = {report.screening_id: report.assessment for report in reports}
    screens_own = cohort.screen.research_values(assessments) if cohort.screen else {}
    drawn = set(related(Drawn, screening__in=ids).values_list("screening", flat=True))
    history: dict[int, list[int]] = defaultdict(list)
    former: dict[UUID | None, list[str]] = defaultdict(list)
    begun = related(Screening, child__in=children, in_error=False, screened_on__isnull=False)
    for child, pk in begun.order_by("screened_on", "pk").values_list("child", "pk"):
        history[child].append(pk)
    public_ids = [row["child_id"] for row in rows]
    for merge in AuditEvent.objects.filter(action=Audited.CHILD_MERGED, child_id__in=public_ids):
        former[merge.child_id] += [study_id("c", UUID(id)) for id in merge.detail["former_ids"]]

    for row in rows:
        assessment = assessments.get(row["pk"])
        numbers = {pk: number for number, pk in enumerate(history[row["child_pk"]], 1)}
        row |= screens_own.get(row["pk"], {}) | {
            "study_id": study_id("c", row["child_id"]),
            "former_study_ids": " ".join(sorted(former[row["child_id"]])),
            "screening_study_id": study_id("s", row["screening_id"]),
            "screening_number": numbers.get(row["pk"]),
            "year": row["invited_on"].year,
            "site": row["site_on_the_day"],
            "model_version": assessment and assessment.versions.get("model"),
            "random_sample": row["pk"] in drawn,
        }
