"""How a class's own trouble corrects the estimate of how hard a section is.

A section's *trouble* is counted beside what is *usual*: the trouble that as many readers have
elsewhere in the course. The usual trouble scores 50 and twice as much 80, which is about where a
badge begins. The more signs there are, the more that score counts beside the prediction.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from analysis.findings import Hardness, Label

LEAST_READERS = 5  # before anything is observed, so that no figure is one person's
LEAST_TROUBLED = 3  # students, before a score rises
PREDICTION_WEIGHT = 6  # as many signs of trouble as the prediction is worth
LEAST_MOVE = 5  # points, before a label changes
USUAL_WEIGHT = 30  # readers' worth of belief in the rates below, until the class has its own
HARD, EASY = 80, 50  # the bounds of the labels, in a book that has no section with that label


class Signal(StrEnum):
    FLAG = "flag"
    CHECK = "check"
    DOUBT = "doubt"


USUAL_RATES = {Signal.FLAG: 0.03, Signal.CHECK: 0.3, Signal.DOUBT: 0.3}

# By signal and student: the share, from 0 to 1, of what they did there that showed trouble.
Responses = Mapping[Signal, Mapping[int, float]]


@dataclass(frozen=True, slots=True)
class Observation:
    readers: int
    troubled: int  # those of them who showed any trouble
    trouble: float
    usual: float

    @property
    def score(self) -> float:
        return 100 * self.trouble**2 / (self.trouble**2 + self.usual**2)


def observe(responses: Mapping[str, Responses]) -> dict[str, Observation]:
    """For each section that enough of the class has met. A student counts once for each signal."""
    totals = {
        signal: [share for given in responses.values() for share in given.get(signal, {}).values()]
        for signal in Signal
    }
    sums = {signal: (sum(shares), len(shares)) for signal, shares in totals.items()}
    observed = {key: _observation(given, sums) for key, given in responses.items()}
    return {
        key: seen
        for key, seen in observed.items()
        if seen.readers >= LEAST_READERS and seen.trouble + seen.usual
    }


def _observation(given: Responses, sums: Mapping[Signal, tuple[float, int]]) -> Observation:
    readers = {student for shares in given.values() for student in shares}
    troubled = {student for shares in given.values() for student in shares if shares[student]}
    trouble = usual = 0.0
    for signal, shares in given.items():
        here, (everywhere, chances) = sum(shares.values()), sums[signal]
        believed = USUAL_WEIGHT * USUAL_RATES[signal]
        rate = (everywhere - here + believed) / (chances - len(shares) + USUAL_WEIGHT)
        expected = rate * len(shares)
        trouble += here
        # In a class that never flags, no flags means nothing.
        usual += min(expected, everywhere) if signal is Signal.FLAG else expected
    return Observation(len(readers), len(troubled), trouble, usual)


def corrected_score(predicted: float, seen: Observation) -> float:
    evidence = seen.trouble + seen.usual
    score = (PREDICTION_WEIGHT * predicted + evidence * seen.score) / (PREDICTION_WEIGHT + evidence)
    return score if seen.troubled >= LEAST_TROUBLED else min(score, predicted)


def corrected_label(predicted: Hardness, score: float, book: Collection[Hardness]) -> Label:
    """By the bounds that the rest of the book was labelled with."""
    if abs(score - predicted.score) < LEAST_MOVE:
        return predicted.label
    hard = min((each.score for each in book if each.label is Label.ENRICH), default=HARD)
    easy = max((each.score for each in book if each.label is Label.DONT), default=EASY)
    label = Label.ENRICH if score >= hard else Label.DONT if score <= easy else Label.EXAMINE
    # A section may score above the bound without a badge, and a fall must not give it one.
    further = max if score > predicted.score else min
    return further(label, predicted.label, key=[Label.DONT, Label.EXAMINE, Label.ENRICH].index)
