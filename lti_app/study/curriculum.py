"""All of a course's books as one body of knowledge, prepared once for the whole class.

Here a section goes by its *key*, "book:section", and a concept by its id in the joined findings.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np
from scipy import sparse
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
from lti_app.core.caches import recent
from lti_app.core.errors import Refusal
from lti_app.course.books import load_findings, load_texts
from lti_app.course.changes import (
    CrossBookChange,
    OmissionChange,
    PassageChange,
    ReadershipChange,
    SyllabusChange,
)
from lti_app.course.edits import in_force, listed_in_force, setting_in_force
from lti_app.course.guides import Guide, Shelf, book_edits, part_of
from lti_app.course.publications import Week, published_order, published_weeks
from lti_app.course.snapshots import Snapshot, load_snapshot, ready_snapshot
from lti_app.course.staff_passages import with_staff_passages
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course

FAMILIAR = 60  # mentions; a term that has had so many needs no reminder
QUICKLY_JOINED = 100  # sections
PATIENCE_SECONDS = 120  # after which nothing seems to be joining them in the background
ARRAYS = {
    "difficulty": float,
    "covered": bool,
    "needs": float,
    "columns": np.int32,
    "rows": np.int32,
}


@dataclass(frozen=True)
class JoinedBooks:
    """The large part of a curriculum, which is read from a snapshot as far as it is needed."""

    map: CourseMap
    covered: frozenset[str]
    numbers: dict[str, int]  # of the concepts
    taught: Mapping[str, list[int]]  # by section, the numbers of all that it teaches
    arrays: Mapping[str, bytes]  # those of the `Domain`
    # By book and section, the numbers of the concepts that it surely teaches, if it has any.
    lessons: Mapping[str, dict[str, list[int]]]
    familiar_after: Mapping[str, int]  # by concept, the rank by which it has had many mentions
    # The keys before and after a section, in the published order if that has it, else in its book.
    neighbours: Mapping[str, tuple[str | None, str | None]]


@dataclass(frozen=True)
class Loans:
    loans: tuple[Loan, ...]


@dataclass(frozen=True, eq=False)
class Curriculum:
    course_id: int
    stamp: tuple[str, ...]  # a key for what is made from it
    guides: dict[str, Guide]
    joined: JoinedBooks
    readership: str

    @property
    def map(self) -> CourseMap:
        return self.joined.map

    @property
    def covered(self) -> frozenset[str]:
        """The sections that the instructor taught in class or assumes."""
        return self.joined.covered

    @property
    def domain(self) -> Domain:
        """It has all the concepts, so a page that needs only their numbers asks `joined`."""
        return recent.get((Domain, self.stamp), _domain, self.joined)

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
    if Curriculum not in shelf.prepared:
        _put_on(shelf, db, course, load_snapshot(db, joined_snapshot(db, course, shelf)))
    syllabus: Curriculum = shelf.prepared[Curriculum]
    return syllabus


def syllabus_at_hand(db: Session, course: Course, shelf: Shelf, book_id: str) -> Curriculum:
    """While several large books are being joined in the background, that of the one book alone."""
    if Curriculum not in shelf.prepared and _is_slow_to_join(shelf):
        if joined := ready_snapshot(db, joined_snapshot(db, course, shelf)):
            _put_on(shelf, db, course, joined)
        elif monotonic() - shelf.prepared.setdefault("awaited", monotonic()) < PATIENCE_SECONDS:
            return syllabus_of(db, course, part_of(shelf, {book_id}))
    return syllabus_of(db, course, shelf)


def _is_slow_to_join(shelf: Shelf) -> bool:
    sections = sum(len(guide.findings.sections) for guide in shelf.values())
    return len(shelf) > 1 and sections > QUICKLY_JOINED


def _put_on(shelf: Shelf, db: Session, course: Course, joined: JoinedBooks) -> None:
    stamp = course.revision, *shelf
    syllabus = Curriculum(course.id, stamp, dict(shelf), joined, _readership(db, course))
    shelf.prepared.setdefault(Curriculum, syllabus)


def _readership(db: Session, course: Course) -> str:
    return setting_in_force(db, course, ReadershipChange) or DEFAULT_READERSHIP


def joined_snapshot(db: Session, course: Course, shelf: Shelf) -> Snapshot[JoinedBooks]:
    """Its sources are all that `_join` heeds."""
    kinds = CrossBookChange, OmissionChange, PassageChange, ReadershipChange, SyllabusChange
    sources = (
        listed_in_force(db, course, kinds),
        [
            (guide.edition_revision, [*guide.standings], book_edits(db, course, book))
            for book, guide in shelf.items()
        ],
    )
    return Snapshot(JoinedBooks, course.id, [*shelf], sources, lambda: _join(db, course, shelf))


def loans_snapshot(db: Session, course: Course, shelf: Shelf) -> Snapshot[Loans]:
    """Finding them reads every book, so they go by the editions alone and outlast all edits."""

    def texts(book_id: str) -> dict[str, str]:
        return load_texts(db, shelf[book_id].edition_id, list(shelf[book_id].sections))

    def make() -> Loans:
        editions = {book: db.get_one(Edition, guide.edition_id) for book, guide in shelf.items()}
        books = {book: found for book in shelf if (found := load_findings(editions[book]))}
        return Loans(tuple(find_loans(books, texts)))

    revisions = [guide.edition_revision for guide in shelf.values()]
    return Snapshot(Loans, course.id, [*shelf], revisions, make)


def _join(db: Session, course: Course, shelf: Shelf) -> JoinedBooks:
    guides = dict(shelf)
    loans = load_snapshot(db, loans_snapshot(db, course, shelf)).loans if len(shelf) > 1 else ()
    findings = join_books({book: guide.findings for book, guide in guides.items()}, loans)
    if requirements := in_force(db, course, CrossBookChange):
        findings = correct(findings, definitions={}, prerequisites={}, requirements=requirements)
    findings = _with_mending_passages(findings, published_weeks(db, course, shelf))
    findings = with_staff_passages(db, course, guides, findings)
    titles = {
        section_key(book, section): title
        for book, guide in guides.items()
        for section, title in guide.index.titles.items()
    }
    sections = {
        key: section if section.title == titles[key] else replace(section, title=titles[key])
        for key, section in findings.sections.items()
    }
    published = [section_key(*reading) for reading in published_order(db, course, shelf)]
    first = {key: sections[key] for key in published if key in sections}
    course_map = map_course(replace(findings, sections=first | sections))

    covered = frozenset(
        section_key(guide.book_id, part.id)
        for guide in guides.values()
        for section in guide.standings.keys() & guide.findings.sections.keys()
        for part in guide.subtree(section)
    )
    domain = domain_of(findings, _readership(db, course), course_map.knowing(covered).concepts)
    return JoinedBooks(
        course_map,
        covered,
        domain.index,
        {key: [domain.index[c] for c in taught] for key, taught in course_map.teaches.items()},
        _arrays_of(domain),
        _lessons(course_map, domain.index),
        familiar_after(course_map),
        _neighbours(shelf, published),
    )


def _lessons(course_map: CourseMap, numbers: Mapping[str, int]) -> dict[str, dict[str, list[int]]]:
    lessons: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for key, taught in course_map.teaches.items():
        if sure := [numbers[c] for c in taught if not is_doubtful(course_map.findings.concepts[c])]:
            book, section = split_key(key)
            lessons[book][section] = sure
    return dict(lessons)


def _neighbours(shelf: Shelf, published: list[str]) -> dict[str, tuple[str | None, str | None]]:
    books = [[section_key(book, key) for key in guide.sections] for book, guide in shelf.items()]
    return {
        key: (before, after)
        for order in (*books, published)
        for before, key, after in zip([None, *order], order, [*order[1:], None], strict=False)
    }


def _arrays_of(domain: Domain) -> dict[str, bytes]:
    needs = domain.needs
    arrays = domain.difficulty, domain.covered, needs.data, needs.indices, needs.indptr
    return {
        name: array.astype(kind).tobytes()
        for (name, kind), array in zip(ARRAYS.items(), arrays, strict=True)
    }


def _domain(joined: JoinedBooks) -> tuple[Domain, int]:
    arrays = [np.frombuffer(joined.arrays[name], kind) for name, kind in ARRAYS.items()]
    difficulty, covered, *parts = arrays
    needs = sparse.csr_array(tuple(parts), shape=(len(difficulty), len(difficulty)))
    return Domain(joined.numbers, difficulty, covered, needs), sum(array.nbytes for array in arrays)


def familiar_after(course_map: CourseMap) -> dict[str, int]:
    met: Counter[str] = Counter()
    ranks: dict[str, int] = {}
    for key, rank in course_map.rank.items():
        counts = {use.concept: use.count for use in course_map.findings.sections[key].uses}
        met.update(counts)
        ranks |= {c: rank for c in counts if met[c] >= FAMILIAR and c not in ranks}
    return ranks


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
