"""Fit the enrichment paper's model to a tune set, and test how stable its weights are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.enrichment.paper import PaperModel, Variable
from analysis.findings import AnalysisError
from analysis.fitting.logistic import fit_logistic
from analysis.fitting.wiki.tune_set import Sample
from analysis.models.logistic import Floats

VARIABLES = ("Words a sentence", "Syllables a word", "Dispersion")
FEWEST_SECTIONS = 5  # sections with each label
REFITS = 100
LEFT_OUT = 0.1  # of each label's sections, in each refit
ENRICHMENT_LOOSENESS = (
    10.0  # next to no penalty, but enough to keep a separable set's weights finite
)


@dataclass(frozen=True, slots=True)
class Stability:
    """One weight, and what became of it in the refits."""

    name: str
    weight: float
    mean: float
    variance: float
    keeps_sign: bool


@dataclass(frozen=True, slots=True)
class Fit:
    model: PaperModel
    enrich: int  # sections so labelled
    dont: int
    stability: list[Stability]


def fit_enrichment(samples: Sequence[Sample], low: float, high: float) -> Fit:
    """Sections above `high` in immaturity are labelled Enrich, and those below `low` Don't."""
    labelled = [sample for sample in samples if not low <= sample.immaturity <= high]
    labels = np.array([sample.immaturity > high for sample in labelled], bool)
    enrich, dont = int(labels.sum()), int((~labels).sum())
    if min(enrich, dont) < FEWEST_SECTIONS:
        raise AnalysisError(_too_few(samples, enrich, dont))
    values = np.array([sample.variables for sample in labelled])
    for name, spread in zip(VARIABLES, np.ptp(values, axis=0), strict=True):
        if not spread:
            raise AnalysisError(
                f"“{name}” is the same in every labelled section, so it cannot be weighed. "
                "Give more books, on subjects whose articles the wiki has and links."
            )
    means, deviations = values.mean(axis=0), values.std(axis=0)
    scaled = (values - means) / (2 * deviations)
    weights = _weights(scaled, labels)
    random = np.random.default_rng(0)
    subsets = (_most(labels, random) for _ in range(REFITS))
    refits = np.array([_weights(scaled[rows], labels[rows]) for rows in subsets])
    stability = [
        Stability(
            name, weight, refitted.mean(), refitted.var(), bool((refitted * weight > 0).all())
        )
        for name, weight, refitted in zip((*VARIABLES, "Intercept"), weights, refits.T, strict=True)
    ]
    variables = map(Variable, weights, means.tolist(), deviations.tolist())
    return Fit(PaperModel(weights[-1], *variables), enrich, dont, stability)


def _weights(scaled: Floats, labels: NDArray[np.bool_]) -> list[float]:
    model = fit_logistic(dict(zip(VARIABLES, scaled.T, strict=True)), labels, ENRICHMENT_LOOSENESS)
    return [*model.weights.values(), model.intercept]


def _most(labels: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
    groups = (np.flatnonzero(labels), np.flatnonzero(~labels))
    kept = (random.permutation(rows)[: int(len(rows) * (1 - LEFT_OUT))] for rows in groups)
    return np.concatenate(list(kept))


def _too_few(samples: Sequence[Sample], enrich: int, dont: int) -> str:
    if not samples:
        return (
            "No section is like an article that was edited in that period. "
            "Give books on subjects that the wiki covers, or another --since and --until."
        )
    low, high = np.quantile([sample.immaturity for sample in samples], [1 / 3, 2 / 3])
    remedy = "Give more books"
    if len(samples) >= 3 * FEWEST_SECTIONS and low < high:
        remedy += f", or try --low {low:.3g} --high {high:.3g}, which label a third each"
    return (
        f"Of {len(samples)} sections, {enrich} are above --high and {dont} below --low, "
        f"and a fit needs {FEWEST_SECTIONS} of each. {remedy}."
    )
