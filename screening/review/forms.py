from typing import Any, cast
from uuid import UUID

from django import forms
from django.db.models import F, Q

from screening import instruments
from screening.children.names import fold
from screening.children.selection import SelectionForm
from screening.clinics.actors import Permission, staff_at, staff_who_may
from screening.instruments import Result
from screening.review.deciding import worklists
from screening.review.models import (
    MAX_NOTE_LENGTH,
    UNFINISHED,
    Case,
    Condition,
    Contact,
    Decision,
    Referral,
    ReferralStatus,
    Service,
)
from screening.review.referring import directory
from screening.web.forms import DateField


class OwnerChoices(forms.Form):
    """Gives the field `owner` its choices, once there is a clinic to take them from."""

    OWNERS_MAY = Permission.REVIEW

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._owner = cast(forms.ModelChoiceField, self.fields["owner"])
        self._owner.queryset = staff_who_may(self.OWNERS_MAY)

    def offer_owners_of(self, case: Case) -> None:
        self._owner.queryset = staff_at(case.site_id, self.OWNERS_MAY)


class NoteField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(max_length=MAX_NOTE_LENGTH, required=False, widget=widget, **kwargs)


class EditForm(forms.Form):
    """Carries the version of the record that the clinician was looking at."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class DecisionForm(EditForm):
    kind = forms.ChoiceField(
        label="What should happen?", choices=Decision.Kind.choices, widget=forms.RadioSelect
    )
    services = forms.MultipleChoiceField(
        label="Services",
        choices=Service.choices,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    rescreen_on = DateField(label="Date of the next screen", required=False)
    reason = NoteField(help_text="Give one for “No action”. Referral letters quote it.")
    told_by = forms.ChoiceField(
        label="Has the family been told, and how?",
        choices=[("", "Not yet"), *Contact.Method.choices],
        widget=forms.RadioSelect,
        required=False,
    )

    def offer_providers_for(self, case: Case) -> None:
        """Ask only where the directory leaves a choice."""
        entries, choices = list(directory.offered(case.site_id)), {}
        under_way = set(case.referrals.filter(UNFINISHED).values_list("service", flat=True))
        for service in Service:
            names = [(each.name, each.name) for each in entries if each.service == service]
            if len(names) > 1 and service not in under_way:
                usual = directory.usual(entries, service)
                choices[f"to_{service}"] = forms.ChoiceField(
                    label=f"{service.label}: send to",
                    choices=[("", "Choose later"), *names],
                    initial=usual and usual.name,
                    required=False,
                )
        self.fields |= choices
        self.order_fields(["kind", "services", *choices])

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        chosen = {service: values.pop(f"to_{service}", None) for service in Service.values}
        # A field that the page did not have is not "Choose later".
        return values | {"providers": {s: to for s, to in chosen.items() if self._asked(s, to)}}

    def _asked(self, service: str, answer: str | None) -> bool:
        return answer is not None and f"to_{service}" in self.data


class ContactForm(EditForm):
    method = forms.ChoiceField(label="How", choices=Contact.Method.choices)
    outcome = forms.ChoiceField(
        label="What happened", choices=Contact.Outcome.choices, widget=forms.RadioSelect
    )
    note = NoteField()


class AssignForm(OwnerChoices, EditForm):
    owner: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    due_on = DateField(label="Due date")


class ReferralForm(OwnerChoices, EditForm):
    OWNERS_MAY = Permission.FOLLOW

    status = forms.ChoiceField(choices=ReferralStatus.choices)
    appointment_on = DateField(label="Date of the appointment", required=False)
    note = NoteField(
        help_text="What you heard or did. If the referral ends without a visit, say why."
    )
    provider = forms.CharField(label="Goes to", max_length=200, required=False)
    elsewhere = forms.CharField(
        label="Or a service that is not in the directory", max_length=200, required=False
    )
    owner: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    due_on = DateField(
        label="Chase after", required=False, help_text="Leave empty for the usual wait."
    )

    def offer_providers_for(self, referral: Referral) -> None:
        entries = directory.offered(referral.case.site_id).filter(service=referral.service)
        if names := [entry.name for entry in entries]:
            listed = dict.fromkeys(["", *names, referral.provider])
            choices = [(name, name or "Not chosen yet") for name in listed]
            self.fields["provider"].widget = forms.Select(choices=choices)
        else:
            del self.fields["elsewhere"]

    def clean(self) -> dict[str, Any]:
        if elsewhere := self.cleaned_data.pop("elsewhere", ""):
            self.cleaned_data["provider"] = elsewhere
        return self.cleaned_data


class DiagnosisForm(EditForm):
    FINDINGS = {"present": True, "absent": False, "withdrawn": None}

    condition = forms.ChoiceField(choices=Condition.choices, widget=forms.RadioSelect)
    present = forms.TypedChoiceField(
        label="Finding",
        choices=[
            ("present", "Diagnosed"),
            ("absent", "Assessed and ruled out"),
            ("withdrawn", "Take back an entry made in error"),
        ],
        coerce=FINDINGS.get,
        widget=forms.RadioSelect,
    )
    assessed_on = DateField(label="Date of the assessment")
    note = NoteField(help_text="Who assessed the child, and how.")


class LetterForm(EditForm):
    draft_digest = forms.CharField(max_length=64, widget=forms.HiddenInput)
    text = forms.CharField(max_length=50_000, widget=forms.Textarea({"rows": 26}))


class SeenField(forms.Field):
    """Hidden inputs or ticked boxes, each of which holds a record's id, a space and its version."""

    widget = forms.MultipleHiddenInput

    def __init__(self, model: type[Case | Referral], id_field: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model, self.id_field = model, id_field

    def to_python(self, value: Any) -> list[tuple[Any, int]]:
        try:
            seen = {UUID(key): int(version) for key, version in map(str.split, value or [])}
        except ValueError:
            raise forms.ValidationError("This is not a list of records.") from None
        found = self.model.objects.annotate(seen_as=F(self.id_field)).filter(seen_as__in=seen)
        return [(record, seen[record.seen_as]) for record in found.order_by("pk")]


class SentForm(forms.Form):
    referrals = SeenField(Referral, "public_id")


class BulkForm(forms.Form):
    cases = SeenField(Case, worklists.CASE_ID, required=False)
    # Asks for the whole list, as it stood when the page was drawn.
    all_as_of = forms.DateTimeField(required=False)


class SearchForm(forms.Form):
    words = forms.CharField(
        label="Find a child by name or number",
        max_length=200,
        widget=forms.SearchInput({"autocomplete": "off"}),
    )

    def clean_words(self) -> str:
        """Punctuation alone would match every child."""
        if words := " ".join(filter(fold, self.cleaned_data["words"].split())):
            return words
        raise forms.ValidationError("Type the start of a name or of a record number.")


class ListFilter(OwnerChoices, SelectionForm):
    COLUMNS = {"owner": "owner", "urgency": "urgency", "screen": "instrument"}

    owner: forms.Field = forms.ModelChoiceField(None, required=False, empty_label="Anyone")
    after = forms.UUIDField(required=False, widget=forms.HiddenInput)

    @property
    def valid(self) -> dict[str, Any]:
        """A filter that is no longer valid, such as a former owner, falls away."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    def wanted(self, model: type[Case | Referral]) -> Q:
        own = {self.COLUMNS[name]: v for name, v in self.valid.items() if name in self.COLUMNS}
        return Q(**own) & worklists.among(model, self.selection)


class ReferralFilter(ListFilter):
    OWNERS_MAY = Permission.FOLLOW


def _screens() -> list[tuple[str, str]]:
    return [("", "Any"), *((screen.key, screen.name) for screen in instruments.installed())]


class QueueFilter(ListFilter):
    urgency = forms.ChoiceField(
        label="Result", choices=[("", "Any"), *((r.rank, r.label) for r in Result)], required=False
    )
    screen = forms.ChoiceField(choices=_screens, required=False)
