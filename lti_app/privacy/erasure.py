"""Exporting and erasing what is stored about a person or a course.

An erasure commits. Its rows leave the disk with the next `database.empty_log`.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Table, delete, exists, select
from sqlalchemy.orm import Session

from lti_app.assignments.ownership import keep_figures_unnamed
from lti_app.core.database import ROWS_PER_WRITE, delete_in_batches
from lti_app.core.site import Site
from lti_app.course import groups
from lti_app.course.books import adopted_editions, current_paths
from lti_app.course.changes import AidChange, GroupChange
from lti_app.course.edits import as_stored, changes_of, logged_changes
from lti_app.course.guides import aid_path
from lti_app.course.snapshots import tidy_snapshots
from lti_app.course.summaries import Summary
from lti_app.library.note_copies import finish_copies
from lti_app.tables.activities import Activity, Done, Grade
from lti_app.tables.books import Adoption, Edition, StoredBook
from lti_app.tables.courses import Course, Launch, Membership, User
from lti_app.tables.edits import Edit
from lti_app.tables.notes import DeletedNote, HelpfulVote, Note, Reader, UnreadReply
from lti_app.tables.practice import Attempt
from lti_app.tables.schema import all_tables
from lti_app.tables.stamps import renew_stamps
from lti_app.wiki.offers import offered_pictures


def _tables_with(**ids: int) -> Iterator[tuple[Table, list[ColumnElement[bool]]]]:
    """Each table that has all of these columns, dependants first, and the test for its rows."""
    for table in reversed(all_tables().sorted_tables):
        if all(column in table.c for column in ids):
            yield table, [table.c[column] == value for column, value in ids.items()]


def _rows(db: Session, **ids: int) -> dict[str, list[dict[str, Any]]]:
    found = {
        table.name: [dict(row) for row in db.execute(select(table).where(*tests)).mappings()]
        for table, tests in _tables_with(**ids)
        if not table.info.get("sign_in") and not table.info.get("derived")
    }
    for edit in found.get("edits", []):
        edit["summary"] = str(msgspec.convert(edit["summary"], Summary))
    return {name: rows for name, rows in found.items() if rows}


def _json(data: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(data))


def _names_of(user: User) -> dict[str, Any]:
    return {key: getattr(user, key) for key in ("name", "family_name", "id_number", "lms_id")}


def export_person(db: Session, user: User, course: Course) -> bytes:
    about = _names_of(user) | {"course": course.title}
    member = db.get(Membership, (course.id, user.id))
    names = groups.grouping_of(db, course).group_names(member) if member else ()
    group = ", ".join(names) or None
    return _json(about | {"group": group} | _rows(db, user_id=user.id, course_id=course.id))


def export_course(db: Session, course: Course) -> bytes:
    members = db.scalars(select(User).join(Membership).filter_by(course_id=course.id))
    people = [{"id": user.id} | _names_of(user) for user in members]
    about = {"title": course.title, "lms_id": course.lms_id, "people": people}
    return _json(about | _rows(db, course_id=course.id))


def erase_person(db: Session, user: User, course: Course) -> None:
    """Erase a person from a course, and altogether if it was their only one."""
    _erase_notes(db, user_id=user.id, course_id=course.id)
    keep_figures_unnamed(db, course, user)
    for table, tests in _tables_with(user_id=user.id, course_id=course.id):
        db.execute(delete(table).where(*tests))
    for table, tests in _tables_with(course_id=course.id):
        if table.info.get("derived"):
            db.execute(delete(table).where(*tests))
    theirs = GroupChange(None, user.id).subject
    for edit in db.scalars(select(Edit).filter_by(course_id=course.id, lasting=False)):
        edit.changes = as_stored(change for change in changes_of(edit) if change.subject != theirs)
    renew_stamps(db, [course.id])
    _forget_the_courseless(db, User.id == user.id)
    db.commit()


def erase_course(site: Site, db: Session, course: Course) -> None:
    """Erase a course, with the people, books and images that no other course has."""
    members = db.scalars(select(Membership.user_id).filter_by(course_id=course.id)).all()
    books = {edition.book_id for edition in db.scalars(adopted_editions(course.id))}
    finish_copies(db)  # next term's course may still be owed some of its notes
    _erase_notes(db, course_id=course.id)
    # Activities go first, so that no grade is worked out from work that is half erased.
    for table in (Activity, Launch, Grade, Attempt, Done):
        delete_in_batches(db, table, table.course_id == course.id)
    files = files_in_use(db)
    db.execute(delete(Course).filter_by(id=course.id))
    _forget_the_courseless(db, User.id.in_(members))
    unread = ~exists().where(Adoption.edition_id == Edition.id)
    db.execute(delete(Edition).where(Edition.book_id.in_(books), unread))
    emptied = ~exists().where(Edition.book_id == StoredBook.id)
    db.execute(delete(StoredBook).where(StoredBook.id.in_(books), emptied))
    files -= files_in_use(db)
    db.commit()
    tidy_snapshots(site)
    for path in filter(site.files.exists, files):
        site.files.rm_file(path)


def _erase_notes(db: Session, **ids: int) -> None:
    """A batch at a time, and first: no grade depends on them, should the erasure be cut short."""
    for table in (UnreadReply, HelpfulVote, Reader, Note, DeletedNote):
        # A person's note takes its readers' rows with it.
        most = ROWS_PER_WRITE // 10 if table is Note and "user_id" in ids else ROWS_PER_WRITE
        tests = (table.__table__.c[column] == value for column, value in ids.items())
        delete_in_batches(db, table, *tests, most=most)


def files_in_use(db: Session) -> set[str]:
    log = logged_changes(db, Edit.lasting.is_(True))
    aids = [change.target for change in log if isinstance(change, AidChange)]
    return {*map(aid_path, aids), *current_paths(db), *offered_pictures(db)}


def _forget_the_courseless(db: Session, among: ColumnElement[bool]) -> None:
    db.execute(delete(User).where(among, ~exists().where(Membership.user_id == User.id)))
