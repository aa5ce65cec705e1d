"""How likely each student is to know each concept.

A Rasch model, fitted to the whole class's answers, gives the starting point, and what the student
has shown of a concept's neighbours shifts its log-odds. A right answer counts as far as it is
unlikely to have been a guess. From there, `forecast` predicts the student's next answer, and
`standing` says what paths take them to know.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import expit, logit

from analysis.course.term_marks import difficulty_for
from analysis.findings import Findings
from analysis.learning import KNOWN

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

READ = 0.85  # the least probability for a concept that was read, or covered in class
DOUBTED = 0.4  # for one that has faded, or was met too briefly to skip a section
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

ABILITY_STEPS = 12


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
    guess: Floats  # the chance of a right answer from one who does not know

    @classmethod
    def of(cls, rows: Iterable[tuple[int, int, int, int]], guess: ArrayLike = 0.0) -> "Evidence":
        student, concept, sign, fresh = np.array(list(rows), dtype=np.int64).reshape(-1, 4).T
        return cls(student, concept, sign, fresh, np.full(len(sign), guess, dtype=float))

    def where(self, chosen: NDArray[np.bool_] | Indices) -> "Evidence":
        columns = self.student, self.concept, self.sign, self.fresh
        student, concept, sign, fresh = (column[chosen] for column in columns)
        return Evidence(student, concept, sign, fresh, self.guess[chosen])


@dataclass(frozen=True, slots=True)
class Domain:
    """The concepts of a course, as they stand before anyone has answered."""

    index: dict[str, int]
    difficulty: Floats  # in logits
    covered: NDArray[np.bool_]  # the instructor taught or assumes it
    needs: sparse.csr_array  # [concept, prerequisite], up to two hops away


@dataclass(frozen=True, slots=True)
class Rasch:
    """Knowing an answer has log-odds `ability - difficulty`."""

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


def forecast(domain: Domain, difficulty: Floats, evidence: Evidence, students: int) -> Floats:
    """The chance that each student (rows) knows the next answer on each concept (columns)."""
    concepts = len(domain.index)
    answers, weight = _weighted_answers(evidence, concepts)
    ability = _ability(answers, weight, difficulty, students)
    fresh = answers.where(answers.fresh == 1)
    surprise = _surprise(fresh, expit(ability[fresh.student] - difficulty[fresh.concept]))
    form = FORM * _fading_sum(fresh.student, surprise, students)
    logits: Floats = (ability + form)[:, None] - difficulty

    cells, cell = _cells(evidence, concepts)
    latest = evidence.where(_latest(cell, np.ones(len(cell), dtype=bool), len(cells)))
    logits += _spread(domain, latest, expit(logits.flat[cells]), students)
    logits[:, domain.covered] = np.maximum(logits[:, domain.covered], logit(READ))
    logits.flat[cells] = _own_logits(evidence, cell, logits.flat[cells])
    return expit(logits)


def standing(domain: Domain, difficulty: Floats, evidence: Evidence, students: int) -> Floats:
    """The probability that paths go by, for every student (rows) and concept (columns).

    It keeps two promises that a forecast cannot. Who is right on a concept is spared its reading,
    and who misses is offered it. And a miss raises no probability, nor a right answer lowers one:
    so it leaves out the sitting's form and what a miss teaches, and counts each concept once.
    """
    concepts, prior = len(domain.index), expit(-difficulty)
    answers = evidence.where(evidence.sign <= Sign.RIGHT)
    answers = _decisive(answers, -answers.guess, concepts)
    ability = _ability(answers, np.ones(len(answers.sign)), difficulty, students)
    own = _decisive(evidence, _surprise(evidence, prior[evidence.concept]), concepts)
    before = prior[own.concept]
    probability = expit(ability[:, None] - difficulty + _spread(domain, own, before, students))
    probability[:, domain.covered] = np.maximum(probability[:, domain.covered], READ)

    cells = own.student, own.concept
    shown = np.clip(before + _surprise(own, before), KNOWN, SAID_KNOWN)
    probability[cells] = np.where(
        _is_failure(own),
        np.minimum(probability[cells], SAID_UNSURE),
        np.maximum(probability[cells], shown),
    )
    return probability


def _is_failure(evidence: Evidence) -> NDArray[np.bool_]:
    return np.isin(evidence.sign, (Sign.WRONG, Sign.SAID_UNSURE))


def _surprise(evidence: Evidence, before: Floats) -> Floats:
    """How far each piece of evidence moves the chance that its concept was known."""
    after = (  # in the order of `Sign`
        np.zeros_like(before),
        before / (before + (1 - before) * evidence.guess),
        np.maximum(before, READ),
        np.maximum(before, SAID_KNOWN),
        np.minimum(before, SAID_UNSURE),
    )
    surprise: Floats = np.choose(evidence.sign, after) - before
    return surprise


def _decisive(evidence: Evidence, strength: Floats, concepts: int) -> Evidence:
    """For each student and concept: the strongest success since the last failure, or else that."""
    cells, cell = _cells(evidence, concepts)
    failed = _is_failure(evidence)
    since = np.arange(len(cell)) >= _latest(cell, failed, len(cells))[cell]
    order = np.lexsort((strength, ~failed))
    return evidence.where(order[_latest(cell[order], since[order], len(cells))])


def _weighted_answers(evidence: Evidence, concepts: int) -> tuple[Evidence, Floats]:
    """The answers alone. Repeats on one concept are not independent, so they count for less."""
    answers = evidence.where(evidence.sign <= Sign.RIGHT)
    _, cell = _cells(answers, concepts)
    return answers, 1 / np.sqrt(np.bincount(cell)[cell])


def _slopes(
    answers: Evidence, weight: Floats, ability: Floats, difficulty: Floats
) -> tuple[Floats, Floats]:
    known = expit(ability[answers.student] - difficulty[answers.concept])
    return weight * _surprise(answers, known), weight * known * (1 - known)


def _ability(answers: Evidence, weight: Floats, difficulty: Floats, students: int) -> Floats:
    ability = np.zeros(students)
    for _ in range(ABILITY_STEPS if len(weight) else 0):
        ability += _ability_step(answers, weight, ability, difficulty)
    return ability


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


def _latest(cell: Indices, counted: NDArray[np.bool_], cells: int) -> Indices:
    """For each cell, the position of its last piece of evidence among those counted, or -1."""
    latest = np.full(cells, -1)
    np.maximum.at(latest, cell[counted], np.flatnonzero(counted))
    return latest


def _cells(evidence: Evidence, concepts: int) -> tuple[Indices, Indices]:
    """The flat places of the (student, concept) pairs with evidence, and each piece's pair."""
    return np.unique(evidence.student * concepts + evidence.concept, return_inverse=True)


