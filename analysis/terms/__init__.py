"""How hard a term is for a readership, from 1 (plain) to 5 (unintelligible).

After Senda, Sinohara and Okumura (2006). This module is cheap to import; rating a term is not.
"""

from dataclasses import dataclass

READERSHIPS = {
    "second-language": "Readers of English as a second language",
    "general": "General readers",
    "well-read": "Well-read adults",
}
DEFAULT_READERSHIP = "general"
HARD = 2.5  # the paper's checker warns above this


@dataclass(frozen=True, slots=True)
class Readership:
    """A regression from `analysis.terms.rating.predictors` to one group's ratings."""

    name: str
    title: str
    weights: tuple[float, ...]
    intercept: float


@dataclass(frozen=True, slots=True)
class HardTerm:
    term: str
    difficulty: float
    count: int
    section: str  # of its first use
