from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from screening.children.models import Purpose
from screening.children.services import record_consent
from screening.errors import Conflict, Refused
from screening.learning import samples
from screening.learning.models import Drawn, Sample
from screening.review.referring import diagnoses
from tests import factories
from tests.screening.learning.builders import QCHAT
from tests.screening.learning.findings import HIGH, LOW, find
from tests.screening.review.steps import words

LIST, CHECK = "/programme/sample/qchat/", "/admin/data-sets/own/qchat/check/"


def drawn_children():
    return [each.screening.child for each in Drawn.objects.order_by("pk")]


def test_only_willing_unflagged_children_are_drawn_and_each_once(screen, clinic_admin):
    screen(HIGH)
    screen(LOW, training=False)
    eligible = {screen(LOW).child, screen(LOW).child, screen(LOW, autistic=True).child}
    with pytest.raises(Refused, match="can be drawn is 3"):
        samples.draw(actor=clinic_admin, trainer=QCHAT, size=4)
    for size in (2, 1):
        samples.draw(actor=clinic_admin, trainer=QCHAT, size=size)
    assert sorted(drawn_children(), key=lambda c: c.pk) == sorted(eligible, key=lambda c: c.pk)
    assert list(Sample.objects.order_by("pk").values_list("size", "drawn_from")) == [(2, 3), (1, 1)]


def test_a_child_whom_another_draw_takes_meanwhile_is_not_drawn_twice(
    screen, clinic_admin, monkeypatch
):
    screen(LOW)
    choose = samples._that_can_count

    def choose_while_another_draws(trainer, pool):
        monkeypatch.undo()
        samples.draw(actor=clinic_admin, trainer=QCHAT, size=1)
        return choose(trainer, pool)

    monkeypatch.setattr(samples, "_that_can_count", choose_while_another_draws)
    with pytest.raises(Conflict, match="Draw again"):
        samples.draw(actor=clinic_admin, trainer=QCHAT, size=1)
    assert Drawn.objects.count() == Sample.objects.count() == 1


def test_a_child_is_followed_until_assessed(screen, clinic_admin, clinician, admin):
    for _ in range(4):
        screen(LOW)
    page = admin.post(f"{LIST}draw/", {"size": 4}, follow=True)
    assert "4 waiting, 0 assessed, of 4" in words(page)

    browser, (first, second, _, _) = factories.signed_in(clinician), drawn_children()
    find(clinician, first, False)
    record_consent(actor=clinic_admin, child=second, purpose=Purpose.TRAINING, given=False)
    url = f"/programme/drawn/{Drawn.objects.order_by('pk').last().public_id}/"
    page = browser.post(url, {"status": "declined", "version": 1}, follow=True)
    assert "1 waiting, 1 assessed, of 4" in words(page)
    stale = browser.post(url, {"status": "asked", "version": 1}, follow=True)
    assert "Someone has just updated" in stale.text
    assert "1 waiting" in words(stale)


def test_the_check_warns_until_a_sample_corrects_it(screen, clinic_admin, admin):
    for autistic in (True, True, False):
        screen(HIGH, autistic)
    screen(HIGH, True, training=False)
    known = screen(HIGH).child
    last_week = clinic_admin.clinic.today() - timedelta(days=7)
    diagnoses.record(
        actor=clinic_admin, child=known, condition="autism", present=True, assessed_on=last_week
    )
    for _ in range(8):
        screen(LOW, home_language="zh")
    text = words(admin.get(CHECK))
    assert "sensitivity looks higher than it is" in text
    assert "100% Sensitivity, of those assessed" in text
    assert "13 Finished the screen" in text
    assert "1The child was diagnosed before the screen." in text
    assert "1The family has not agreed" in text
    assert "8Not flagged on the day, and not assessed." in text

    samples.draw(actor=clinic_admin, trainer=QCHAT, size=4)
    for number, child in enumerate(drawn_children()):
        find(clinic_admin, child, number == 0)
    page = admin.get(CHECK)
    assert "50% Sensitivity, corrected" in words(page)  # 2 found, and a quarter of 8 missed
    assert "looks higher than it is" not in page.text
    groups = page.context["check"].groups
    assert {name: each.n for name, each in groups["Language"].items()} == {"English": 7}
    assert [each.n for each in groups["Home language"].values()] == [4, 3]


def test_the_check_makes_no_query_for_each_child(screen, admin):
    def queries_with_more_children():
        screen(HIGH, autistic=True)
        screen(LOW, autistic=False)
        admin.get(CHECK)
        with CaptureQueriesContext(connection) as queries:
            assert admin.get(CHECK).status_code == 200
        return len(queries)

    assert queries_with_more_children() == queries_with_more_children()
