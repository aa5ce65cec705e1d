"""Storing books, and loading them again."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from io import BufferedIOBase, BytesIO
from typing import BinaryIO, cast

import msgspec
from sqlalchemy import Select, delete, insert, select, tuple_
from sqlalchemy.orm import Session

from analysis.findings import Findings
from epub_tools.book import Book, Section, outline_of
from epub_tools.facsimile.leaves import Facsimile
from lti_app.core.database import FRESH, upsert
from lti_app.core.files import write_file
from lti_app.core.leftovers import mark_unfinished
from lti_app.core.site import Site
from lti_app.course.versions import parser_version
from lti_app.tables import new_id, now
from lti_app.tables.books import (
    Adoption,
    CourseBook,
    Edition,
    EditionVersions,
    StoredBook,
    StoredFacsimile,
    StoredSection,
)
from lti_app.tables.courses import Course, User


@dataclass(frozen=True)
class Upload:
    epub: BinaryIO
    sha256: str  # of the file as it was sent
    book: Book


def read_upload(name: str, file: BinaryIO, spare: BinaryIO | None = None) -> Upload:
    """Parse a file, storing nothing.

    A document in another format becomes an EPUB, in `spare` or else in memory.
    """
    from epub_tools.convert.files import convert, is_document
    from epub_tools.read import read_book

    digest = hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
    file.seek(0)
    epub = file
    if is_document(name):
        convert(name, file, epub := spare or BytesIO())
    return Upload(epub, digest, read_book(epub))


def import_book(site: Site, db: Session, course: Course, owner: User, upload: Upload) -> Edition:
    """Make a book readable in a course. The same file twice is one book."""
    for held in course_books(db, course):
        if held.edition.sha256 == upload.sha256:
            return held.edition
    edition = store_edition(site, db, owner, upload)
    add_to_course(db, course, edition)
    return edition


def store_edition(
    site: Site, db: Session, uploader: User, upload: Upload, replaces: Edition | None = None
) -> Edition:
    from epub_tools.facsimile.layout import facsimiles

    laid_out = facsimiles(upload.epub, upload.book)
    edition = Edition(
        id=new_id(),
        book_id=replaces.book_id if replaces else new_id(),
        uploader_id=uploader.id,
        replaces_id=replaces.id if replaces else None,
        sha256=upload.sha256,
    )
    # The file goes first: copying it must not hold the database's write lock.
    upload.epub.seek(0)
    mark_unfinished(site, db, edition_path(edition.id))
    write_file(site.files, edition_path(edition.id), upload.epub)
    upsert(db, StoredBook, {"id": edition.book_id})
    db.add(edition)
    store_parse(db, edition, upload.book)
    store_facsimiles(db, edition, laid_out)
    return edition


def store_parse(db: Session, edition: Edition, book: Book) -> None:
    """In place of any that the edition had."""
    edition.title, edition.outline = book.title, msgspec.json.encode(outline_of(book))
    db.flush()
    db.execute(delete(StoredSection).filter_by(edition_id=edition.id))
    rows = [
        {"edition_id": edition.id, "id": section.id, "content": msgspec.json.encode(section)}
        for section in book.sections
    ]
    db.execute(insert(StoredSection), rows)
    upsert(db, EditionVersions, {"edition_id": edition.id}, parser=parser_version())


def store_facsimiles(db: Session, edition: Edition, laid_out: Mapping[str, Facsimile]) -> None:
    """By section, in place of any that the edition had."""
    db.execute(delete(StoredFacsimile).filter_by(edition_id=edition.id))
    rows = [
        {"edition_id": edition.id, "section_id": key, "content": msgspec.msgpack.encode(facsimile)}
        for key, facsimile in laid_out.items()
        if facsimile.leaves
    ]
    if rows:
        db.execute(insert(StoredFacsimile), rows)


def edition_path(edition_id: str, conversion: str | None = None) -> str:
    """Where an edition's EPUB is among the site's files. A file is never written over."""
    return f"editions/{edition_id}{f'-{conversion}' if conversion else ''}.epub"


def current_path(db: Session, edition_id: str) -> str:
    """Of the file that the edition's stored parse was read from."""
    conversion = select(EditionVersions.conversion).filter_by(edition_id=edition_id)
    return edition_path(edition_id, db.scalar(conversion))


