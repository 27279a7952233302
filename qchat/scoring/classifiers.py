"""Each kind of classifier, evaluated from its stored numbers with NumPy alone.

Every function takes those numbers and complete answers, shaped (children, items), and gives one
output per child between 0 and 1, higher meaning more like the autistic training children.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from qchat.scoring.items import MAX_SCORE

Numbers = Mapping[str, Any]

_PAIRS_AT_ONCE = 2**21


def _squash(margins: np.ndarray) -> np.ndarray:
    """The logistic function, in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -margins))


def _squared_distances(answers: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (answers**2).sum(axis=1)[:, None] - 2 * answers @ others.T + (others**2).sum(axis=1)


def _in_batches(
    outputs: Callable[[np.ndarray], np.ndarray], answers: np.ndarray, n_stored: int
) -> np.ndarray:
    """Setting every child beside every stored row at once takes the square of the memory."""
    size = max(1, _PAIRS_AT_ONCE // max(1, n_stored))
    batches = np.split(answers, range(size, len(answers), size))
    return np.concatenate([outputs(batch) for batch in batches])


def _logistic(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    return _squash(answers @ np.array(numbers["weights"]) + numbers["intercept"])


def steps_climbed(answers: np.ndarray) -> np.ndarray:
    """Whether each answer reaches 1, 2, 3 and 4. A blank's stand-in can be part of the way up."""
    steps = np.clip(answers[:, :, None] - np.arange(MAX_SCORE), 0, 1)
    return steps.reshape(len(answers), answers.shape[1] * MAX_SCORE)


def _steps(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    """A logistic model of `steps_climbed`. Adding up a step at a time is several times faster."""
    margins = np.full(len(answers), float(numbers["intercept"]))
    for step, weights in enumerate(np.reshape(numbers["weights"], (-1, MAX_SCORE)).T):
        margins += (answers - step).clip(0, 1) @ weights
    return _squash(margins)


def kernel_matrix(
    answers: np.ndarray, others: np.ndarray, kernel: str, gamma: float, degree: int
) -> np.ndarray:
    """An SVM's likeness of each row of answers to each of the others."""
    match kernel:
        case "linear":
            return answers @ others.T
        case "poly":
            return (gamma * answers @ others.T) ** degree
        case "rbf":
            return np.exp(-gamma * _squared_distances(answers, others))
        case "sigmoid":
            return np.tanh(gamma * answers @ others.T)
    raise ValueError(f"There is no {kernel} kernel.")


def _svm(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    vectors, weights = np.array(numbers["vectors"]), np.array(numbers["weights"])
    kernel = numbers["kernel"], numbers["gamma"], numbers["degree"]

    def margins(batch: np.ndarray) -> np.ndarray:
        return kernel_matrix(batch, vectors, *kernel) @ weights + numbers["intercept"]

    return _squash(_in_batches(margins, answers, len(vectors)))


def _naive_bayes(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    means, variances = np.array(numbers["means"]), np.array(numbers["variances"])
    misfit = ((answers[:, None, :] - means) ** 2 / variances + np.log(variances)).sum(axis=2)
    typical, autistic = (np.log(numbers["priors"]) - misfit / 2).T
    return _squash(autistic - typical)


def _nearest_neighbours(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    neighbours, labels = np.array(numbers["neighbours"]), np.array(numbers["labels"])
    k = numbers["k"]

    def votes(batch: np.ndarray) -> np.ndarray:
        distances = _squared_distances(batch, neighbours)
        return labels[np.argpartition(distances, k - 1, axis=1)[:, :k]].mean(axis=1)

    return _in_batches(votes, answers, len(neighbours))


def _forest(numbers: Numbers, answers: np.ndarray) -> np.ndarray:
    """Every child walks down every tree at once, with the trees' nodes laid end to end."""
    trees = numbers["trees"]
    left, right, column, split, share = (
        np.array([value for tree in trees for value in tree[key]])
        for key in ("left", "right", "column", "split", "share")
    )
    sizes = [len(tree["left"]) for tree in trees]
    roots = np.cumsum(sizes) - sizes
    forks, root_of = left >= 0, roots.repeat(sizes)
    left, right = left + root_of, right + root_of

    def votes(batch: np.ndarray) -> np.ndarray:
        nodes = roots.repeat(len(batch))
        moving = np.flatnonzero(forks[nodes])
        while moving.size:
            at = nodes[moving]
            goes_left = batch[moving % len(batch), column[at]] <= split[at]
            nodes[moving] = reached = np.where(goes_left, left[at], right[at])
            moving = moving[forks[reached]]
        return share[nodes].reshape(len(trees), -1).mean(axis=0)

    answers = answers.astype(np.float32)  # the precision at which the splits were chosen
    return _in_batches(votes, answers, len(share))


CLASSIFIERS: dict[str, Callable[[Numbers, np.ndarray], np.ndarray]] = {
    "logistic": _logistic,
    "steps": _steps,
    "svm": _svm,
    "naive_bayes": _naive_bayes,
    "knn": _nearest_neighbours,
    "forest": _forest,
}
