"""Whom a check is about: the rows of a data set, or the clinic's own children."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace

from django.conf import settings
from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from screening.children.models import Screening
from screening.clinics.scoping import unscoped
from screening.instruments import FLAGS, Assessment
from screening.learning import own_children
from screening.learning.models import DataSet, Drawn
from screening.review.models import Diagnosis, Report
from screening.review.referring import diagnoses
from screening.trainers import Example, Trainer, Unusable

KNOWN_BEFORE = "The child was diagnosed before the screen."


@dataclass(frozen=True)
class Person:
    example: Example
    assessed: bool = True  # if not, `example.positive` means nothing
    # Of the clinic's own children:
    was_flagged: bool = False  # on the day, for any reason
    was_drawn: bool = False
    home_language: str = ""


@dataclass
class Population:
    name: str
    people: list[Person] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # reason -> how many
    simulated: bool = False
    is_own: bool = False


def of_rows(
    name: str, examples: Iterable[Example], left_out: Mapping[str, int], simulated: bool
) -> Population:
    return Population(name, list(map(Person, examples)), Counter(left_out), simulated)


def of_data_set(dataset: DataSet) -> Population:
    if dataset.refusal:
        raise Unusable(dataset.refusal)
    examples = (Example(**example) for example in dataset.examples)
    return of_rows(dataset.name, examples, dataset.account["left_out"], dataset.simulated)


def of_clinic(trainer: Trainer) -> Population:
    """Assessed or not, since those who were not show how far the others can be trusted."""
    own = Population(own_children.NAME, simulated=settings.DEMO, is_own=True)
    drawn = set(drawn_for(trainer).values_list("screening__child", flat=True))
    reports = first_reports(trainer)
    willing = reports.filter(screening__child__in=own_children.willing())
    if unwilling := reports.count() - willing.count():
        own.left_out[own_children.NO_CONSENT] = unwilling
    for report in with_children(willing).order_by("pk").iterator(chunk_size=500):
        try:
            person = person_in(trainer, report)
        except Unusable as reason:
            own.left_out[str(reason)] += 1
        else:
            own.people.append(replace(person, was_drawn=report.screening.child_id in drawn))
    return own


def drawn_for(trainer: Trainer) -> QuerySet[Drawn]:
    return Drawn.objects.filter(sample__instrument=trainer.instrument)


def first_reports(trainer: Trainer) -> QuerySet[Report]:
    """Of each child's first finished screening. A repeat is more often given after a flag."""
    finished = Screening.Status.SUBMITTED
    earlier = unscoped(Screening).filter(
        child=OuterRef("screening__child"),
        instrument=trainer.instrument,
        status=finished,
        pk__lt=OuterRef("screening"),
    )
    return own_children.standing_reports(trainer).filter(
        ~Exists(earlier), screening__status=finished
    )


def with_children(reports: QuerySet[Report]) -> QuerySet[Report]:
    """With what `person_in` reads and no more, as a clinic may have 100,000 of them."""
    own = ("result", "subject", *(each.name for each in fields(Assessment)), "public_id")
    theirs = ("screened_on", "site__name", "child__public_id", "child__home_language")
    findings = Prefetch("screening__child__diagnoses", unscoped(Diagnosis), to_attr="findings")
    return (
        reports.select_related("screening__child", "screening__site")
        .only(*own, *(f"screening__{name}" for name in theirs))
        .prefetch_related(findings)
    )


def person_in(trainer: Trainer, report: Report) -> Person:
    """For a report of `with_children`. Raises Unusable if no finding could make it count."""
    child = report.screening.child
    found = _findings_after(report.screening, vars(child)["findings"], trainer)
    try:
        example = own_children.examples_in(trainer, child, report, found)[0]
        assessed = True
    except Unusable:
        # The same screening, as if every condition had been ruled out.
        found = dict.fromkeys(trainer.conditions, False) | found
        example, assessed = own_children.examples_in(trainer, child, report, found)[0], False
    example.values.setdefault("language", report.subject.get("language"))
    return Person(example, assessed, report.result in FLAGS, home_language=child.home_language)


def _findings_after(
    screening: Screening, findings: list[Diagnosis], trainer: Trainer
) -> dict[str, bool]:
    found = {}
    for entry in diagnoses.standing_among(findings):
        is_earlier = screening.screened_on and entry.assessed_on < screening.screened_on
        if is_earlier and entry.present and entry.condition in trainer.conditions:
            raise Unusable(KNOWN_BEFORE)
        if entry.present or not is_earlier:
            found[entry.condition] = bool(entry.present)
    return found
