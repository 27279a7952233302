"""Words that a family adds after a screen. They may hold a worry, and no score takes them in."""

from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.review.deciding import opening
from screening.review.models import Case, SecondLook
from screening.review.reporting import reports
from screening.review.second_looks import following

CODE_END = ".words"  # of a further answer that was typed


def were_added(screening: Screening) -> bool:
    further = screening.screen.further_answers(screening.pk) if screening.screen else []
    return any(each.code.endswith(CODE_END) for each in further)


def hear(*, actor: Actor, screening: Screening) -> None:
    """Put them before a clinician, whatever the result. The caller holds the screening's lock."""
    case = Case.objects.filter(screening=screening).first()
    if case is None:
        _open_case(actor, screening)
    elif SecondLook.end(case) or case.status != Case.Status.OPEN:
        opening.reopen(actor, case, Case.Reopened.WORDS)
    else:
        case.save_new_version()  # so that nobody decides from a page that lacks them


def hear_earlier(*, actor: Actor, screening: Screening) -> None:
    """Once a report is written, for words that came before it."""
    has_case = Case.objects.filter(screening=screening).exists()
    if not (has_case or screening.in_error) and were_added(screening):
        _open_case(actor, screening)


def _open_case(actor: Actor, screening: Screening) -> None:
    if report := reports.current(screening):
        case = Case(clinic=actor.clinic, screening=screening, reopened_for=Case.Reopened.WORDS)
        opening.put_in_queue(actor, case, report)
        following.follow_soon(screening)
