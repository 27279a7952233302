import json

import pytest
from django_scopes import scope

from audio.models import WordCount
from audio.processing import listening, measuring, transcripts
from audio.reporting import comparing
from audio.stories.catalogue import get_story
from screening.children import screenings
from screening.children.models import Purpose
from screening.children.screenings import Cause
from screening.records import erasure, withdrawal
from screening.review.models import Case
from tests import factories
from tests.audio import retells
from tests.audio.listening import crowd, told, values
from tests.screening.review import steps

POOR = {"words": 10, "pace": 0.9}


def report_of(recording):
    return retells.settled(recording.screening)


def in_queue_order(recordings):
    factories.run_jobs()
    return sorted(recordings, key=lambda each: -Case.objects.get(screening=each.screening).strength)


def parents_message(recording):
    browser, token = factories.as_parent(recording.screening)
    return steps.words(browser.get(f"/p/{token}/", follow=True))


def test_with_too_few_children_story_content_orders_the_queue(clinic, clinician):
    rich, poor, middling = (told(clinic, words) for words in (50, 15, 30))

    assert in_queue_order([rich, poor, middling]) == [poor, middling, rich]
    assert report_of(poor).result == "measured"
    assert "retell_index" not in values(report_of(poor))
    queue = steps.words(factories.signed_in(clinician).get("/queue/"))
    assert f"Content {values(report_of(poor))['story_content']:.0%} Listen to the retell" in queue
    page = factories.signed_in(clinician).get(steps.url("report", poor.screening))
    assert "It needs 18 more children aged 4 years 10 months to 7 years 6" in steps.words(page)


def test_the_lowest_tenth_is_for_review_and_the_family_cannot_tell(clinic, clinician):
    crowd(clinic, 20)
    poor, middling, rich = told(clinic, **POOR), told(clinic, 40, 0.4), told(clinic, 55, 0.3)
    report = report_of(poor)

    assert (report.result, retells.codes(report)[0]) == ("review", "retell_index")
    assert values(report)["retell_index_tenth"] == 1
    queue = steps.words(factories.signed_in(clinician).get("/queue/"))
    assert f"Index −{-values(report)['retell_index']:.1f} Index in the lowest tenth" in queue
    assert [report_of(each).result for each in (middling, rich)] == ["measured"] * 2
    assert values(report_of(rich))["retell_index_tenth"] == 10
    assert in_queue_order([rich, middling]) == [middling, rich]
    assert parents_message(poor) == parents_message(rich)
    assert "A clinician will look at this" in parents_message(poor)
    page = factories.signed_in(clinician).get(steps.url("report", poor.screening))
    assert "In tenth 1 of 10" in page.text
    assert "above the lowest tenth" not in page.text


def test_only_like_children_who_are_still_here_count_and_each_once(clinic, clinic_admin):
    child = told(clinic)
    group = WordCount.objects.get().group

    def ages():
        found = comparing.comparison_children(group, child.screening_id, 72)
        return sorted(age for age, _ in found)

    youngest, oldest, twice = (told(clinic, months=months) for months in (58, 90, 70))
    told(clinic, child=twice.screening.child)
    told(clinic, child=child.screening.child)
    told(clinic, months=57)
    told(clinic, months=91)
    told(clinic, transcriber="another")
    told(clinic, words=5)  # very little speech
    other = factories.make_clinic()
    with scope(clinic=other.pk):
        told(other)
    assert ages() == [58, 70, 90]

    withdrawal.withdraw(actor=clinic_admin, child=oldest.screening.child, purpose=Purpose.SCREENING)
    erasure.erase(actor=clinic_admin, child=youngest.screening.child, typed_name="Pip Example")
    measuring.delete_audio(actor=clinic_admin, recording=twice)
    assert ages() == [70]


def test_a_report_keeps_its_comparison_and_nothing_of_the_children_in_it(clinic, clinic_admin):
    others = crowd(clinic, 20)
    child = told(clinic)
    report = report_of(child)
    erasure.erase(actor=clinic_admin, child=others[0].screening.child, typed_name="Pip Example")
    screenings.revise(child.screening, Cause.CLINICIAN)

    assert report_of(child).details["index"]["needed"] == 1
    report.refresh_from_db()
    kept = report.details["index"]["comparison"]
    assert kept["children"] == 20
    assert max(len(each) for each in kept.values() if isinstance(each, list)) == 9
    assert "Grandma" not in json.dumps([report.details, report.inputs, report.measures])


