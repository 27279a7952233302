"""A transaction that is rolled back stands for what happened between a backup and its restore."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import transaction

from screening.api import credentials
from screening.api.models import Token
from screening.children import contact, links, services
from screening.children.models import Child, Purpose, Screening
from screening.clinics import invitations, passwords, staff
from screening.clinics.actors import Actor
from screening.clinics.models import AuditEvent, Membership, Role, StaffLink
from screening.jobs.models import Job
from screening.learning import datasets
from screening.learning.models import DataSet
from screening.ledger import entries
from screening.ledger.models import Entry, Topic
from screening.operations.backup import finishing, replaying
from screening.outreach.models import Message
from screening.outreach.sending import messaging
from screening.outreach.texts import replies
from screening.outreach.typing_in import paper
from screening.records import erasure, merging, withdrawal
from screening.storage import files
from tests import factories
from tests.audio import retells
from tests.screening.clinics import steps
from tests.screening.learning import builders
from tests.screening.records.everything import child_with_everything
from tests.screening.review import steps as review


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    backend = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": backend}


@contextmanager
def lost_with_the_database():
    with transaction.atomic():
        yield
        factories.run_jobs()
        transaction.set_rollback(True)


def replay():
    return factories.outside_any_clinic(replaying.replay, None).made


def fresh(row):
    return type(row)._default_manager.get(pk=row.pk)


def erase(admin, child):
    erasure.erase(actor=admin, child=fresh(child), typed_name=fresh(child).name)


def member(actor):
    return Membership.objects.get(user=actor.user)


def test_an_erased_child_stays_erased_and_the_ledger_names_nobody(clinic_admin):
    child, other = child_with_everything(clinic_admin), factories.make_child(clinic_admin.clinic)
    with lost_with_the_database():
        erase(clinic_admin, child)
    assert Child.objects.count() == 2

    assert replay() == {Topic.CHILD: 1}

    assert Child.objects.get() == other
    assert AuditEvent.objects.get(action="child.erased").actor_kind == "system"
    assert "zebedee" not in str(entries.stored_names()).lower()
    assert {default_storage.size(f"ledger/{name}") for name in entries.stored_names()} == {0}
    assert replay() == {}


def test_erasure_follows_merges_that_the_backup_has_not_seen(clinic, clinic_admin):
    first, second, bystander = (factories.make_child(clinic) for _ in range(3))
    with lost_with_the_database():
        newcomer = factories.make_child(clinic)
        merging.merge(actor=clinic_admin, kept=fresh(first), duplicate=fresh(second))
        merging.merge(actor=clinic_admin, kept=newcomer, duplicate=fresh(first))
        erase(clinic_admin, newcomer)
    replay()
    assert Child.objects.get() == bystander


def test_a_withdrawal_reaches_the_record_that_its_own_was_merged_into(clinic, clinic_admin):
    screening = factories.started(clinic, training=True)
    with lost_with_the_database():
        duplicate = factories.make_child(clinic)
        withdrawal.withdraw(actor=clinic_admin, child=duplicate, purpose=Purpose.SCREENING)
        merging.merge(actor=clinic_admin, kept=fresh(screening.child), duplicate=duplicate)
    replay()
    assert fresh(screening.child).has_withdrawn
    assert not fresh(screening).is_open


@pytest.mark.parametrize(
    ("in_backup", "since", "restored"),
    [
        (True, [False], False),
        (True, [False, True], True),
        (True, [False, True, False], False),
        (False, [True], False),  # a ledger gives nothing
    ],
)
def test_the_last_word_on_consent_stands(clinic, in_backup, since, restored):
    child = factories.started(clinic, training=in_backup).child
    with lost_with_the_database():
        for given in since:
            services.record_consent(
                actor=Actor.parent(clinic), child=child, purpose=Purpose.TRAINING, given=given
            )
    replay()
    assert fresh(child).consents_to(Purpose.TRAINING) == restored
    assert not fresh(child).has_withdrawn


def test_a_new_childs_first_answer_needs_no_entry_but_a_change_of_mind_does(clinic):
    def register(training, begun=()):
        born, parent = clinic.today() - timedelta(days=600), Actor.parent(clinic)
        details = {"given_name": "Pip", "family_name": "Example", "date_of_birth": born}
        return services.register(
            actor=parent, language="en", training=training, begun=begun, **details
        )[0]

    register(training=False)
    assert not Entry.objects.exists()

    willing = register(training=True)
    with lost_with_the_database():
        assert register(training=False, begun=[fresh(willing)]) == willing
    replay()
    assert not fresh(willing.child).consents_to(Purpose.TRAINING)


@pytest.mark.parametrize("asked_again", [False, True])
def test_stopped_emails_stay_stopped(clinic, front_desk, asked_again):
    child = factories.make_child(clinic)
    with lost_with_the_database():
        messaging.opt_out(actor=front_desk, child=child, address=child.email)
        if asked_again:
            messaging.opt_in(actor=front_desk, child=child)
    replay()
    assert child.opt_outs.exists() != asked_again


@pytest.mark.parametrize("started_again", [False, True])
def test_a_stop_stands(clinic, started_again):
    with lost_with_the_database():
        replies.stop("+447700900123")
        if started_again:
            replies.start("+447700900123")
    replay()
    child = factories.make_child(clinic, phone="+44 7700 900123")
    assert bool(contact.why_no_text_by_hand(child)) != started_again
    assert "7700900123" not in str(entries.stored_names())


@pytest.mark.parametrize("change", [{"may_text": False}, {"phone": "07700 900456"}])
def test_consent_to_texts_does_not_come_back(clinic, front_desk, change):
    child = factories.make_child(clinic, phone="07700 900123", may_text=True)
    with lost_with_the_database():
        services.update_child(actor=front_desk, child=child, **change)
    assert replay() == {Topic.TEXTS: 1}
    assert not fresh(child).may_text


@pytest.mark.parametrize("channel", ["email", "text"])
@pytest.mark.parametrize("kind", ["invitation", "news"])
def test_a_message_that_was_waiting_is_left_for_staff_to_send(clinic, kind, channel):
    Message.objects.create(screening=factories.invited(clinic), kind=kind, channel=channel)
    finishing.queue(Job, "2027-01-01T00:00:00", None)
    done = factories.outside_any_clinic(finishing.finish, Job.objects.latest("pk"))
    assert Message.objects.get().state == "uncertain"
    assert messaging.failures().exists() == (kind == "invitation")  # News is for a clinician.
    assert "may have gone since: 1." in finishing.account(done)[0]


@pytest.mark.parametrize("invited_meanwhile", [False, True])
def test_a_flag_comes_back_with_a_mark_that_was_undone(clinic, clinician, invited_meanwhile):
    screening = factories.started(clinic, worried=True, training=True)
    factories.run_jobs()
    Screening.objects.update(source=Screening.Source.PAPER, givers={})
    paper.mark_in_error(actor=clinician, screening=screening, why="wrong_child")
    if invited_meanwhile:
        factories.invited(clinic, child=screening.child)
    with lost_with_the_database():
        Screening.objects.exclude(pk=screening.pk).update(status="cancelled")
        paper.undo_mark(actor=clinician, screening=screening)

    assert replay() == {Topic.IN_ERROR: 1}
    screening = fresh(screening)
    assert (screening.in_error, screening.case.status) == (False, "open")
    assert screening.status == ("cancelled" if invited_meanwhile else "started")
    assert not screening.child.consents_to(Purpose.TRAINING)
    assert replay() == {}


@pytest.mark.parametrize("since", ["marked", "marked and undone", "typed in and marked"])
def test_a_form_that_was_entered_in_error_stays_so(clinician, since):
    referral = review.refer(clinician)
    form = Screening.objects.filter(pk=referral.case.screening_id)
    if since != "typed in and marked":
        form.update(source=Screening.Source.PAPER, givers={})
    with lost_with_the_database():
        form.update(source=Screening.Source.PAPER, givers={})
        review.update(clinician, referral, "cancelled", note="Another child’s form.")
        paper.mark_in_error(actor=clinician, screening=form.get(), why="wrong_child")
        if since == "marked and undone":
            paper.undo_mark(actor=clinician, screening=form.get())
    assert replay()[Topic.IN_ERROR] == form.get().in_error == (since == "marked")
    assert fresh(referral).status == ("cancelled" if since == "marked" else "to_send")
    assert replay() == {}


def test_a_deleted_data_set_stays_deleted(clinic_admin):
    deleted, kept = builders.imported(clinic_admin), builders.imported(clinic_admin)
    with lost_with_the_database():
        datasets.delete(actor=clinic_admin, dataset=deleted)
    replay()
    assert DataSet.objects.get() == kept


def test_what_was_revoked_stays_revoked(clinic, clinic_admin):
    def ways_in(name):
        invitations.invite(
            actor=clinic_admin, email=f"{name}@example.org", role=Role.CLINICIAN, by_mail=False
        )
        link = links.issue(actor=clinic_admin, screening=factories.invited(clinic))
        return link, credentials.issue(actor=clinic_admin, name=name, can_write=False)

    (link, secret), (kept_link, kept_secret) = ways_in("ended"), ways_in("kept")
    with lost_with_the_database():
        links.revoke_all(actor=clinic_admin, screening=links.find(link).screening)
        credentials.revoke(actor=clinic_admin, token=Token.objects.get(name="ended"))
        invitations.withdraw(actor=clinic_admin, link=StaffLink.objects.earliest("pk"))

    assert replay() == {Topic.LINK: 1, Topic.TOKEN: 1, Topic.INVITATION: 1}

    assert (links.find(link).works, links.find(kept_link).works) == (False, True)
    assert credentials.actor_for(secret) is None
    assert credentials.actor_for(kept_secret)
    assert StaffLink.objects.get().email == "kept@example.org"


@pytest.mark.parametrize(
    ("since", "restored"),
    [
        (["disable"], (False, Role.CLINICIAN)),
        (["disable", "enable"], (True, Role.CLINICIAN)),
        (["disable", Role.FRONT_DESK], (False, Role.CLINICIAN)),
        ([Role.FRONT_DESK], (True, Role.FRONT_DESK)),
        ([Role.CLINIC_ADMIN], (True, Role.CLINICIAN)),
    ],
)
def test_staff_have_no_more_access_than_they_last_had(clinic_admin, clinician, since, restored):
    with lost_with_the_database():
        for change in since:
            if change in Role.values:
                staff.change_role(actor=clinic_admin, membership=member(clinician), role=change)
            else:
                getattr(staff, change)(actor=clinic_admin, membership=member(clinician))
    replay()
    assert (member(clinician).is_active, member(clinician).role) == restored


def test_a_change_after_a_restore_outranks_the_ledger_in_the_next(clinic_admin, clinician):
    with lost_with_the_database():
        for change in (staff.disable, staff.enable, staff.disable):
            change(actor=clinic_admin, membership=member(clinician))
    with lost_with_the_database():
        replay()
        staff.enable(actor=clinic_admin, membership=member(clinician))
    replay()
    assert member(clinician).is_active


def test_even_the_last_admin_is_disabled_and_the_operator_appoints_another(
    clinic, clinic_admin, clinician, capsys
):
    with pytest.raises(CommandError, match="has an admin"):
        call_command("appoint_admin", clinic.slug, clinician.user.email)
    with lost_with_the_database():
        successor = factories.make_staff(clinic, Role.CLINIC_ADMIN)
        staff.disable(actor=successor, membership=member(clinic_admin))

    call_command("apply_ledger")

    assert not member(clinic_admin).is_active
    assert f"earlyscreen appoint_admin {clinic.slug} EMAIL" in capsys.readouterr().out
    call_command("appoint_admin", clinic.slug, "successor@example.org")
    assert factories.Browser().get(steps.link_in(capsys.readouterr().out)).status_code == 200
    call_command("appoint_admin", clinic.slug, clinician.user.email)
    assert member(clinician).role == Role.CLINIC_ADMIN


@pytest.mark.parametrize("replaced", ["password", "second factor"])
def test_a_replaced_way_of_signing_in_does_not_come_back(clinic_admin, clinician, replaced, capsys):
    with lost_with_the_database():
        if replaced == "password":
            passwords.issue_link(actor=clinic_admin, membership=member(clinician), by_mail=False)
            passwords.reset(link=StaffLink.objects.get(), password=steps.NEW_PASSWORD)
        else:
            staff.reset_second_factor(actor=clinic_admin, membership=member(clinician))

    call_command("apply_ledger")

    assert not fresh(clinician.user).check_password(factories.PASSWORD)
    assert fresh(clinic_admin.user).check_password(factories.PASSWORD)
    assert capsys.readouterr().out.endswith(f": {clinician.user.email}.\n")


def test_an_entry_outlasts_failing_storage_and_goes_with_a_rollback(clinic, clinic_admin):
    erased, spared = factories.make_child(clinic), factories.make_child(clinic)
    with transaction.atomic():
        erase(clinic_admin, spared)
        transaction.set_rollback(True)
    with retells.broken(default_storage):
        erase(clinic_admin, erased)
        for _ in range(10):
            retells.run_later_jobs()
    assert entries.stored_names() == set()

    retells.run_later_jobs()

    [entry] = entries.parsed(entries.stored_names())
    assert entry.subject == str(erased.public_id)


def test_a_copy_of_the_ledger_is_applied_and_carried_over(clinic, tmp_path):
    child, copy = factories.make_child(clinic), tmp_path / "copy"
    with pytest.raises(CommandError, match="no ledger to apply"):
        call_command("apply_ledger")
    copy.mkdir()
    (copy / ".DS_Store").touch()
    with pytest.raises(CommandError, match="is not a ledger"):
        call_command("apply_ledger", copy)
    # This is a stored format, which every later release must read.
    name = f"0000000007.child.ended.{child.public_id}.{'a' * 32}"
    (copy / name).touch()

    call_command("apply_ledger", copy)

    assert not Child.objects.exists()
    assert name in entries.stored_names()
    assert ".DS_Store" not in entries.stored_names()
    (copy / f"0000000009.unheard_of.ended.1.{'b' * 32}").touch()
    with pytest.raises(CommandError, match="later release"):
        call_command("apply_ledger", copy)


def test_a_worker_finishes_a_restore_that_was_killed_once_its_rows_were_in(clinic, clinic_admin):
    child = factories.make_child(clinic)
    with lost_with_the_database():
        erase(clinic_admin, child)
    finishing.queue(Job, "2027-01-01T00:00:00+00:00", None)

    factories.run_jobs()

    assert not Child.objects.exists()
    assert AuditEvent.objects.get(action="site.restored").detail["with_ledger"] is False


def test_a_family_that_agrees_to_everything_leaves_no_entry(clinic):
    factories.reported(clinic, training=True)
    factories.reported(clinic, training=False)
    assert Counter(Entry.objects.values_list("topic", flat=True)) == {Topic.TRAINING: 1}


def test_only_files_that_nothing_names_are_stray(clinic, capsys):
    named = retells.send(retells.ready(clinic), b"take").original.name
    arriving, stray = (
        files.store(ContentFile(b"take"), folder="recordings", clinic_id=clinic.pk) for _ in "12"
    )
    stray.cleanup.delete()
    anothers = default_storage.save("invoices/2026.pdf", ContentFile(b"bill"))

    call_command("stray_files")
    assert capsys.readouterr().out.split() == [stray.name]
    assert default_storage.exists(stray.name)
    call_command("stray_files", "--delete")

    names = (named, arriving.name, anothers, stray.name)
    assert list(map(default_storage.exists, names)) == [True, True, True, False]


def test_a_site_with_no_clinic_calls_no_file_stray(db):
    with pytest.raises(CommandError, match="no clinic"):
        call_command("stray_files", "--delete")


@pytest.mark.parametrize("lifted", [False, True])
def test_staff_who_lost_a_site_do_not_get_it_back(clinic, clinic_admin, clinician, lifted):
    north = factories.make_site(clinic, "North")
    with lost_with_the_database():
        for site_ids in [[north.pk], None][: 1 + lifted]:
            staff.limit_to_sites(
                actor=clinic_admin, membership=member(clinician), site_ids=site_ids
            )
    replay()
    assert member(clinician).site_ids == (None if lifted else [])
