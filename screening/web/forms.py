"""How every form is drawn, and how one that shows stored values keeps newer ones safe."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from django import forms
from django.core.exceptions import ObjectDoesNotExist
from django.db import models, transaction
from django.forms.renderers import TemplatesSetting
from django.http import Http404, HttpRequest, QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from screening.basics.text import western_digits
from screening.web.widgets import Radios


class Field(forms.BoundField):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.field.label_suffix = ""


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"
    bound_field_class = Field


class StoredField(Field):
    """Is drawn with a digest of the stored value, so that the form can tell what has changed."""

    def __str__(self) -> SafeString:
        stamp = format_html(
            '<input type="hidden" name="{}" value="{}">', self.stamp_name, self.stamp(self.stored)
        )
        return super().__str__() + stamp

    @property
    def stamp_name(self) -> str:
        return f"shown-{self.html_name}"

    @property
    def stored(self) -> list[str]:
        return self.as_sent(self.field.prepare_value(self.initial))

    @property
    def stored_in_words(self) -> str:
        if self.widget_type == "checkbox":
            return str(_("Yes") if self.stored else _("No"))
        labels = {str(value): str(label) for value, label in getattr(self.field, "choices", ())}
        return ", ".join(labels.get(text, text) for text in self.stored)

    def as_sent(self, value: Any) -> list[str]:
        """A stored value and a sent one in the same shape: the texts that a browser would send."""
        if self.widget_type == "checkbox":
            return ["on"] if value else []
        values = value if isinstance(value, list | tuple | set) else [value]
        texts = ("\n".join(str(each).strip().splitlines()) for each in values if each is not None)
        return sorted(filter(None, texts))

    @staticmethod
    def stamp(texts: list[str]) -> str:
        return sha256(repr(texts).encode()).hexdigest()[:16]


class ChangeForm(forms.Form):
    """A form whose `initial` is what is stored now. A stale page cannot undo newer changes by it.

    A field that was left alone takes the newer value. One that was changed both here and
    elsewhere is refused once, with what was typed kept. Build and save it inside `holding`.
    """

    bound_field_class = StoredField
    # Sending the form vouches for these, so a newer value is shown and never taken unseen.
    vouched_for: tuple[str, ...] = ()

    def full_clean(self) -> None:
        clashes = self._take_newer_values() if self.is_bound else []
        super().full_clean()
        for field in clashes:
            message = _(
                "While this page was open, this was changed to “%(value)s”. "
                "If you still want your own change, send it again."
            )
            self.add_error(field.name, message % {"value": field.stored_in_words})

    def _take_newer_values(self) -> list[StoredField]:
        """Return the fields that were changed both here and elsewhere."""
        clashes, newer = [], {}
        for field in self:
            assert isinstance(field, StoredField)
            if field.field.disabled:
                continue
            shown, sent = self.data.get(field.stamp_name), field.as_sent(field.data)
            if shown in (None, field.stamp(field.stored)) or sent == field.stored:
                continue
            if shown == field.stamp(sent) and field.name not in self.vouched_for:
                newer[field.html_name] = field.stored
            else:
                clashes.append(field)
        if newer:
            assert isinstance(self.data, QueryDict)
            self.data = data = self.data.copy()
            for name, texts in newer.items():
                if texts:
                    data.setlist(name, texts)
                else:
                    data.pop(name, None)
        return clashes


@contextmanager
def holding(request: HttpRequest, *rows: models.Model) -> Iterator[None]:
    """For a POST, lock the rows and read them afresh, so that two saves at once take turns."""
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        for row in rows:
            locked = row.__class__._default_manager.select_for_update(no_key=True)
            try:
                row.refresh_from_db(from_queryset=locked)
            except ObjectDoesNotExist:
                raise Http404 from None
        yield


class DateField(forms.DateField):
    """With the browser's own picker, which leaves no doubt about day and month."""

    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]

    def to_python(self, value: Any) -> Any:
        return super().to_python(western_digits(value) if isinstance(value, str) else value)


class YesNoField(forms.TypedChoiceField):
    """Two radio buttons, neither preselected, that clean to a bool."""

    widget = Radios
    default_error_messages = {"required": _("Choose yes or no.")}

    def __init__(self, **kwargs: Any) -> None:
        choices = [("True", _("Yes")), ("False", _("No"))]
        super().__init__(choices=choices, coerce="True".__eq__, empty_value=None, **kwargs)
