"""Keeping each student's grade up to date with their work, ready for the sender."""

from collections.abc import Callable, Sequence
from datetime import datetime

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from lti_app.assignments.activities import Assignment, course_assignments
from lti_app.assignments.grade_rules import Tally, tally
from lti_app.assignments.jobs.delivery import deliver
from lti_app.assignments.work import load_work
from lti_app.assignments.zeros import gets_zero
from lti_app.core.database import FRESH, upsert
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.courses import Course, Membership, Role, User

# These are built once, since a class answers together.
# A write that changes nothing: it makes a second regrade of these members wait until we commit.
_HOLD_MEMBERS = (
    update(Membership)
    .filter_by(course_id=bindparam("course"))
    .where(Membership.user_id.in_(bindparam("users", expanding=True)))
    .values(role=Membership.role)
    .returning(Membership.user_id, Membership.role, Membership.active)
)
_STAMP = select(Course.revision).filter_by(id=bindparam("course"))
# Locked, or the sender could settle a grade between our reading it and our changing it.
_GRADES = (
    select(Grade)
    .filter_by(course_id=bindparam("course"))
    .where(Grade.user_id.in_(bindparam("users", expanding=True)))
    .where(Grade.activity_key.in_(bindparam("activities", expanding=True)))
    .with_for_update()
)


def queue_again(grade: Grade) -> None:
    grade.delivery, grade.tries, grade.next_try_at = Delivery.WAITING, 0, now()


def _record(grade: Grade, earned: Tally | None, *, is_zero: bool = False) -> None:
    """`earned` is None where grading has stopped. The gradebook then keeps all but our zeros."""
    grade.zeroed = grade.zeroed or is_zero
    fell_to_nothing = grade.was_offered and not grade.zeroed
    holds_zero = grade.zeroed and 0 in (grade.sent_share, grade.offered_share)
    if earned and not earned.excused and (earned.share or is_zero or fell_to_nothing):
        if (earned.share, earned.finished_at) != (grade.share, grade.finished_at):
            grade.share, grade.finished_at = earned.share, earned.finished_at
            queue_again(grade)
    elif not (grade.was_offered and (earned or holds_zero)):
        _set_aside(grade)
    elif grade.share is not None or grade.delivery is Delivery.IDLE:
        grade.share = None
        queue_again(grade)


def _set_aside(grade: Grade) -> None:
    grade.share, grade.delivery, grade.problem = None, Delivery.IDLE, ""


def regrade(
    site: Site,
    db: Session,
    course: Course,
    user_ids: Sequence[int],
    *,
    only: Callable[[Assignment], bool] | None = None,
) -> None:
    """Work out these members' grades again, commit, and have what changed sent.

    `only` picks the assignments that can have moved, from the course as it is once we may write.
    """
    db.flush()
    whose = {"course": course.id, "users": user_ids}
    members = db.connection().execute(_HOLD_MEMBERS, whose)
    students = {user_id for user_id, role, active in members if active and role is Role.STUDENT}
    if db.connection().scalar(_STAMP, whose) != course.revision:
        db.refresh(course)
    assignments = list(filter(only, course_assignments(db, course).values()))
    works = load_work(db, course, user_ids, only=assignments if only else None)
    keys = [assignment.key for assignment in assignments]
    stored = db.scalars(_GRADES, whose | {"activities": keys}, execution_options=FRESH)
    grades = {(grade.activity_key, grade.user_id): grade for grade in stored}
    for assignment in assignments:
        if not assignment.ready:
            continue
        for user_id, work in works.items():
            grade = grades.get((assignment.key, user_id))
            if not (assignment.has_column and user_id in students):
                if grade:
                    _set_aside(grade)
                continue
            earned = tally(assignment, work) if assignment.graded and assignment.tasks else None
            on_roll = grade is not None and grade.on_roll
            is_zero = earned is not None and gets_zero(assignment, user_id, earned, on_roll=on_roll)
            if grade is None and earned and (earned.share or is_zero):
                grade = Grade(course_id=course.id, activity_key=assignment.key, user_id=user_id)
                grades[assignment.key, user_id] = grade
                db.add(grade)
            if grade:
                _record(grade, earned, is_zero=is_zero)
    db.commit()
    if course.platform_id and any(g.delivery is Delivery.WAITING for g in grades.values()):
        enqueue(site, deliver, course.platform_id)


def regrade_student(site: Site, db: Session, course: Course, user: User) -> None:
    regrade(site, db, course, [user.id])


def note_launch(
    db: Session, course: Course, user: User, activity: str, due_at: datetime | None
) -> bool:
    """Note the due date that the LMS shows them. That they got in may also end a failure.

    True if a grade now waits to be sent.
    """
    key = {"course_id": course.id, "activity_key": activity, "user_id": user.id}
    grade = db.get(Grade, key)
    failed = grade is not None and grade.delivery is Delivery.FAILED
    if grade and failed:
        queue_again(grade)
    if due_at != (grade and grade.lms_due_at):
        upsert(db, Grade, key, lms_due_at=due_at)
    return failed
