"""A class's retells in order of concern, and closing those that a clinician has heard."""

from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import prefetch_related_objects

from audio.examining.classes import Pupil
from audio.models import WordCount
from audio.reporting import comparing
from audio.words.index import Place
from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.errors import Refused
from screening.review.deciding import bulk, cases
from screening.review.models import Case, Contact, Decision, Letter, Report
from screening.review.writing import letters
from screening.review.writing.casefile import CaseFile, case_files

NOTHING_OF_CONCERN = "A clinician listened to the retell, and chose no action for it."
LOW_NOW = "The index is now in the lowest tenth. Open the report."


@dataclass(frozen=True)
class Standing:
    pupil: Pupil
    file: CaseFile

    @cached_property
    def place(self) -> Place | None:
        """The report's own, or today's if the report was written with too few to compare."""
        report, screening = self.file.report, self.file.screening
        placed = report.details.get("index", {}) if report else {}
        if report and "needed" in placed:
            counts = WordCount.objects.filter(recording__public_id=report.inputs["recording"])
            if count := counts.filter(doubt="").first():
                placed = comparing.place(count, screening.pk, screening.age_months or 0)
        return Place(**placed["place"]) if "place" in placed else None

    @property
    def is_low_unreported(self) -> bool:
        unplaced = self.file.report and "needed" in self.file.report.details.get("index", {})
        return bool(unplaced and self.place and self.place.is_lowest_tenth)

    @property
    def story_content(self) -> float | None:
        measures = self.file.report.assessment.measures if self.file.report else []
        return next((each.value for each in measures if each.code == "story_content"), None)

    @property
    def order(self) -> tuple[int, float]:
        """A retell with no figure leads, as its child may be the one who could say least."""
        if self.place:
            return 2, self.place.index
        return (0, 0) if self.story_content is None else (1, self.story_content)

    @cached_property
    def obstacle(self) -> str:
        """Why it cannot be closed with the others."""
        case = self.file.case
        if case is None or self.file.is_pending:
            return "A report is being prepared."
        if case.status == Case.Status.CLOSED:
            return "It is closed."
        if self.is_low_unreported:
            return LOW_NOW
        if case.status == Case.Status.DECIDED:
            return ""
        screening = self.file.screening
        if why_not := bulk.obstacle_to_closing(case, screening.clinic):
            return why_not
        if _is_doubtful(case.report):
            return "Its measures are in doubt, so it needs a decision of its own."
        if any(each.transcript_status for each in screening.recordings.all()):
            return "Its words are still to come, and may flag it."
        return "" if _is_heard(screening) else "Nobody has listened to it yet."


def ranked(pupils: list[Pupil]) -> list[Standing]:
    by_screening = {each.screening: each for each in pupils if each.screening}
    prefetch_related_objects([*by_screening], "checklists")
    found = (Standing(by_screening[file.screening], file) for file in case_files([*by_screening]))
    return sorted((each for each in found if each.file.report), key=lambda each: each.order)


def close(*, actor: Actor, seen: list[tuple[Standing, int]]) -> bulk.Done:
    """Each family is told by letter. Unlike one who recorded at home, it has read nothing yet."""
    pupils = {standing.file.screening.pk: standing.pupil for standing, _ in seen}

    @transaction.atomic
    def close_one(*, actor: Actor, case: Case, version: int) -> None:
        actor.require(Permission.REVIEW)
        cases.lock(case, version)
        if why_not := Standing(pupils[case.screening_id], CaseFile(case.screening)).obstacle:
            raise Refused(why_not)
        if case.status == Case.Status.OPEN:
            kind = Decision.Kind.NO_ACTION
            cases.decide(
                actor=actor, case=case, version=version, kind=kind, reason=NOTHING_OF_CONCERN
            )
        cases.log_contact(
            actor=actor,
            case=case,
            version=case.version,
            method=Contact.Method.LETTER,
            outcome=Contact.Outcome.TOLD,
        )

    with_cases = [(each.file.case, version) for each, version in seen if each.file.case]
    return bulk.each(close_one, actor=actor, seen=with_cases)


def letters_home(pupils: list[Pupil]) -> list[letters.Document]:
    """In the register's order, for the pupils whose case has a decision that stands."""
    files = case_files([each.screening for each in pupils if each.screening])
    decided = (file for file in files if file.decision and not file.is_pending)
    return list(filter(None, (letters.document(file, Letter.Kind.PARENT) for file in decided)))


def _is_doubtful(report: Report) -> bool:
    """Any reason counts, but for those that only ask a clinician to listen."""
    plain = ("measured", "recordings_")
    others = [each for each in report.assessment.reasons if not each.code.startswith(plain)]
    return bool(others or report.details.get("doubt"))


def _is_heard(screening: Screening) -> bool:
    """A clinician has saved the listening checklist since the last recording came."""
    came = max((each.created_at for each in screening.recordings.all()), default=None)
    return came is not None and any(each.created_at > came for each in screening.checklists.all())
