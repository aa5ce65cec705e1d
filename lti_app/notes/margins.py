"""The passages to mark in a section. Every view asks, so it takes one prepared query."""

from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, literal_column, select
from sqlalchemy.orm import Session

from lti_app.notes.audiences import Viewer, sight_of, visibility
from lti_app.tables.courses import Role
from lti_app.tables.notes import Colour, Kind, Note


class Marked(NamedTuple):
    thread: str
    start: int
    end: int
    look: str


def look_of(kind: Kind, colour: Colour) -> str:
    """How a person's own note shows in the text."""
    return colour if kind == Kind.NOTE else "flag"


def marked_passages(db: Session, viewer: Viewer, book_id: str, section_id: str) -> list[Marked]:
    values = sight_of(db, viewer) | {"book": book_id, "section": section_id}
    rows = db.connection().execute(_query(viewer.role, bool(values["hidden"])), values).all()
    threads: dict[str, Marked] = {}
    for thread, start, end, is_own_first, kind, colour in rows:
        if is_own_first or thread not in threads:
            look = look_of(kind, colour) if is_own_first else "shared"
            threads[thread] = Marked(thread, start, end, look)
    return list(threads.values())


@cache
def _query(role: Role, any_hidden: bool) -> Executable:
    # A list of values is spliced into the SQL each time it runs, which most courses can spare.
    hidden: Any = bindparam("hidden", expanding=True) if any_hidden else [literal_column("''")]
    user: Any = bindparam("user")
    students: Any = bindparam("students", expanding=True)
    is_own_first = (Note.user_id == user) & (Note.id == Note.thread_id)
    return select(Note.thread_id, Note.start, Note.end, is_own_first, Note.kind, Note.colour).where(
        visibility(role, course=bindparam("course"), user=user, hidden=hidden, students=students),
        Note.book_id == bindparam("book"),
        Note.section_id == bindparam("section"),
        Note.start.is_not(None),
    )
