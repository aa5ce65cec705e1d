"""Courses and their members."""

from sqlalchemy import BindParameter, Select, false, select
from sqlalchemy.orm import Session, joinedload

from lti_app.course.groups import active_members, grouping_of
from lti_app.tables import Row
from lti_app.tables.courses import TEACHERS, Course, Launch, Membership, Remit, Role, User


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


def class_of(course_id: int | BindParameter[int]) -> Select[int]:
    """The ids of a course's students, as a query to use inside others."""
    members = select(Membership.user_id)
    return members.filter_by(course_id=course_id, role=Role.STUDENT, active=True)


def teachers_of(db: Session, course: Course) -> list[Membership]:
    """With those, such as a manager, whom the LMS lets in though no roster has them."""
    members = select(Membership).filter_by(course_id=course.id).options(joinedload(Membership.user))
    present = Membership.active | Membership.listed_as.is_(None)
    teachers = db.scalars(members.where(Membership.role.in_(TEACHERS), present))
    return sorted(teachers, key=lambda member: member.user.sort_key)


def remit_of(teacher: Membership) -> Remit:
    if teacher.role is Role.INSTRUCTOR:
        return Remit.COURSE
    return teacher.remit or (Remit.CLASS if teacher.unrestricted else Remit.GROUPS)


def sees_whole_class(launch: Launch) -> bool:
    if launch.role is Role.ASSISTANT:
        return remit_of(launch.membership) is not Remit.GROUPS
    return launch.role is Role.INSTRUCTOR


def assistants_students(db: Session, course: Course, assistant: Membership) -> list[int]:
    """Those who share a group with them, or a course's only section."""
    grouping = grouping_of(db, course)
    names, keys = set(grouping.group_names(assistant)), set(assistant.lms_groups or ())
    return [
        student.user_id
        for student in active_members(db, course, Role.STUDENT)
        if names.intersection(grouping.group_names(student))
        or keys.intersection(student.lms_groups or ())
    ]


def visible_students(db: Session, launch: Launch) -> Select[int]:
    """The ids of the students whose work the signed-in person may see, as `class_of` gives them."""
    everyone = class_of(launch.course_id)
    if sees_whole_class(launch):
        return everyone
    if launch.role is not Role.ASSISTANT:
        return everyone.where(false())
    theirs = assistants_students(db, launch.course, launch.membership)
    return everyone.where(Membership.user_id.in_(theirs))


def students_of(db: Session, launch: Launch) -> list[User]:
    """The `visible_students`, by family name."""
    students = select(User).where(User.id.in_(visible_students(db, launch)))
    return sorted(db.scalars(students), key=lambda user: user.sort_key)
