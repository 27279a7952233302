"""The report page, beside a worker that writes reports and a family that waits."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils.formats import date_format

from screening.children import screenings
from screening.review.models import Case
from screening.review.telling import standing
from screening.review.writing.casefile import CaseFile
from tests import factories
from tests.screening.review import steps


def test_a_report_that_is_written_between_two_reads_comes_with_its_case(clinician):
    screening, reads = steps.flagged(clinician).screening, []
    screenings.revise(screening, screenings.Cause.CLINICIAN)

    def write_before_the_second(execute, sql, *rest):
        if 'FROM "review_' in sql:
            reads.append(sql)
            if len(reads) == 2:
                factories.run_jobs()
        return execute(sql, *rest)

    with connection.execute_wrapper(write_before_the_second):
        file = CaseFile(screening)
    assert (file.revision, file.case.report) == (2, file.report)
    assert file.case.version == Case.objects.get().version


@pytest.mark.parametrize("days_later", [0, 1])
def test_putting_a_case_off_recalls_the_promise_and_does_not_move_it(clinician, days_later):
    case = steps.flagged(clinician)
    factories.as_parent(case.screening)
    promised = standing.of(case.screening).day
    form = {"action": "assign", "version": case.version, "owner": clinician.user.pk}
    form["due_on"] = promised + timedelta(days=days_later)
    reply = factories.signed_in(clinician).post(
        steps.url("report", case.screening), form, follow=True
    )
    assert "due date are saved" in reply.text
    assert (f"promised news by {date_format(promised, 'j F Y')}" in reply.text) == bool(days_later)
    assert standing.of(case.screening).day == promised
