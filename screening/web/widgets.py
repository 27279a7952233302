"""Django renders up to four templates for each option. These write the same HTML directly."""

from typing import Any

from django import forms
from django.utils.html import conditional_escape as escape
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe


class LongSelect(forms.Select):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        own = _attributes(self.build_attrs(self.attrs, attrs))
        options = _options(self.choices, self.format_value(value) or [])
        return format_html('<select name="{}"{}>{}</select>', name, own, options)


class Radios(forms.RadioSelect):
    """For options that are not in groups."""

    OPTION = '<div><label for="{}"><input type="radio" name="{}" value="{}"{}> {}</label></div>'

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = (
            (each["attrs"]["id"], name, each["value"], _attributes(each["attrs"]), each["label"])
            for each in self.subwidgets(name, value, attrs)
        )
        options = format_html_join("\n", self.OPTION, rows)
        return format_html('<div id="{}">{}</div>', attrs["id"], options)


def _options(choices: Any, chosen: list[str]) -> SafeString:
    written = (
        f'<optgroup label="{escape(value)}">{_options(label, chosen)}</optgroup>'
        if isinstance(label, list | tuple)
        else f'<option value="{escape(value)}"{" selected" * (str(value) in chosen)}>'
        f"{escape(label)}</option>"
        for value, label in choices
    )
    return mark_safe("".join(written))


def _attributes(attrs: dict[str, Any]) -> SafeString:
    written = (
        f" {name}" if value is True else f' {name}="{escape(value)}"'
        for name, value in attrs.items()
        if value is not False
    )
    return mark_safe("".join(written))
