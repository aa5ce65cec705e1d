"""Courses and their members."""

from collections.abc import Iterable
from operator import itemgetter

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lti_app.books import course_books
from lti_app.reading.carrying import adopt_edition, copy_staff_notes
from lti_app.tables import Row
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Course, Membership, Role, User
from lti_app.tables.edits import Edit
from lti_app.visibility import SHOWN, came_in_shown


def local_course(db: Session, title: str) -> Course:
    """The course of this name that belongs to no LMS."""
    return _local(db, Course, lms_id=title, title=title)


def local_user(db: Session, name: str) -> User:
    return _local(db, User, lms_id=name, name=name)


def _local(db: Session, table: type[Row], **values: str) -> Row:
    row = db.scalar(select(table).filter_by(platform_id=None, **values)) or table(**values)
    db.add(row)
    db.flush()
    return row


def class_of(course_id: int) -> Select[int]:
    """The ids of a course's students, as a query to use inside others."""
    members = select(Membership.user_id)
    return members.filter_by(course_id=course_id, role=Role.STUDENT, active=True)


def students_of(db: Session, course: Course) -> list[User]:
    students = select(User).where(User.id.in_(class_of(course.id)))
    return sorted(db.scalars(students), key=lambda user: (user.shown_name.casefold(), user.id))


def copy_course(db: Session, source: Course, target: Course) -> None:
    """Give `target` the books, edits and staff's notes of `source`, but nothing of its students.

    What `target` has of its own stays: its editions, and whatever it has decided.
    """
    own_editions = {held.book_id: held.edition for held in course_books(db, target)}
    _copy_edits(db, source, target, own_editions)
    copy_staff_notes(db, source, target)
    for held in course_books(db, source):  # which also moves the notes into an edition of its own
        edition = own_editions.get(held.book_id, held.edition)
        adopt_edition(db, target, edition, shown=came_in_shown(db, source, held.book_id))


def _copy_edits(db: Session, source: Course, target: Course, own_books: Iterable[str]) -> None:
    subject = itemgetter("kind", "book", "target")
    own_log = db.scalars(select(Edit.changes).filter_by(course_id=target.id, undone=False))
    decided = {subject(change) for changes in own_log for change in changes}
    decided |= {(SHOWN, book, "") for book in own_books}
    own_activities = set(db.scalars(select(Activity.key).filter_by(course_id=target.id)))
    lasting = select(Edit).filter_by(course_id=source.id, lasting=True, undone=False)
    for edit in db.scalars(lasting.order_by(Edit.id)).all():
        changes = [
            change
            for change in edit.changes
            if subject(change) not in decided and change["target"] not in own_activities
        ]
        if changes:
            kept = {name: getattr(edit, name) for name in ("author_id", "summary", "created_at")}
            db.add(Edit(course_id=target.id, changes=changes, lasting=True, **kept))
