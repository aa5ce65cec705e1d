"""Courses and their members."""

from sqlalchemy import Select, false, select
from sqlalchemy.orm import Session

from lti_app.tables import Row
from lti_app.tables.courses import Course, Launch, Membership, Role, User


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


def visible_students(db: Session, launch: Launch) -> Select[int]:
    """The ids of the students whose work the signed-in person may see, as `class_of` gives them."""
    everyone = class_of(launch.course_id)
    return everyone if launch.role is Role.INSTRUCTOR else everyone.where(false())


def students_of(db: Session, launch: Launch) -> list[User]:
    """The `visible_students`, by family name."""
    students = select(User).where(User.id.in_(visible_students(db, launch)))
    return sorted(db.scalars(students), key=lambda user: user.sort_key)
