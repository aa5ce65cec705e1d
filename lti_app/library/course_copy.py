"""Giving next term's course what this term's staff made."""

from collections.abc import Iterable

from sqlalchemy import literal, select
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.course.books import course_books
from lti_app.course.changes import ShowingChange
from lti_app.course.edits import as_stored, changes_of, logged_changes
from lti_app.course.visibility import came_in_shown
from lti_app.library.carry_over import adopt_edition
from lti_app.library.note_copies import copy_staff_notes
from lti_app.tables.activities import Activity
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from lti_app.tables.practice import QuestionPicture, WithdrawnQuestion


def copy_course(db: Session, source: Course, target: Course) -> None:
    """Give `target` the books, edits and staff's notes of `source`, but nothing of its students.

    What `target` has of its own stays: its editions, and whatever it has decided.
    """
    own_editions = {held.book_id: held.edition for held in course_books(db, target)}
    _copy_edits(db, source, target, own_editions)
    copy_staff_notes(db, source, target)
    for unfair in db.scalars(select(WithdrawnQuestion).filter_by(course_id=source.id)).all():
        key = {"course_id": target.id, "book_id": unfair.book_id, "question_id": unfair.question_id}
        db.merge(WithdrawnQuestion(**key, reason=unfair.reason, withdrawn_at=unfair.withdrawn_at))
    pictures = select(literal(target.id), QuestionPicture.name, QuestionPicture.content)
    copies = insert_into(db, QuestionPicture).from_select(
        ["course_id", "name", "content"], pictures.where(QuestionPicture.course_id == source.id)
    )
    db.execute(copies.on_conflict_do_nothing())
    for held in course_books(db, source):
        edition = own_editions.get(held.book_id, held.edition)
        adopt_edition(db, target, edition, shown=came_in_shown(db, source, held.book_id))


def _copy_edits(db: Session, source: Course, target: Course, own_books: Iterable[str]) -> None:
    own_log = logged_changes(db, Edit.course_id == target.id, ~Edit.undone)
    decided = {change.subject for change in own_log}
    decided |= {ShowingChange(None, book=book).subject for book in own_books}
    own_activities = set(db.scalars(select(Activity.key).filter_by(course_id=target.id)))
    lasting = select(Edit).filter_by(course_id=source.id, lasting=True, undone=False)
    for edit in db.scalars(lasting.order_by(Edit.id)).all():
        changes = [
            change
            for change in changes_of(edit)
            if change.subject not in decided and change.target not in own_activities
        ]
        if changes:
            kept = {name: getattr(edit, name) for name in ("author_id", "summary", "created_at")}
            db.add(Edit(course_id=target.id, changes=as_stored(changes), lasting=True, **kept))
