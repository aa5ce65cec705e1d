"""The length, coverage and speed of plans for every goal: python -m benchmarks.plans [BOOK...]

With --sample SEED it prints 30 random steps instead, to be judged.
"""

import argparse
import random
import time
from statistics import mean, median

import numpy as np

from analysis.learning.knowledge import Evidence, domain_of, estimate
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import StepKind, make_plan
from analysis.learning.plans.solver import choose
from analysis.pipeline import analyze
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.read import read_book
from scoring.answers import book_path

BOOKS = [
    "openstax-college-physics-2e-converted",
    "openstax-microeconomics-3e-converted",
    "think-python-2e",
]


def analysed(name):
    book = read_book(book_path(name))
    return book, analyze(book)


def newcomer(course, read=()):
    """What the web reader believes of a student who has read just these sections."""
    domain = domain_of(course.findings, DEFAULT_READERSHIP, course.knowing(read).concepts)
    probability = estimate(domain, domain.difficulty, Evidence.of([]), 1)[0]
    return Knowledge(dict(zip(domain.index, probability.tolist(), strict=True)), frozenset(read))


def ancestors_minutes(course, needs):
    """Through sure needs alone, as plans are, which makes this the harder baseline."""
    seen, waiting = set(), list(needs)
    while waiting:
        need = waiting.pop()
        if need.sure and need.section not in seen:
            seen.add(need.section)
            waiting += course.needs[need.section]
    return sum(max(1, round(course.findings.sections[section].minutes)) for section in seen)


def share_of_all_weight(plan, needs):
    """Coverage again, but counting the doubtful needs too, which a plan offers only as extras."""
    steps = {step.section: step for step in plan.preparation}

    def met(need):
        step = steps.get(need.section)
        if step is None:
            return 0
        whole = step.kind is StepKind.SECTION
        return 1 if whole else need.by_definition * (need.concept in step.concepts)

    return np.average([met(need) for need in needs], weights=[need.weight for need in needs])


def report(title, course, goals):
    """`goals` holds each goal's needs and the arguments that name it."""
    knowledge, plans, seconds = newcomer(course), [], []
    for _, goal in goals:
        choose.cache_clear()
        start = time.perf_counter()
        plans.append(make_plan(course, knowledge, **goal))
        seconds.append(time.perf_counter() - start)
    needs = [needs for needs, _ in goals]
    everything = mean(ancestors_minutes(course, some) for some in needs)
    minutes = mean(plan.minutes for plan in plans)
    steps = median(len(plan.preparation) for plan in plans)
    of_sure = np.average(
        [plan.coverage for plan in plans],
        weights=[sum(need.weight for need in some if need.sure) for some in needs],
    )
    of_all = np.average(
        [*map(share_of_all_weight, plans, needs)],
        weights=[sum(need.weight for need in some) for some in needs],
    )
    print(
        f"  {len(goals)} {title}: {minutes:.0f} min against {everything:.0f} for all ancestors "
        f"({minutes / everything:.0%}), median {steps:g} steps\n"
        f"    covers {of_sure:.1%} of the sure weight and {of_all:.1%} of all weight, "
        f"p95 {1000 * np.percentile(seconds, 95):.1f} ms"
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


def print_sample(courses, seed):
    """Ten steps a book, drawn from all those planned for a student who has read nothing."""
    draw = random.Random(seed)
    for course in courses:
        knowledge, sections = newcomer(course), course.findings.sections
        steps = [
            (goal, step)
            for goal in sections
            for step in make_plan(course, knowledge, sections=[goal]).preparation
        ]
        for goal, step in draw.sample(steps, 10):
            titles = sections[goal].title, sections[step.section].title
            print(*titles, step.kind, f"{step.minutes:g}", step.reason, sep="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="*", default=BOOKS)
    parser.add_argument("--sample", type=int)
    options = parser.parse_args()
    if options.sample is not None:
        print_sample((map_course(analysed(name)[1]) for name in options.books), options.sample)
        return
    for name in options.books:
        book, findings = analysed(name)
        course = map_course(findings)
        print(book.title)
        sections = [(needs, {"sections": [s]}) for s, needs in course.needs.items() if needs]
        concepts = [(course.needs_of_concept(c), {"concepts": [c]}) for c in findings.concepts]
        report("sections", course, sections)
        report("concepts", course, [goal for goal in concepts if goal[0]])
        report_diligent_student(book, course)


if __name__ == "__main__":
    main()
