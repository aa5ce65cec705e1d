"""Making a copy for a download without starving the web process of memory or threads."""

from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.site import Site
from lti_app.core.subprocess import run_alone
from lti_app.course.guides import Guide, course_guides
from lti_app.ereader.copies import write_copy
from lti_app.tables.books import StoredSection
from lti_app.tables.courses import Course
from lti_app.web.turns import slow_turn

# Stored bytes. A copy takes several times as much memory, which a process does not give back, so
# a larger book gets a process of its own. For a smaller, starting one would be most of the wait.
SMALL_BOOK = 2 * 2**20


def make_copy(
    site: Site, db: Session, course: Course, user_id: int, guide: Guide, path: Path
) -> None:
    size = select(func.sum(func.length(StoredSection.content)))
    with slow_turn():
        if db.scalars(size.where(StoredSection.edition_id == guide.edition_id)).one() > SMALL_BOOK:
            run_alone(site.settings, _write, course.id, user_id, guide.book_id, path)
        else:
            with path.open("wb") as out:
                write_copy(site, db, course, user_id, guide, out)


def _write(site: Site, course_id: int, user_id: int, book_id: str, path: Path) -> None:
    with site.session() as db, path.open("wb") as out:
        course = db.get_one(Course, course_id)
        write_copy(site, db, course, user_id, course_guides(db, course)[book_id], out)
