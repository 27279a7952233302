"""A cohort as CSV, one row for each screening."""

import json
import secrets
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from datetime import date, datetime, tzinfo
from functools import cache
from typing import Any

from django.db.models import Exists, F, Min, Model, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from screening.children.models import Child, Purpose, Screening
from screening.clinics.actors import Actor, Permission
from screening.instruments import Column
from screening.learning import own_children
from screening.programme import disguise
from screening.programme.cohort import Cohort, with_report
from screening.programme.sql import related, without_compiling
from screening.review.models import (
    Condition,
    Contact,
    Decision,
    Diagnosis,
    Referral,
    Service,
)
from screening.review.referring import diagnoses
from screening.tables.writing import csv_lines

BATCH = 1000

Row = dict[str, Any]

IDENTIFYING = [
    *("child_id", "screening_id", "record_number", "given_name", "family_name", "date_of_birth"),
    *("sex", "age_months", "gestation_weeks", "home_language", "parent_name", "email", "phone"),
    *("invited_on", "screened_on", "finished_on", "decided_on", "rescreen_on", "worry"),
    *("decision_reason", "examiner", "site", "group", "usual_clinician", "interpreter"),
]
# Codes, counts and spans of time. Nothing that a person typed belongs here.
COMMON = [
    *("screen", "source", "status", "consents_to_training", "lost_skills", "worried", "form"),
    *("result", "reasons", "decision", "family_told", "days_to_finish", "days_to_decision"),
    *(f"referral_{service}" for service in Service.values),
    *(f"{what}_{name}" for name in Condition.values for what in ("finding", "days_to_finding")),
    "band",
]
# The cells that others are made from, and then those that are read only if the file has them.
ALWAYS_READ = {
    **{name: name for name in ("pk", "created_at", "screened_on", "submitted_at")},
    "child_pk": "child",
    "child_id": "child__public_id",
    "case_pk": "case",
    "report_pk": "report__pk",
}
STORED = {
    **{name: name for name in ("source", "status", "age_months", "language")},
    **{name: name for name in ("lost_skills", "worried", "worry")},
    **{name: f"report__{name}" for name in ("form", "result", "band")},
    **{
        name: f"child__{name}"
        for name in (
            *("record_number", "given_name", "family_name", "date_of_birth", "sex", "group"),
            *("gestation_weeks", "home_language", "interpreter", "parent_name", "email", "phone"),
        )
    },
    "screening_id": "public_id",
    "screen": "instrument",
    "site": "child__site__name",
    "site_on_the_day": "site__name",
    "usual_clinician": "child__usual_clinician__name",
    "examiner": "examiner__name",
}


def export(*, actor: Actor, cohort: Cohort, identified: bool) -> Iterator[str]:
    """Audited at once. The lines may be read later, outside the clinic's scope."""
    actor.require(Permission.REVIEW)
    if identified:
        with without_compiling():
            ids = sorted(cohort.screenings().values_list("pk", flat=True))
        header, listed = [*IDENTIFYING, *COMMON], rows(actor, ids)
    else:
        safe = disguise.safe_traits(of_the_willing(cohort), invited=cohort.month())
        # The order of the rows would give away the order of the invitations.
        ids = secrets.SystemRandom().sample(list(safe), len(safe))
        header = ["child", *disguise.TRAITS, *COMMON]
        # A family may withdraw while a long file is being sent.
        willing = (row for row in rows(actor, ids, COMMON) if row["consents_to_training"])
        listed = disguise.disguised(willing, safe)
    audit(actor, cohort, "programme.exported", len(ids), identified=identified)
    header += [column.name for column in measure_columns(cohort)]
    return csv_lines(header, (map(row.get, header) for row in listed))


def of_the_willing(cohort: Cohort) -> QuerySet[Screening]:
    return cohort.screenings().filter(Exists(own_children.willing().filter(pk=OuterRef("child"))))


def audit(actor: Actor, cohort: Cohort, action: str, n_rows: int, **choices: Any) -> None:
    actor.audit(
        action,
        child_id=None,
        screen=cohort.screen.key if cohort.screen else "",
        first_day=str(cohort.first_day),
        last_day=str(cohort.last_day),
        rows=n_rows,
        # Not the group's name, which someone typed.
        **{name: True if name == "group" else value for name, value in cohort.among.query.items()},
        **choices,
    )


