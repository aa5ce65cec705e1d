"""Which way a student's answers move their path."""

from collections import Counter

import numpy as np

from analysis.learning.knowledge import Beliefs, Evidence, Sign, domain_of, standing
from analysis.learning.plans.course_map import CourseMap, Knowledge
from analysis.learning.plans.planner import make_plan
from analysis.terms import DEFAULT_READERSHIP

ANSWERS = 14  # from each student
GUESSES = (0, 0.25, 0.5, 1)


def path_moves(course: CourseMap, goal: str, *, thorough: bool, students: int) -> Counter[str]:
    """Of seeded answers on a goal's concepts and its path's: how many move the path's minutes the
    "right" way, the "wrong" way, or "neither"."""
    domain, random = domain_of(course.findings, DEFAULT_READERSHIP), np.random.default_rng(0)
    steps = make_plan(course, Knowledge(), sections=[goal], thorough=thorough).preparation
    asked = sorted({*course.teaches[goal], *(key for step in steps for key in step.concepts)})

    def minutes(evidence: Evidence) -> float:
        probability = standing(domain, domain.difficulty, evidence, 1)[0].astype(np.float32)
        knowledge = Knowledge(Beliefs(domain.index, probability))
        return make_plan(course, knowledge, sections=[goal], thorough=thorough).minutes

    moves: Counter[str] = Counter()
    for _ in range(students if asked else 0):
        rows = [
            (0, domain.index[key], random.random() < 0.5, 1)
            for key in random.choice(asked, ANSWERS)
        ]
        answers = Evidence.of(rows, random.choice(GUESSES, ANSWERS))
        lengths = [minutes(answers.where(np.arange(count))) for count in range(ANSWERS + 1)]
        gains = np.diff(lengths) * np.where(answers.sign == Sign.RIGHT, -1, 1)
        moves.update("right" if gain > 0 else "wrong" if gain < 0 else "neither" for gain in gains)
    return moves
