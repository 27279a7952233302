from datetime import date
from typing import Any

from django import forms

from screening.children import screenings
from screening.children.models import Child
from screening.errors import Refused
from screening.outreach.models import ErrorMark
from screening.web.forms import ChangeForm, DateField, YesNoField


class PaperForm(ChangeForm):
    """A paper form's date, consent and opening questions, new or to be corrected."""

    another = forms.BooleanField(
        label="This is a second, different form",
        error_messages={"required": "Tick this, or correct the form that is already entered."},
    )
    filled_in_on = DateField(
        label="Date the form was filled in", help_text="The child’s age is taken on this day."
    )
    consent = forms.BooleanField(
        label="The parent or guardian agreed to the screening",
        error_messages={"required": "A form cannot be entered without consent."},
    )
    training = forms.BooleanField(
        label="They also agreed that the answers may be used in training", required=False
    )
    lost_skills = YesNoField(
        label="Has the child lost any words or skills?",
        help_text="If the form does not ask this and the next question, ask the parent.",
    )
    worried = YesNoField(label="Is the parent worried about the child’s development?")
    worry = forms.CharField(
        label="What the parent wrote about their worry",
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )
    not_a_worry = forms.BooleanField(
        label="These words are not a worry",
        error_messages={
            "required": "The parent chose No but wrote something. If it is a worry, or you are "
            "not sure, choose Yes above."
        },
    )

    def __init__(self, *args: Any, child: Child, may_repeat: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.child = child
        if not may_repeat:
            del self.fields["another"]
        if not (self.data.get("worried") == "False" and self.data.get("worry", "").strip()):
            del self.fields["not_a_worry"]

    def clean_filled_in_on(self) -> date:
        day: date = self.cleaned_data["filled_in_on"]
        try:
            screenings.check_date(self.child.clinic, self.child, day)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return day

    @property
    def answers(self) -> dict[str, Any]:
        names = ("filled_in_on", "training", "lost_skills", "worried", "worry")
        return {name: self.cleaned_data[name] for name in names}


class ErrorForm(forms.Form):
    why = forms.ChoiceField(
        label="What is wrong?",
        choices=ErrorMark.Why.choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose what is wrong."},
    )
