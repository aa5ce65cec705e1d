"""A general reader's rating of a term: from its measures, alone and together, and its spelling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from analysis.models import MODELS
from analysis.text.english import frequency

TERM_MODEL = MODELS / "terms.json"
WORD_MEASURES = (
    "general",
    "academic",
    "family",
    "parts",
    "plural",
    "singular",
    "bookish",
    "capitalised",
    "letters",
    "syllables",
    "acronym",
    "initial capital",
)
MEASURES = (
    *(f"{name} of the rarest word" for name in WORD_MEASURES),
    *(f"mean {name}" for name in WORD_MEASURES),
    "phrase",
    "academic of the rarest pair",
    "general of the last word less the first",
)


@dataclass(frozen=True, slots=True)
class Curve:
    """Straight between its knots, and level beyond them."""

    knots: list[float]
    values: list[float]


@dataclass(frozen=True, slots=True)
class Landmarks:
    """Rated terms that pull on those near them, which lets the measures interact."""

    units: list[float]  # of distance, by measure
    places: list[list[float]]  # in those units
    weights: list[float]


@dataclass(frozen=True, slots=True)
class TermModel:
    intercept: float
    curves: dict[str, Curve]  # by measure
    spelling: dict[str, float]  # by run of letters, which tells "-itis" from "-ness"
    landmarks: Landmarks


# The rated terms are nouns, so the fit knows nothing of words as common as "the" and "you".
CEILING = Curve(knots=[4, 5, 7], values=[5, 2.4, 1])  # by Zipf frequency


@cache
def load_model() -> TermModel:
    return msgspec.json.decode(TERM_MODEL.read_bytes(), type=TermModel)


def measure(terms: Sequence[str]) -> NDArray[np.float64]:
    """A row of `MEASURES` for each term."""
    return np.array([_measure_term(term) for term in terms]).reshape(len(terms), len(MEASURES))


def letter_runs(term: str) -> dict[str, float]:
    """Each run of three or four letters, weighted so that long terms count no more than short."""
    runs = dict.fromkeys(
        padded[start : start + size]
        for padded in (f" {word.lower()} " for word in frequency.words_in(term))
        for size in (3, 4)
        for start in range(len(padded) - size + 1)
    )
    return dict.fromkeys(runs, 1 / math.sqrt(len(runs) or 1))


def estimate(
    terms: Sequence[str], measures: NDArray[np.float64], model: TermModel
) -> NDArray[np.float64]:
    ratings = np.array(
        [
            sum(model.spelling.get(run, 0.0) * share for run, share in letter_runs(term).items())
            for term in terms
        ],
        dtype=np.float64,
    )
    for name, column in zip(MEASURES, measures.T, strict=True):
        ratings += np.interp(column, model.curves[name].knots, model.curves[name].values)
    points, places = measures / model.landmarks.units, np.array(model.landmarks.places)
    distances = (points**2).sum(axis=1)[:, None] - 2 * points @ places.T + (places**2).sum(axis=1)
    ratings += np.exp(-distances) @ model.landmarks.weights + model.intercept
    ceiling = np.interp(measures[:, 0], CEILING.knots, CEILING.values)
    return np.where(measures[:, MEASURES.index("phrase")], ratings, np.minimum(ratings, ceiling))


def _measure_word(written: str) -> tuple[float, ...]:
    word = written.lower()
    general, academic = frequency.general(word), frequency.academic(word)
    singular = word if word.endswith("ss") else word.removesuffix("s")
    return (
        general,
        academic,
        frequency.family(word),
        frequency.parts(word),
        frequency.general(f"{singular}s"),  # what can be counted is more often concrete
        frequency.general(singular),
        academic - general,
        frequency.capitalised(word),
        len(word),
        frequency.syllables(word),
        len(word) > 1 and written.isupper(),
        written.istitle(),
    )


def _measure_term(term: str) -> list[float]:
    words = frequency.words_in(term) or [term]
    rows = [_measure_word(word) for word in words]
    pairs = [frequency.academic(f"{first} {second}".lower()) for first, second in pairwise(words)]
    return [
        *min(rows),
        *(sum(column) / len(rows) for column in zip(*rows, strict=True)),
        len(words) > 1,
        min(pairs, default=0),
        rows[-1][0] - rows[0][0],
    ]
