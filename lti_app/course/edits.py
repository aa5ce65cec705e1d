"""A course's edits: a log in which the latest change to each thing holds until it is undone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.stamps import stamp_of

ACROSS_BOOKS = "requirement-across-books"  # a kind of edit, whose targets are pairs of keys


@dataclass(frozen=True)
class Change:
    kind: str
    value: Any  # anything that JSON holds; None takes back earlier changes to the target
    target: str = ""  # such as a section's or concept's id
    book: str = ""  # "" for the whole course


def record_edit(
    db: Session,
    launch: Launch,
    summary: str,
    changes: Iterable[Change],
    *,
    lasting: bool = True,
    student_id: int | None = None,
) -> Edit:
    """Log what the signed-in person changed. Next term's copy keeps only `lasting` edits."""
    edit = Edit(
        course_id=launch.course_id,
        author_id=launch.user_id,
        user_id=student_id,
        summary=summary,
        changes=[asdict(change) for change in changes],
        lasting=lasting and student_id is None,
    )
    db.add(edit)
    db.flush()
    return edit


def set_undone(course: Course, edit: Edit, undone: bool) -> None:
    edit.undone = undone


def edited(db: Session, course: Course, kind: str, book: str = "") -> dict[str, Any]:
    """The values that hold now, by target. The result is shared: do not change it."""
    return standing_edits(db, course).get((kind, book), {})


@cached(LRUCache(maxsize=256), key=stamp_of, lock=Lock())
def standing_edits(db: Session, course: Course) -> dict[tuple[str, str], dict[str, Any]]:
    """The values that hold now, by kind and book, then by target."""
    values: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    log = select(Edit.changes).filter_by(course_id=course.id, undone=False).order_by(Edit.id)
    for changes in db.scalars(log):
        for change in (Change(**fields) for fields in changes):
            targets = values[change.kind, change.book]
            if change.value is None:
                targets.pop(change.target, None)
            else:
                targets[change.target] = change.value
    return dict(values)
