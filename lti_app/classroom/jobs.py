"""The class page. A small class's is made as it is asked for, and a large one's by a job."""

from datetime import timedelta

import msgspec
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from lti_app.classroom.report import Report, make_report
from lti_app.core.database import upsert
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.course.members import class_of
from lti_app.tables import hash_of, now
from lti_app.tables.courses import Course
from lti_app.tables.reports import PreparedReport

LARGE_CLASS = 150
REPORT_LIFETIME = timedelta(minutes=1)
KEPT = timedelta(days=14)


def _name_of(students: list[int] | None) -> str:
    """A report is kept under its students, so that nobody is shown one on people they lost."""
    return "" if students is None else hash_of(str(sorted(students)))


def report_on(site: Site, db: Session, course: Course, students: list[int] | None) -> Report | None:
    """On these students, or the whole class. None until a large class's first report is ready."""
    size = db.scalars(select(func.count()).select_from(class_of(course.id).subquery())).one()
    if size <= LARGE_CLASS or students == []:
        return make_report(db, course, students)
    key = {"course_id": course.id, "group_name": _name_of(students)}
    prepared = db.get(PreparedReport, key)
    if prepared is None or prepared.asked_at < now() - REPORT_LIFETIME:
        prepared = upsert(db, PreparedReport, key, asked_at=now())
        db.commit()
        enqueue(site, prepare, course.id, *(students or ()))
    return msgspec.json.decode(prepared.content, type=Report) if prepared.content else None


def prepare(site: Site, course_id: int, *some: int) -> None:
    students = list(some) or None
    group = _name_of(students)
    with site.session() as db:
        asked = db.get(PreparedReport, (course_id, group))
        if asked is None:
            return
        content = msgspec.json.encode(make_report(db, db.get_one(Course, course_id), students))
        # If a student was erased meanwhile, that row has gone, and this report must not stay.
        same = {"course_id": course_id, "group_name": group, "asked_at": asked.asked_at}
        db.execute(update(PreparedReport).filter_by(**same).values(content=content))
        db.commit()


def sweep(site: Site) -> None:
    """A lost job needs no taking up, as the page asks again."""
    with site.session() as db, db.begin():
        db.execute(delete(PreparedReport).where(PreparedReport.asked_at < now() - KEPT))
