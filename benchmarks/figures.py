"""A measured figure with its target, and how to measure on a machine that is never quite quiet."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    _: KW_ONLY
    at_least: float = -math.inf
    at_most: float = math.inf
    detail: str = ""

    @property
    def has_target(self) -> bool:
        return math.isfinite(self.at_least) or math.isfinite(self.at_most)

    @property
    def missed(self) -> bool:
        return not self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        bounds = {"≥": self.at_least, "≤": self.at_most}.items()
        target = " ".join(f"{sign} {bound:.4g}" for sign, bound in bounds if math.isfinite(bound))
        verdict = "MISSED" if self.missed else "ok" if self.has_target else ""
        value = f"{self.value:,.0f}" if abs(self.value) >= 1000 else f"{self.value:.3g}"
        line = f"{self.name:<50}{value:>7} {self.unit:<3}{target:<8} {verdict:<7}{self.detail}"
        return line.rstrip()


def in_turns(sides: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Each side's median. They take turns, so that a busy moment falls on all of them alike."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [median(column) for column in zip(*results, strict=True)]
