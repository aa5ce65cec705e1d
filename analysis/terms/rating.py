"""Terms and concepts rated for each readership."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from analysis.findings import Concept
from analysis.terms import Readership
from analysis.terms.estimate import TERM_MODEL, TermModel, estimate, load_model, measure

SHIPPED = TERM_MODEL.with_name("readerships.json")


@cache
def shipped_readerships() -> tuple[Readership, ...]:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=tuple[Readership, ...])


def predictors(terms: Sequence[str], model: TermModel | None = None) -> NDArray[np.float64]:
    """For each term, the paper's two log frequencies and a general reader's rating.

    The third carries what thousands of ratings taught, so a few dozen can fit a new readership.
    """
    measures = measure(terms)
    return np.column_stack([measures[:, :2], estimate(terms, measures, model or load_model())])


def rate_terms(terms: Sequence[str], readerships: Iterable[Readership]) -> dict[str, list[float]]:
    """By readership, the difficulty of each term from 1 to 5."""
    rows = predictors(terms)
    return {
        readers.name: (rows @ readers.weights + readers.intercept).clip(1, 5).round(2).tolist()
        for readers in readerships
    }


def rate_concepts(
    concepts: dict[str, Concept], readerships: Iterable[Readership] = ()
) -> dict[str, Concept]:
    """The concepts with their difficulty, for the shipped readerships and these others."""
    names = [concept.name for concept in concepts.values()]
    ratings = rate_terms(names, (*shipped_readerships(), *readerships))
    return {
        concept.id: replace(
            concept, difficulty={name: column[row] for name, column in ratings.items()}
        )
        for row, concept in enumerate(concepts.values())
    }
