from functools import lru_cache
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from qchat.models import FORM_CHOICES
from qchat.scoring.forms import FORMS
from qchat.wording.wording import Question, Wording, WordingError
from screening.basics import languages
from screening.web.forms import ChangeForm
from screening.web.widgets import Radios


def option_choices(question: Question) -> list[tuple[int, str]]:
    return [(index, capfirst(text)) for index, text in enumerate(question.options)]


class QuestionForm(forms.Form):
    option = forms.TypedChoiceField(
        coerce=int,
        widget=Radios,
        error_messages={"required": _("Choose an answer, or skip this question.")},
    )

    def __init__(self, *args: Any, question: Question, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["option"]
        field.label, field.choices = question.text, option_choices(question)

    def as_question(self) -> SafeString:
        context = {"field": self["option"], "as_heading": True}
        return render_to_string("components/field.html", context)


@lru_cache(2048)
def drawn(question: Question, option: int | None) -> SafeString:
    """It is the same for every family that has given this answer, or none."""
    return QuestionForm(question=question, initial={"option": option}).as_question()


class PaperForm(ChangeForm):
    """Every item of a form on one page, each named by its number."""

    def __init__(self, *args: Any, form_key: str, wording: Wording, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for item in sorted(FORMS[form_key].items):
            question = wording.question(item)
            self.fields[str(item)] = forms.TypedChoiceField(
                label=f"{item}. {question.text}",
                choices=[*option_choices(question), ("blank", "Left blank")],
                coerce=lambda value: None if value == "blank" else int(value),
                widget=Radios,
                error_messages={"required": "Choose the parent’s answer, or “Left blank”."},
            )


class FormChoiceForm(ChangeForm):
    form = forms.ChoiceField(
        label="Which form do parents get?", choices=FORM_CHOICES, widget=forms.RadioSelect
    )


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="The published form as a PDF, or a translation as a CSV or Excel table."
    )
    language = forms.ChoiceField(
        label="Language of a translation",
        choices=lambda: [("", "Choose a language"), *languages.choices()],
        required=False,
    )
    title = forms.CharField(
        label="Title (optional)",
        max_length=100,
        required=False,
        help_text="Reports name the wording by this.",
    )

    def clean_file(self) -> Wording | None:
        """None for a table, which has a preview of its own to go through."""
        from qchat.wording import pdf, translation  # loads large libraries

        upload: UploadedFile = self.cleaned_data["file"]
        self.is_published_form = upload.read(1024).lstrip().startswith(b"%PDF")
        upload.seek(0)
        try:
            if self.is_published_form:
                return pdf.read_pdf(upload.read(pdf.MAX_BYTES + 1))
            translation.check_size(upload.size or 0)
            return None
        except WordingError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        """A language is never assumed, as a wording takes the place of its language's last."""
        if self.errors:
            return
        language, title = self.cleaned_data["language"], self.cleaned_data["title"]
        if self.is_published_form:
            if language not in ("", "en"):
                self.add_error("language", "This PDF is in English. Leave the language empty.")
            self.cleaned_data |= {"language": "en", "title": title or "Published Q-CHAT"}
        elif not language:
            self.add_error("language", "Choose the language of the questions in this table.")
        elif not title and language == languages.OTHER:
            self.add_error("title", "Give the language’s own name. Parents choose it by this.")
        else:
            self.cleaned_data["title"] = title or "Q-CHAT translation"


class ConfirmForm(forms.Form):
    draft = forms.CharField(widget=forms.HiddenInput)
    checked = forms.BooleanField(
        label="Each question asks about the behaviour beside it, its options are in this order, "
        "and the clinic has the right to use this wording"
    )


class TrialForm(forms.Form):
    understood = forms.BooleanField(
        label="I understand that the practice wording has not been validated, and that my name "
        "is recorded with this choice"
    )
