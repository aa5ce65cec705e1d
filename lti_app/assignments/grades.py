"""Keeping each student's grade up to date with their work, ready for the sender."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.assignments.activities import course_assignments
from lti_app.assignments.grade_rules import Tally, tally
from lti_app.assignments.jobs.delivery import deliver
from lti_app.assignments.work import load_work
from lti_app.assignments.zeros import gets_zero
from lti_app.core.database import FRESH, upsert
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.course.members import class_of
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.courses import Course, Membership, User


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


def regrade(site: Site, db: Session, course: Course, user_ids: Sequence[int]) -> None:
    """Work out these members' grades again, commit, and have what changed sent."""
    # A write that changes nothing: it makes a second regrade of them wait until we commit.
    members = update(Membership).filter_by(course_id=course.id).values(role=Membership.role)
    db.execute(members.where(Membership.user_id.in_(user_ids)))
    students = set(db.scalars(class_of(course.id).where(Membership.user_id.in_(user_ids))))
    db.flush()
    db.refresh(course)
    works = load_work(db, course, user_ids)
    theirs = select(Grade).filter_by(course_id=course.id).where(Grade.user_id.in_(user_ids))
    # Locked, or the sender could settle a grade between our reading it and our changing it.
    stored = db.scalars(theirs.with_for_update(), execution_options=FRESH)
    grades = {(grade.activity_key, grade.user_id): grade for grade in stored}
    for assignment in course_assignments(db, course).values():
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
