"""Highlights, notes, flags and replies."""

from enum import StrEnum

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.tables import BookId, CourseId, Created, Table, UserId
from lti_app.tables.anchors import ParseNumber
from lti_app.tables.books import AnchoredIn
from lti_app.tables.courses import Role, User


class Kind(StrEnum):
    NOTE = "note"  # with no text, a highlight
    CONFUSING = "confusing"
    ERROR = "error"


class Audience(StrEnum):
    PRIVATE = "private"
    INSTRUCTORS = "instructors"
    GROUP = "group"
    CLASS = "class"


class Colour(StrEnum):
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"
    PINK = "pink"


class Note(Table):
    """A reply holds its own copy of the passage, so it outlives the note that it answers."""

    __tablename__ = "notes"
    __table_args__ = (
        Index(None, "course_id", "book_id", "section_id"),
        Index(
            "ix_notes_by_merit",
            "course_id",
            "audience",
            "book_id",
            "section_id",
            "merit",
            "created_at",
        ),
        Index("ix_notes_by_author", "user_id", "course_id", "book_id", "section_id"),
        Index("ix_notes_by_parse", "book_id", "course_id", "edition_id", "parse"),
    )

    # Chosen by the browser, so that a note sent twice is saved once.
    id: Mapped[str] = mapped_column(primary_key=True)
    thread_id: Mapped[str] = mapped_column(index=True)  # the id of the thread's first note
    course_id: Mapped[CourseId]
    user_id: Mapped[UserId]
    role: Mapped[Role]  # the author's, when they wrote it
    book_id: Mapped[BookId]
    edition_id: Mapped[AnchoredIn]
    parse: Mapped[ParseNumber]
    section_id: Mapped[str]
    # A W3C TextPositionSelector. None once the course's edition lacks the passage.
    start: Mapped[int | None]
    end: Mapped[int | None]
    # A W3C TextQuoteSelector.
    exact: Mapped[str]
    prefix: Mapped[str]
    suffix: Mapped[str]
    kind: Mapped[Kind]
    colour: Mapped[Colour]
    audience: Mapped[Audience]
    group_name: Mapped[str] = mapped_column(default="")  # a label: each `Reader` is who sees it
    # Of a group whose later members become readers too.
    group_key: Mapped[str] = mapped_column(default="", server_default="")
    text: Mapped[str]
    # Names the saving that last changed its text or audience. Chosen by the browser too.
    revision: Mapped[str] = mapped_column(default="", server_default="")
    endorsed: Mapped[bool] = mapped_column(default=False)
    anonymous: Mapped[bool] = mapped_column(default=False, server_default=false())  # to classmates
    needs_no_answer: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Stored, so that an index finds a crowded section's best. See `notes.margins.rank`.
    merit: Mapped[int] = mapped_column(default=0, server_default="0")
    created_at: Mapped[Created]

    author: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Reader(Table):
    """One of the group that a note was shared with, or who asked the instructors a question."""

    __tablename__ = "note_readers"

    note_id: Mapped[str] = mapped_column(
        ForeignKey("notes.id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]


class DeletedNote(Table):
    """So that a request which comes late, or twice, cannot publish a note again."""

    __tablename__ = "deleted_notes"

    id: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]
    revision: Mapped[str]


class HelpfulVote(Table):
    """Someone found a note helpful."""

    __tablename__ = "note_votes"

    note_id: Mapped[str] = mapped_column(
        ForeignKey("notes.id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]


class UnreadReply(Table):
    """A reply that someone who wrote in its thread has yet to see."""

    __tablename__ = "unread_replies"

    note_id: Mapped[str] = mapped_column(
        ForeignKey("notes.id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    course_id: Mapped[CourseId]


class OwedNoteCopy(Table):
    """A copied course has yet to get those of its source's staff notes whose ids come `after`."""

    __tablename__ = "owed_note_copies"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    source_id: Mapped[CourseId] = mapped_column(primary_key=True)
    after: Mapped[str]
