from datetime import timedelta

import time_machine
from django.utils import timezone

from screening.children import services
from screening.children.models import Child, Purpose
from screening.clinics.models import AuditEvent
from screening.outreach.inviting import invitations
from screening.programme import timeline
from screening.records import merging, withdrawal
from screening.review.referring import diagnoses
from tests import factories
from tests.screening.review import steps


def drawn_for(actor, child):
    page = factories.signed_in(actor).get(f"/children/{child.public_id}/").text
    return page.partition('id="timeline"')[2].partition("</section>")[0]


def test_everything_is_in_order_with_the_corrected_age(clinic, clinician):
    with time_machine.travel(timezone.now().replace(hour=9)) as clock:
        child = factories.make_child(clinic, gestation_weeks=30)
        invitations.invite_by_message(actor=clinician, child=child)
        factories.run_jobs()
        clock.shift(timedelta(days=31))
        case = steps.flagged(clinician, date_of_birth=child.date_of_birth, training=True)
        steps.decide(clinician, case, kind="refer", services=["audiology"], told_by="phone")
        case.screening.letters.create(kind="parent", text="Hello", **clinician.attribution)
        merging.merge(actor=clinician, kept=child, duplicate=case.screening.child)
        services.update_child(actor=clinician, child=child, sex="male")
        factories.run_jobs()
        diagnoses.record(
            actor=clinician,
            child=child,
            condition="autism",
            present=False,
            assessed_on=clinic.today(),
        )
        withdrawal.withdraw(actor=clinician, child=child, purpose=Purpose.TRAINING)

    first, second = timeline.days(child)

    assert (first.age, second.age) == (
        "9 months (6 months corrected)",
        "10 months (7 months corrected)",
    )
    assert [event.title for event in first.events + second.events] == [
        *("Record made", "Invited", "Invitation email: sent", "Record made", "Invited"),
        *("Consent to screening given", "Consent to use in training given"),
        *("Sleep check started", "Sleep check finished", "Report 1", "Case opened"),
        *("Decision: Refer", "Audiology referral: to be sent", "Phone: told them the decision"),
        *("Case closed", "Letter to the parent edited"),
        *("A duplicate record was merged into this one", "Screening cancelled"),
        *("Details changed", "Report 2", "Ruled out: Autism"),
        "Consent to use in training withdrawn",
    ]


def test_the_front_desk_sees_none_of_it(clinic, clinician, front_desk):
    case = steps.flagged(clinician)
    steps.decide(clinician, case, reason="<b>Sleeps</b> at nursery")
    assert drawn_for(front_desk, case.screening.child).strip() == ""
    assert "&lt;b&gt;Sleeps&lt;/b&gt; at nursery" in drawn_for(clinician, case.screening.child)
    assert AuditEvent.objects.get(action="timeline.viewed").user == clinician.user


def test_each_detail_that_can_change_is_named_in_words():
    editable = {field.name for field in Child._meta.fields if field.editable}
    fixed = {"id", "public_id", "clinic", "created_at"}
    assert editable - fixed == set(timeline.CHANGED)
