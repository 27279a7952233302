"""Template tags that every page may use."""

import re
from base64 import b64encode
from typing import Any

from django import template
from django.conf import settings
from django.template import Context
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import get_language

from screening import instruments
from screening.basics import languages, phones
from screening.basics.text import LEFT_TO_RIGHT_MARK
from screening.statistics.findings import Plot

register = template.Library()


@register.simple_tag
def is_demo() -> bool:
    return settings.DEMO


@register.simple_tag
def instrument_admin_pages() -> list[instruments.Page]:
    return [page for instrument in instruments.installed() for page in instrument.admin_pages]


@register.simple_tag
def instrument_notices() -> list[instruments.Notice]:
    return [notice for instrument in instruments.installed() for notice in instrument.notices()]


@register.simple_tag(takes_context=True)
def nav_link(context: Context, url_name: str, label: str, exact: bool = False) -> str:
    url, path = reverse(url_name), context["request"].path
    current = path == url if exact else path.startswith(url)
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label
    )


@register.simple_tag(takes_context=True)
def address_with(context: Context, parameter: str, value: object) -> str:
    """This page's address, with one parameter changed or, if it is empty, left out."""
    request = context["request"]
    query = request.GET.copy()
    query.setlist(parameter, [value] if value else [])
    return f"{request.path}?{query.urlencode()}".removesuffix("?")


@register.simple_block_tag
def stacked_table(
    content: str,
    *headings: str,
    actions: str = "",
    caption: str = "",
    css: str = "",
    empty: str = "",
) -> str:
    """A table of these rows that stacks on a phone, or else the sentence `empty`.

    Only screen readers get `caption`, and `actions`, which heads a last column of buttons.
    """
    if empty and not content.strip():
        return format_html('<p class="empty">{}</p>', empty)
    if actions:
        headings += (format_html('<span class="visually-hidden">{}</span>', actions),)
    return format_html(
        '<table class="stacked {}">{}<thead><tr>{}</tr></thead><tbody>{}</tbody></table>',
        css,
        caption and format_html('<caption class="visually-hidden">{}</caption>', caption),
        format_html_join("", '<th scope="col">{}</th>', zip(headings)),
        content,
    )


@register.simple_tag
def result_badge(result: str) -> str:
    label = instruments.Result(result).label
    return format_html('<span class="badge badge--{}">{}</span>', result, label)


@register.simple_tag
def band_badge(band: str | None) -> str:
    if not band:
        return ""
    label = instruments.Band(band).label
    return format_html('<span class="badge badge--{}">{}</span>', band, label)


@register.simple_tag
def lang(code: str = "") -> str:
    """An element's `lang` and `dir`, for this language or else the active one."""
    code = code or get_language() or settings.LANGUAGE_CODE
    direction = "auto" if code == languages.OTHER else languages.direction(code)
    return format_html('lang="{}" dir="{}"', code, direction)


@register.filter
def ltr(text: str) -> str:
    """Keeps the groups of a phone number in their order in right-to-left text, plain or HTML."""
    mark = LEFT_TO_RIGHT_MARK if languages.direction(get_language()) == "rtl" else ""
    return f"{mark}{text}{mark}"


@register.filter
def whole_numbers(text: str, is_pdf: bool = False) -> str:
    """Escaped text in which no phone number is split across lines, or has its groups reversed."""

    def whole(number: re.Match[str]) -> str:
        if is_pdf:  # WeasyPrint puts the words around an element out of order in mixed directions.
            return LEFT_TO_RIGHT_MARK + number[0].replace(" ", "\xa0") + LEFT_TO_RIGHT_MARK
        return f'<span class="phone" dir="ltr">{number[0]}</span>'

    lines = escape(text).split("\n")
    return mark_safe("\n".join(phones.RUN_OF_DIGITS.sub(whole, line) for line in lines))


register.filter(languages.english_name)
register.filter(languages.own_name)
register.simple_tag(languages.words_shown)
register.simple_tag(languages.of_pages, name="page_languages")


@register.filter
def percent(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.0%}"


@register.filter
def figure(value: Any) -> Any:
    """A table's cell: two decimals for a float, a dash for what is missing."""
    if value is None:
        return "–"
    return f"{value:.2f}" if isinstance(value, float) else value


@register.filter
def plot_source(plot: Plot) -> str:
    """An image's `src` for a plot."""
    from screening.statistics import plots

    return "data:image/svg+xml;base64," + b64encode(plots.svg(plot).encode()).decode()
