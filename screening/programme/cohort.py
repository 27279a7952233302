"""The screenings that the programme page and its export are about, and what became of each."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta
from django.db import models
from django.db.models import (
    Count,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.db.models.lookups import IsNull

from screening import instruments, trainers
from screening.children.models import Child, Screening
from screening.children.selection import EVERYONE, Selection
from screening.clinics.models import Clinic
from screening.instruments import FLAGS, Instrument, Result
from screening.outreach.inviting.needless import REPLACES_WITHIN
from screening.programme.sql import age_in_months, least, related, without_compiling
from screening.review.models import (
    Case,
    Condition,
    Contact,
    Decision,
    Diagnosis,
    Referral,
    ReferralStatus,
    Report,
)

DIAGNOSED, NOT_DIAGNOSED = "diagnosed", "not_diagnosed"


class Fate(NamedTuple):
    """All that the page counts about a screening."""

    month: date
    sex: str
    language: str
    site: int | None
    form: str | None
    status: str
    started: bool
    result: str | None
    screen_flagged: bool | None
    has_case: bool
    decided: bool
    told: bool
    referred: bool
    seen: bool
    finding: str | None
    # The child has a screening in the cohort that stands for them better than this one.
    repeat: bool

    @property
    def flagged(self) -> bool:
        return self.result in FLAGS

    @property
    def finished(self) -> bool:
        return self.status == Screening.Status.SUBMITTED

    @property
    def unscored(self) -> bool:
        return self.result in (Result.NOT_SCORABLE, Result.MEASURED)

    @property
    def diagnosed(self) -> bool:
        return self.finding == DIAGNOSED


@dataclass(frozen=True)
class Cohort:
    """One screen's screenings that were opened in a period, followed up to today.

    With no screen, it holds the children whose age no screen fitted.
    """

    clinic: Clinic
    screen: Instrument | None
    first_day: date
    last_day: date
    among: Selection = EVERYONE  # by where each child is now

    @property
    def conditions(self) -> list[Condition]:
        """What a flag on this screen is a flag for. Any condition, if no trainer says."""
        return list(map(Condition, self.trainer.conditions if self.trainer else Condition))

    @property
    def trainer(self) -> trainers.Trainer | None:
        key = self.screen and self.screen.key
        return next((each for each in trainers.installed() if each.instrument == key), None)

    @property
    def starts_at(self) -> datetime:
        return self._start_of(self.first_day)

    def screenings(self) -> QuerySet[Screening]:
        # A screening gets its screen as it starts. Until then, it is the one that fitted when
        # the family was invited.
        waiting = Q(screened_on=None)
        ages = {each.key: each.ages for each in instruments.installed()}
        fits = {key: Q(months__gte=span.start, months__lt=span.stop) for key, span in ages.items()}
        if self.screen:
            ours = Q(instrument=self.screen.key) | waiting & fits[self.screen.key]
        else:
            ours = Q(instrument="") & ~(waiting & Q(*fits.values(), _connector=Q.OR))
        # An invitation that was cancelled because the child was screened or invited another way.
        begun = Q(started_at__gte=OuterRef("created_at") - REPLACES_WITHIN)
        outlasted = Q(status=Screening.Status.INVITED) | Q(updated_at__gt=OuterRef("updated_at"))
        others = related(Screening, child=OuterRef("child"), created_at__lte=OuterRef("updated_at"))
        replaced = Q(waiting, status=Screening.Status.CANCELLED) & Exists(
            others.filter(begun | Q(outlasted, started_at=None), in_error=False)
        )
        # Not a join, which would read the child of every screening that has started too.
        born = Subquery(related(Child, pk=OuterRef("child")).values("date_of_birth"))
        age = age_in_months(born, "created_at", self.clinic.zone)
        chosen = Screening.objects.filter(self.among.q("child"))
        return chosen.alias(months=age).filter(self._is_counted(), ours, ~replaced)

    def cases(self, among: Q | None = None) -> QuerySet[Screening]:
        """The screenings that have a case, found from the cases, as they are far fewer."""
        theirs = related(Case, clinic=self.clinic).filter(among or Q()).values("screening")
        return self.screenings().filter(pk__in=theirs)

    @without_compiling()
    def tally(self) -> Counter[Fate]:
        """How many screenings share each fate, counted by the database in one query."""
        facts: dict[str, Any] = {
            "month": self.month(),
            "sex": "child__sex",
            "language": "child__home_language",
            "site": "child__site",
            "status": "status",
            "started": IsNull(F("screened_on"), False),
            **{name: f"report__{name}" for name in ("form", "result", "screen_flagged")},
            "finding": self._finding(),
            "repeat": self._repeat(),
        }
        steps = {
            "decided": _case_has(Decision),
            "told": _case_has(Contact, outcome=Contact.Outcome.TOLD),
            "referred": _case_has(Referral),
            "seen": _case_has(Referral, status=ReferralStatus.SEEN),
        }
        # A bit each in one column, which is null without a case: most rows then cost no look-up.
        bits = (models.Case(When(q, then=1 << n), default=0) for n, q in enumerate(steps.values()))
        taken = models.Case(When(case__isnull=False, then=reduce(add, bits)))
        groups = with_report(self.screenings()).values_list(*facts.values(), taken)
        tally = Counter[Fate]()
        for *values, done, count in groups.annotate(n=Count("*")):
            fate = dict(zip(facts, values, strict=True))
            fate |= {name: bool((done or 0) & 1 << n) for n, name in enumerate(steps)}
            tally[Fate(**fate, has_case=done is not None)] = count
        return tally

    def findings(self) -> QuerySet[Diagnosis]:
        """A subquery: the findings that stand, from assessments on or after the screen's day."""
        corrections = related(
            Diagnosis, child=OuterRef("child"), condition=OuterRef("condition")
        ).filter(pk__gt=OuterRef("pk"))
        return related(Diagnosis, child=OuterRef("child")).filter(
            ~Exists(corrections),
            condition__in=self.conditions,
            present__isnull=False,
            assessed_on__gte=OuterRef("screened_on"),
        )

    def _finding(self) -> models.Case:
        word = models.Case(When(present=True, then=Value(DIAGNOSED)), default=Value(NOT_DIAGNOSED))
        has_any = Exists(related(Diagnosis, child=OuterRef("child")))  # a far quicker question
        return models.Case(When(has_any, then=least(self.findings(), word)))  # a diagnosis is least

    def month(self) -> models.Case:
        """As TruncMonth, for which SQLite would call Python on every row."""
        last = min(self.last_day, self.clinic.today() + timedelta(days=1))
        first = self.first_day.replace(day=1)
        count = 12 * (last.year - first.year) + last.month - first.month
        later = (first + relativedelta(months=n) for n in range(count, 0, -1))
        return models.Case(
            *(When(created_at__gte=self._start_of(day), then=Value(day)) for day in later),
            default=Value(first),
        )

    def _start_of(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self.clinic.zone)

    def _repeat(self) -> models.Case:
        """A child's first flag stands for them or, if they have none, their first report."""
        others = (
            related(Screening, child=OuterRef("child"), instrument=OuterRef("instrument"))
            .filter(self._is_counted())
            .exclude(pk=OuterRef("pk"))
            .alias(found=Coalesce(Report.current("result"), Value("")))
        )
        earlier, flagged = Q(pk__lt=OuterRef("pk")), Q(found__in=FLAGS)
        return models.Case(
            When(report__result__in=FLAGS, then=Exists(others.filter(earlier, flagged))),
            default=Exists(others.filter(flagged | earlier & ~Q(found=""))),
        )

    def _is_counted(self) -> Q:
        end = self._start_of(self.last_day + timedelta(days=1))
        return Q(created_at__gte=self.starts_at, created_at__lt=end, in_error=False)


def with_report(screenings: QuerySet[Screening]) -> QuerySet[Screening]:
    """With the current report as `report`. `Report.current` would look it up for each field."""
    later = related(Report, screening=OuterRef("pk"), revision__gt=OuterRef("reported"))
    return (
        screenings.alias(report=FilteredRelation("reports"))
        .alias(reported=F("report__revision"))
        # No report is of a later revision than its screening's own, which spares most the search.
        .filter(Q(reported=F("revision")) | ~Exists(later))
    )


def _case_has(model: type[models.Model], **where: Any) -> Exists:
    return Exists(related(model, case=OuterRef("case"), **where))
