"""Courses and their members."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lti_app.tables import Row
from lti_app.tables.courses import Course, Membership, Role, User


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