def _own_logits(evidence: Evidence, cell: Indices, logits: Floats) -> Floats:
    """For each cell, start from the latest statement, then add the answers given since."""
    statement = _latest(cell, evidence.sign > Sign.RIGHT, len(logits))
    stated, start = statement >= 0, expit(logits)
    start[stated] += _surprise(evidence.where(statement[stated]), start[stated])
    since = np.arange(len(cell)) > statement[cell]
    surprise = _surprise(evidence.where(since), start[cell[since]])
    shift = ~stated * PRACTICE + OWN * _fading_sum(cell[since], surprise, len(logits))
    own: Floats = logit(start) + shift
    return own


def _spread(domain: Domain, evidence: Evidence, before: Floats, students: int) -> Floats:
    """The shift that evidence, one piece to a student and concept, gives to its neighbours."""
    surprise = np.zeros((students, len(domain.index)))
    surprise[evidence.student, evidence.concept] = _surprise(evidence, before)
    better, worse = np.maximum(surprise, 0), np.minimum(surprise, 0)
    spread = SUCCESS_TO_PREREQUISITES * (better @ domain.needs)
    spread += (domain.needs @ (SUCCESS_TO_DEPENDENTS * better + FAILURE_TO_DEPENDENTS * worse).T).T
    # Neighbours tend to repeat one another, so many of them say little more than a few.
    shift: Floats = MOST_SPREAD * np.tanh(spread / MOST_SPREAD)
    return shift
