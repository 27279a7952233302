"""The retell index: the mean of three z-scores among comparable children. Nothing is trained."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

PARTS = ("story_content", "words_per_stretch", "articulation_rate")
MIN_CHILDREN = 20
NEAR = 1.25  # a comparable child is at most this many times older or younger
Z_LIMIT = 4
MAD_TO_SD = 1.48
FEWEST_WORDS_A_STRETCH = 0.5  # its log is taken, and a child may say no word

Measures = Mapping[str, float | None]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Place:
    index: float  # 0 is the middle child of that age, and the unit is about one SD of each part
    z: dict[str, float]  # by part
    tenth: int  # 1 is the lowest tenth of the comparison children, and 10 the highest

    @property
    def is_lowest_tenth(self) -> bool:
        return self.tenth == 1


@dataclass(frozen=True)
class Comparison:
    """What a group of children did, and nothing about any one of them. Lists follow PARTS."""

    children: int
    ages: list[float]  # the youngest and oldest, in months
    intercepts: list[float]
    slopes: list[float]  # on log age
    spreads: list[float]
    deciles: list[float]  # of their indices: the nine lines between the tenths

    @classmethod
    def of(cls, ages_months: Sequence[float], measures: Sequence[Measures]) -> Self:
        """From one retell a child, each of which `has_parts`."""
        return cls.of_parts(ages_months, np.array([_parts(each) for each in measures]))

    @classmethod
    def of_parts(cls, ages_months: ArrayLike, values: Floats) -> Self:
        ages, values = np.asarray(ages_months, dtype=float), _scaled(values)
        centred = np.log(ages) - np.log(ages).mean()
        slopes = centred @ values / (centred @ centred) if np.ptp(ages) else np.zeros(len(PARTS))
        residuals = values - np.outer(np.log(ages), slopes)
        middle = np.median(residuals, axis=0)
        spreads = MAD_TO_SD * np.median(abs(residuals - middle), axis=0)
        indices = _z(residuals - middle, spreads).mean(axis=1)
        # Weibull's positions give a new child an even chance of each tenth.
        deciles = np.quantile(indices, np.arange(1, 10) / 10, method="weibull").round(3)
        span = [float(ages.min()), float(ages.max())]
        return cls(len(ages), span, *(each.tolist() for each in (middle, slopes, spreads, deciles)))

    def place(self, age_months: float, measures: Measures) -> Place:
        return self.place_parts(age_months, _parts(measures))

    def place_parts(self, age_months: float, values: Floats) -> Place:
        # A slope from one class of children says little about ages beyond theirs.
        log_age = math.log(min(max(age_months, self.ages[0]), self.ages[1]))
        expected = np.array(self.intercepts) + log_age * np.array(self.slopes)
        z = _z(_scaled(values) - expected, np.array(self.spreads))
        index = round(float(z.mean()), 3)
        by_part = dict(zip(PARTS, z.round(3).tolist(), strict=True))
        return Place(index, by_part, 1 + bisect_right(self.deciles, index))


def near_ages(age_months: int) -> tuple[int, int]:
    """The youngest and oldest with whom a child is compared, both included."""
    return math.ceil(age_months / NEAR), math.floor(age_months * NEAR)


def has_parts(measures: Measures) -> bool:
    return all(measures.get(part) is not None for part in PARTS)


def _parts(measures: Measures) -> Floats:
    return np.array([measures[part] for part in PARTS], dtype=float)


def _scaled(values: Floats) -> Floats:
    content, stretch, rate = values.T
    return np.array([content, np.log(np.maximum(stretch, FEWEST_WORDS_A_STRETCH)), rate]).T


def _z(deviations: Floats, spreads: Floats) -> Floats:
    # Where most children tie there is no spread, and any real difference reaches the limit.
    return (deviations.round(9) / np.maximum(spreads, 1e-6)).clip(-Z_LIMIT, Z_LIMIT)
