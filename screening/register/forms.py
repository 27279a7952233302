from datetime import date
from typing import Any

from django import forms
from django.db.models import Q

from screening.basics import languages, phones
from screening.children import services
from screening.children.models import Sex
from screening.children.selection import groups
from screening.clinics.actors import Actor, Permission, staff_who_may
from screening.clinics.models import Site, User
from screening.web.forms import ChangeForm, DateField


class ChildForm(ChangeForm):
    given_name = forms.CharField(label="First name", max_length=100)
    family_name = forms.CharField(label="Last name", max_length=100, required=False)
    date_of_birth = DateField(label="Date of birth")
    sex = forms.ChoiceField(choices=Sex.choices, initial=Sex.UNKNOWN.value)
    record_number = forms.CharField(max_length=60, required=False)
    gestation_weeks = forms.IntegerField(
        label="Weeks of gestation",
        min_value=services.GESTATION_WEEKS[0],
        max_value=services.GESTATION_WEEKS[-1],
        required=False,
    )
    parent_name = forms.CharField(label="Parent’s name", max_length=150, required=False)
    home_language = forms.ChoiceField(
        choices=lambda: [("", "Not known"), *languages.choices()], required=False
    )
    interpreter = forms.ChoiceField(
        label="Do they need an interpreter?",
        choices=lambda: {"": "Not known"} | languages.interpreters(),
        required=False,
    )
    email = forms.EmailField(label="Parent’s email", max_length=254, required=False)
    phone = forms.CharField(
        label="Parent’s phone", max_length=40, required=False, widget=forms.TelInput
    )
    may_text = forms.BooleanField(label="The family agrees to texts at this number", required=False)
    site = forms.ModelChoiceField(Site.objects.none(), empty_label="No site", required=False)
    group = forms.CharField(
        label="Group, such as a class",
        max_length=60,
        required=False,
        widget=forms.TextInput({"list": "groups"}),
    )
    usual_clinician = forms.ModelChoiceField(
        User.objects.none(), empty_label="Nobody", required=False
    )
    next_visit = DateField(required=False)
    next_visit_time = forms.TimeField(
        label="Time of the visit", required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )

    # Folded away until a child has one, as many clinics never use them.
    FURTHER = ("group", "usual_clinician", "next_visit", "next_visit_time")

    drops_consent = False

    def __init__(self, *args: Any, actor: Actor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.clinic = actor.clinic
        self.groups = groups(actor.clinic.pk, actor.site_ids)
        # One who has left stays on offer, or every other change would clear them unasked.
        usual = Q(pk__in=staff_who_may(Permission.REVIEW).values("pk"))
        usual |= Q(pk=self.initial.get("usual_clinician"))
        fields: dict[str, Any] = self.fields
        fields["usual_clinician"].queryset = User.objects.filter(usual).order_by("name")
        fields["site"].queryset = Site.objects.order_by("name")
        if Site.objects.count() < 2:
            del self.fields["site"]
        elif actor.site_ids is not None:
            fields["site"].required, fields["site"].empty_label = True, "Choose a site"

    @property
    def usual(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.FURTHER]

    @property
    def further(self) -> list[forms.BoundField]:
        return [self[name] for name in self.FURTHER]

    @property
    def uses_further(self) -> bool:
        return bool(self.groups) or any(field.value() for field in self.further)

    def clean_may_text(self) -> bool | None:
        """A box that is left empty is no refusal, and a tick was not given for a new number."""
        ticked, before = self.cleaned_data["may_text"], self.initial.get("may_text")
        number = self.initial.get("phone", "")
        if phones.are_same(number, self.cleaned_data.get("phone", number)):
            return ticked or (None if before is None else False)
        self.drops_consent = bool(ticked and before)
        return True if ticked and not before else None

    def clean_next_visit(self) -> date | None:
        day: date | None = self.cleaned_data["next_visit"]
        if day and day != self.initial.get("next_visit") and day < self.clinic.today():
            raise forms.ValidationError("The next visit cannot be in the past.")
        return day

    def clean_date_of_birth(self) -> date:
        born: date = self.cleaned_data["date_of_birth"]
        if born != self.initial.get("date_of_birth"):
            services.check_date_of_birth(born, self.clinic)
        return born
