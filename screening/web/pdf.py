"""Turns pages of our own into a PDF.

The work is done in a process of its own, which can be stopped. Pango is not safe in threads, and
layout would hold up every other request of the web process.
"""

import json
import logging
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from threading import BoundedSemaphore

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import staticfiles_storage
from django.http import HttpResponse

from screening.basics import phones
from screening.errors import Refused
from screening.web import downloads, pdf_writer

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/pdf"
CPU_SECONDS, WAIT_SECONDS = 10, 60
LETTER_PAPER = {"US", "PR", "CA", "MX", "CL", "CO", "PH"}
NOT_INSTALLED = (
    "This site cannot make PDFs until whoever runs it installs Pango and its fonts. On Debian or "
    "Ubuntu: apt-get install libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core "
    "fonts-noto-cjk."
)

_turns = BoundedSemaphore(2)


class NotMade(Refused):
    """The record is in order, but this server could not draw it."""


def make(documents: Sequence[str], *, time_zone: str) -> bytes:
    """Each HTML document begins a page, and numbers its own. The zone tells the size of paper."""
    paper = "letter" if phones.country_of(time_zone) in LETTER_PAPER else "A4"
    order = {"documents": documents, "paper": paper, "files": _static_files("".join(documents))}
    # A short wait, so that a rush for PDFs cannot take every thread from families.
    if not _turns.acquire(timeout=5):
        raise NotMade("Other PDFs are being made. Try again in a moment.")
    try:
        return write(order)
    finally:
        _turns.release()


def write(order: Mapping[str, object]) -> bytes:
    try:
        done = subprocess.run(
            [sys.executable, "-P", pdf_writer.__file__, str(CPU_SECONDS)],
            input=json.dumps(order).encode(),
            capture_output=True,
            timeout=WAIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise NotMade("The server is too busy to make this PDF. Try again later.") from None
    if done.returncode == pdf_writer.NO_PANGO:
        raise NotMade(NOT_INSTALLED)
    if done.returncode:
        # Not what it wrote to standard error, which may quote the document.
        logger.error("Making a PDF ended with status %s", done.returncode)
        raise NotMade("This could not be made into a PDF. It may be too long. Print its page.")
    return done.stdout


def obstacle() -> str:
    """Why no PDF can be made here. Empty when all is well."""
    try:
        _try_once()
    except NotMade as refusal:
        return str(refusal)
    return ""


def download(content: bytes, name: str) -> HttpResponse:
    return downloads.file(f"{name}.pdf", content, MEDIA_TYPE)


@cache
def _try_once() -> None:
    make(["<title>Trial</title>"], time_zone="UTC")


def _static_files(html: str) -> dict[str, str]:
    """The path behind each address. Users' text cannot name one, as its quotes are escaped."""
    names = re.findall(rf'(?:href|src)="{settings.STATIC_URL}([^"]+)"', html)
    return {
        f"{settings.STATIC_URL}{name}": finders.find(name) or staticfiles_storage.path(name)
        for name in names
    }
