"""Courses and their members."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lti_app.books import course_books
from lti_app.reading.carrying import adopt_edition, copy_staff_notes
from lti_app.tables import Row
from lti_app.tables.courses import Course, Membership, Role, User
from lti_app.tables.edits import Edit
from lti_app.visibility import came_in_shown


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
    """Give `target` the books, edits and staff's notes of `source`, but nothing of its students."""
    for held in course_books(db, source):
        adopt_edition(db, target, held.edition, shown=came_in_shown(db, source, held.book_id))
    lasting = select(Edit).filter_by(course_id=source.id, lasting=True, undone=False)
    db.add_all(
        Edit(
            course_id=target.id,
            author_id=edit.author_id,
            summary=edit.summary,
            changes=edit.changes,
            lasting=True,
            created_at=edit.created_at,
        )
        for edit in db.scalars(lasting.order_by(Edit.id)).all()
    )
    copy_staff_notes(db, source, target)
