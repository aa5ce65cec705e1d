"""All of a course's books as one body of knowledge, prepared once for the whole class.

Here a section goes by its *key*, "book:section", and a concept by its id in the joined findings.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy.orm import Session

from analysis.course.corrections import correct
from analysis.course.reminders import explanation_of, with_passages
from analysis.course.several_books import (
    Loan,
    concept_key,
    find_loans,
    join_books,
    own_concept,
    section_key,
    split_key,
)
from analysis.course.term_marks import WORTH_MARKING
from analysis.findings import Concept, Findings
from analysis.learning.knowledge import Domain, domain_of
from analysis.learning.plans.course_map import CourseMap, map_course
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.book import Section
from lti_app.core.caches import remembered
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.course.books import load_texts
from lti_app.course.changes import CrossBookChange, ReadershipChange
from lti_app.course.edits import in_force, setting_in_force
from lti_app.course.guides import Guide, Shelf
from lti_app.course.publications import Week, published_order, published_weeks
from lti_app.course.staff_passages import with_staff_passages
from lti_app.tables.courses import Course


@dataclass(frozen=True, eq=False)
class Curriculum:
    course_id: int
    guides: dict[str, Guide]
    map: CourseMap
    domain: Domain
    covered: frozenset[str]  # sections that the instructor taught in class or assumes
    readership: str
    helps: dict[str, Any] = field(default_factory=dict, repr=False)  # see `aids.help_for`

    @property
    def findings(self) -> Findings:
        return self.map.findings

    def place(self, key: str) -> tuple[Guide, Section]:
        book, section = split_key(key)
        if book not in self.guides or section not in self.guides[book].sections:
            raise Refusal(
                "This course's books have no such section; a new edition may have dropped it. "
                "Look for the topic in the book's contents.",
                status=404,
            )
        return self.guides[book], self.guides[book].sections[section]

    def title(self, key: str) -> str:
        guide, section = self.place(key)
        return guide.title(section.id)

    def beneath(self, key: str) -> list[str]:
        """A section and its subsections, so far as they have been analysed."""
        guide, section = self.place(key)
        keys = (section_key(guide.book_id, part.id) for part in guide.subtree(section.id))
        return [key for key in keys if key in self.findings.sections]

    def concept(self, key: str) -> Concept:
        if concept := self.findings.concepts.get(key):
            return concept
        raise Refusal(
            "This course's books teach no such concept; a new edition may have dropped it. "
            "Search the book for it instead.",
            status=404,
        )

    def taught_in(self, key: str) -> list[Concept]:
        """The concepts that a section surely teaches, the surest first."""
        concepts = (self.findings.concepts[concept] for concept in self.map.teaches.get(key, ()))
        return [concept for concept in concepts if not is_doubtful(concept)]

    def concept_key(self, book_id: str, concept_id: str) -> str:
        return concept_key(self.findings, book_id, concept_id)

    def own_concept(self, key: str) -> tuple[Guide, str]:
        """The book that teaches a concept, and the concept's id there."""
        book_id, concept_id = own_concept(self.findings, self.concept(key).id)
        return self.guides[book_id], concept_id


def syllabus_of(db: Session, course: Course, shelf: Shelf) -> Curriculum:
    with shelf.preparing:
        if Curriculum not in shelf.prepared:
            shelf.prepared[Curriculum] = _join(db, course, shelf)
    syllabus: Curriculum = shelf.prepared[Curriculum]
    return syllabus


def _join(db: Session, course: Course, shelf: Shelf) -> Curriculum:
    guides = dict(shelf)
    findings = join_books(_by_book(guides), _loans(db, guides))
    if requirements := in_force(db, course, CrossBookChange):
        findings = correct(findings, definitions={}, prerequisites={}, requirements=requirements)
    findings = _with_mending_passages(findings, published_weeks(db, course, shelf))
    findings = with_staff_passages(db, course, guides, findings)
    sections = {}
    for key, section in findings.sections.items():
        book, section_id = split_key(key)
        sections[key] = replace(section, title=guides[book].title(section_id))
    published = (section_key(*reading) for reading in published_order(db, course, shelf))
    first = {key: sections[key] for key in published if key in sections}
    course_map = map_course(replace(findings, sections=first | sections))

    covered = frozenset(
        section_key(guide.book_id, part.id)
        for guide in guides.values()
        for section in guide.standings.keys() & guide.findings.sections.keys()
        for part in guide.subtree(section)
    )
    readership = setting_in_force(db, course, ReadershipChange) or DEFAULT_READERSHIP
    domain = domain_of(findings, readership, course_map.knowing(covered).concepts)
    return Curriculum(course.id, guides, course_map, domain, covered, readership)


def _with_mending_passages(findings: Findings, weeks: list[Week]) -> Findings:
    """What the syllabus puts before a reading goes to the first of its sections to use it."""
    added = defaultdict(list)
    for assigned in (reading for week in weeks for reading in week.readings):
        keys = (section_key(assigned.book_id, section.id) for section in assigned.sections)
        sections = [findings.sections[key] for key in keys if key in findings.sections]
        for passage in assigned.passages:
            concept = findings.concepts.get(concept_key(findings, *split_key(passage)))
            if concept and (reminder := explanation_of(concept)):
                users = [s for s in sections if any(use.concept == concept.id for use in s.uses)]
                for section in users[:1] or sections[:1]:
                    added[section.id].append(reminder)
    return with_passages(findings, added=added, removed={})


def is_doubtful(concept: Concept) -> bool:
    return not concept.definition and concept.weight < WORTH_MARKING


def _by_book(guides: dict[str, Guide]) -> dict[str, Findings]:
    return {book: guide.findings for book, guide in guides.items()}


def _lending_state(db: Session, guides: dict[str, Guide]) -> Hashable:
    """All that loans depend on. Finding them reads every book, which most edits need not repeat."""
    state = [
        (
            guide.edition_revision,
            [(c.id, bool(c.definition)) for c in guide.findings.concepts.values()],
        )
        for guide in guides.values()
    ]
    return digest_of(state)


@remembered(32, key=_lending_state)
def _loans(db: Session, guides: dict[str, Guide]) -> list[Loan]:
    def texts(book_id: str) -> dict[str, str]:
        return load_texts(db, guides[book_id].edition_id, list(guides[book_id].sections))

    return find_loans(_by_book(guides), texts)
