"""Regrading a whole class after its course changed: a rule, a date, an undo, a new edition.

A deadline that passes is such a change too.
"""

from sqlalchemy import select, union, update

from lti_app.assignments.activities import course_assignments
from lti_app.assignments.consequences import carry_through
from lti_app.assignments.grades import regrade
from lti_app.assignments.zeros import next_deadline, take_rolls
from lti_app.core.database import brief_write
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.tables import now
from lti_app.tables.activities import Contribution, Done, Grade
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from lti_app.tables.lti import CourseSync
from lti_app.tables.practice import Attempt

AT_A_TIME = 3  # students, so that no page waits long for the database


def regrade_course(site: Site, course_id: int) -> None:
    with site.session() as db:
        if (course := db.get(Course, course_id)) is None:
            return
        began = now()
        retry_at = take_rolls(db, course)
        course_assignments(db, course)  # prepared now, so that nobody waits for it behind our lock
        carry_through(site, db, course, knowingly=False)  # for a change that no form made
        db.commit()
        revision = course.revision
        graded = db.scalar(select(CourseSync.graded_revision).filter_by(course_id=course_id))
        deadline = next_deadline(course_assignments(db, course).values(), began)
        tables = (Done, Attempt, Contribution, Grade, Edit)  # an edit may be an extension
        rows = (select(table.user_id).filter_by(course_id=course_id) for table in tables)
        members = list(filter(None, db.scalars(union(*rows))))
        for start in range(0, len(members), AT_A_TIME):
            with brief_write(db):
                regrade(site, db, course, members[start : start + AT_A_TIME])
        # Unless a roster has asked for another regrade meanwhile.
        unchanged = update(CourseSync).filter_by(course_id=course_id, graded_revision=graded)
        again = min(filter(None, (retry_at, deadline)), default=None)
        db.execute(unchanged.values(graded_revision=revision, regrade_at=again))
        db.commit()


def sweep(site: Site) -> None:
    changed = CourseSync.graded_revision != Course.revision
    stale = select(Course.id).join(CourseSync).where(changed | (CourseSync.regrade_at < now()))
    with site.session() as db:
        for course_id in db.scalars(stale).all():
            enqueue(site, regrade_course, course_id)
