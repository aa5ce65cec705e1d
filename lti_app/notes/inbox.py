"""What waits for a person: replies that they have not seen, and questions that lack an answer."""

from collections.abc import Collection

from sqlalchemy import (
    ColumnElement,
    Select,
    bindparam,
    delete,
    exists,
    func,
    literal,
    select,
    union,
    update,
)
from sqlalchemy.orm import Session, aliased

from lti_app.core.database import insert_into
from lti_app.notes.audiences import Viewer, visible_to
from lti_app.tables.courses import TEACHERS, Role
from lti_app.tables.notes import Audience, Note, UnreadReply

_later = aliased(Note)

# A flag with no words asks nothing. A student who writes again after an answer asks again.
QUESTION = (Note.audience == Audience.INSTRUCTORS) & (Note.role == Role.STUDENT) & (Note.text != "")
UNANSWERED = QUESTION & ~exists().where(
    _later.thread_id == Note.thread_id,
    _later.role.in_(TEACHERS),
    _later.created_at >= Note.created_at,
)
WAITING = UNANSWERED & ~Note.needs_no_answer
_ANY_UNREAD = select(  # built once, which takes longer than running it
    exists().where(
        UnreadReply.user_id == bindparam("user"), UnreadReply.course_id == bindparam("course")
    )
)


def announce_reply(db: Session, reply: Note) -> None:
    """To all who wrote in its thread. Whether each may see it is asked when they look."""
    writers = select(literal(reply.id), Note.user_id, Note.course_id).distinct()
    writers = writers.where(Note.thread_id == reply.thread_id, Note.user_id != reply.user_id)
    telling = insert_into(db, UnreadReply).from_select(["note_id", "user_id", "course_id"], writers)
    db.execute(telling.on_conflict_do_nothing())


def _unread_by(user_id: int) -> Select[str]:
    return select(UnreadReply.note_id).filter_by(user_id=user_id)


def has_unread(db: Session, course_id: int, user_id: int) -> bool:
    """Quick, for every page. It counts replies that are hidden from them, too."""
    return bool(db.connection().scalar(_ANY_UNREAD, {"course": course_id, "user": user_id}))


def unread_replies(db: Session, viewer: Viewer, books: Collection[str]) -> list[str]:
    """Their ids, the latest first."""
    unread = (
        select(Note.id, Note.book_id)
        .join(UnreadReply)
        .where(UnreadReply.user_id == viewer.user_id, visible_to(db, viewer))
    )
    rows = db.execute(unread.order_by(Note.created_at.desc()))
    return [key for key, book_id in rows if book_id in books]


def mark_read(db: Session, viewer: Viewer, which: ColumnElement[bool]) -> None:
    chosen = exists().where(Note.id == UnreadReply.note_id, which)
    own = delete(UnreadReply).filter_by(user_id=viewer.user_id, course_id=viewer.course.id)
    db.execute(own.where(chosen))


def no_later_than(note_id: str) -> ColumnElement[bool]:
    """So that a page's button covers nothing that came after the page was shown."""
    return Note.created_at <= select(_later.created_at).filter_by(id=note_id).scalar_subquery()


def answered_threads(db: Session, viewer: Viewer, books: Collection[str]) -> Select[str]:
    """The threads of a person's in which others have replied: the unread first, then the latest."""
    unread = _unread_by(viewer.user_id)
    theirs = union(
        select(_later.thread_id).filter_by(user_id=viewer.user_id, course_id=viewer.course.id),
        select(_later.thread_id).where(_later.id.in_(unread)),
    )
    replies = select(Note.thread_id).where(
        visible_to(db, viewer),
        Note.thread_id.in_(theirs),
        Note.book_id.in_(books),
        Note.id != Note.thread_id,
        Note.user_id != viewer.user_id,
    )
    is_read = func.count().filter(Note.id.in_(unread)) == 0
    return replies.group_by(Note.thread_id).order_by(is_read, func.max(Note.created_at).desc())


def question_threads(
    course_id: int, students: Select[int], books: Collection[str], *, waiting: bool
) -> Select[str]:
    """Those that have waited longest come first. In a list of all, the latest do."""
    asked = select(Note.thread_id).where(
        Note.course_id == course_id,
        Note.book_id.in_(books),
        Note.user_id.in_(students),
        WAITING if waiting else QUESTION,
    )
    order = func.min(Note.created_at) if waiting else func.max(Note.created_at).desc()
    return asked.group_by(Note.thread_id).order_by(order)


def set_needs_no_answer(db: Session, question: Note, needs_none: bool) -> None:
    """Of this question and what led up to it, but not of what its author has added since."""
    earlier = update(Note).where(Note.thread_id == question.thread_id, no_later_than(question.id))
    db.execute(earlier.values(needs_no_answer=needs_none))
