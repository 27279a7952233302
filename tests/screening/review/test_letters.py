from datetime import timedelta

import pytest

from screening.children import screenings
from screening.review.models import Case, Service
from screening.review.referring import directory
from tests import factories
from tests.audio import retells
from tests.qchat import builders
from tests.screening.review.steps import decide, flagged, refer, url, words
from tests.sleep_check.instrument import SleepCheck


def document(actor, page):
    return factories.signed_in(actor).get(page).context["document"]


def save(actor, page, began_with, text):
    fields = {"version": began_with.version, "draft_digest": began_with.draft_digest, "text": text}
    return factories.signed_in(actor).post(page, fields, follow=True)


def test_a_referral_letter_holds_what_the_service_needs(clinician, monkeypatch):
    monkeypatch.setattr(SleepCheck, "clinical_notes", lambda self, screening_id: ["Hoarse voice"])
    referral = refer(clinician, gestation_weeks=31, phone="07700 900123", record_number="R-1")
    text = document(clinician, url("referral_letter", referral)).text
    for part in (
        *("To: Audiology", "Pip Example", "record R-1", "months corrected", "07700 900123"),
        *("- Sleeps under 8 hours.", "- Hours of sleep: 5 h", "- Hoarse voice", "not a diagnosis"),
    ):
        assert part in text


def test_a_referral_letter_says_once_whom_it_is_to(clinician):
    entry = directory.add(actor=clinician, service="audiology", name="Ears & Co")
    browser, page = factories.signed_in(clinician), url("referral_letter", refer(clinician))
    assert "To: Ears & Co Re:" in words(browser.get(page))
    directory.change(actor=clinician, entry=entry, address="1 High Street")
    assert "Ears & Co1 High Street Re:" in words(browser.get(page))


def test_a_phone_number_is_kept_whole_and_the_text_stays_text(clinician):
    page = url("parent_letter", flagged(clinician).screening)
    text = "<b>Call</b> +1 (202) 555-0100.\nRoom 1234\n5678 High Street"
    kept = '<span class="phone" dir="ltr">+1 (202) 555-0100</span>'
    shown = save(clinician, page, document(clinician, page), text).text
    assert f"&lt;b&gt;Call&lt;/b&gt; {kept}.\nRoom 1234\n5678 High Street" in shown
    as_pdf = factories.signed_in(clinician).get(f"{page}?pdf").getvalue().decode()
    assert "&lt;/b&gt; \u200e+1\xa0(202)\xa0555-0100\u200e." in as_pdf


@pytest.mark.parametrize(
    ("decision", "says"),
    [
        (None, "would like to talk with you"),
        ({"kind": "refer", "services": Service.values}, "for a hearing test"),
        ({"kind": "rescreen"}, "do the check again in"),
        ({"kind": "no_action"}, "miss some children"),
    ],
)
def test_the_parents_letter_says_what_happens_next_and_gives_no_verdict(clinician, decision, says):
    case, clinic = flagged(clinician), clinician.clinic
    if decision:
        later = clinic.today() + timedelta(days=90)
        decide(clinician, case, rescreen_on=later, reason="For staff only", **decision)
    text = document(clinician, url("parent_letter", case.screening)).text
    assert says in text
    assert clinic.phone in text
    for word in ("risk", "positive", "negative", "fail", "normal", "autis", "score", "staff only"):
        assert word not in text.lower()


def test_the_parents_letter_is_in_their_language_and_the_page_is_not(clinic, clinician):
    case, browser = flagged(clinician, home_language="es"), factories.signed_in(clinician)
    march = clinic.today().replace(year=clinic.today().year + 1, month=3, day=1)
    decide(clinician, case, kind="rescreen", rescreen_on=march)
    page = browser.get(url("parent_letter", case.screening)).text
    assert f"marzo de {march.year}" in page
    assert "Un cordial saludo," in page
    assert '<html lang="en" dir="ltr">' in page
    somali = factories.reported(clinic, hours=12, home_language="so")
    page = browser.get(url("parent_letter", somali)).text
    assert "may need it translated" in page
    assert "do not show a need for a closer look" in page


def test_an_edit_is_kept_and_marked_once_the_record_moves_on(clinician):
    case = flagged(clinician)
    page, browser = url("summary", case.screening), factories.signed_in(clinician)
    assert "&lt;i&gt;Mine" in save(clinician, page, document(clinician, page), "<i>Mine").text
    assert "Clinician’s summary" in browser.get(url("report", case.screening)).text
    decide(clinician, case)
    kept = document(clinician, page)
    assert (kept.text, kept.is_out_of_date) == ("<i>Mine", True)
    assert "Copy the summary" not in browser.get(url("report", case.screening)).text
    assert (
        "Decision: No action"
        in browser.get(page, {"edit": "draft"}).context["form"]["text"].value()
    )

    save(clinician, page, kept, kept.draft.replace("\n", "\r\n"))
    decide(clinician, case, reason="Second thoughts")
    assert "Second thoughts" in document(clinician, page).text


def test_two_clinicians_cannot_overwrite_a_letter(clinician, clinic_admin):
    page = url("referral_letter", refer(clinician))
    began_with = document(clinician, page)
    save(clinic_admin, page, began_with, "Their letter")
    lost = save(clinician, page, began_with, "My letter").text
    assert "My letter" in lost
    assert "Their letter" in lost
    assert document(clinician, page).text == "Their letter"


def test_there_is_no_letter_before_there_is_a_report(clinic, clinician):
    page = url("parent_letter", factories.invited(clinic))
    assert factories.signed_in(clinician).get(page).status_code == 404


@pytest.mark.parametrize("lost_skills", [True, False])
def test_a_referral_letter_says_at_the_top_if_it_is_urgent(clinician, lost_skills):
    referral = refer(clinician, lost_skills=lost_skills)
    letter = words(factories.signed_in(clinician).get(url("referral_letter", referral)))
    assert ("is URGENT. Dear colleague" in letter) == lost_skills


def letter_for(clinician):
    case = Case.objects.get()
    decide(clinician, case, kind="refer", services=["audiology"], reason="")
    return document(clinician, url("referral_letter", case.referrals.get())).text


def test_a_referral_letter_holds_nothing_of_the_software_or_of_an_undone_exclusion(clinician):
    screening = retells.ready(clinician.clinic)
    retells.record(screening, [[0, 12], [13, 25], [26, 40]], segmenter="the-segmenter")
    screenings.submit(actor=clinician, screening=screening)
    for excluded, result in (([[0, 38]], "review"), ([], "measured")):
        screening.recordings.update(excluded=excluded)
        screenings.revise(screening, screenings.Cause.CLINICIAN)
        assert retells.settled(screening).result == Case.objects.get().result == result
    text = letter_for(clinician)
    assert "gave measures, but no score" in text
    for unwanted in ("very little", "model", "Listen", "segmenter"):
        assert unwanted not in text
    assert "the-segmenter" in document(clinician, url("summary", screening)).text


def test_no_child_is_at_the_hundredth_percentile(clinician):
    builders.report_for(clinician.clinic, dict.fromkeys(range(1, 26), 4))
    text = letter_for(clinician)
    assert "Percentile of the total: over 99\n" in text
    assert "Wording: Practice" in text
