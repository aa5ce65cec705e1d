"""Beside each server, a process prepares each course after it changes, so that no reader waits."""

import logging
import time
from datetime import timedelta
from itertools import count

from sqlalchemy import exists, select

from lti_app.assignments.contents import contents_snapshot
from lti_app.core.site import Site
from lti_app.course.books import course_books
from lti_app.course.guides import book_snapshot
from lti_app.course.snapshots import load_snapshot, tidy_snapshots
from lti_app.course.visibility import guides_for
from lti_app.study.curriculum import joined_snapshot, loans_snapshot
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch, Role

IN_USE = timedelta(days=30)  # since anybody was signed in to it
PAUSE_SECONDS = 1
TURNS_TO_TIDY = 60

logger = logging.getLogger(__name__)


def keep_prepared(site: Site) -> None:
    """Watching the stamps finds every change, whichever page, job or machine made it."""
    prepared: dict[int, object] = {}
    for turn in count():
        try:
            if turn % TURNS_TO_TIDY == 0:
                tidy_snapshots(site)
            prepare_changed(site, prepared)
        except Exception:  # the database may be down for a while
            logger.exception("courses not prepared")
            time.sleep(10)
        time.sleep(PAUSE_SECONDS)


def prepare_changed(site: Site, prepared: dict[int, object]) -> None:
    """`prepared` notes the stamp for which each course was done. Each is also done once a day,
    which keeps its files from expiring."""
    while owed := _owed(site, prepared):
        course_id, prepared[course_id] = owed
        prepare_course(site, course_id)


def _owed(site: Site, prepared: dict[int, object]) -> tuple[int, object] | None:
    """A course that has changed comes before those that a new process has yet to look at."""
    is_open = exists().where(Launch.course_id == Course.id)
    in_use = select(Course.id, Course.revision).where(
        (Course.observed_at > now() - IN_USE) | is_open
    )
    with site.session() as db:
        stamps = db.execute(in_use.order_by(Course.observed_at.desc().nulls_first())).all()
    today = now().date()
    owed = [(key, (stamp, today)) for key, stamp in stamps if prepared.get(key) != (stamp, today)]
    return min(owed, key=lambda each: each[0] not in prepared, default=None)


def prepare_course(site: Site, course_id: int) -> None:
    with site.session() as db:
        if (course := db.get(Course, course_id)) is None:
            return
        for held in course_books(db, course):
            load_snapshot(db, book_snapshot(db, course, held.edition))
            load_snapshot(db, contents_snapshot(held.edition))
        for role in (Role.STUDENT, Role.INSTRUCTOR):
            shelf = guides_for(db, course, role)
            if len(shelf) > 1:
                load_snapshot(db, loans_snapshot(db, course, shelf))
            load_snapshot(db, joined_snapshot(db, course, shelf))
