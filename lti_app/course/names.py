"""What a course calls its books. A name belongs to the book, so it outlives an edition."""

import re
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.findings import Findings
from epub_tools.book import Book
from lti_app.course.books import last_of_each, own_books, removed_books
from lti_app.course.changes import TitleChange
from lti_app.course.edits import logged_changes, setting_in_force
from lti_app.course.summaries import Wording
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course, Membership, User
from lti_app.tables.edits import Edit

DOUBTFUL_TITLE = "doubtful-title"  # the parser's notice
# A document that states no title has its file's name.
FILE_NAME = re.compile(
    r"\S+_\S+|microsoft word - .+|(doc|document|file|img|scan)[ -]?[\d-]*|\d{5,}\S*", re.IGNORECASE
)


@dataclass(frozen=True)
class KnownBook:
    """One that staff can add to their course without uploading it again."""

    edition: Edition
    title: str


def given_name(db: Session, course: Course, book_id: str) -> str | None:
    return setting_in_force(db, course, TitleChange, book_id)


def needs_a_name(book: Book) -> bool:
    """Whether the file's own title is plainly no title."""
    doubted = any(notice.code == DOUBTFUL_TITLE for notice in book.warnings)
    return doubted or bool(FILE_NAME.fullmatch(book.title))


def as_named(db: Session, course: Course, book_id: str, book: Book) -> Book:
    """A document's first page bears the document's title, so it is renamed too."""
    name = given_name(db, course, book_id) or book.title
    sections = tuple(
        replace(section, title=name)
        if section.parent is None and section.title == book.title
        else section
        for section in book.sections
    )
    # Staff are asked for a name instead.
    warnings = tuple(notice for notice in book.warnings if notice.code != DOUBTFUL_TITLE)
    return replace(book, title=name, sections=sections, warnings=warnings)


def with_titles_of(book: Book, findings: Findings) -> Findings:
    renamed = {
        section.id: replace(found, title=section.title)
        for section in book.sections
        if (found := findings.sections.get(section.id)) and found.title != section.title
    }
    return replace(findings, sections={**findings.sections, **renamed}) if renamed else findings


def known_books(db: Session, course: Course, user: User) -> list[KnownBook]:
    """What the course has removed, and what a person has uploaded in any course."""
    taught = select(Membership.course_id).filter_by(user_id=user.id)
    renamings = logged_changes(
        db,
        Edit.course_id.in_(taught),
        Edit.author_id == user.id,
        Edit.summary["code"].as_string() == Wording.BOOK_RENAMED.name,
        ~Edit.undone,
    )
    own = {change.book: change.value for change in renamings if isinstance(change, TitleChange)}
    return [
        KnownBook(
            edition,
            given_name(db, course, edition.book_id) or own.get(edition.book_id) or edition.title,
        )
        for edition in last_of_each([*own_books(db, user), *removed_books(db, course)])
    ]
