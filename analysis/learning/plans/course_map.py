"""What every plan in a course shares, worked out once."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from analysis.course.reminders import reminders_of
from analysis.findings import Findings, Prerequisite, Reminder, SectionFindings
from analysis.learning import KNOWN

CONCEPTS_PER_REQUIREMENT = 4
SURE_REQUIREMENT = 0.8  # of the requirements from this weight up, nine in ten are right


@dataclass(frozen=True, slots=True)
class Dependence:
    """One thing that a section takes from another."""

    section: str  # where it is taught
    concept: str | None  # None where the section is needed for no concept in particular
    weight: float
    certainty: float  # that the section is needed at all

    @property
    def sure(self) -> bool:
        """Only these make a path of whole sections."""
        return self.certainty >= SURE_REQUIREMENT


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What one reader knows."""

    concepts: Mapping[str, float] = field(default_factory=dict)  # a probability each
    sections: frozenset[str] = frozenset()  # read, covered in class, or known already
    passages: frozenset[str] = frozenset()  # the keys of reminders that were read or are known

    def lack(self, need: Dependence) -> float:
        """The chance that the reader lacks this, or 0 if we take it as known."""
        if need.concept is None:
            return 0.0 if need.section in self.sections else 1.0
        return self.lack_of(need.concept)

    def lack_of(self, concept: str) -> float:
        probability = self.concepts.get(concept, 0.0)
        # To a tenth, so that readers who are much alike pose one problem, which is solved once.
        return 0.0 if probability >= KNOWN else round(1 - probability, 1)


@dataclass(frozen=True, slots=True)
class CourseMap:
    findings: Findings
    rank: dict[str, int]  # the reading order, bent where a section needs a later one
    needs: dict[str, tuple[Dependence, ...]]  # each points to a section of lower rank
    needed_by: dict[
        str, list[tuple[str, Dependence]]
    ]  # the sure ones, by the section that is needed
    reminders: dict[str, tuple[Reminder, ...]]  # the strongest first
    teaches: dict[str, tuple[str, ...]]
    prerequisites: dict[str, list[Prerequisite]]  # by concept, the likeliest first
    dependents: dict[str, list[Prerequisite]]  # by the concept that is needed

    def knowing(self, sections: Iterable[str] = (), concepts: Iterable[str] = ()) -> Knowledge:
        """A reader who knows just these sections and concepts."""
        read = frozenset(sections)
        taught = (concept for section in read for concept in self.teaches[section])
        return Knowledge(dict.fromkeys((*taught, *concepts), 1.0), read)

    def needs_of_concept(self, concept: str) -> tuple[Dependence, ...]:
        """What one concept rests on, outside the section that teaches it."""
        concepts = self.findings.concepts
        home = concepts[concept].home
        return tuple(
            Dependence(needed.home, needed.id, edge.probability, edge.probability)
            for edge in self.prerequisites.get(concept, ())
            if self.rank[(needed := concepts[edge.needs]).home] < self.rank[home]
        )


def map_course(findings: Findings) -> CourseMap:
    rank = _rank(findings)
    needs = {
        section.id: tuple(
            need for need in _needs(section, findings) if rank[need.section] < rank[section.id]
        )
        for section in findings.sections.values()
    }
    teaches: dict[str, dict[str, None]] = {section: {} for section in findings.sections}
    for concept in sorted(findings.concepts.values(), key=lambda concept: -concept.weight):
        teaches[concept.home][concept.id] = None
    needed_by: dict[str, list[tuple[str, Dependence]]] = {
        section: [] for section in findings.sections
    }
    for reader, some in needs.items():
        for need in some:
            if need.sure:
                needed_by[need.section].append((reader, need))
            # Two books can teach one concept, and each sends its readers to its own section.
            if need.concept is not None:
                teaches[need.section][need.concept] = None

    prerequisites, dependents = defaultdict(list), defaultdict(list)
    for edge in sorted(findings.prerequisites, key=lambda edge: -edge.probability):
        prerequisites[edge.concept].append(edge)
        dependents[edge.needs].append(edge)
    return CourseMap(
        findings,
        rank,
        needs,
        needed_by,
        {key: reminders_of(findings, section) for key, section in findings.sections.items()},
        {section: tuple(concepts) for section, concepts in teaches.items()},
        dict(prerequisites),
        dict(dependents),
    )


def _needs(section: SectionFindings, findings: Findings) -> Iterable[Dependence]:
    """Share each requirement's weight among its concepts, the first taking most."""
    for requirement in section.requires:
        if requirement.section not in findings.sections:
            continue
        concepts = [findings.concepts[c] for c in requirement.concepts if c in findings.concepts]
        concepts = concepts[:CONCEPTS_PER_REQUIREMENT]
        if not concepts:
            yield Dependence(requirement.section, None, requirement.weight, requirement.weight)
        shares = [1 / place for place in range(1, len(concepts) + 1)]
        for concept, share in zip(concepts, shares, strict=True):
            yield Dependence(
                requirement.section,
                concept.id,
                requirement.weight * share / sum(shares),
                requirement.weight,
            )


def _rank(findings: Findings) -> dict[str, int]:
    """Sort by prerequisites, then by reading order. Reading order also breaks any cycle."""
    order = list(findings.sections)
    waiting = {
        section.id: {r.section for r in section.requires if r.section in findings.sections}
        for section in findings.sections.values()
    }
    followers = defaultdict(list)
    for place, section in enumerate(order):
        for required in waiting[section]:
            followers[required].append(place)
    ready = [place for place, section in enumerate(order) if not waiting[section]]
    rank: dict[str, int] = {}
    while len(rank) < len(order):
        section = order[heapq.heappop(ready)] if ready else next(s for s in order if s not in rank)
        rank.setdefault(section, len(rank))
        for place in followers.pop(section, ()):
            waiting[order[place]].discard(section)
            if not waiting[order[place]]:
                heapq.heappush(ready, place)
    return rank
