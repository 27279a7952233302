"""Models are JSON, so that they outlive the library that fitted them and can run no code."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from qchat.scoring.classifiers import CLASSIFIERS
from qchat.scoring.forms import FIXED_FORMS, TEN, Scores
from qchat.scoring.items import HIGH_SCORE, ITEMS
from screening.statistics.findings import Candidate, Performance

STARTERS = Path(__file__).with_name("starters")

# Keys of a candidate's comparisons. The step-up figures are on the 3- and 10-item candidates.
WHOLE_RULE = "Whole rule"
STEP_UP_RULE = "Whole rule, step-up form"
PUBLISHED_CUT_OFF = "Published cut-off"

_ROUNDING = 1e-9  # machines differ in the last digits; a child at the threshold is always flagged


class BrokenModel(ValueError):
    """The stored model cannot be read, or no longer gives the outputs it gave when fitted."""


def as_matrix(children: Iterable[Scores]) -> np.ndarray:
    """Scores shaped (children, 25), with item 1 first and NaN for what is unanswered."""
    rows = [[scores.get(number, np.nan) for number in ITEMS] for scores in children]
    return np.array(rows, dtype=float).reshape(-1, len(ITEMS))


def as_scores(row: np.ndarray) -> dict[int, int]:
    """From one row of such a matrix."""
    return {n: int(score) for n, score in zip(ITEMS, row.tolist(), strict=True) if not isnan(score)}


def select(matrix: np.ndarray, items: Iterable[int]) -> np.ndarray:
    """Those items' columns of a matrix of all 25."""
    return matrix[:, [number - 1 for number in items]]


@dataclass(frozen=True)
class Model:
    form: str  # the key of a fixed form
    kind: str  # a key of CLASSIFIERS
    numbers: dict[str, Any]
    fill: list[float]  # stands in for each of the form's items when it is unanswered
    threshold: float
    needs_point: bool = False  # flag only a child with at least one Q-CHAT-10 point
    strong_threshold: float | None = None  # without one, no flag is Strong

    @classmethod
    def load(cls, parameters: Mapping[str, Any]) -> "Model":
        """Read a candidate's parameters, and check them against their known answers."""
        try:
            fields = dict(parameters)
            known = fields.pop("known_answers")
            model = cls(**fields)
            outputs, flags, strong = model.judge(np.array(known["scores"], dtype=float))
            agrees = (
                np.allclose(outputs, known["outputs"], rtol=0, atol=1e-6)
                and flags.tolist() == known["flags"]
                and np.flatnonzero(strong).tolist() == known.get("strong", [])
            )
        except (LookupError, TypeError, ValueError) as error:
            raise BrokenModel(f"The stored model cannot be read: {error!r}") from error
        if not agrees:
            raise BrokenModel("The stored model no longer gives its known answers.")
        return model

    def parameters(self, matrix: np.ndarray, outputs: np.ndarray) -> dict[str, Any]:
        """The model as JSON, with the outputs that the fitting library gave for some scores."""
        _, flags, strong = self.judge(matrix)
        known = {
            "scores": [[None if np.isnan(s) else int(s) for s in row] for row in matrix],
            "outputs": outputs.tolist(),
            "flags": flags.tolist(),
            "strong": np.flatnonzero(strong).tolist(),
        }
        return {**asdict(self), "known_answers": known}

    def outputs(self, matrix: np.ndarray) -> np.ndarray:
        """From 0 to 1 for each row of 25 scores. It ranks children and is not a child's chance."""
        answers = select(matrix, FIXED_FORMS[self.form].items)
        return CLASSIFIERS[self.kind](self.numbers, np.where(np.isnan(answers), self.fill, answers))

    def flags(self, matrix: np.ndarray) -> np.ndarray:
        return self.judge(matrix)[1]

    def strong(self, matrix: np.ndarray) -> np.ndarray:
        return self.judge(matrix)[2]

    def judge(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's output, whether it is flagged, and whether that flag is Strong."""
        outputs = self.outputs(matrix)
        flags = outputs >= self.threshold * (1 - _ROUNDING)
        if self.needs_point:
            asked = set(FIXED_FORMS[self.form].items) & set(TEN.items)
            flags &= (select(matrix, asked) >= HIGH_SCORE).any(axis=1)
        strong_from = np.inf if self.strong_threshold is None else self.strong_threshold
        return outputs, flags, flags & (outputs >= strong_from * (1 - _ROUNDING))


def starter_candidate(form_key: str) -> Candidate:
    """The model that ships for a fixed form, with its training group and its figures."""
    path = STARTERS / f"{FIXED_FORMS[form_key].key}.json"
    fields = json.loads(path.read_text(encoding="utf-8"))
    fields["performance"] = Performance(**fields["performance"])
    fields["comparisons"] = {name: Performance(**p) for name, p in fields["comparisons"].items()}
    return Candidate(**fields)


@cache
def starter(form_key: str) -> Model:
    return Model.load(starter_candidate(form_key).parameters)
