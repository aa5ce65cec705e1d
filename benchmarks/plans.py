"""The length and speed of plans for every goal: python -m benchmarks.plans [BOOK...]"""

import argparse
import time
from collections import Counter
from statistics import median

import numpy as np

from analysis.learning.knowledge import Evidence, domain_of, standing
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import make_plan
from analysis.learning.plans.solver import choose
from analysis.pipeline import analyze
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.read import read_book
from scoring.answers import book_path
from scoring.path_moves import path_moves

BOOKS = [
    "openstax-college-physics-2e-converted",
    "openstax-microeconomics-3e-converted",
    "think-python-2e",
]
WATCHED = {BOOKS[0]: ("3.4", "23.12"), BOOKS[1]: ("2.2",)}


def analysed(name):
    book = read_book(book_path(name))
    return book, analyze(book)


def newcomer(course, read=()):
    """What the web reader believes of a student who has read just these sections."""
    domain = domain_of(course.findings, DEFAULT_READERSHIP, course.knowing(read).concepts)
    probability = standing(domain, domain.difficulty, Evidence.of([]), 1)[0]
    return Knowledge(dict(zip(domain.index, probability.tolist(), strict=True)), frozenset(read))


def report(title, course, goals, **options):
    """`goals` holds the arguments that name each goal."""
    knowledge, plans, seconds = Knowledge(), [], []
    for goal in goals:
        choose.cache_clear()
        start = time.process_time()
        plans.append(make_plan(course, knowledge, **goal, **options))
        seconds.append(time.process_time() - start)
    steps = median(len(plan.preparation) for plan in plans)
    minutes = [plan.minutes for plan in plans]
    print(
        f"  {len(goals)} {title}: median {steps:g} steps, "
        f"{median(minutes):.1f} min, 90th percentile {np.percentile(minutes, 90):.1f} min, "
        f"{minutes.count(0) / len(goals):.0%} empty; p95 {1000 * np.percentile(seconds, 95):.1f} ms"
    )


def report_diligent_student(book, course):
    chapters = {}
    for section in book.sections:
        chapters[section.id] = chapters.get(section.parent, section.id)
    plans, read = [], []
    for chapter in dict.fromkeys(chapters.values()):
        sections = [section for section in chapters if chapters[section] == chapter]
        knowledge = newcomer(course, read)
        plans += [make_plan(course, knowledge, sections=[s]) for s in sections if course.needs[s]]
        read += sections
    print(
        f"  earlier chapters read: median {median(len(plan.preparation) for plan in plans)} steps, "
        f"{median(plan.minutes for plan in plans)} min"
    )


def report_moves(book, course, watched):
    """For one student on every fifth section, and twelve on each that is `watched`."""
    goals = dict.fromkeys([key for key, needs in course.needs.items() if needs][::5], 1)
    goals |= {s.id: 12 for s in book.sections if s.number in watched}
    for thorough in (False, True):
        moves = Counter()
        for goal, students in goals.items():
            moves += path_moves(course, goal, thorough=thorough, students=students)
        print(
            f"  of {moves.total():,} answers, {moves['right']} move a {'thorough ' * thorough}path "
            f"the right way and {moves['wrong']} the wrong way"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="*", default=BOOKS)
    for name in parser.parse_args().books:
        book, findings = analysed(name)
        course = map_course(findings)
        print(book.title)
        sections = [{"sections": [key]} for key, needs in course.needs.items() if needs]
        report("sections", course, sections)
        report("sections in 3 minutes", course, sections, budget=3)
        report("sections, thoroughly", course, sections, thorough=True)
        report("concepts", course, [{"concepts": [key]} for key in findings.concepts])
        report_diligent_student(book, course)
        report_moves(book, course, WATCHED.get(name, ()))


if __name__ == "__main__":
    main()
