"""Carrying the staff's notes into next term's course, a batch at a time."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.database import ROWS_PER_WRITE, brief_write, insert_into, upsert
from lti_app.core.site import Site
from lti_app.notes.audiences import hidden_notes
from lti_app.notes.margins import merit_of
from lti_app.tables import hash_of
from lti_app.tables.anchors import FormerAnchor
from lti_app.tables.courses import STAFF, Course, Membership, Role
from lti_app.tables.notes import Audience, Note, OwedNoteCopy


def copy_staff_notes(db: Session, source: Course, target: Course, after: str = "") -> None:
    """Copy a batch of the staff's own notes, and leave the rest for the sweep.

    Their replies stay behind, since they speak to students.
    """
    ids = select(Note.id).where(
        Note.course_id == source.id,
        Note.role.in_(STAFF),
        Note.thread_id == Note.id,
        Note.audience != Audience.GROUP,
        Note.id.not_in(hidden_notes(db, source)),
        Note.id > after,
    )
    batch = db.scalars(ids.order_by(Note.id).limit(ROWS_PER_WRITE)).all()
    # The same id each time, so that copying twice doubles nothing.
    keys = {key: hash_of(f"{target.id} {key}")[:32] for key in batch}
    notes = [
        {**note, "id": keys[note.id], "thread_id": keys[note.id], "course_id": target.id}
        | {"merit": merit_of(is_notable=True, votes=0, is_first=True)}
        for note in db.execute(select(Note.__table__).where(Note.id.in_(batch))).mappings()
    ]
    former = select(FormerAnchor.__table__).where(FormerAnchor.note_id.in_(batch))
    anchors = [{**row, "note_id": keys[row.note_id]} for row in db.execute(former).mappings()]
    # As a former member, an author outlives the source course, and can be erased from the copy.
    left = {"course_id": target.id, "role": Role.GUEST, "active": False, "launched": True}
    authors = [left | {"user_id": author} for author in {note["user_id"] for note in notes}]
    for table, rows in ((Membership, authors), (Note, notes), (FormerAnchor, anchors)):
        if rows:
            db.connection().execute(insert_into(db, table).on_conflict_do_nothing(), rows)
    owed = {"course_id": target.id, "source_id": source.id}
    if len(batch) == ROWS_PER_WRITE:
        upsert(db, OwedNoteCopy, owed, after=batch[-1])
    else:
        db.execute(delete(OwedNoteCopy).filter_by(**owed))


def finish_copies(db: Session) -> None:
    first = select(OwedNoteCopy.source_id, OwedNoteCopy.course_id, OwedNoteCopy.after).limit(1)
    while owed := db.execute(first).first():
        source, target = db.get_one(Course, owed.source_id), db.get_one(Course, owed.course_id)
        with brief_write(db):
            copy_staff_notes(db, source, target, owed.after)


def sweep(site: Site) -> None:
    with site.session() as db:
        finish_copies(db)
