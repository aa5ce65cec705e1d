"""Where a class is in trouble: which concepts, which sections, and which students."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from analysis.learning.knowledge import Evidence, Floats, Indices, Rasch, Sign

LEAST_STUCK = 2  # students, before a concept is the class's trouble and not one person's
LEAST_SHARE_STUCK = 0.3
LEAST_ANSWERS = 5  # before anything is said of a student
BEHIND = 0.7  # logits below the median student
LEAST_SECTION_ANSWERS = 10
LEAST_SHORTFALL = 0.1
DEVIATIONS = 2.0


@dataclass(frozen=True, slots=True)
class WeakConcept:
    concept: int
    stuck: int  # students whose latest word on it is a wrong answer or "not sure"
    heard: int  # students who answered on it, or said whether they know it


@dataclass(frozen=True, slots=True)
class Shortfall:
    """A section whose checks go worse than those students' answers elsewhere predict."""

    section: int
    answers: int
    right: float  # shares of the answers
    expected: float


def latest_words(evidence: Evidence) -> Evidence:
    """Each student's last answer or statement on each concept. Reading alone shows nothing."""
    told = evidence.where(evidence.sign != Sign.READ)
    cells = told.student * (told.concept.max(initial=0) + 1) + told.concept
    _, from_the_end = np.unique(cells[::-1], return_index=True)
    return told.where(np.sort(len(cells) - 1 - from_the_end))


def is_stuck(words: Evidence) -> Indices:
    return np.flatnonzero((words.sign == Sign.WRONG) | (words.sign == Sign.SAID_UNSURE))


def weakest_concepts(words: Evidence) -> list[WeakConcept]:
    """Ranked by the lower end of a Wilson interval, so that 18 of 24 comes before 2 of 2."""
    heard = np.bincount(words.concept)
    stuck = np.bincount(words.concept[is_stuck(words)], minlength=len(heard))
    weak = np.flatnonzero((stuck >= LEAST_STUCK) & (stuck >= LEAST_SHARE_STUCK * heard))
    count, total = stuck[weak], heard[weak]
    lower = (count + 2 - 2 * np.sqrt(count * (total - count) / total + 1)) / (total + 4)
    # Some miss every check, so a concept must go surely worse than the usual one.
    usual = min(stuck.sum() / max(heard.sum(), 1), LEAST_SHARE_STUCK)
    ranked = weak[np.argsort(-lower, kind="stable")][: np.count_nonzero(lower >= usual)]
    return [WeakConcept(int(c), int(stuck[c]), int(heard[c])) for c in ranked]


def answers_in(evidence: Evidence) -> Evidence:
    return evidence.where(evidence.sign <= Sign.RIGHT)


def students_behind(answers: Evidence, ability: Floats) -> set[int]:
    """Those who miss at least half of their checks, and are well below their classmates."""
    count = np.bincount(answers.student, minlength=len(ability))
    right = np.bincount(answers.student, answers.sign, len(ability))
    judged = count >= LEAST_ANSWERS
    if not judged.any():
        return set()
    low = ability <= np.median(ability[judged]) - BEHIND
    return set(np.flatnonzero(judged & low & (2 * right <= count)).tolist())


def typical_difficulty(answers: Evidence, rasch: Rasch) -> float:
    return float(np.median(rasch.difficulty[answers.concept])) if len(answers.concept) else 0.0


def shortfalls(
    answers: Evidence, ability: Floats, difficulty: float, home: Sequence[int]
) -> list[Shortfall]:
    """The most surprising first. `home` gives each concept's section."""
    section = np.asarray(home, dtype=np.int64)[answers.concept]
    chance = expit(ability[answers.student] - difficulty)
    count, right = np.bincount(section), np.bincount(section, answers.sign)
    expected, variance = np.bincount(section, chance), np.bincount(section, chance * (1 - chance))
    surprise = (expected - right) / np.sqrt(np.maximum(variance, 1e-9))
    clear = (count >= LEAST_SECTION_ANSWERS) & (expected - right >= LEAST_SHORTFALL * count)
    found = np.flatnonzero(clear & (surprise >= DEVIATIONS))
    return [
        Shortfall(int(s), int(count[s]), float(right[s] / count[s]), float(expected[s] / count[s]))
        for s in found[np.argsort(-surprise[found], kind="stable")]
    ]
