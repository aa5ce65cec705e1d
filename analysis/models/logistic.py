"""A logistic model over named features, kept as plain JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.models import MODELS

Floats = NDArray[np.float64]
Features = dict[str, Floats]  # a column for each name, a row for each example


@dataclass(frozen=True, slots=True)
class Logistic:
    intercept: float
    weights: dict[str, float]

    def log_odds(self, features: Mapping[str, NDArray[np.floating]]) -> Floats:
        terms = (weight * features[name] for name, weight in self.weights.items())
        return np.asarray(sum(terms, self.intercept), float)

    def probabilities(self, features: Mapping[str, NDArray[np.floating]]) -> Floats:
        return sigmoid(self.log_odds(features))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


@cache
def shipped(name: str) -> Logistic:
    return Logistic(**json.loads((MODELS / name).read_text(encoding="utf-8")))


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances


def joined(tables: Sequence[Features]) -> Features:
    """The rows of several tables that have the same columns."""
    names = tables[0] if tables else ()
    return {name: np.concatenate([table[name] for table in tables]) for name in names}
