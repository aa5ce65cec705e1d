"""Assigned reading, what students marked Done, and the grades owed to the LMS."""

from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import JSON, ColumnElement, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.tables import BookId, CourseId, Created, Table, UserId, new_id, now
from lti_app.tables.courses import User


class Grading(StrEnum):
    NONE = "none"
    WEIGHTED = "weighted"  # reading, practice and discussion
    SECTIONS = "sections"
    CHECKS = "checks"  # sections, and approved checks too
    ALL = "all"  # all or nothing, since Canvas takes any score above zero as a pass


class Activity(Table):
    """The reading behind one link in the LMS. Later settings and dates are course edits."""

    __tablename__ = "activities"
    __table_args__ = (UniqueConstraint("course_id", "link_id"),)

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    # The link carries it as a custom value, so it is the same in every copy of the course.
    key: Mapped[str] = mapped_column(primary_key=True, default=new_id, index=True)
    origin: Mapped[str | None]  # for a duplicate of a link, the key that its link carries
    title: Mapped[str]
    readings: Mapped[list[list[str]]] = mapped_column(JSON)  # [book id, section id], in order
    grading: Mapped[Grading]
    points: Mapped[float]
    link_id: Mapped[str | None]  # known, like the line item, once somebody has opened it
    line_item: Mapped[str | None]
    tasks: Mapped[bytes | None]  # what it has asked, and when: see `assignments.tasks`
    staff_only: Mapped[bool] = mapped_column(default=False)  # the LMS may be hiding its link
    # Its link now opens another reading. It is kept for any duplicate that has yet to be opened.
    replaced: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    pick_id: Mapped[str | None]  # shared by activities that were selected together
    # False for one from before courses had a scheme: it has no zeros and no late credit.
    follows_course: Mapped[bool] = mapped_column(default=True, server_default=false())
    # When we last noted who has to do it: see `assignments.zeros`.
    roll_at: Mapped[datetime | None] = mapped_column(default=now)
    title_zone: Mapped[str | None]  # the time zone of the due date in its link's title

    used_at: Mapped[datetime | None]  # about when it was last opened, or sent a grade
    compare_at: Mapped[datetime | None] = mapped_column(index=True)  # its column with our grades
    compared_at: Mapped[datetime | None]
    # What was last sent for students who are now erased: shares and points, by a hash of their id.
    erased_figures: Mapped[dict[str, list[tuple[float, float]]] | None] = mapped_column(JSON)
    # It came from a backup, so its column may hold grades that we sent and have forgotten.
    restored: Mapped[bool] = mapped_column(default=False)


class Done(Table):
    """A student's own word that they have read a section."""

    __tablename__ = "done"

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    book_id: Mapped[BookId] = mapped_column(primary_key=True)
    section_id: Mapped[str] = mapped_column(primary_key=True)
    done_at: Mapped[Created]


class Contribution(Table):
    """A time for which a student's note was substantial and shared. It outlives the note."""

    __tablename__ = "contributions"

    note_id: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[Created] = mapped_column(primary_key=True)
    until: Mapped[datetime | None]
    course_id: Mapped[CourseId]
    user_id: Mapped[UserId]
    book_id: Mapped[BookId]
    section_id: Mapped[str]
    digest: Mapped[str]  # of its words, which count once however often they are posted


class Delivery(StrEnum):
    IDLE = "idle"  # there is nothing to send
    WAITING = "waiting"
    SENT = "sent"
    KEPT = "kept"  # the gradebook holds a teacher's grade
    AHEAD = "ahead"  # it holds as much or more, from work that this course does not know of
    EXCUSED = "excused"  # a teacher excused the student or cleared the grade, which look alike
    FAILED = "failed"


class Grade(Table):
    """The latest grade of one student in one activity. The rows that wait are the queue."""

    __tablename__ = "grades"
    __table_args__ = (Index(None, "delivery", "next_try_at"),)

    course_id: Mapped[CourseId] = mapped_column(primary_key=True)
    activity_key: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    lms_due_at: Mapped[datetime | None]  # as the LMS last showed it; it moves no grade
    share: Mapped[float | None]  # 0 to 1; a None that waits takes our grade back
    finished_at: Mapped[datetime | None]
    on_roll: Mapped[bool] = mapped_column(default=False, server_default=false())
    # They have had a zero for missing work, so a 0 of theirs is a blank whenever none is due.
    zeroed: Mapped[bool] = mapped_column(default=False, server_default=false())

    delivery: Mapped[Delivery] = mapped_column(default=Delivery.IDLE)
    problem: Mapped[str] = mapped_column(default="")
    tries: Mapped[int] = mapped_column(default=0)
    next_try_at: Mapped[datetime] = mapped_column(default=now)
    sent_share: Mapped[float | None]
    sent_out_of: Mapped[float | None]  # what the activity was worth then
    # `sent_share` was for work that no longer counts here, so only an instructor lowers it.
    protected: Mapped[bool] = mapped_column(default=False)
    offered_share: Mapped[float | None]  # posted, though we may have missed the answer
    held_share: Mapped[float | None]  # in the gradebook, when we last looked
    replacing: Mapped[bool] = mapped_column(default=False)  # an instructor lets `held_share` go
    handed_in: Mapped[bool] = mapped_column(default=False)
    cleared: Mapped[bool] = mapped_column(default=False, server_default=false())  # by us, last

    user: Mapped[User] = relationship()

    @classmethod
    def of_activity(cls) -> ColumnElement[bool]:
        return (Activity.course_id == cls.course_id) & (Activity.key == cls.activity_key)

    @property
    def was_offered(self) -> bool:
        return self.offered_share is not None or self.sent_share is not None

    def delivery_of(self, share: float) -> Delivery:
        """How the figure that a page shows stands: it may be newer than the one stored here."""
        return self.delivery if share == (self.share or 0) else Delivery.WAITING

    def other_date(self, deadline: datetime | None) -> datetime | None:
        """The LMS's due date, if we have one too and they are not the same minute."""
        gap = abs(deadline - self.lms_due_at) if deadline and self.lms_due_at else timedelta()
        return self.lms_due_at if gap >= timedelta(minutes=1) else None
