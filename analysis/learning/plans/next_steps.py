"""Looking forward: what a reader is ready for, and what a section or concept is needed for."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from analysis.learning.plans.course_map import CourseMap, Dependence, Knowledge

READY = 0.75  # the share of a section's prerequisite weight that must be known
LEAST_WORDS = 100  # fewer make a title page, not a reading


@dataclass(frozen=True, slots=True)
class Prospect:
    section: str
    concepts: tuple[str, ...]  # those that it builds on, the most needed first
    weight: float


def read_next(course: CourseMap, knowledge: Knowledge, count: int = 5) -> list[Prospect]:
    """Unread sections that teach something and whose prerequisites are known, earliest first."""
    ready: list[Prospect] = []
    sections = course.findings.sections
    for key in sections:
        if key in knowledge.sections or not course.teaches[key]:
            continue
        needs = course.needs[key]  # doubtful ones too: "ready" is a promise
        prospect = _prospect(key, (need for need in needs if not knowledge.lack(need)))
        total = sum(need.weight for need in needs)
        if prospect.weight >= READY * total and sections[key].words >= LEAST_WORDS:
            ready.append(prospect)
            if len(ready) == count:
                break
    return ready


def needed_for(course: CourseMap, section: str, count: int = 5) -> list[Prospect]:
    """The sections that lean most on this one, in reading order."""
    return _strongest(course, course.needed_by.get(section, ()), count)


def readers_of(course: CourseMap, concept: str, count: int = 5) -> list[Prospect]:
    """The sections that lean most on a concept, in reading order."""
    pairs = (pair for some in course.needed_by.values() for pair in some)
    return _strongest(course, (pair for pair in pairs if pair[1].concept == concept), count)


def _strongest(
    course: CourseMap, pairs: Iterable[tuple[str, Dependence]], count: int
) -> list[Prospect]:
    needs = defaultdict(list)
    for reader, need in pairs:
        needs[reader].append(need)
    prospects = (_prospect(reader, some) for reader, some in needs.items())
    strongest = heapq.nlargest(count, prospects, key=lambda prospect: prospect.weight)
    return sorted(strongest, key=lambda prospect: course.rank[prospect.section])


def _prospect(section: str, needs: Iterable[Dependence]) -> Prospect:
    heaviest = sorted(needs, key=lambda need: -need.weight)
    concepts = tuple(need.concept for need in heaviest if need.concept is not None)
    return Prospect(section, concepts, sum(need.weight for need in heaviest))
