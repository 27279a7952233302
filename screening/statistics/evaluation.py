"""The statistics that every study shares.

Arguments hold one value per row. `labels` are true where the child has the condition, and a higher
score points to it. `children` says whose row it is; leave it out when each child has one row.
Every child counts once, however many rows they have.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_curve
from sklearn.model_selection import StratifiedKFold

from screening.statistics.findings import Cell, Performance, Series, Table
from screening.statistics.proportions import wilson_interval

RESAMPLES = 1000
MIN_CHILDREN_PER_GROUP = 20
NOT_RECORDED = "Not recorded"
_VALUES_AT_ONCE = 2**19

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]  # rows to train on, rows to test on


def child_weights(children: ArrayLike) -> NDArray[np.float64]:
    """Row weights that sum to 1 for each child."""
    _, child, rows = np.unique(np.asarray(children), return_inverse=True, return_counts=True)
    return 1 / rows[child]


def performance(
    labels: ArrayLike,
    flags: ArrayLike,
    scores: ArrayLike | None = None,
    children: ArrayLike | None = None,
    *,
    within: ArrayLike | None = None,
) -> Performance:
    """Measure held-out flags, and scores if there are any, with 95% intervals.

    Proportions get Wilson intervals on the number of children, which stay honest at 100%. The AUC
    gets a percentile interval from resampling children. With `within` (a fold or a site for each
    row) the AUC compares only rows of the same group, and is None if no group has both labels.
    """
    positive, flagged = np.asarray(labels, dtype=bool), np.asarray(flags, dtype=bool)
    if positive.all() or not positive.any():
        raise ValueError("Performance needs children both with and without the condition.")
    child = _child_numbers(children, len(positive))
    right = flagged == positive
    accuracy, accuracy_bounds = _share(right, child)
    sensitivity, sensitivity_bounds = _share(right[positive], child[positive])
    specificity, specificity_bounds = _share(right[~positive], child[~positive])
    intervals = {
        "accuracy": accuracy_bounds,
        "sensitivity": sensitivity_bounds,
        "specificity": specificity_bounds,
    }
    area = None
    if scores is not None:
        groups = np.zeros(len(positive)) if within is None else np.asarray(within)
        if measured := _auc(positive, np.asarray(scores, dtype=float), child, groups):
            area, intervals["auc"] = measured
    return Performance(
        n=len(np.unique(child)),
        n_positive=len(np.unique(child[positive])),
        accuracy=accuracy,
        sensitivity=sensitivity,
        specificity=specificity,
        auc=area,
        intervals=intervals,
    )


def banded_performance(
    labels: ArrayLike, bands: ArrayLike, names: Sequence[str], children: ArrayLike | None = None
) -> Performance:
    """The figures of flagging every band, with those of each by itself. No flag is a blank."""

    def measure(flags: ArrayLike) -> Performance:
        return performance(labels, flags, children=children)

    given = np.asarray(bands, dtype=str)
    by_band = {str(name): asdict(measure(given == str(name))) for name in names}
    return replace(measure(given != ""), bands=by_band)


def roc_series(
    label: str, labels: ArrayLike, scores: ArrayLike, children: ArrayLike | None = None
) -> Series:
    """The corners of a ROC curve: 1 − specificity against sensitivity."""
    weights = None if children is None else child_weights(children)
    false_alarms, found, _ = roc_curve(np.asarray(labels, bool), scores, sample_weight=weights)
    return Series(label, false_alarms.round(4).tolist(), found.round(4).tolist())


def threshold_for_sensitivity(
    labels: ArrayLike, scores: ArrayLike, target: float, children: ArrayLike | None = None
) -> float:
    """The highest threshold at which `score >= threshold` finds the target share of cases.

    This is fitting: give it out-of-fold scores of training children, and judge it on others.
    """
    if not 0 < target <= 1:
        raise ValueError(f"A target sensitivity is above 0 and at most 1, and {target} is not.")
    positive = np.asarray(labels, dtype=bool)
    if not positive.any():
        raise ValueError("A threshold needs children with the condition.")
    cases = np.asarray(scores, dtype=float)[positive]
    weights = child_weights(_child_numbers(children, len(positive))[positive])
    highest_first = np.argsort(-cases)
    found = np.cumsum(weights[highest_first]) / weights.sum()
    return float(cases[highest_first][np.searchsorted(found, target - 1e-9)])


def child_folds(
    labels: ArrayLike, children: ArrayLike | None = None, *, n_folds: int = 5, seed: int = 0
) -> list[Fold]:
    """Shuffled, stratified folds that never split a child, usable as scikit-learn's `cv`.

    There are fewer folds if a label has too few children for one in each.
    """
    positive = np.asarray(labels, dtype=bool)
    child = _child_numbers(children, len(positive))
    is_case = np.bincount(child, weights=positive) > 0
    n_folds = min(n_folds, int(is_case.sum()), int((~is_case).sum()))
    if n_folds < 2:
        raise ValueError("Cross-validation needs two children with the condition and two without.")
    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    return [
        (np.flatnonzero(np.isin(child, train)), np.flatnonzero(np.isin(child, test)))
        for train, test in splitter.split(is_case, is_case)
    ]


def age_bands(ages_months: Sequence[float | None], edges: Sequence[int]) -> list[str | None]:
    """Name each age's band. Each edge starts a band; edges that are all whole years read so."""
    unit, size = ("years", 12) if all(edge % 12 == 0 for edge in edges) else ("months", 1)
    starts = [edge // size for edge in edges]
    names = [f"Under {starts[0]} {unit}"]
    for start, following in pairwise(starts):
        last = following - 1
        names.append(f"{start} {unit}" if start == last else f"{start}–{last} {unit}")
    names.append(f"{starts[-1]} {unit} and over")
    return [
        None if age is None or np.isnan(age) else names[np.searchsorted(edges, age, side="right")]
        for age in ages_months
    ]


def subgroup_table(
    title: str,
    groupings: Mapping[str, Sequence[str | None]],
    labels: ArrayLike,
    flags: ArrayLike,
    scores: ArrayLike | None = None,
    children: ArrayLike | None = None,
) -> Table:
    """Results for each value of each grouping, such as {"Sex": [...], "Site": [...]}."""
    positive = np.asarray(labels, dtype=bool)
    right = np.asarray(flags, dtype=bool) == positive
    child = _child_numbers(children, len(positive))
    rows: list[list[Cell]] = []
    for grouping, values in groupings.items():
        names = np.array([value or NOT_RECORDED for value in values])
        for name in sorted(set(names.tolist()), key=reading_order):
            member = names == name
            cases, others = member & positive, member & ~positive
            area = None
            if scores is not None:
                scored = np.asarray(scores, dtype=float)[member]
                area = _auc(positive[member], scored, child[member], names[member])
            rows.append(
                [
                    f"{grouping}: {name}",
                    len(np.unique(child[member])),
                    len(np.unique(child[cases])),
                    with_interval(*_share(right[cases], child[cases])) if cases.any() else None,
                    with_interval(*_share(right[others], child[others])) if others.any() else None,
                    with_interval(*area) if area else None,
                ]
            )
    columns = ["Group", "Children", "With the condition", "Sensitivity", "Specificity", "AUC"]
    note = "Brackets hold 95% confidence intervals. A small group's figures are very uncertain."
    return Table(title, columns, rows, note)


def with_interval(value: float, bounds: Sequence[float]) -> str:
    """A figure as tables show it: 0.85 (0.79–0.90)."""
    return f"{value:.2f} ({bounds[0]:.2f}–{bounds[1]:.2f})"


def figure(measured: Performance, name: str) -> str | None:
    """One of a performance's figures with its interval, or None if it has no such figure."""
    value = getattr(measured, name)
    return None if value is None else with_interval(value, measured.intervals[name])


def refusals(measured: Performance) -> list[str]:
    """The reasons, common to all instruments, why a model with these figures may not be used."""
    reasons = []
    without = measured.n - measured.n_positive
    if min(measured.n_positive, without) < MIN_CHILDREN_PER_GROUP:
        reasons.append(
            f"Too few children: {measured.n_positive} with the condition and {without} without. "
            f"A model needs at least {MIN_CHILDREN_PER_GROUP} of each."
        )
    if measured.auc is not None and measured.intervals["auc"][0] <= 0.5:
        reasons.append(
            f"No better than chance: its AUC is {figure(measured, 'auc')}, and the whole interval "
            "must lie above the 0.50 that guessing gives."
        )
    elif measured.sensitivity + measured.specificity <= 1:
        reasons.append(
            "No better than chance: it flags children without the condition at least as often as "
            "children with it."
        )
    return reasons


def _child_numbers(children: ArrayLike | None, n_rows: int) -> NDArray[np.intp]:
    if children is None:
        return np.arange(n_rows)
    return np.unique(np.asarray(children), return_inverse=True)[1]


def _share(right: NDArray[np.bool_], child: NDArray[np.intp]) -> tuple[float, list[float]]:
    share = float(np.average(right, weights=child_weights(child)))
    n_children = len(np.unique(child))
    return share, list(wilson_interval(share * n_children, n_children))


def _auc(
    positive: NDArray[np.bool_],
    scores: NDArray[np.float64],
    child: NDArray[np.intp],
    groups: NDArray[Any],
) -> tuple[float, list[float]] | None:
    """The chance that a case outscores a non-case of its group, and its 95% bounds."""
    if not np.isfinite(scores).all():
        raise ValueError("Every row needs a finite score.")
    child = _child_numbers(child, len(child))
    draws = _resamples((np.bincount(child, weights=positive) > 0).tobytes())
    row_weights = child_weights(child)

    wins, pairs = np.zeros(len(draws)), np.zeros(len(draws))
    compared = np.zeros(len(child), dtype=bool)
    for group in np.unique(groups):
        cases = np.flatnonzero((groups == group) & positive)
        others = np.flatnonzero((groups == group) & ~positive)
        compared[cases], compared[others] = len(others) > 0, len(cases) > 0
        others = others[np.argsort(scores[others])]
        beaten = np.searchsorted(scores[others], scores[cases], side="left")
        beaten_or_tied = np.searchsorted(scores[others], scores[cases], side="right")
        for some in _batches(0, len(draws), len(cases) + len(others)):
            of_cases = draws[some, child[cases]] * row_weights[cases]
            of_others = draws[some, child[others]] * row_weights[others]
            below = np.pad(of_others.cumsum(axis=1), ((0, 0), (1, 0)))
            wins[some] += (of_cases * (below[:, beaten] + below[:, beaten_or_tied]) / 2).sum(axis=1)
            pairs[some] += of_cases.sum(axis=1) * below[:, -1]
    if not pairs[0]:
        return None
    areas = (wins[pairs > 0] / pairs[pairs > 0]).clip(0, 1)
    low, high = np.quantile(areas[1:], [0.025, 0.975])
    if low == high == 1:
        # Resampling a perfect split shows no doubt at all, however few the children.
        fewest = min(len(np.unique(child[compared & side])) for side in (positive, ~positive))
        low = wilson_interval(fewest, fewest)[0]
    return float(areas[0]), [float(low), float(high)]


@lru_cache(maxsize=1)  # A study measures one model after another on the same children.
def _resamples(labels: bytes) -> NDArray[np.uint8]:
    """Row 0 is the sample itself; each other row says how often a resample drew each child."""
    is_case = np.frombuffer(labels, dtype=bool)
    draws = np.ones((1 + RESAMPLES, len(is_case)), dtype=np.uint8)
    random = np.random.default_rng(0)
    for side in (is_case, ~is_case):
        if size := int(side.sum()):
            for some in _batches(1, len(draws), size):
                count = some.stop - some.start
                draws[some, side] = random.multinomial(size, np.full(size, 1 / size), count)
    return draws


def _batches(start: int, stop: int, width: int) -> list[slice]:
    """A few resamples at a time, as all of them take a gigabyte for 25,000 children."""
    step = max(1, _VALUES_AT_ONCE // width)
    return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]


def reading_order(name: str) -> tuple[bool, bool, int, str]:
    """Age bands from youngest to oldest, other names by alphabet, and the unknown last."""
    number = name.replace("–", " ").partition(" ")[0]
    start = int(number) if number.isdecimal() else 0
    return name == NOT_RECORDED, not name.startswith("Under "), start, name.casefold()
