"""A course's stamp, `Course.revision`: the key of all that is prepared or graded from the course.

It covers the course's edits, activities, withdrawn questions and books, and those books' findings.
It is renewed here, whenever a session writes such a row, so no process needs telling that what it
keeps is stale.
"""

from collections.abc import Collection

from sqlalchemy import bindparam, inspect, select, update
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from lti_app.tables import new_id
from lti_app.tables.activities import Activity
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from lti_app.tables.practice import WithdrawnQuestion

COVERED = (Activity, CourseBook, Edit, WithdrawnQuestion)
_HOLD = update(Course).filter_by(id=bindparam("course")).values(title=Course.title)


def stamp_of(db: Session, course: Course) -> str:
    """The stamp of the course as this session sees it, with what it has yet to write."""
    db.flush()
    return course.revision


def take_turn(db: Session, course: Course) -> None:
    """Wait for whoever is changing the course, and keep others from it until we commit."""
    db.flush()
    db.connection().execute(_HOLD, {"course": course.id})
    db.refresh(course)


def take_restamped(db: Session) -> set[int]:
    """The ids of the courses that this session has changed since it was last asked."""
    db.flush()
    restamped: set[int] = db.info.pop("restamped", set())
    return restamped


def renew_stamps(db: Session, course_ids: Collection[int]) -> None:
    """Called for each flush. Only a bulk statement, which no flush sees, needs to call it too."""
    db.info.setdefault("restamped", set()).update(course_ids)
    for course_id in sorted(course_ids):  # in one order, so that two writers cannot deadlock
        stamp = new_id()
        db.connection().execute(update(Course).filter_by(id=course_id).values(revision=stamp))
        if course := db.identity_map.get(db.identity_key(Course, course_id)):
            set_committed_value(course, "revision", stamp)


def stamp_what_was_written(db: Session, _flush: object) -> None:
    """Listens after each flush, when the session still knows which rows it changed."""
    changed = [row for row in db.dirty if db.is_modified(row)]
    written = (*db.new, *changed, *db.deleted)
    course_ids = {row.course_id for row in written if isinstance(row, COVERED)}
    for edition in (row for row in changed if isinstance(row, Edition)):
        fields = inspect(edition).attrs
        if fields.findings.history.has_changes():
            stamp = new_id()
            db.connection().execute(update(Edition).filter_by(id=edition.id).values(revision=stamp))
            set_committed_value(edition, "revision", stamp)
        if fields.findings.history.has_changes() or fields.analysis.history.has_changes():
            readers = select(CourseBook.course_id).filter_by(edition_id=edition.id)
            course_ids.update(db.connection().scalars(readers))
    renew_stamps(db, course_ids)
