import re
from datetime import date
from functools import lru_cache
from typing import Any

from django import forms
from django.conf import settings
from django.utils.text import capfirst
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from screening.basics import languages, phones
from screening.children import services
from screening.children.models import Sex
from screening.children.names import fold
from screening.clinics.models import Clinic
from screening.web.forms import ChangeForm, DateField, YesNoField
from screening.web.widgets import LongSelect

NO_DATE = _("Enter the day, month and year.")
NOT_WEEKS = _("Enter the weeks, from 22 to 44. Nine months is about 40 weeks.")


def language_choices() -> list[tuple[str, str]]:
    """Each under its name in the page's language, where Django has that, and under its own."""
    return list(_language_choices(languages.words_shown(), tuple(languages.of_pages())))


@lru_cache
def _language_choices(words_shown: str, of_pages: tuple[str, ...]) -> list[tuple[str, str]]:
    def label(code: str) -> str:
        english, own = languages.english_name(code), capfirst(languages.own_name(code))
        known = get_language() == "en" or gettext(english) != english
        return " – ".join(dict.fromkeys([capfirst(gettext(english)), own] if known else [own]))

    labels = {code: label(code) for code, _name in languages.choices() if code != languages.OTHER}
    return [
        ("", gettext("Choose a language")),
        *sorted(labels.items(), key=lambda each: (each[0] not in of_pages, fold(each[1]))),
        (languages.OTHER, gettext("Another language")),
    ]


def interpreter_choices() -> list[tuple[str, Any]]:
    return [
        ("", gettext("Choose an answer")),
        (languages.NO_INTERPRETER, gettext("No")),
        (languages.AS_AT_HOME, gettext("Yes, in our home language")),
        (languages.SIGNED, gettext("Yes, in sign language")),
        (gettext("Yes, in this language"), language_choices()[1:-1]),
    ]


class DateOfBirthField(DateField):
    default_error_messages = {"required": NO_DATE, "invalid": NO_DATE}


class ConsentForm(forms.Form):
    screening = forms.BooleanField(
        label=_("I am this child’s parent or guardian, and I agree to this check"),
        error_messages={"required": _("Tick this box to go on.")},
    )
    training = forms.BooleanField(
        label=_("The clinic may also use our answers or recording to improve the check"),
        help_text=_("You can say no. It will not change your child’s care."),
        required=False,
    )

    @property
    def words(self) -> str:
        """Those that were on the page, even if the translation has been replaced since."""
        sent = self.data.get("words", "")
        return sent if re.fullmatch("[a-z]{2,3}( [0-9a-f]{8})?", sent) else languages.words_shown()


class DetailsForm(ChangeForm):
    vouched_for = ("email", "phone")

    given_name = forms.CharField(
        label=_("Child’s first name"),
        max_length=100,
        error_messages={"required": _("Enter a name.")},
    )
    family_name = forms.CharField(label=_("Child’s last name"), max_length=100, required=False)
    date_of_birth = DateOfBirthField(label=_("Child’s date of birth"))
    sex = forms.ChoiceField(
        label=_("Child’s sex"),
        choices=Sex.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose an answer.")},
    )
    gestation_weeks = forms.IntegerField(
        label=_("At how many weeks of pregnancy was your child born?"),
        help_text=_("Full term is about 40 weeks. Leave this empty if you do not know."),
        min_value=services.GESTATION_WEEKS[0],
        max_value=services.GESTATION_WEEKS[-1],
        required=False,
        error_messages=dict.fromkeys(("invalid", "min_value", "max_value"), NOT_WEEKS),
        # Some browsers empty a number field in which Arabic figures are typed.
        widget=forms.TextInput({"inputmode": "numeric"}),
    )
    home_language = forms.ChoiceField(
        label=_("Main language at home"),
        choices=language_choices,
        widget=LongSelect,
        error_messages={"required": _("Choose an answer.")},
    )
    interpreter = forms.ChoiceField(
        label=_("Would you like an interpreter when you talk with the clinic?"),
        help_text=_("You can leave this empty."),
        choices=interpreter_choices,
        widget=LongSelect,
        required=False,
    )
    parent_name = forms.CharField(
        label=_("Your name"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "name"}),
        error_messages={"required": _("Enter a name.")},
    )
    phone = forms.CharField(
        label=_("Your phone number"),
        help_text=_("Give a phone number, an email address, or both."),
        max_length=40,
        required=False,
        widget=forms.TelInput({"autocomplete": "tel"}),
    )
    may_text = forms.BooleanField(
        label=_("The clinic may send me texts about this check"),
        help_text=_("Your phone company may charge for texts. Reply STOP to stop them."),
        required=False,
    )
    email = forms.EmailField(
        label=_("Your email address"),
        max_length=254,
        required=False,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )

    def __init__(self, *args: Any, clinic: Clinic, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.clinic = clinic
        if not settings.TEXTS_ARE_SET_UP:
            del self.fields["may_text"]

    def keep_identity(self) -> None:
        """Only staff may change who a child on the clinic's list is.

        A twin's name typed under the other's link would leave one of them unscreened, and a pet
        name would make the next roster add the child again.
        """
        del self.fields["date_of_birth"]  # just given, to open the link
        self.fields["given_name"].disabled = self.fields["family_name"].disabled = True
        self.fields["given_name"].help_text = _("If the name is wrong, please tell the clinic.")
        if not self.initial.get("family_name"):
            del self.fields["family_name"]

    def clean_date_of_birth(self) -> date:
        born: date = self.cleaned_data["date_of_birth"]
        services.check_date_of_birth(born, self.clinic)
        return born

    def clean_phone(self) -> str:
        phone: str = self.cleaned_data["phone"]
        if phone and sum(map(str.isdigit, phone)) < 6:
            raise forms.ValidationError(_("Check this phone number. It looks too short."))
        return phone

    def clean(self) -> None:
        if self.cleaned_data.get("phone") == "" and self.cleaned_data.get("email") == "":
            self.add_error("phone", _("The clinic needs a way to reach you."))
        elif self.cleaned_data.get("may_text") and not self._takes_texts():
            problem = _("We cannot send texts to this number. Check it, or untick the box below.")
            self.add_error("phone", problem)

    def _takes_texts(self) -> bool:
        """Anyone can fill this in, and texts abroad are dear, so only staff may ask for those."""
        if (phone := self.cleaned_data.get("phone")) is None:
            return True  # It has an error already.
        found = phones.mobile(phone, self.clinic.phone_country)
        is_on_record = self.initial.get("may_text") and phone == self.initial.get("phone")
        return bool(found.number and (is_on_record or not found.is_abroad))


class DateOfBirthForm(forms.Form):
    date_of_birth = DateOfBirthField(label=_("Child’s date of birth"))


class LostSkillsForm(ChangeForm):
    lost_skills = YesNoField(
        label=_("Has your child lost any words or skills that they used to have?"),
        help_text=_("For example, they have stopped saying words, waving, pointing or walking."),
    )


class WorryForm(ChangeForm):
    worried = YesNoField(
        label=_("Are you worried about how your child talks, plays, learns or behaves?")
    )
    worry = forms.CharField(
        label=_("If you are worried, you can tell us why"),
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )


class IsItAWorryForm(forms.Form):
    worried = YesNoField(label=_("Is this something that worries you?"))
    worry = forms.CharField(max_length=2000, widget=forms.HiddenInput)
