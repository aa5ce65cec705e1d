"""What readers say that they know, and their votes on steps."""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import BookId, CourseId, Created, Table, UserId


class Claim(StrEnum):
    READ = "read"
    KNOWN = "known"
    UNSURE = "unsure"


class SectionClaim(Table):
    """A reader's latest word on a whole section."""

    __tablename__ = "section_claims"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    section_id: Mapped[str] = mapped_column(primary_key=True)
    claim: Mapped[Claim]
    said_at: Mapped[Created]


class ConceptClaim(Table):
    """A reader's latest word on one concept."""

    __tablename__ = "concept_claims"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    concept_id: Mapped[str] = mapped_column(primary_key=True)
    claim: Mapped[Claim]
    said_at: Mapped[Created]


class PassageClaim(Table):
    """A reader's latest word on one passage of a refresher."""

    __tablename__ = "passage_claims"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    passage_key: Mapped[str] = mapped_column(primary_key=True)
    claim: Mapped[Claim]
    said_at: Mapped[Created]


class ChosenPath(Table):
    """The whole sections that a reader set out to read first. Planning again would move them."""

    __tablename__ = "chosen_paths"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    goals: Mapped[str] = mapped_column(primary_key=True)  # a digest of their keys
    minutes: Mapped[int | None]  # the time that the reader said they had
    stops: Mapped[list[dict[str, Any]]] = mapped_column(JSON)


class Vote(Table):
    """A reader's view on whether a section needs another, which may be in another book."""

    __tablename__ = "votes"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    section_id: Mapped[str] = mapped_column(primary_key=True)
    needed_book_id: Mapped[BookId] = mapped_column(primary_key=True)
    needed_section_id: Mapped[str] = mapped_column(primary_key=True)
    needed: Mapped[bool]
    voted_at: Mapped[Created]
