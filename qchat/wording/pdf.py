"""Read the Autism Research Centre's published English form."""

import io
import re

from qchat.wording.alignment import aligned, plain
from qchat.wording.practice import PRACTICE
from qchat.wording.wording import Question, Wording, WordingError
from screening.basics import confined

MAX_BYTES = 10 * 2**20
MAX_PAGES = 20
MAX_CONTENT_BYTES = 2**19  # of drawing instructions, of which the published form has 70 kB
MAX_CPU_SECONDS = 3
MAX_MEMORY = 2**30
QUESTION_START = re.compile(r"^[^\S\n]*(\d{1,2})\.\s", re.MULTILINE)
OPTION_MARK = "○"
OWN_OPTIONS = {4, 8, 17}  # Items whose practice options are our own, not the printed scale.
ADVICE = "Upload the published 25-item form in English, or a translation as a table."
TOO_MUCH = f"The PDF holds too much to be the form. {ADVICE}"


def read_pdf(data: bytes) -> Wording:
    """The form's questions and options, or WordingError."""
    pages = _pages(data)
    if not any(page.strip() for page in pages):
        raise WordingError(f"The PDF has no text, so it may be a scan. {ADVICE}")
    questions = [question for page in pages for question in _questions(page)]
    if not questions:
        raise WordingError(f"The PDF has no numbered questions with options to tick. {ADVICE}")
    wording = aligned(questions)
    # A PDF has no structure, so a footer or a second column could run into an option unseen.
    for question, practice in zip(wording.questions, PRACTICE["en"].questions, strict=True):
        as_printed = list(map(plain, question.options)) == list(map(plain, practice.options))
        if not as_printed and question.number not in OWN_OPTIONS:
            raise WordingError(
                f"The options of item {question.number} are not the published ones. {ADVICE}"
            )
    return wording


def _pages(data: bytes) -> list[str]:
    if len(data) > MAX_BYTES:
        raise WordingError(f"The PDF is larger than {MAX_BYTES // 2**20} MB. {ADVICE}")
    try:
        return confined.call(
            _extract,
            data,
            MAX_CONTENT_BYTES,
            refusal=WordingError,
            seconds=MAX_CPU_SECONDS,
            memory=MAX_MEMORY,
        )
    except confined.Exhausted as error:
        raise WordingError(TOO_MUCH) from error
    except confined.Failed as error:
        raise WordingError("This is not a PDF, or it is damaged or encrypted.") from error


def _extract(data: bytes, most_content: int) -> list[str]:
    """A small PDF's text, fonts or compression can keep pypdf busy for minutes."""
    from pypdf import PdfReader  # only the confined process need load it

    pdf = PdfReader(io.BytesIO(data))
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise WordingError("The PDF has a password. Upload a copy without one.")
    if len(pdf.pages) > MAX_PAGES:
        raise WordingError(f"The PDF has more than {MAX_PAGES} pages. {ADVICE}")
    drawn, size = [], 0
    for page in pdf.pages:
        if (content := page.get_contents()) is not None:
            drawn.append(page)
            size += len(content.get_data())
            if size > most_content:
                raise WordingError(TOO_MUCH)
    return [page.extract_text(extraction_mode="layout") for page in drawn]


def _questions(page: str) -> list[Question]:
    _, *parts = QUESTION_START.split(page)
    questions = []
    for number, body in zip(parts[::2], parts[1::2], strict=True):
        text, *options = (" ".join(part.split()) for part in body.split(OPTION_MARK))
        if options:
            questions.append(Question(int(number), text, tuple(options)))
    return questions
