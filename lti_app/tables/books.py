"""Books, their editions, and the courses that use them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.tables import BookId, CourseId, Created, Table, new_id

# The edition in whose text a row's offsets count. None once that edition is erased.
AnchoredIn = Annotated[str | None, mapped_column(ForeignKey("editions.id", ondelete="SET NULL"))]


class Analysis(StrEnum):
    OWED = "owed"
    DONE = "done"
    FAILED = "failed"


class StoredBook(Table):
    """A book across its editions. Links, edits and notes name this id and a section's."""

    __tablename__ = "books"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)


class Edition(Table):
    """One uploaded file, and what we made of it."""

    __tablename__ = "editions"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    book_id: Mapped[BookId] = mapped_column(index=True)
    uploader_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    replaces_id: Mapped[str | None] = mapped_column(ForeignKey("editions.id", ondelete="SET NULL"))
    title: Mapped[str]
    sha256: Mapped[str]
    created_at: Mapped[Created]
    revision: Mapped[str] = mapped_column(default=new_id)  # changes with the parse or `findings`
    analysis: Mapped[Analysis] = mapped_column(default=Analysis.OWED)
    step: Mapped[str] = mapped_column(default="")  # what the analysis is doing, or why it failed
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    claimed_until: Mapped[datetime | None]
    # Last, since SQLite must walk through a large value to reach the columns after it.
    outline: Mapped[bytes] = mapped_column(deferred=True)  # a `Book` without its text, as JSON
    findings: Mapped[bytes | None] = mapped_column(deferred=True)  # `Findings`, as JSON


class EditionVersions(Table):
    """Which code made what is stored of an edition: see `course.versions`. 0.1.0 kept no row."""

    __tablename__ = "edition_versions"

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    parser: Mapped[str | None]
    analysis: Mapped[str | None]
    attempted: Mapped[str | None]  # the analysis whose tries `Edition.attempts` counts
    conversion: Mapped[str | None]  # part of the file's name, once a PDF has been converted anew


class Release(Table):
    """Puts the versions in order, which digests cannot do."""

    __tablename__ = "releases"

    analysis: Mapped[str] = mapped_column(primary_key=True)
    first_run_at: Mapped[Created]


class StoredSection(Table):
    __tablename__ = "sections"

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    id: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]  # a `Section`, as JSON


class StoredFacsimile(Table):
    """Apart from its section, since only the reader needs a box for each word."""

    __tablename__ = "facsimiles"

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    section_id: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]  # a `Facsimile`, as MessagePack


class SearchIndex(Table):
    """Apart from its edition, since SQLite reads and writes a row as a whole."""

    __tablename__ = "search_indexes"

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    content: Mapped[bytes]  # see `search.index`


class CourseBook(Table):
    __tablename__ = "course_books"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    edition_id: Mapped[str] = mapped_column(ForeignKey("editions.id"))
    added_at: Mapped[Created]

    edition: Mapped[Edition] = relationship(lazy="joined", innerjoin=True)


class Adoption(Table):
    """An edition that a course reads or once read. It is kept for as long as any such course."""

    __tablename__ = "adoptions"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    adopted_at: Mapped[Created]
    taken_up: Mapped[bool] = mapped_column(default=False)  # else it was only uploaded


class WithheldBook(Table):
    """A book that came into a course for its staff alone. `visibility` says when that ends."""

    __tablename__ = "withheld_books"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
