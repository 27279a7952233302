from dataclasses import replace

import pytest
from django.db import connection
from django_scopes import ScopeError

from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.clinics.compiled import Compiled
from tests import factories

with_id = Compiled(lambda pk: Screening.objects.filter(pk=pk), related=["child", "child__clinic"])


def values(row):
    return [getattr(row, field.attname) for field in row._meta.concrete_fields]


def test_it_reads_what_the_orm_reads_in_one_query(clinic, django_assert_num_queries):
    for made in factories.started(clinic, worried=True), factories.invited(clinic):
        expected = Screening.objects.get(pk=made.pk)
        with django_assert_num_queries(1):
            [found] = with_id(made.pk)
            rows = [found, found.child, found.child.clinic]
        for row, same in zip(rows, [expected, expected.child, expected.child.clinic], strict=True):
            assert list(map(repr, values(row))) == list(map(repr, values(same)))


def test_a_query_that_is_prepared_still_takes_each_calls_values(clinic):
    made = [factories.invited(clinic) for _ in range(2)] * 6
    assert [with_id.first(each.pk) for each in made] == made
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT statement FROM pg_prepared_statements")
            assert any("children_screening" in sql for (sql,) in cursor.fetchall())


def test_sql_from_one_scope_serves_no_other(clinic):
    screening, actor = factories.invited(clinic), Actor.system(clinic.pk)
    with actor.in_clinic():
        assert with_id.first(screening.pk) == screening
    other_site = replace(actor, site_ids=(factories.make_site(clinic, "North").pk,))
    for outsider in Actor.system(factories.make_clinic().pk), other_site:
        with outsider.in_clinic():
            assert with_id.first(screening.pk) is None
    with pytest.raises(ScopeError):
        factories.outside_any_clinic(with_id, screening.pk)