def rows(
    actor: Actor,
    ids: list[int],
    columns: Container[str] = STORED,
    add_to: Callable[[list[Row]], None] = lambda batch: None,
) -> Iterator[Row]:
    """`add_to` puts further cells in a batch of rows."""
    for start in range(0, len(ids), BATCH):
        # Left before each yield: a scope held across one would leak into the server's own code.
        with actor.in_clinic(), without_compiling():
            batch = _batch(ids[start : start + BATCH], columns, actor.clinic.zone)
            add_to(batch)
        yield from batch


def _batch(ids: list[int], columns: Container[str], zone: tzinfo) -> list[Row]:
    """Plain values, as making a model of each would take most of an export's time."""
    wanted: dict[str, Any] = ALWAYS_READ | {
        **{name: path for name, path in STORED.items() if name in columns},
        "consents_to_training": Child.consent_given(Purpose.TRAINING, "child"),
        "was_assessed": Exists(related(Diagnosis, child=OuterRef("child"))),
        # As text, since many reports say the same and it is then parsed once.
        **{name: Cast(f"report__{name}", TextField()) for name in ("reasons", "measures")},
    }
    stored = with_report(Screening.objects.filter(pk__in=ids)).values_list(*wanted.values())
    found = {row["pk"]: row for row in (dict(zip(wanted, each, strict=True)) for each in stored)}
    cases = [row["case_pk"] for row in found.values() if row["case_pk"]]
    decisions = _by_case(Decision, cases, "kind", "created_at", "rescreen_on", "reason")
    referrals = _by_case(Referral, cases, "service", "status")
    contacts = _by_case(Contact, cases, "outcome")
    findings = defaultdict(list)
    assessed = [row["child_pk"] for row in found.values() if row["was_assessed"]]
    for entry in related(Diagnosis, child__in=assessed):
        findings[entry.child_id].append(entry)
    standing = {child: diagnoses.standing_among(each) for child, each in findings.items()}
    parsed = cache(json.loads)

    for row in found.values():
        row["consents_to_training"] = bool(row["consents_to_training"])
        row["invited_on"] = _day(row["created_at"], zone)
        row["finished_on"] = _day(row["submitted_at"], zone)
        row["days_to_finish"] = _days(row["invited_on"], row["finished_on"])
        if row["report_pk"]:
            row["reasons"] = " ".join([reason["code"] for reason in parsed(row["reasons"])])
            row |= {f"measure_{each['code']}": each["value"] for each in parsed(row["measures"])}
        if case := row["case_pk"]:
            row |= {f"referral_{each.service}": each.status for each in referrals[case]}
            row["family_told"] = any(
                each.outcome == Contact.Outcome.TOLD for each in contacts[case]
            )
            if decisions[case]:
                first, latest = decisions[case][0], decisions[case][-1]
                row |= {
                    "decision": latest.kind,
                    "decided_on": _day(latest.created_at, zone),
                    "rescreen_on": latest.rescreen_on,
                    "decision_reason": latest.reason,
                    "days_to_decision": _days(row["screened_on"], _day(first.created_at, zone)),
                }
        for entry in standing.get(row["child_pk"], ()):
            row[f"finding_{entry.condition}"] = "diagnosed" if entry.present else "ruled_out"
            row[f"days_to_finding_{entry.condition}"] = _days(row["screened_on"], entry.assessed_on)
    return [found[pk] for pk in ids if pk in found]  # unless erased meanwhile


def _by_case(model: type[Model], cases: list[int], *fields: str) -> dict[int, list[Any]]:
    """Oldest first. Scoped again, each batch would have PostgreSQL join all the clinic's cases."""
    found = defaultdict(list)
    for each in (
        related(model, case__in=cases).order_by("pk").values_list("case", *fields, named=True)
    ):
        found[each.case].append(each)
    return found


@without_compiling()
def measure_columns(cohort: Cohort) -> list[Column]:
    """Only its reports say what a screen measures, and the header must come first."""
    reported = with_report(cohort.screenings())
    alike = reported.values_list(F("report__measures")).annotate(first=Min("pk"))
    stored = (measures or [] for measures, _ in alike.order_by("first").iterator())
    codes = {each["code"]: each for measures in stored for each in measures}
    return [
        Column(
            f"measure_{code}",
            f"{each['label']}.",
            f"A number, in the UCUM unit {each['unit'] or 1}",
        )
        for code, each in codes.items()
    ]


def _day(moment: datetime | None, zone: tzinfo) -> date | None:
    return moment.astimezone(zone).date() if moment else None


def _days(start: date | None, end: date | None) -> int | None:
    return (end - start).days if start and end else None
