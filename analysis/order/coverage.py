"""Which sources teach each concept, and which sections lean on it, in that source or another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from analysis.course.several_books import (
    Names,
    agrees,
    find_uses,
    name_table,
    section_key,
    split_key,
)
from analysis.course.term_marks import is_technical
from analysis.findings import Concept, Findings, SectionFindings, Use
from analysis.prerequisites.burden import NOTICEABLE
from analysis.prerequisites.significance import SOLID_TERM
from analysis.text.english.normal_form import concept_id
from analysis.text.english.word_lists import STOP_WORDS
from epub_tools.book import BlockKind, Book, Section, SectionKind

# Staff's word on whether a section builds on another. Both go by their keys, the later one first.
Rulings = Mapping[tuple[str, str], bool]

STRONG = 0.5  # the weight of a need that a reader cannot pass over
ROOM_FOR_ASIDES = 600  # words; in more, a single mention is a passing one
RIVAL = 0.6  # a document teaches a concept if its claim is at least this share of the best
SURELY_TAUGHT = (
    0.6  # the weight from which a concept is taught even without a definition, or taught again
)
RULED_CONCEPTS = 3  # that stand for a section which staff say is needed


@dataclass(frozen=True, slots=True)
class Debt:
    section: str  # its key
    concept: str
    weight: float
    strong: bool
    foreseen: bool


def _claim(concept: Concept, findings: Findings) -> float:
    """How good a teacher of the concept its home is, to compare with homes in other sources."""
    uses = findings.sections[concept.home].uses
    mentions = next((use.count for use in uses if use.concept == concept.id), 1)
    return concept.weight * (1 if concept.definition else 0.4) * math.log1p(mentions)


class Teachers:
    """For each concept, the sources that teach it, the best first.

    A lone document takes much of what it only uses for its own, so its claim must stand
    comparison with the others'. A book has weighed its chapters against each other, but may mean
    something else by the word, and then has a concept of its own.
    """

    def __init__(self, findings: Mapping[str, Findings], lone: set[str]) -> None:
        claims = defaultdict(list)
        self._lessons: dict[tuple[str, str], list[str]] = defaultdict(list)
        for source, found in findings.items():
            for section in found.sections.values():
                for key in section.key_concepts:
                    if key.weight >= SURELY_TAUGHT:
                        self._lessons[source, key.concept].append(section.id)
            for concept in found.concepts.values():
                claims[concept.id].append((_claim(concept, found), source, concept))
        self.homes: dict[str, dict[str, Concept]] = {}
        for name, rivals in sorted(claims.items()):
            rivals.sort(key=lambda rival: (-rival[0], rival[2].name, rival[2].definition))
            most, best, _ = rivals[0]
            for claim, source, concept in rivals:
                if source in lone and claim < RIVAL * most:
                    continue
                two_books = source != best and lone.isdisjoint((source, best))
                homonym = two_books and not agrees(concept, findings[source], findings[best])
                self.homes.setdefault(f"{name}~{source}" if homonym else name, {})[source] = concept

    def best(self, concept: str) -> tuple[str, Concept]:
        return next(iter(self.homes[concept].items()))

    def lessons(self, source: str, concept: Concept) -> list[str]:
        """The sections of a source that teach a concept: its home, and any that teach it too."""
        others = self._lessons.get((source, concept.id), ())
        return [concept.home, *(section for section in others if section != concept.home)]

    def taught_in(self, concept: str) -> list[str]:
        """The keys of every section that teaches it, the best first."""
        homes = self.homes[concept].items()
        return [section_key(s, section) for s, own in homes for section in self.lessons(s, own)]

    def sense(self, source: str, concept: str) -> str:
        """The concept that a source means by this id."""
        return homonym if (homonym := f"{concept}~{source}") in self.homes else concept

    def own(self, source: str, concept: str) -> Concept | None:
        return self.homes[self.sense(source, concept)].get(source)


def _is_sure(concept: Concept) -> bool:
    """Whether it is taught surely enough for a syllabus to be held to it."""
    return concept.weight >= (0.25 if concept.definition else SURELY_TAUGHT)


def _lent_names(teachers: Teachers) -> Names:
    best = (teachers.best(name)[1] for name in teachers.homes if "~" not in name)
    # A programming book teaches "not" and "while", but no other text means them so.
    return name_table({c.id: c for c in best if _is_sure(c) and c.name.lower() not in STOP_WORDS})


def _cited(found: SectionFindings, findings: Findings, sections: Mapping[str, Section]) -> set[str]:
    """The concepts for which the authors send readers back, as by "see the chapter on Vectors"."""
    cited = [required for required in found.requires if required.cited]
    chapters = {sections[required.section].parent or required.section for required in cited}
    concepts = {concept for required in cited for concept in required.concepts[:1]}
    for use in found.uses if cited else ():
        concept = findings.concepts[use.concept]
        chapter = sections[concept.home].parent or concept.home
        if chapter in chapters and f"-{concept.id}-" in f"-{concept_id(sections[chapter].title)}-":
            concepts.add(concept.id)
    return concepts


def _borrowed(source: str, section: Section, teachers: Teachers, names: Names) -> Iterator[Use]:
    """Uses of other sources' concepts, with how much the section leans on each.

    A lone word may mean something else here, so it counts as far as the section repeats it or
    uses others that are taught beside it. An everyday word needs twice the evidence.
    """
    prose = (block for block in section.blocks if block.kind is BlockKind.PROSE)
    text = " ¶ ".join(section.text[block.start : block.end] for block in prose)
    uses = [use for use in find_uses(text, names) if not teachers.own(source, use.concept)]
    lent = [teachers.best(use.concept) for use in uses]
    company = Counter((lender, concept.home) for lender, concept in lent)
    for use, (lender, concept) in zip(uses, lent, strict=True):
        evidence = company[lender, concept.home] + math.log2(use.count) - 0.5
        evidence /= 3 if is_technical(concept) else 6
        sense = 1 if " " in concept.name else min(1 if concept.definition else 0.6, evidence)
        strength = 1 - math.exp(-0.5 * use.count)
        solidity = min(1, concept.weight / SOLID_TERM)
        yield replace(use, significance=sense * strength * solidity)


def _found_needs(
    books: Mapping[str, Book], findings: Mapping[str, Findings], teachers: Teachers
) -> Iterator[Debt]:
    names = _lent_names(teachers) if len(books) > 1 else {}
    for source, book in books.items():
        sections = {section.id: section for section in book.sections}
        place = {section: number for number, section in enumerate(sections)}
        for section in book.sections:
            found = findings[source].sections.get(section.id)
            if found is None or not found.words or section.kind is not SectionKind.BODY:
                continue
            cited = _cited(found, findings[source], sections)
            uses = [use for use in found.uses if teachers.own(source, use.concept)]
            if names:
                uses += _borrowed(source, section, teachers, names)
            for use in uses:
                weight = max(use.significance, STRONG if use.concept in cited else 0)
                own = teachers.own(source, use.concept)
                lessons = teachers.lessons(source, own) if own else []
                if weight >= NOTICEABLE and section.id not in lessons:
                    dwelt_on = (
                        use.count > 1 or found.words < ROOM_FOR_ASIDES or use.concept in cited
                    )
                    yield Debt(
                        section_key(source, section.id),
                        teachers.sense(source, use.concept),
                        weight,
                        strong=dwelt_on and weight >= STRONG and (not own or _is_sure(own)),
                        foreseen=min(map(place.__getitem__, lessons), default=0)
                        > place[section.id],
                    )


def _ruled_needs(
    later: str, earlier: str, findings: Mapping[str, Findings], teachers: Teachers
) -> Iterator[Debt]:
    source, section = split_key(earlier)
    held = findings[source].concepts.values()
    taught = [
        concept for concept in held if concept.home == section and teachers.own(source, concept.id)
    ]
    keys = [section_key(source, section) for section in findings[source].sections]
    foreseen = later in keys and keys.index(later) <= keys.index(earlier)
    for concept in sorted(taught, key=lambda concept: -concept.weight)[:RULED_CONCEPTS]:
        yield Debt(later, teachers.sense(source, concept.id), 1.0, True, foreseen)


def needs_in(
    books: Mapping[str, Book],
    findings: Mapping[str, Findings],
    teachers: Teachers,
    rulings: Rulings,
) -> Iterator[Debt]:
    """Where staff have ruled on a pair of sections, their word replaces what was found."""
    for need in _found_needs(books, findings, teachers):
        homes = teachers.taught_in(need.concept) if rulings else ()
        if not any((need.section, home) in rulings for home in homes):
            yield need
    analysed = {
        section_key(s, section) for s, found in findings.items() for section in found.sections
    }
    for pair, holds in rulings.items():
        if holds and analysed.issuperset(pair):
            yield from _ruled_needs(*pair, findings, teachers)
