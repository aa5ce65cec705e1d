"""Zeros for missing work, which go only to those who could have done it.

As a due date passes we take the roll: the students to whom the LMS then shows the activity. So
nobody gets a zero for what was due before they enrolled, or was hidden from them.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.activities import Assignment, course_assignments
from lti_app.assignments.grade_rules import Tally, is_past, time_up
from lti_app.core.database import insert_into
from lti_app.course.members import class_of
from lti_app.lti import roster_job
from lti_app.lti.client import PlatformError
from lti_app.lti.platforms import services_of
from lti_app.lti.scores import Outlook, diagnose
from lti_app.tables import now
from lti_app.tables.activities import Activity, Grade
from lti_app.tables.courses import Course, Platform, User
from lti_app.tables.lti import CourseSync

OUTAGE_WAIT = timedelta(minutes=5)


def gets_zero(assignment: Assignment, user_id: int, earned: Tally, *, on_roll: bool) -> bool:
    """Whoever was given an extension was surely expected to do the work."""
    expected = on_roll or user_id in assignment.extensions
    return assignment.zeros and assignment.released and expected and earned.is_missing_at(now())


def awaits_roll(assignment: Assignment) -> bool:
    due_at = assignment.due_at
    return assignment.zeros and is_past(due_at, now()) and not is_past(due_at, assignment.roll_at)


def zeros_among(
    db: Session, course: Course, assignment: Assignment, tallies: Mapping[int, Tally]
) -> set[int]:
    """Those who have a zero coming. Until the roll is taken, any of them may be on it."""
    roll = select(Grade.user_id).filter_by(course_id=course.id, activity_key=assignment.key)
    on_roll = tallies if awaits_roll(assignment) else set(db.scalars(roll.where(Grade.on_roll)))
    return {
        user_id
        for user_id, earned in tallies.items()
        if gets_zero(assignment, user_id, earned, on_roll=user_id in on_roll)
    }


def put_on_roll(db: Session, course: Course, activity: str, user_ids: Collection[int]) -> None:
    adding = insert_into(db, Grade).values(course_id=course.id, activity_key=activity, on_roll=True)
    key = ["course_id", "activity_key", "user_id"]
    if user_ids:
        db.execute(
            adding.on_conflict_do_update(index_elements=key, set_={"on_roll": True}),
            [{"user_id": user_id} for user_id in user_ids],
        )


def take_rolls(db: Session, course: Course) -> datetime | None:
    """Take each roll that is due, and commit. Gives the time to try again, if the LMS is down."""
    for assignment in filter(awaits_roll, course_assignments(db, course).values()):
        activity = db.get_one(Activity, (course.id, assignment.key))
        try:
            present = _shown_to(db, course, activity) if assignment.released else []
        except PlatformError:
            return now() + OUTAGE_WAIT
        put_on_roll(db, course, activity.key, present)
        activity.roll_at = now()
        db.commit()
    return None


def _shown_to(db: Session, course: Course, activity: Activity) -> Collection[int]:
    """Moodle's roster for one link leaves out those whom its restrictions keep from it."""
    sync, platform = db.get_one(CourseSync, course.id), db.get_one(Platform, course.platform_id)
    students = select(User.id, User.lms_id).where(User.id.in_(class_of(course.id)))
    if not (sync.roster_url and platform.enabled):
        return db.scalars(students).all()
    roster_job.read_now(db, sync)
    try:
        members = services_of(db, platform).members(sync.roster_url, activity.link_id)
    except PlatformError as error:
        if diagnose(error).outlook is Outlook.PLATFORM_DOWN:
            raise
        return [] if error.answer == 404 else db.scalars(students).all()  # 404: it was deleted
    listed = {member.user_id for member in members}
    return [user_id for user_id, lms_id in db.execute(students) if lms_id in listed]


def next_deadline(assignments: Iterable[Assignment], moment: datetime) -> datetime | None:
    """The next time after this at which someone's work may go missing."""
    deadlines = (
        deadline
        for assignment in assignments
        if assignment.zeros
        for deadline in (
            assignment.due_at,
            *map(assignment.deadline, {*assignment.extensions, *assignment.extra_days}),
        )
    )
    return min(
        (time_up(due) for due in deadlines if due and not is_past(due, moment)), default=None
    )
