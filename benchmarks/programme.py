"""The programme page and its exports, against the last release's. `growth` lends its clinics."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.clinicians import Clinician, Page
from benchmarks.figures import Figure, in_turns
from benchmarks.versions import share

PAGE = Page("/programme/", "{qchats:,}")


def compare(few: Clinician, many: Clinician, released: Clinician) -> Iterator[Figure]:
    # Both draw their plots on the first visit alone, which the median leaves out.
    times = in_turns([partial(each.seconds, PAGE) for each in (many, released)], rounds=5)
    yield share("Programme page", *times, at_most=0.25)
    # Both must start with their database in memory, whichever was filled last.
    for each in (many, released):
        each.export("yes")
    for name, identified in (("Identified export", "yes"), ("De-identified export", "no")):
        # A large one lasts long enough to average out noise. The small ones stand either side.
        around = [few.export(identified)[1] for _ in range(3)]
        first_row, seconds = many.export(identified)
        around += [few.export(identified)[1] for _ in range(3)]
        yield share(name, seconds, released.export(identified)[1], at_most=0.25)
        small, large = median(around) / few.qchats, seconds / many.qchats
        detail = f"{1e6 * small:.0f} µs at {few.qchats:,}, {1e6 * large:.0f} µs at {many.qchats:,}"
        yield Figure(f"{name}: a row's cost", large / small, "×", at_most=1.3, detail=detail)
        yield Figure(
            f"{name}: time before its first row", 100 * first_row / seconds, "%", at_most=25
        )
