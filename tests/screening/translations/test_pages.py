"""What parents get from an uploaded translation. Every one here is pseudo."""

import re
from datetime import date

import pytest
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags
from django.utils.translation import gettext, ngettext

from qchat import choices, responses
from screening.basics import languages
from screening.children import cookies
from screening.children.forms import DetailsForm
from screening.children.models import Purpose
from screening.clinics.models import Role
from screening.outreach.inviting import invitations
from screening.tables.dates import parse_date
from screening.translations import locales
from tests import factories
from tests.audio import retells
from tests.qchat import builders
from tests.screening.translations.tables import install, pseudo


def test_no_other_clinic_gets_it(clinic, clinic_admin, client):
    install(clinic_admin, "es", Start="Adelante")
    install(clinic_admin, "ar")
    other = factories.make_clinic()
    assert "Adelante" in client.get(f"/c/{clinic.slug}/?language=es").text
    assert "Empezar" in client.get(f"/c/{other.slug}/?language=es").text
    assert 'lang="ar"' not in client.get(f"/c/{other.slug}/?language=ar").text
    with clinic.speaking("ar"), other.speaking("ar") as language:
        assert (language, gettext("Start")) == ("en", "Start")


def test_uploaded_text_is_only_text(clinic, clinic_admin):
    odd = """<b>"a" 'b' &lt; 5% %s %(x)s</b>"""
    install(clinic_admin, "vi", **{"Start": odd, "For {name}": odd + " {name}"})
    page = '{% translate "Start" %}|{% blocktranslate %}For {{ name }}{% endblocktranslate %}'
    shown = "‹b›”a” ’b’ ＆lt; 5％ ％s ％(x)s‹/b›"
    with clinic.speaking("vi"):
        assert Template(page).render(Context({"name": "<"})) == f"{shown}|{shown} &lt;"
        assert gettext("For %(name)s") % {"name": "Pip"} == f"{shown} Pip"


def test_counts_dates_and_phone_numbers_in_a_language_that_django_lacks(clinic, clinic_admin):
    one, many = "The link works for %(days)s day.", "The link works for %(days)s days."
    call = "Please call us on {phone} to talk about what comes next."
    install(clinic_admin, "ps", **{one.replace("%(days)s", "{days}"): "یوه", call: "ا {phone} ب"})
    with clinic.speaking("ps"):
        assert ngettext(one, many, 1) == "یوه"
        assert ngettext(one, many, 30).startswith(pseudo("The link works"))
        day = Template('{{ day|date:_("j F Y") }}').render(Context({"day": date(2026, 3, 4)}))
        assert set(day.split()) == {"4", "مارچ", "2026"}  # Their order depends on Babel’s release.
        said = gettext(call.replace("{phone}", "%(phone)s")) % {"phone": "+1 202"}
        assert "\u200e+1 202\u200e" in said
        assert gettext("A later release says this.") == "A later release says this.\u200e"


def test_every_language_has_its_direction_and_a_date_format():
    for code, _ in languages.choices()[:-1]:
        assert languages.direction(code) == locales.locale(code).text_direction, code
        fields = re.sub(r"\\.|[^A-Za-z]", "", locales.dates(code)["j F Y"])
        assert re.fullmatch("[jd][Fnm]Y|[Fnm][jd]Y|Y[Fnm][jd]|YjF", fields), code


def test_saving_an_answer_costs_no_more_queries(clinic, clinic_admin):
    choices.start_trial(actor=clinic_admin)
    install(clinic_admin)
    counts = []
    for language in ("en", "ar"):
        browser, token = factories.as_parent(builders.toddler(clinic, home_language=language))
        page = browser.get(f"/p/{token}/questions/1/")
        assert page.context["version"].language == language
        with CaptureQueriesContext(connection) as queries:
            answer = {"wording": page.context["version"].pk, "option": 1}
            assert browser.post(f"/p/{token}/questions/1/", answer).status_code == 303
        counts.append(len(queries))
        assert not [each for each in queries if "translations_" in each["sql"]]
    assert counts[0] == counts[1]


