"""Nothing that gives a result away goes, unchecked, to an address that the front desk entered."""

import pytest
from django.urls import reverse
from django.utils import timezone

from screening.children import screenings, services
from screening.children.models import Screening
from screening.errors import Refused
from screening.outreach.models import Message
from screening.outreach.sending import messaging, reach, releasing
from screening.records import merging
from screening.review.deciding import bulk
from screening.review.models import Case, Release
from tests import factories
from tests.screening.children.test_locking import hidden_fields
from tests.screening.review import steps
from tests.screening.review.telling.letters import release
from tests.screening.review.telling.test_releases import page_for
from tests.screening.review.test_bulk import ticks

DESKS = "desk@example.org"


def entered_by(actor):
    child = factories.make_child(actor.clinic)
    services.update_child(actor=actor, child=child, email=DESKS)
    return child


def decided_on_paper(clinician, child):
    """No parent sees their details, as also at school."""
    screening = screenings.create(actor=clinician, child=child, source=Screening.Source.PAPER)
    services.consent_to_screening(actor=clinician, screening=screening, training=False)
    screenings.start(actor=clinician, screening=screening)
    screenings.save_concerns(actor=clinician, screening=screening, lost_skills=False, worried=True)
    factories.run_jobs()
    case = Case.objects.get(screening=screening)
    steps.decide(clinician, case)
    return case


@pytest.mark.parametrize("how", ["added", "changed", "merged"])
def test_the_clinician_must_vouch_for_it(clinic, clinician, front_desk, how):
    if how == "added":
        born = factories.make_child(clinic).date_of_birth
        child = services.add_child(
            actor=front_desk, given_name="Bo", date_of_birth=born, email=DESKS
        )
    else:
        child = entered_by(front_desk)
    if how == "merged":
        merging.merge(actor=clinician, kept=child, duplicate=factories.make_child(clinic))
    services.update_child(actor=clinician, child=child, parent_name="Jo")  # not the address
    case = decided_on_paper(clinician, child)

    with pytest.raises(Refused, match="has not confirmed"):
        release(clinician, case)
    second_look = messaging.way_if_wanted(case.screening, Message.Kind.SECOND_LOOK)
    assert "has not confirmed" in second_look.obstacle
    browser = factories.signed_in(clinician)
    page = browser.get(page_for(case))
    assert (f"{front_desk.user.name} entered the" in page.text) == (how != "merged")
    browser.post(page_for(case), hidden_fields(page) | {"address": DESKS, "address_checked": "on"})
    assert Release.objects.get().message.address == DESKS


def test_one_that_a_clinician_entered_or_a_parent_confirmed_needs_no_check(clinician, front_desk):
    confirmed = steps.refer(clinician, child=entered_by(front_desk)).case
    for case in (confirmed, decided_on_paper(clinician, entered_by(clinician))):
        assert "address_checked" not in factories.signed_in(clinician).get(page_for(case)).text
        release(clinician, case)
    assert Release.objects.count() == 2


def test_a_later_screen_vouches_for_no_earlier_letter(clinic, clinician, front_desk):
    case = decided_on_paper(clinician, entered_by(front_desk))
    factories.started(clinic, child=case.screening.child)  # as the front desk could, by a link
    assert "has not confirmed" in reach.doubt(case.screening, "email")


def test_in_bulk_it_goes_only_by_its_own_tick(clinician, front_desk):
    doubted = decided_on_paper(clinician, entered_by(front_desk))
    usual = steps.refer(clinician).case
    bulk.act_on_all(actor=clinician, action=releasing.IN_BULK, as_of=timezone.now())
    factories.run_jobs()
    assert Release.objects.get().case == usual

    browser = factories.signed_in(clinician)
    row = f"{DESKS} {front_desk.user.name} entered the contact details."
    assert row in steps.words(browser.get("/queue/release/"))
    browser.post("/queue/release/", ticks(doubted))
    assert doubted.releases.get().message.address == DESKS


def test_a_parent_does_not_confirm_an_address_that_their_page_never_showed(clinic, front_desk):
    screening = factories.invited(clinic)
    services.consent_to_screening(actor=front_desk, screening=screening, training=False)
    phone, token = factories.as_parent(screening)
    page = reverse("children:details", args=[token])
    form = hidden_fields(phone.get(page)) | {"email": screening.child.email}
    form |= {"sex": "female", "home_language": "en", "parent_name": "Sam Example"}
    services.update_child(actor=front_desk, child=screening.child, email=DESKS)

    assert f"changed to “{DESKS}”" in phone.post(page, form).text
    assert Screening.objects.get().status == "invited"
