"""Keeping a large class's records ready, so that its pages have few to work out."""

import msgspec
from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from lti_app.classroom.records import (
    Record,
    Version,
    current_versions,
    make_records,
    stored_records,
)
from lti_app.core.database import insert_into
from lti_app.core.site import Site
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch, Membership, Role
from lti_app.tables.reports import StoredRecord

LARGE_CLASS = 25


def sweep(site: Site) -> None:
    """For each large class that someone is signed in to."""
    is_open = exists().where(Launch.course_id == Membership.course_id, Launch.expires_at > now())
    classes = select(Membership.course_id).filter_by(role=Role.STUDENT, active=True)
    large = classes.group_by(Membership.course_id).having(func.count() > LARGE_CLASS, is_open)
    with site.session() as db:
        course_ids = db.scalars(large).all()
    for course_id in course_ids:
        with site.session() as db:
            if course := db.get(Course, course_id):
                _renew_records(db, course)


def _renew_records(db: Session, course: Course) -> None:
    versions = current_versions(db, course)
    stored = select(StoredRecord.user_id, StoredRecord.version).filter_by(course_id=course.id)
    held = {student: version for student, version in db.execute(stored)}
    outdated = [student for student in versions if held.get(student) != str(versions[student])]
    _, reusable = stored_records(db, course, outdated, versions)
    for records in make_records(db, course, outdated, reusable):
        _store(db, course, records, versions)


def _store(
    db: Session, course: Course, records: dict[int, Record], versions: dict[int, Version]
) -> None:
    # A write that changes nothing: it finds who has not been erased, and holds off their erasure.
    members = update(Membership).filter_by(course_id=course.id).values(role=Membership.role)
    present = members.where(Membership.user_id.in_(records)).returning(Membership.user_id)
    rows = [
        {
            "user_id": key,
            "version": str(versions[key]),
            "content": msgspec.msgpack.encode(records[key]),
        }
        for key in db.scalars(present).all()
    ]
    adding = insert_into(db, StoredRecord).values(course_id=course.id)
    anew = {"version": adding.excluded.version, "content": adding.excluded.content}
    if rows:
        key = ["course_id", "user_id"]
        db.execute(adding.on_conflict_do_update(index_elements=key, set_=anew), rows)
    db.commit()