def test_every_retell_gets_its_index_once_there_are_enough_children(clinic, clinician):
    waiting, decided = told(clinic, **POOR), told(clinic, **POOR)
    rich = told(clinic, 55, 0.3)
    crowd(clinic, 17)
    factories.run_jobs()
    for each in (decided, rich):
        steps.decide(clinician, each.screening.case, told_by="phone")
    comparing.compare_waiting()
    assert report_of(waiting).revision == 1

    told(clinic)
    comparing.compare_waiting()
    comparing.compare_waiting()

    for each, result, status in (
        (waiting, "review", "open"),
        (decided, "review", "open"),
        (rich, "measured", "closed"),
    ):
        assert (report_of(each).revision, report_of(each).result) == (2, result)
        assert "retell_index" in values(report_of(each))
        assert Case.objects.get(screening=each.screening).status == status


def with_voices_alike(retell):
    retell.voices_alike = True
    retell.save()
    transcripts.recount(retell)
    screenings.revise(retell.screening, Cause.TRANSCRIBED)
    return retell


def check_voices(clinician, retell):
    listening.set_excluded(
        actor=clinician, recording=retell, edits=0, excluded=[], voices_checked=True
    )


def test_a_retell_in_doubt_is_flagged_once_a_clinician_makes_a_twentieth_child_comparable(
    clinic, clinician
):
    poor, twentieth = with_voices_alike(told(clinic, **POOR)), with_voices_alike(told(clinic))
    crowd(clinic, 19)
    assert report_of(poor).result == "measured"

    check_voices(clinician, twentieth)
    assert retells.codes(report_of(poor))[0] == "retell_index"


def test_a_longer_second_take_does_not_hide_the_first_ones_flag(clinic):
    crowd(clinic, 20)
    poor = told(clinic, **POOR)
    told(clinic, 55, 0.3, screening=poor.screening)
    report = report_of(poor)

    assert (report.result, report.inputs["recording"]) == ("review", str(poor.public_id))


def test_words_that_flag_a_child_reopen_a_case_that_was_closed_without_them(clinic, clinician):
    crowd(clinic, 20)
    poor = told(clinic, **POOR, transcriber="another")
    assert report_of(poor).result == "measured"
    steps.decide(clinician, poor.screening.case, told_by="phone")
    same = {"words": poor.transcript.words, "heard": poor.speech, **clinician.attribution}
    poor.transcripts.create(version=2, transcriber="whisper", **same)
    transcripts.recount(poor)
    screenings.revise(poor.screening, Cause.TRANSCRIBED)

    assert report_of(poor).result == "review"
    assert Case.objects.get(screening=poor.screening).status == "open"


def test_an_index_flag_stays_in_view_when_a_later_comparison_drops_it(clinic, clinician):
    poor = told(clinic, **POOR)
    assert report_of(poor).result == "measured"
    crowd(clinic, 20)
    assert report_of(poor).result == "review"
    for _ in range(4):
        told(clinic, 6, 1.5)
    check_voices(clinician, poor)

    assert report_of(poor).result == "measured"
    assert Case.objects.get(screening=poor.screening).result == "review"
    page = factories.signed_in(clinician).get(steps.url("report", poor.screening))
    assert "An earlier revision also gave: The retell index is in the lowest" in steps.words(page)


def test_a_story_that_was_read_out_clears_nobody_and_is_compared_with_nobody(clinic):
    crowd(clinic, 20)
    text = " ".join(page.text for page in get_story("red-hat", "en").pages)
    read = told(clinic, words=300, text=text)
    report = report_of(read)

    assert (retells.codes(report), report.reasons[0]["strength"]) == (["measured", "recited"], 1)
    assert not values(report).keys() & {"retell_index", "story_content"}
    assert not read.word_count.comparable


@pytest.mark.parametrize(("pace", "result"), [(0.4, "measured"), (0.9, "review")])
def test_when_an_adult_told_most_of_it_the_index_may_flag_but_never_clear(
    clinic, clinician, pace, result
):
    crowd(clinic, 20)
    text = "Grandma rabbit red hat wind blew apple tree jumped reach Bear poked stick fell pond "
    text += "Milo cried asked Duck help pushed " if result == "measured" else ""
    retell = told(clinic, 80, pace, text=text * 9)
    adults = [[retell.speech[4][0], retell.duration]]
    listening.set_excluded(
        actor=clinician, recording=retell, edits=0, excluded=adults, voices_checked=False
    )
    report = report_of(retell)

    assert (report.result, "other_voices" in retells.codes(report)) == (result, True)
    assert ("retell_index" in values(report)) == (result == "review")
    assert not WordCount.objects.get(recording=retell).comparable


def test_voices_that_the_worker_could_not_tell_apart_are_in_doubt_until_checked(clinic, clinician):
    retell = with_voices_alike(told(clinic))
    assert "voices_alike" in retells.codes(report_of(retell))
    assert "story_content" not in values(report_of(retell))
    assert not WordCount.objects.get().comparable

    check_voices(clinician, retell)
    assert retells.codes(report_of(retell)) == ["measured"]
    assert WordCount.objects.get().comparable
