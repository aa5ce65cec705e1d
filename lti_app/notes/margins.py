"""The passages to mark in a section: all of a person's own, and the best of the others.

Every view asks, so it takes one prepared query, which reads no more than it gives.
"""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, func, literal_column, select, union_all
from sqlalchemy.orm import Session

from lti_app.course.guides import Guide
from lti_app.course.parses import latest_parse
from lti_app.notes.audiences import Viewer, sight_of, visibility, visible_to
from lti_app.notes.passages import as_placed
from lti_app.tables.courses import TEAM, Role
from lti_app.tables.notes import Audience, Colour, HelpfulVote, Kind, Note

THREADS_PER_PAGE = 50
NOTABLE = 1_000_000  # more than any number of votes


class Marked(NamedTuple):
    thread: str
    start: int
    end: int
    look: str


def look_of(kind: Kind, colour: Colour) -> str:
    """How a person's own note shows in the text."""
    return colour if kind == Kind.NOTE else "flag"


def merit_of(*, is_notable: bool, votes: int, is_first: bool) -> int:
    """Plain replies come last, or one long thread would crowd the others out."""
    return NOTABLE * is_notable + 2 * votes + is_first


def rank(db: Session, note: Note) -> None:
    """Call it when a note is made, and whenever its votes or its endorsement change."""
    votes = db.scalar(select(func.count()).where(HelpfulVote.note_id == note.id)) or 0
    is_notable = note.endorsed or note.role in TEAM
    note.merit = merit_of(is_notable=is_notable, votes=votes, is_first=note.id == note.thread_id)


def marked_passages(db: Session, viewer: Viewer, guide: Guide, section_id: str) -> list[Marked]:
    values = sight_of(db, viewer)
    values |= {"book": guide.book_id, "edition": guide.edition_id, "section": section_id}
    rows = db.connection().execute(_query(viewer.role, bool(values["hidden"])), values).all()
    others = [row for row in rows if not row.is_own]
    if len(others) > THREADS_PER_PAGE:
        others.sort(key=lambda row: (row.merit, row.created_at), reverse=True)
    rows = [*(row for row in rows if row.is_own), *others[:THREADS_PER_PAGE]]
    moving = {}
    if behind := [row.id for row in rows if not row.has_followed]:
        notes = as_placed(db, guide, db.scalars(select(Note).where(Note.id.in_(behind))).all())
        moving = {note.id: (note.start, note.end) for note in notes}
    threads: dict[str, Marked] = {}
    for key, thread, start, end, kind, colour, is_own, *_ in rows:
        start, end = moving.get(key, (None, None)) if key in behind else (start, end)
        is_own_first = is_own and key == thread
        if start is not None and end is not None and (is_own_first or thread not in threads):
            look = look_of(kind, colour) if is_own_first else "shared"
            threads[thread] = Marked(thread, start, end, look)
    return list(threads.values())


def further_threads(
    db: Session, viewer: Viewer, guide: Guide, section_id: str, marked: Collection[str], page: int
) -> tuple[list[str], bool]:
    """A page of the threads that are not `marked`, and whether another follows. Page 0 has none."""
    rest = select(Note.thread_id).where(
        visible_to(db, viewer),
        Note.audience.in_(set(Audience) - {Audience.PRIVATE}),
        Note.book_id == guide.book_id,
        Note.section_id == section_id,
        Note.start.is_not(None),
        Note.thread_id.not_in(marked),
    )
    if not page:
        return [], db.scalar(rest.limit(1)) is not None
    best = rest.group_by(Note.thread_id).order_by(
        func.max(Note.merit).desc(), func.max(Note.created_at).desc(), Note.thread_id
    )
    found = db.scalars(best.offset((page - 1) * THREADS_PER_PAGE).limit(THREADS_PER_PAGE + 1)).all()
    return list(found[:THREADS_PER_PAGE]), len(found) > THREADS_PER_PAGE


@cache
def _query(role: Role, any_hidden: bool) -> Executable:
    # A list of values is spliced into the SQL each time it runs, which most courses can spare.
    hidden: Any = bindparam("hidden", expanding=True) if any_hidden else [literal_column("''")]
    course: Any = bindparam("course")
    user: Any = bindparam("user")
    edition: Any = bindparam("edition")
    students: Any = bindparam("students", expanding=True)
    has_followed = (Note.edition_id == edition) & (Note.parse == latest_parse(edition))
    here = select(
        *(Note.id, Note.thread_id, Note.start, Note.end, Note.kind, Note.colour),
        *((Note.user_id == user).label("is_own"), has_followed.label("has_followed")),
        *(Note.merit, Note.created_at),
    ).where(
        Note.course_id == course,
        Note.book_id == bindparam("book"),
        Note.section_id == bindparam("section"),
        Note.start.is_not(None),
    )
    visible = visibility(role, course=course, user=user, hidden=hidden, students=students)
    best = here.where(visible, Note.user_id != user).limit(THREADS_PER_PAGE)
    best = best.order_by(Note.merit.desc(), Note.created_at.desc())
    shared = (Audience.CLASS, Audience.GROUP, Audience.INSTRUCTORS)
    return union_all(
        here.where(Note.user_id == user),
        *(select(best.where(Note.audience == audience).subquery()) for audience in shared),
    )