def test_a_switch_keeps_the_ticked_answer_and_the_question(clinic, clinic_admin):
    choices.start_trial(actor=clinic_admin)
    install(clinic_admin)
    screening = builders.toddler(clinic)
    browser, token = factories.as_parent(screening)
    url, english = f"/p/{token}/questions/2/", choices.offered().get(language="en")
    sent = {"wording": english.pk, "option": 3, "switch_language": "ar"}
    page = browser.post(url, sent, follow=True)
    assert (page.context["version"].language, page.context["item"]) == ("ar", 2)
    answer = responses.sheet(screening.pk).answers[2]
    assert (answer.option, answer.wording) == (3, english)


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_switch_withdraws_nobody(clinic, is_locked):
    screening = factories.started(clinic)
    browser, token = factories.as_parent(screening)
    url = re.search(
        rf'"(/p/{token}/[^"]+)">Changed? your mind', browser.get(f"/p/{token}/", follow=True).text
    )[1]
    if is_locked:
        del browser.cookies[cookies.UNLOCKED]
    page = browser.post(url, {"purpose": Purpose.SCREENING, "switch_language": "es"})
    if is_locked:
        born = {"unlocking-date_of_birth": screening.child.date_of_birth}
        page = browser.post(url, dict(page.context["held"]) | born)
    assert page.context["form"]["purpose"].value() == Purpose.SCREENING
    assert not screening.child.has_withdrawn


def test_a_switch_returns_only_to_this_links_pages(clinic):
    browser, token = factories.as_parent(factories.started(clinic))
    for page, led_to in ((f"/p/{token}/worry/",) * 2, ("//example.org/", f"/p/{token}/")):
        sent = {"switch_language": "es", "page": page}
        assert browser.post(f"/p/{token}/language/", sent).url == led_to


def test_a_story_stays_in_a_language_that_it_has(clinic, clinic_admin):
    install(clinic_admin)
    screening = retells.ready(clinic, home_language="ar")
    retells.services.save_history(actor=clinic_admin, screening=screening, language="ar")
    browser, token = factories.as_parent(screening)
    page = browser.get(f"/p/{token}/story/listen/")
    assert (page.context["story"].language, page.context["narrated"]) == ("en", False)
    assert '<figure lang="en" dir="ltr">' in page.text
    assert pseudo("We do not have this story") in strip_tags(page.text)


def test_invitations_that_are_still_unopened_follow(clinic, clinic_admin):
    screening = factories.invited(clinic, home_language="ar")
    install(clinic_admin)
    screening.refresh_from_db()
    assert screening.language == "ar"


def test_the_poster_offers_each_language(clinic, clinic_admin):
    install(clinic_admin)
    desk = factories.signed_in(factories.make_staff(clinic, Role.FRONT_DESK))
    assert '<section lang="ar" dir="rtl">' in desk.get("/children/poster/?language=ar").text


def test_arabic_figures_are_read(clinic):
    born = clinic.today().replace(month=1, day=1, year=clinic.today().year - 2)
    arabic = str(born).translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"))
    form = DetailsForm({"date_of_birth": arabic, "gestation_weeks": "۳۴"}, clinic=clinic)
    form.is_valid()
    assert (form.cleaned_data["date_of_birth"], form.cleaned_data["gestation_weeks"]) == (born, 34)
    assert parse_date("٢٠٢٥٠٦١٤", "day-first") == parse_date("١٤/٦/٢٠٢٥", "day-first")


def test_a_worker_sends_mail_that_runs_from_the_right(clinic, clinic_admin, mailoutbox):
    install(clinic_admin)
    child = factories.make_child(clinic, home_language="ar")
    invitations.invite_by_message(actor=clinic_admin, child=child)
    factories.run_jobs()
    (sent,) = mailoutbox
    assert sent.body.startswith(pseudo("Hello,"))
    assert f"\u200e{clinic.phone}\u200e" in sent.body
    page, link = sent.alternatives[0].content, re.search(r"http\S+", sent.body)[0]
    assert 'dir="rtl"' in page
    assert f'<a dir="ltr" href="{link}">' in page


def test_a_refused_form_is_explained_in_it(clinic, clinic_admin):
    install(clinic_admin)
    _, token = factories.as_parent(factories.started(clinic, home_language="ar"))
    for url in (f"/p/{token}/worry/", f"/c/{clinic.slug}/?language=ar"):
        page = factories.Browser(enforce_csrf_checks=True).post(url)
        assert (page.status_code, pseudo("That was not saved") in page.text) == (403, True)
