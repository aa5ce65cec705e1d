"""Practice questions, readers' attempts at them, and their reports of bad ones."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.tables import BookId, CourseId, Created, Table, UserId


class StoredQuestion(Table):
    """One that the analysis found or made. Read it through `course.questions`."""

    __tablename__ = "questions"
    __table_args__ = (
        Index(None, "edition_id", "section_id"),
        Index(None, "edition_id", "printed_in"),
    )

    edition_id: Mapped[str] = mapped_column(
        ForeignKey("editions.id", ondelete="CASCADE"), primary_key=True
    )
    id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]  # among the edition's questions
    section_id: Mapped[str]  # the one that it tests
    printed_in: Mapped[str]  # a section's id, or ""
    concept_id: Mapped[str]  # the first of its concepts, or ""
    can_be_check: Mapped[bool]
    is_practice: Mapped[bool]  # one of the few that its section asks
    content: Mapped[bytes]  # a `DrawnQuestion`, as JSON


class Occasion(StrEnum):
    """Where a question was asked."""

    READING = "reading"
    REFRESHER = "refresher"
    REVIEW = "review"


class Attempt(Table):
    """Rows are only ever added. `correct` alone may change, when staff correct a key."""

    __tablename__ = "attempts"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    question_id: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # from 1
    # As they were then, so that the attempt is still evidence when its question has gone.
    section_id: Mapped[str]
    concept_id: Mapped[str]
    # The concept's id if this was a try at an approved check, else "": practice uses up no try.
    check_id: Mapped[str] = mapped_column(default="")
    response: Mapped[list[str]] = mapped_column(JSON)  # see `course.responses`
    correct: Mapped[bool]
    self_marked: Mapped[bool] = mapped_column(default=False)  # `correct` is the reader's verdict
    guess: Mapped[float] = mapped_column(server_default="0.25")  # see `Progress.guess`
    occasion: Mapped[Occasion] = mapped_column(default=Occasion.READING)
    answered_at: Mapped[Created]


class Purpose(StrEnum):
    DAILY = "daily"
    EXAM = "exam"


class ReviewSet(Table):
    """The questions that a reader last set out to review. Choosing again would move them."""

    __tablename__ = "review_sets"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    purpose: Mapped[Purpose] = mapped_column(primary_key=True)
    questions: Mapped[list[list[str]]] = mapped_column(JSON)  # each a book's id and its own
    chapters: Mapped[list[str]] = mapped_column(JSON)  # of an exam, by key
    exam_on: Mapped[date | None]
    began_at: Mapped[datetime]
    ends_at: Mapped[datetime | None]  # the end of the reader's day, or of their exam's


class Complaint(StrEnum):
    WRONG_KEY = "wrong-key"
    SEVERAL_RIGHT = "several-right"
    UNCLEAR = "unclear"
    NOT_TAUGHT = "not-taught"


class QuestionReport(Table):
    """A reader's latest complaint about a question."""

    __tablename__ = "question_reports"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    question_id: Mapped[str] = mapped_column(primary_key=True)
    complaint: Mapped[Complaint]
    comment: Mapped[str]
    reported_at: Mapped[Created]


class WithdrawnQuestion(Table):
    """One that the class's work showed to be unfair. The word of staff overrules this."""

    __tablename__ = "withdrawn_questions"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    question_id: Mapped[str] = mapped_column(primary_key=True)
    reason: Mapped[str]
    withdrawn_at: Mapped[Created]


class QuestionPicture(Table):
    """A picture in a question that staff wrote or imported."""

    __tablename__ = "question_pictures"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)  # its content's digest, and a suffix
    content: Mapped[bytes]


class PendingImport(Table):
    """The last file of questions that was read, until staff say where they go."""

    __tablename__ = "pending_imports"
    __table_args__ = {"info": {"sign_in": True}}

    launch_id: Mapped[str] = mapped_column(
        ForeignKey("launches.id", ondelete="CASCADE"), primary_key=True
    )
    id: Mapped[str]
    content: Mapped[bytes]  # a `bank.imports.Delivery`, as MessagePack
