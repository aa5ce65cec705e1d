"""What a change to a course does to its grades, worked out before the change is committed.

The course as this transaction has it is compared with the course as everyone else still sees it,
so it does not matter which page made the change, or of what kind it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.activities import (
    Assignment,
    assignment_of,
    course_activities,
    course_assignments,
    history_of,
)
from lti_app.assignments.contents import course_contents
from lti_app.assignments.grade_rules import Work, tally
from lti_app.assignments.keys import mark_again
from lti_app.assignments.work import load_work
from lti_app.core.site import Site
from lti_app.course.changes import CheckChange, CheckRuling
from lti_app.course.edits import in_force_by_book
from lti_app.course.members import class_of
from lti_app.tables.activities import Grade
from lti_app.tables.courses import Course
from lti_app.tables.stamps import take_turn

FLOAT_ERROR = 1e-9


@dataclass(frozen=True)
class Fall:
    """The grades of one activity that a change lowers."""

    assignment: Assignment
    losses: list[float]  # in points, one for each student


def carry_through(site: Site, db: Session, course: Course, *, knowingly: bool) -> list[Fall]:
    """Note what is now set, and re-mark answers whose key changed. Call it just before a commit.

    Only a change made `knowingly` can add to what a student who has begun owes.
    """
    take_turn(db, course)  # so that no other change can come between the two views
    with site.session() as others:
        committed = others.get(Course, course.id)
        before = course_assignments(others, committed) if committed else {}
        rulings = _rulings(others, committed) if committed else {}
        after = _note_tasks(db, course, before, knowingly)
        reruled = {check for check, _ in rulings.items() ^ _rulings(db, course).items()}
        marked_again = bool(reruled) and mark_again(db, course, reruled)
        touched = [
            new for new in after if new.graded and (marked_again or new != before.get(new.key))
        ]
        if not (knowingly and touched and before):
            return []
        students = db.scalars(class_of(course.id)).all()
        works = load_work(db, course, students)
        old_works = load_work(others, course, students) if marked_again else works
    falls = []
    for new in touched:
        held = _shares_held(db, course, before.get(new.key), old_works)
        losses = (share - tally(new, works[user]).share for user, share in held.items() if share)
        if lost := [loss * new.points for loss in losses if loss > FLOAT_ERROR]:
            falls.append(Fall(new, lost))
    return falls


def _rulings(db: Session, course: Course) -> dict[tuple[str, str], CheckRuling]:
    return {
        (book, concept): ruling
        for book, rulings in in_force_by_book(db, course, CheckChange).items()
        for concept, ruling in rulings.items()
    }


def _note_tasks(
    db: Session, course: Course, before: Mapping[str, Assignment], knowingly: bool
) -> list[Assignment]:
    contents, noted = course_contents(db, course), {}
    for activity in course_activities(db, course):
        old = before.get(activity.key)
        history = history_of(activity) or (old.history if old and old.ready else None)
        new = assignment_of(db, course, contents, activity, history, knowingly=knowingly)
        if new.ready:
            noted[activity] = new
    for activity, new in noted.items():
        activity.tasks = msgspec.json.encode(new.history)
    db.flush()
    return list(noted.values())


def _shares_held(
    db: Session, course: Course, old: Assignment | None, works: Mapping[int, Work]
) -> dict[int, float | None]:
    """By student. Where grading had stopped, the gradebook still has what was last sent."""
    if old is None:
        return {}
    if old.graded and old.ready and old.tasks:
        return {user: tally(old, work).share for user, work in works.items()}
    sent = select(Grade.user_id, Grade.sent_share)
    rows = db.execute(sent.filter_by(course_id=course.id, activity_key=old.key))
    return {user: share for user, share in rows if user in works}
