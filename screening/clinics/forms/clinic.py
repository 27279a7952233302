import re
from datetime import date
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from screening.basics import phones
from screening.clinics import audit_trail
from screening.clinics.actors import Permission, staff_who_may
from screening.clinics.forms.people import NewAccountForm
from screening.clinics.models import AuditEvent, Clinic, Membership, User
from screening.web.forms import ChangeForm, DateField
from screening.web.widgets import LongSelect


@cache
def time_zones() -> list[tuple[str, str]]:
    zones = sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
    return [("", "Choose a time zone"), *((zone, zone.replace("_", " ")) for zone in zones)]


class NewClinicForm(forms.Form):
    clinic_name = forms.CharField(max_length=150, help_text="Parents will see this.")
    phone = forms.CharField(
        label="Clinic phone", max_length=40, help_text="Worried parents are told to call it."
    )
    time_zone = forms.ChoiceField(choices=time_zones, widget=LongSelect)


class FirstStartForm(NewAccountForm, NewClinicForm):
    email = forms.EmailField(label="Your email", max_length=254)

    field_order = ["clinic_name", "phone", "time_zone", "name", "email", "password"]


class NumbersField(forms.CharField):
    """Whole numbers typed in a row, such as "18, 24" or "18 and 24 months"."""

    def __init__(self, *, highest: int, most: int, **kwargs: Any) -> None:
        super().__init__(max_length=100, required=False, **kwargs)
        self.highest, self.most = highest, most

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[int]:
        words = re.sub(r"[,;&]|and|months?|days?", " ", super().clean(value).lower()).split()
        if not all(word.isdecimal() and 1 <= int(word) <= self.highest for word in words):
            raise forms.ValidationError(
                f"Give whole numbers from 1 to {self.highest}, with commas between them."
            )
        numbers = sorted(set(map(int, words)))
        if len(numbers) > self.most:
            raise forms.ValidationError(f"Give no more than {self.most} numbers.")
        return numbers


def days(label: str, highest: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=highest, help_text=help_text)


class SettingsForm(ChangeForm):
    keep_recordings_days = days(
        "Days to keep a recording",
        10950,
        "After this a child’s recording is deleted for good. Its measures and report stay. "
        "Parents are told this period when they give consent.",
    )
    delete_sooner = forms.BooleanField(
        label="Yes, delete recordings that are older than this", required=False
    )
    name = forms.CharField(label="Clinic name", max_length=150, help_text="Parents see this.")
    phone = forms.CharField(max_length=40, help_text="Worried parents are told to call it.")
    email = forms.EmailField(label="Email (optional)", max_length=254, required=False)
    address = forms.CharField(
        label="Address (optional)",
        help_text="Printed on letters.",
        max_length=300,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    time_zone = forms.ChoiceField(
        choices=time_zones, widget=LongSelect, help_text="Ages and due dates follow it."
    )
    country = forms.ChoiceField(
        choices=lambda: [("", "The time zone’s"), *phones.countries()],
        widget=LongSelect,
        help_text="A family’s phone number is taken to be here, unless it starts with +.",
        required=False,
    )
    public_link_open = forms.BooleanField(
        label="Let any parent start from the public link", required=False
    )
    screening_ages = NumbersField(
        label="Ages at which to invite children, in months",
        help_text="For example: 18, 24. Children on your list show as due at these ages.",
        highest=216,
        most=12,
    )
    reminder_days = NumbersField(
        label="Days after an invitation on which to remind",
        help_text="For example: 3, 10. Leave it empty to send no reminders.",
        highest=90,
        most=5,
    )
    link_days = days("Days for which a personal link works", 365)
    invite_days_before_visit = forms.IntegerField(
        label="Days before a visit on which to invite a child who is due (optional)",
        help_text="For example: 7. Families are then invited automatically, once. "
        "Leave it empty to invite them only by hand.",
        min_value=1,
        max_value=14,  # Any earlier, and the screen might not count by the day of the visit.
        required=False,
    )
    default_owner = forms.ModelChoiceField(
        User.objects.none(),
        label="Who gets new cases",
        empty_label="The clinician with the fewest",
        required=False,
    )
    urgent_due_days = days("Days to decide an urgent case", 30)
    review_due_days = days("Days to decide any other case (a Strong flag gets half)", 180)
    second_look_weeks = forms.IntegerField(
        label="Weeks before a second look’s repeat screen", min_value=2, max_value=12
    )
    prevalence = forms.FloatField(
        label="Autistic children in every 100 that you screen",
        help_text="Reports use this to say how often a flag is right. It changes no result. "
        "About 2 suits a general population.",
        min_value=0.1,
        max_value=90,
    )

    def __init__(self, data: Any, *, clinic: Clinic) -> None:
        initial = forms.model_to_dict(clinic) | {"prevalence": round(clinic.prevalence * 100, 6)}
        super().__init__(data, initial=initial)
        self.fields["default_owner"].queryset = staff_who_may(Permission.REVIEW)  # type: ignore[attr-defined]

    def clean_prevalence(self) -> float:
        return round(self.cleaned_data["prevalence"] / 100, 8)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not values.pop("delete_sooner") and self.shortens_retention:
            self.add_error("delete_sooner", "A shorter period deletes recordings. Tick to agree.")
        if values.get("urgent_due_days", 0) > values.get("review_due_days", float("inf")):
            self.add_error("urgent_due_days", "An urgent case cannot wait longer than others.")
        return values

    @property
    def shortens_retention(self) -> bool:
        before = self.initial["keep_recordings_days"]
        return self.is_bound and self.cleaned_data.get("keep_recordings_days", before) < before


PLAUSIBLE_DATES = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2200, 1, 1))]


class AuditSearchForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.none(), empty_label="Anyone", required=False)
    action = forms.ChoiceField(required=False)
    since = DateField(label="From", required=False, validators=PLAUSIBLE_DATES)
    until = DateField(label="To", required=False, validators=PLAUSIBLE_DATES)
    child = forms.UUIDField(
        required=False,
        widget=forms.HiddenInput,
        error_messages={"invalid": "This link is broken. Follow the one on the child’s page."},
    )

    def __init__(self, *args: Any, clinic: Clinic) -> None:
        super().__init__(*args)
        people = User.objects.filter(pk__in=Membership.objects.values("user")).order_by("name")
        actions = [(action, audit_trail.in_words(action)) for action in audit_trail.actions(clinic)]
        self.fields["person"].queryset = people  # type: ignore[attr-defined]
        self.fields["action"].choices = [("", "Anything"), *actions]  # type: ignore[attr-defined]
        self.fields["before"] = forms.ModelChoiceField(AuditEvent.objects.all(), required=False)
