"""Which weights, late credit and zeros an activity has: the course's, unless it has its own."""

from datetime import datetime

from sqlalchemy.orm import Session

from lti_app.assignments.tasks import ALWAYS, NO_END
from lti_app.course.changes import CourseSchemeChange, DatedScheme, OwnSchemeChange, Scheme
from lti_app.course.edits import in_force, setting_in_force
from lti_app.tables import now
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Course, Platform

OF_OLDER_ACTIVITIES = Scheme(zeros=False)


def _schemes(db: Session, course: Course) -> tuple[DatedScheme, ...]:
    return setting_in_force(db, course, CourseSchemeChange) or (DatedScheme(ALWAYS, Scheme()),)


def course_scheme(db: Session, course: Course, due_at: datetime | None = None) -> Scheme:
    """The one that held at this due date, or else today's."""
    held = [dated for dated in _schemes(db, course) if dated.since <= (due_at or NO_END)]
    return held[-1].scheme


def changing_to(db: Session, course: Course, scheme: Scheme, *, past: bool) -> CourseSchemeChange:
    """Unless it is for the `past` too, what is already due keeps the scheme that it had."""
    if past:
        return CourseSchemeChange((DatedScheme(ALWAYS, scheme),))
    return CourseSchemeChange((*_schemes(db, course), DatedScheme(now(), scheme)))


def own_scheme(db: Session, course: Course, activity: Activity) -> Scheme | None:
    """None for an activity that follows the course."""
    unchosen = None if activity.follows_course else OF_OLDER_ACTIVITIES
    chosen = in_force(db, course, OwnSchemeChange).get(activity.key, unchosen)
    return chosen if isinstance(chosen, Scheme) else None


def can_send_zeros(db: Session, course: Course) -> bool:
    """Moodle keeps an exclusion or an override whatever we send. Others may end an excusal."""
    return bool(course.platform_id) and db.get_one(Platform, course.platform_id).product == "moodle"