def current_paths(db: Session) -> set[str]:
    """Of every edition."""
    query = select(Edition.id, EditionVersions.conversion).outerjoin(EditionVersions)
    return {edition_path(*row) for row in db.execute(query)}


def add_to_course(db: Session, course: Course, edition: Edition) -> CourseBook:
    """Let a course read a book in this edition."""
    key = {"course_id": course.id, "book_id": edition.book_id}
    # An analysis that ends now waits for us, and so finds this course among the edition's readers.
    db.execute(select(Edition.id).filter_by(id=edition.id).with_for_update(read=True))
    adoption = {"course_id": course.id, "edition_id": edition.id}
    upsert(db, Adoption, adoption, adopted_at=now(), taken_up=True)
    held = db.get(CourseBook, key, populate_existing=True) or CourseBook(**key)
    held.edition = db.get_one(Edition, edition.id)
    db.add(held)
    db.flush()
    return held


def course_books(db: Session, course: Course) -> list[CourseBook]:
    query = select(CourseBook).filter_by(course_id=course.id).order_by(CourseBook.added_at)
    return list(db.scalars(query, execution_options=FRESH))


def adopted_editions(course_id: int) -> Select[Edition]:
    """All that a course has uploaded or read. The one that it read latest comes last."""
    query = select(Edition).join(Adoption).filter_by(course_id=course_id)
    return query.order_by(Adoption.taken_up, Adoption.adopted_at)


def removed_books(db: Session, course: Course) -> list[Edition]:
    """The books that a course has given up, each in the edition that it last read."""
    held = select(CourseBook.book_id).filter_by(course_id=course.id)
    return last_of_each(db.scalars(adopted_editions(course.id).where(Edition.book_id.not_in(held))))


def own_books(db: Session, user: User) -> list[Edition]:
    """The latest edition of each book that a person uploaded, in any course."""
    query = select(Edition).filter_by(uploader_id=user.id)
    return last_of_each(db.scalars(query.order_by(Edition.created_at)))


def last_of_each(editions: Iterable[Edition]) -> list[Edition]:
    return list({edition.book_id: edition for edition in editions}.values())


def load_outline(edition: Edition) -> Book:
    """The book with its contents list, but no section's text or HTML."""
    return msgspec.json.decode(edition.outline, type=Book)


def load_findings(edition: Edition) -> Findings | None:
    return msgspec.json.decode(edition.findings, type=Findings) if edition.findings else None


def load_section(db: Session, edition_id: str, section_id: str) -> Section:
    query = select(StoredSection.content).filter_by(edition_id=edition_id, id=section_id)
    return msgspec.json.decode(db.scalars(query).one(), type=Section)


def load_facsimile(db: Session, edition_id: str, section_id: str) -> Facsimile | None:
    key = {"edition_id": edition_id, "section_id": section_id}
    content = db.scalar(select(StoredFacsimile.content).filter_by(**key))
    return msgspec.msgpack.decode(content, type=Facsimile) if content else None


def load_sections(db: Session, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], Section]:
    """By (edition id, section id), in one query."""
    if not keys:
        return {}
    key = (StoredSection.edition_id, StoredSection.id)
    # SQLite searches by the first test, which it cannot do by pairs.
    wanted = key[0].in_({edition for edition, _ in keys}), tuple_(*key).in_(keys)
    return {
        (edition, section): msgspec.json.decode(content, type=Section)
        for edition, section, content in db.execute(
            select(*key, StoredSection.content).where(*wanted)
        )
    }


class _Text(msgspec.Struct):
    text: str


def load_texts(db: Session, edition_id: str, section_ids: list[str]) -> dict[str, str]:
    query = select(StoredSection.id, StoredSection.content).filter_by(edition_id=edition_id)
    rows = db.execute(query.where(StoredSection.id.in_(section_ids)))
    return {key: msgspec.json.decode(content, type=_Text).text for key, content in rows}


def load_book(db: Session, edition_id: str) -> Book:
    outline = load_outline(db.get_one(Edition, edition_id))
    contents = db.scalars(select(StoredSection.content).filter_by(edition_id=edition_id))
    whole = {s.id: s for s in (msgspec.json.decode(row, type=Section) for row in contents)}
    return replace(outline, sections=tuple(whole[section.id] for section in outline.sections))
