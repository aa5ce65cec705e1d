"""Giving a course that the LMS copied what its source had.

Canvas names a course in the history of any other that imported from it, even one page. So a
course is taken for a copy only where that is plain, and otherwise its staff are asked.
"""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_app.course.books import course_books
from lti_app.launch.arrival import Arrival
from lti_app.launch.links import copy_of, teaches
from lti_app.library.course_copy import copy_course
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from lti_app.tables.lti import CourseSync
from lti_app.tables.stamps import take_turn


def inherit(db: Session, arrival: Arrival) -> list[int]:
    """Copy the course that this one is plainly a copy of, or else give the ids of those it may be.

    A teacher can type any history into a link's custom values, so the history alone is no proof.
    The launch must also come through one of the source's links, or from one of its staff.
    """
    course, key = arrival.course, arrival.message.custom("activity")
    named = [] if arrival.sync.copied else _named_sources(db, arrival)
    linked = [source for source in named if db.get(Activity, (source.id, key))]
    sources = linked or [source for source in named if teaches(db, arrival, source)]
    if not sources:
        return []
    nearest = sources[0]
    # Moodle tells of whole copies alone, and a course that has ended is last term's.
    likely = arrival.message.product == "moodle" or _has_ended(db, nearest)
    if likely and nearest.id not in arrival.sync.declined and not _has_own(db, course, nearest):
        take_after(db, nearest, course)
        return []
    return [source.id for source in sources]


def _named_sources(db: Session, arrival: Arrival) -> list[Course]:
    courses = select(Course).filter_by(platform_id=arrival.course.platform_id)
    contexts = dict.fromkeys(arrival.message.copied_from)
    named = (db.scalar(courses.filter_by(lms_id=context)) for context in contexts)
    return [
        source
        for source in named
        if source and source is not arrival.course and course_books(db, source)
    ]


def _has_ended(db: Session, course: Course) -> bool:
    sync = db.get(CourseSync, course.id)
    return sync is not None and sync.concluded


def _has_own(db: Session, course: Course, source: Course) -> bool:
    """Whether the course has an edit, or a book or activity that is not the source's."""

    def belongings(owner: Course) -> set[str]:
        activities = db.scalars(select(Activity).filter_by(course_id=owner.id))
        keys = {activity.origin or activity.key for activity in activities}
        return keys | {held.book_id for held in course_books(db, owner)}

    has_edits = db.scalar(select(exists().where(Edit.course_id == course.id)))
    return has_edits or not belongings(course) <= belongings(source)


def take_after(db: Session, source: Course, course: Course) -> bool:
    """Make the course a copy of `source`. False if it is some course's copy already."""
    take_turn(db, course)
    sync = db.get_one(CourseSync, course.id, populate_existing=True)
    if sync.copied:
        return False
    sync.copied = True
    copy_course(db, source, course)
    held = select(Activity.key).filter_by(course_id=course.id)
    missing = select(Activity).filter_by(course_id=source.id).where(Activity.key.not_in(held))
    db.add_all([copy_of(db, activity, course) for activity in db.scalars(missing).all()])
    db.flush()
    return True
