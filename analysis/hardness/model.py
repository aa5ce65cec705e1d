"""A linear model of hardness, over signs that are measured against the rest of the book."""

from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np

from analysis.models import MODELS
from analysis.models.logistic import Features, Floats

HARDNESS_MODEL = MODELS / "hardness.json"


@dataclass(frozen=True, slots=True)
class HardnessModel:
    weights: dict[str, float]
    spreads: dict[str, float]  # each sign's usual standard deviation within a book

    def predict(self, signs: Features) -> Floats:
        """For all the sections of one book, in standard deviations from its average."""
        relative = within_book(signs, self.spreads)
        return np.asarray(sum(weight * relative[sign] for sign, weight in self.weights.items()))


def within_book(signs: Features, spreads: dict[str, float]) -> Features:
    """In a book of formulas throughout, only more formulas than usual count.

    The scale is half the book's own and half the usual one, or else the only formula in a
    history book would make its section the hardest.
    """
    return {
        sign: (values - values.mean()) / ((values.std() + spreads[sign]) / 2)
        for sign, values in signs.items()
    }


@cache
def shipped_model() -> HardnessModel:
    return msgspec.json.decode(HARDNESS_MODEL.read_bytes(), type=HardnessModel)
