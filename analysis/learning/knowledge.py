"""How likely each student is to know each concept.

A Rasch model, fitted to the whole class's answers, gives the starting point. The student's own
answers on a concept, and what they have shown of its neighbours, shift its log-odds. What the
student says of a concept overrules all that came before.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from analysis.course.term_marks import difficulty_for
from analysis.findings import Findings

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

KNOWN = 0.8  # from this probability up, a concept is left out of plans
READ = 0.85  # the least probability for a concept that was read, or covered in class
FAILED = 0.4  # the highest after a failed check
SAID_KNOWN = 0.97
SAID_UNSURE = 0.15

# Chosen on the training parts of the two sets in benchmarks/knowledge.py. Shifts are in logits,
# for each unit of surprise: an outcome less its expected value.
ABILITY_VARIANCE = 0.8
DIFFICULTY_VARIANCE = 1.0
FORM = 0.7  # of the latest answers in this sitting, on any concept
OWN = 0.4  # of the latest answers on the concept itself
FADE = 0.5  # how much an answer counts beside the one after it
PRACTICE = 0.5  # a question teaches: it ends by showing the answer
SUCCESS_TO_PREREQUISITES = 0.6
SUCCESS_TO_DEPENDENTS = 0.35
FAILURE_TO_DEPENDENTS = 0.15  # a failure says nothing of the prerequisites
MOST_SPREAD = 2.0
SECOND_HOP = 0.5


class Sign(IntEnum):
    """A kind of evidence about one student and one concept."""

    WRONG = 0
    RIGHT = 1
    READ = 2
    SAID_KNOWN = 3
    SAID_UNSURE = 4


@dataclass(frozen=True, slots=True)
class Evidence:
    """Parallel arrays, oldest first. Students and concepts are numbered from 0."""

    student: Indices
    concept: Indices
    sign: Indices
    fresh: Indices  # 1 for an answer in the present sitting, else 0

    @classmethod
    def of(cls, rows: Iterable[tuple[int, int, int, int]]) -> "Evidence":
        return cls(*np.array(list(rows), dtype=np.int64).reshape(-1, 4).T)

    def where(self, chosen: NDArray[np.bool_] | Indices) -> "Evidence":
        return Evidence(
            self.student[chosen], self.concept[chosen], self.sign[chosen], self.fresh[chosen]
        )


@dataclass(frozen=True, slots=True)
class Domain:
    """The concepts of a course, as they stand before anyone has answered."""

    index: dict[str, int]
    difficulty: Floats  # in logits
    covered: NDArray[np.bool_]  # the instructor taught or assumes it
    needs: sparse.csr_array  # [concept, prerequisite], up to two hops away


@dataclass(frozen=True, slots=True)
class Rasch:
    """A right answer has log-odds `ability - difficulty`."""

    ability: Floats
    difficulty: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Beliefs(Mapping[str, float]):
    """One student's probabilities by concept, in far less memory than a dict would take."""

    index: Mapping[str, int]
    probability: NDArray[np.float32]

    def __getitem__(self, concept: str) -> float:
        return self.probability.item(self.index[concept])

    def __iter__(self) -> Iterator[str]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.index)


def make_domain(
    difficulty: Mapping[str, float],
    prerequisites: Iterable[tuple[str, str, float]] = (),
    covered: Collection[str] = (),
) -> Domain:
    """`prerequisites` holds (concept, what it needs, probability)."""
    index = {concept: number for number, concept in enumerate(difficulty)}
    edges = np.array([(index[a], index[b], p) for a, b, p in prerequisites]).reshape(-1, 3)
    ends = edges[:, 0].astype(np.int64), edges[:, 1].astype(np.int64)
    direct = sparse.csr_array((edges[:, 2], ends), shape=(len(index), len(index)))
    return Domain(
        index,
        np.array(list(difficulty.values()), dtype=float),
        np.array([concept in covered for concept in index], dtype=bool),
        sparse.csr_array(direct.maximum((direct @ direct).minimum(1) * SECOND_HOP)),
    )


def domain_of(findings: Findings, readership: str, covered: Collection[str] = ()) -> Domain:
    """An everyday term starts at 45%, the hardest at 15%: none is known without evidence."""
    return make_domain(
        {
            concept.id: 0.2 + 0.38 * (difficulty_for(concept, readership) - 1)
            for concept in findings.concepts.values()
        },
        ((edge.concept, edge.needs, edge.probability) for edge in findings.prerequisites),
        covered,
    )


def fit_rasch(domain: Domain, evidence: Evidence, students: int) -> Rasch:
    """The most probable abilities and difficulties, given a class's answers."""
    answers, weight = _weighted_answers(evidence, len(domain.index))
    ability, difficulty = np.zeros(students), domain.difficulty.copy()
    for _ in range(20):
        ability += _ability_step(answers, weight, ability, difficulty)
        slope, curve = _slopes(answers, weight, ability, difficulty)
        drift = (difficulty - domain.difficulty) / DIFFICULTY_VARIANCE
        pull = np.bincount(answers.concept, slope, len(difficulty)) + drift
        stiffness = np.bincount(answers.concept, curve, len(difficulty))
        difficulty -= np.clip(pull / (stiffness + 1 / DIFFICULTY_VARIANCE), -1, 1)
    return Rasch(ability, difficulty)


