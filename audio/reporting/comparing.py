"""Places a child among the clinic's comparable children, by the retell index."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Q

from audio.models import WordCount
from audio.recording.services import KEY
from audio.words import index
from screening.children import screenings
from screening.children.models import Child, Purpose, Screening
from screening.jobs.isolation import for_each
from screening.review.models import Case

# The latest are enough, and keep a report quick however large the clinic grows.
MOST_RETELLS = 300


def place(count: WordCount, screening_id: int, age_months: int) -> dict[str, Any]:
    """What a report keeps: the comparison and the child's place, or how many more are needed."""
    others = comparison_children(count.group, screening_id, age_months)
    found: dict[str, Any] = {"near_ages": list(index.near_ages(age_months)), "found": len(others)}
    if len(others) < index.MIN_CHILDREN:
        return found | {"needed": index.MIN_CHILDREN - len(others)}
    comparison = index.Comparison.of(*zip(*others, strict=True))
    placed = comparison.place(age_months, count.values)
    return found | {"comparison": asdict(comparison), "place": asdict(placed)}


def comparison_children(
    group: str, screening_id: int, age_months: int
) -> list[tuple[int, index.Measures]]:
    """Each other child's age and measures at their first retell, before any practice."""
    own_child = Screening.objects.filter(pk=screening_id).values("child")
    rows = (
        WordCount.objects.filter(
            comparable=True,
            group=group,
            recording__screening__status=Screening.Status.SUBMITTED,
            recording__screening__age_months__range=index.near_ages(age_months),
        )
        .exclude(recording__screening__child__in=own_child)
        .alias(consents=Child.consent_given(Purpose.SCREENING, "recording__screening__child"))
        .filter(Q(consents=True) | Q(consents=None))
        .order_by("-pk")
        .values_list("recording__screening__child", "recording__screening__age_months", "values")
    )
    # The youngest is written last, and of takes at one age the one with most words.
    latest: list[Any] = list(rows[:MOST_RETELLS])
    in_order = sorted(latest, key=lambda row: (-row[1], row[2]["words"]))
    return list({child: (age, values) for child, age, values in in_order}.values())


def compare_waiting() -> None:
    """A retell gets its index as soon as there are enough children, also if it has been decided.

    As with any new report, only a new flag brings its case back.
    """
    waiting = Case.objects.filter(instrument=KEY, report__details__index__has_key="needed")
    waiting = waiting.exclude(status=Case.Status.IN_ERROR)
    for_each(waiting.select_related("screening", "report"), _compare_if_enough)


def _compare_if_enough(case: Case) -> None:
    screening = case.screening
    count = WordCount.objects.get(recording__public_id=case.report.inputs["recording"])
    others = comparison_children(count.group, screening.pk, screening.age_months or 0)
    if len(others) >= index.MIN_CHILDREN:
        with transaction.atomic():
            # Otherwise a newer report is on its way, and will be compared.
            if screenings.lock(screening).revision == case.report.revision:
                screenings.revise(screening, screenings.Cause.COMPARED)
