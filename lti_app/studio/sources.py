"""A course's books and documents as one collection."""

from collections.abc import Hashable, Iterator, Mapping

from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from analysis.order.collection import Collection, collect
from epub_tools.book import Book
from lti_app.core.caches import remembered
from lti_app.course.books import course_books, load_book
from lti_app.course.changes import (
    ConceptChange,
    CrossBookChange,
    RequirementChange,
    StandingChange,
    TitleChange,
)
from lti_app.course.edits import in_force, in_force_by_book
from lti_app.course.guides import course_guides
from lti_app.course.names import as_named
from lti_app.tables.courses import Course

KEPT_SECTIONS = 8000  # in all the collections that a process keeps: about 15 MB


class Texts(Mapping[str, Book]):
    """A course's books by id. Each is loaded when it is asked for, and none is kept."""

    def __init__(self, db: Session, course: Course) -> None:
        self._db, self._course = db, course
        self.held = {held.book_id: held for held in course_books(db, course)}

    def __getitem__(self, book_id: str) -> Book:
        book = load_book(self._db, self.held[book_id].edition_id)
        return as_named(self._db, self._course, book_id, book)

    def __iter__(self) -> Iterator[str]:
        return iter(self.held)

    def __len__(self) -> int:
        return len(self.held)


def _state(db: Session, course: Course, texts: Texts) -> Hashable:
    """Not the course's revision, or publishing would have every book read again."""
    heeded = (
        in_force_by_book(db, course, ConceptChange),
        in_force_by_book(db, course, RequirementChange),
        in_force(db, course, CrossBookChange),
        in_force_by_book(db, course, TitleChange),
    )
    return repr(heeded), *(held.edition.revision for held in texts.held.values())


@remembered(
    KEPT_SECTIONS, size=lambda course: min(len(course.parts) + 50, KEPT_SECTIONS), key=_state
)
def course_collection(db: Session, course: Course, texts: Texts) -> Collection:
    rulings = dict(in_force(db, course, CrossBookChange))
    for book in texts:
        for (later, earlier), holds in in_force(db, course, RequirementChange, book).items():
            rulings[section_key(book, later), section_key(book, earlier)] = holds
    findings = {book: guide.findings for book, guide in course_guides(db, course).items()}
    return collect(texts, findings, rulings)


def known_parts(db: Session, course: Course, collection: Collection) -> list[int]:
    """What the staff have marked as covered in class, or as known from an earlier course."""
    keys = (
        section_key(book, section)
        for book in collection.sources
        for section in in_force(db, course, StandingChange, book)
    )
    return [collection.number[key] for key in keys if key in collection.number]
