"""What a clinic asks: its form, and its wording in each language."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import get_text_list

from qchat.models import FormChoice, Offer, WordingVersion
from qchat.scoring.forms import FORMS, FULL, Form
from qchat.wording.practice import PRACTICE
from qchat.wording.wording import Wording
from screening.basics import languages
from screening.clinics.actors import Actor, Permission
from screening.clinics.compiled import Compiled

_form_choice = Compiled(lambda: FormChoice.objects.all())


def chosen_form() -> Form:
    choice = _form_choice.first()
    return FORMS[choice.form] if choice else FULL


def offered() -> QuerySet[WordingVersion]:
    return WordingVersion.objects.filter(offer__isnull=False).order_by("language")


list_offered = Compiled(offered)


def languages_on_trial(besides: str = "") -> str:
    """Such as "English and Spanish", or "" for none."""
    on_trial = offered().filter(is_practice=True).exclude(language=besides)
    codes = on_trial.values_list("language", flat=True)
    return get_text_list([languages.english_name(code) for code in codes], "and")


def ends_trial(language: str) -> bool:
    """Any family can be given the English wording, so no practice one need stay beside it."""
    return language == "en"


@transaction.atomic
def choose_form(*, actor: Actor, form: Form) -> None:
    actor.require(Permission.MANAGE)
    FormChoice.objects.update_or_create(clinic=actor.clinic, defaults={"form": form.key})
    actor.audit("qchat.form_chosen", form=form.key)


@transaction.atomic
def install(
    *, actor: Actor, wording: Wording, title: str, language: str, is_practice: bool = False
) -> WordingVersion:
    """Offer a wording in place of its language's last. Earlier answers keep theirs."""
    actor.require(Permission.MANAGE)
    version = WordingVersion.objects.create(
        clinic=actor.clinic,
        title=title,
        language=language,
        is_practice=is_practice,
        questions=wording.to_json(),
        **actor.attribution,
    )
    Offer.objects.update_or_create(
        clinic=actor.clinic, language=language, defaults={"wording": version}
    )
    action = "qchat.practice_wording_chosen" if is_practice else "qchat.wording_installed"
    actor.audit(action, wording=str(version.public_id))
    if not is_practice and ends_trial(language):
        for practice in offered().filter(is_practice=True):
            withdraw(actor=actor, wording=practice)
    return version


@transaction.atomic
def start_trial(*, actor: Actor) -> None:
    """Offer the practice wording in each of its languages that has no other."""
    for language, wording in PRACTICE.items():
        if not offered().filter(language=language).exists():
            title = "Practice wording"
            install(actor=actor, wording=wording, title=title, language=language, is_practice=True)


@transaction.atomic
def withdraw(*, actor: Actor, wording: WordingVersion) -> None:
    actor.require(Permission.MANAGE)
    Offer.objects.filter(wording=wording).delete()
    actor.audit("qchat.wording_withdrawn", wording=str(wording.public_id))