def estimate(domain: Domain, difficulty: Floats, evidence: Evidence, students: int) -> Floats:
    """The probability for every student (rows) and concept (columns)."""
    shape = students, len(domain.index)
    answers, weight = _weighted_answers(evidence, shape[1])
    ability = np.zeros(students)
    for _ in range(5 if len(weight) else 0):
        ability += _ability_step(answers, weight, ability, difficulty)
    fresh = answers.where(answers.fresh == 1)
    surprise = fresh.sign - expit(ability[fresh.student] - difficulty[fresh.concept])
    form = FORM * _fading_sum(fresh.student, surprise, students)
    logits: Floats = (ability + form)[:, None] - difficulty

    logits += _spread(domain, evidence, logits)
    logits[:, domain.covered] = np.maximum(logits[:, domain.covered], logit(READ))
    cells, own = _own_logits(evidence, logits)
    logits.flat[cells] = own
    return expit(logits)


def honour_checks(probability: Floats, evidence: Evidence) -> Floats:
    """Let an answer decide, where it is the latest evidence on its concept.

    This is a promise, not a prediction: who passes a quick check is spared the reading, and who
    fails it is offered the reading.
    """
    cells, sign = _latest_signs(evidence, probability.shape[1])
    decided = probability.copy()
    least = np.where(sign == Sign.RIGHT, KNOWN, 0.0)
    most = np.where(sign == Sign.WRONG, FAILED, 1.0)
    decided.flat[cells] = np.clip(probability.flat[cells], least, most)
    return decided


def _weighted_answers(evidence: Evidence, concepts: int) -> tuple[Evidence, Floats]:
    """The answers alone. Repeats on one concept are not independent, so they count for less."""
    answers = evidence.where(evidence.sign <= Sign.RIGHT)
    _, cell = _cells(answers, concepts)
    return answers, 1 / np.sqrt(np.bincount(cell)[cell])


def _slopes(
    answers: Evidence, weight: Floats, ability: Floats, difficulty: Floats
) -> tuple[Floats, Floats]:
    expected = expit(ability[answers.student] - difficulty[answers.concept])
    return weight * (answers.sign - expected), weight * expected * (1 - expected)


def _ability_step(answers: Evidence, weight: Floats, ability: Floats, difficulty: Floats) -> Floats:
    """One step of Newton's method, kept short so that it cannot overshoot."""
    slope, curve = _slopes(answers, weight, ability, difficulty)
    pull = np.bincount(answers.student, slope, len(ability)) - ability / ABILITY_VARIANCE
    stiffness = np.bincount(answers.student, curve, len(ability)) + 1 / ABILITY_VARIANCE
    return np.clip(pull / stiffness, -1, 1)


def _fading_sum(group: Indices, values: Floats, groups: int) -> Floats:
    """Sum each group's values, with the last in full and each earlier one faded further."""
    order = np.argsort(group, kind="stable")
    last = np.cumsum(np.bincount(group, minlength=groups)) - 1
    age = last[group[order]] - np.arange(len(group))
    return np.bincount(group[order], values[order] * FADE**age, groups).astype(np.float64)


def _stated(sign: Indices, logits: Floats) -> Floats:
    """The log-odds after a sign that is not an answer. Any other sign leaves them as they are."""
    return np.select(
        [sign == Sign.READ, sign == Sign.SAID_KNOWN, sign == Sign.SAID_UNSURE],
        [np.maximum(logits, logit(READ)), logit(SAID_KNOWN), logit(SAID_UNSURE)],
        logits,
    )


def _latest(cell: Indices, counted: NDArray[np.bool_], cells: int) -> Indices:
    """For each cell, the position of its last piece of evidence among those counted, or -1."""
    latest = np.full(cells, -1)
    np.maximum.at(latest, cell[counted], np.flatnonzero(counted))
    return latest


def _cells(evidence: Evidence, concepts: int) -> tuple[Indices, Indices]:
    """The flat places of the (student, concept) pairs with evidence, and each piece's pair."""
    return np.unique(evidence.student * concepts + evidence.concept, return_inverse=True)


def _latest_signs(evidence: Evidence, concepts: int) -> tuple[Indices, Indices]:
    cells, cell = _cells(evidence, concepts)
    return cells, evidence.sign[_latest(cell, np.ones(len(cell), dtype=bool), len(cells))]


def _own_logits(evidence: Evidence, logits: Floats) -> tuple[Indices, Floats]:
    """Start from the latest statement about a concept, then add the answers given since."""
    cells, cell = _cells(evidence, logits.shape[1])
    statement = _latest(cell, evidence.sign > Sign.RIGHT, len(cells))
    start = _stated(np.where(statement < 0, -1, evidence.sign[statement]), logits.flat[cells])
    since = np.arange(len(cell)) > statement[cell]
    surprise = evidence.sign[since] - expit(start[cell[since]])
    practised = (statement < 0) * PRACTICE
    return cells, start + practised + OWN * _fading_sum(cell[since], surprise, len(cells))


def _spread(domain: Domain, evidence: Evidence, logits: Floats) -> Floats:
    """The shift that each student's latest evidence on a concept gives to its neighbours."""
    cells, sign = _latest_signs(evidence, logits.shape[1])
    before = logits.flat[cells]
    surprise = np.where(sign <= Sign.RIGHT, sign, expit(_stated(sign, before))) - expit(before)
    better, worse = np.zeros_like(logits), np.zeros_like(logits)
    better.flat[cells], worse.flat[cells] = np.maximum(surprise, 0), np.minimum(surprise, 0)
    spread = SUCCESS_TO_PREREQUISITES * (better @ domain.needs)
    spread += (domain.needs @ (SUCCESS_TO_DEPENDENTS * better + FAILURE_TO_DEPENDENTS * worse).T).T
    # Neighbours tend to repeat one another, so many of them say little more than a few.
    shift: Floats = MOST_SPREAD * np.tanh(spread / MOST_SPREAD)
    return shift
