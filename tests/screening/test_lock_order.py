"""Paths that once took their locks against the order in docs/reference/jobs.md."""

import re
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection
from django.db.models import QuerySet

from screening.children import screenings, services
from screening.clinics import staff
from screening.clinics.actors import Actor
from screening.clinics.models import Membership
from screening.outreach.sending import messaging
from screening.review.referring import directory
from tests import factories
from tests.screening.review import steps


@contextmanager
def tables_locked(monkeypatch):
    """In order, by a write or by asking. SQLite leaves the asking out of its SQL."""
    tables, ask = [], QuerySet.select_for_update

    def asking(rows, **options):
        tables.append(rows.model._meta.db_table)
        return ask(rows, **options)

    def writing(execute, sql, *rest):
        tables.extend(re.findall(r'^(?:UPDATE|DELETE FROM) "(\w+)"', sql))
        return execute(sql, *rest)

    monkeypatch.setattr(QuerySet, "select_for_update", asking)
    with connection.execute_wrapper(writing):
        yield tables


def test_disabling_someone_takes_their_account_before_their_links(clinic_admin, monkeypatch):
    membership = Membership.objects.get(user=factories.make_staff(clinic_admin.clinic).user)
    with tables_locked(monkeypatch) as tables:
        staff.disable(actor=clinic_admin, membership=membership)
    assert tables.index("clinics_user") < tables.index("clinics_stafflink")


def test_a_new_date_of_birth_takes_the_screenings_before_their_links(clinic, monkeypatch):
    child = factories.started(clinic).child
    born = child.date_of_birth - timedelta(days=1)
    with tables_locked(monkeypatch) as tables:
        services.update_child(actor=Actor.parent(clinic), child=child, date_of_birth=born)
    assert tables.index("children_screening") < tables.index("children_link")


def test_renaming_a_service_takes_its_referrals_children_and_screenings(clinician, monkeypatch):
    entry = directory.add(actor=clinician, service="audiology", name="North Ears")
    steps.refer(clinician)
    with tables_locked(monkeypatch) as tables:
        directory.change(actor=clinician, entry=entry, name="Northern Ears")
    assert tables[-3:] == ["children_child", "children_screening", "review_referral"]


def test_lost_links_hold_one_screening_at_a_time(clinic, monkeypatch):
    for child in (factories.started(clinic).child for _ in range(2)):
        services.update_child(actor=Actor.parent(clinic), child=child, email="twins@example.org")
    outside, transactions, lock = len(connection.savepoint_ids), [], screenings.lock

    def locking(screening):
        transactions.append((screening.pk, connection.savepoint_ids[outside]))
        return lock(screening)

    monkeypatch.setattr(screenings, "lock", locking)
    messaging.send_lost_links(actor=Actor.system(clinic.pk), address="twins@example.org")
    assert len(set(dict(transactions).values())) == 2
