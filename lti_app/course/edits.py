"""A course's edits: a log in which the latest change to each thing holds until it is undone."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.course.changes import BaseChange, Change, QuestionChange, SettingChange, Target, Value
from lti_app.course.summaries import Summary
from lti_app.tables.courses import Course, Launch
from lti_app.tables.edits import Edit
from lti_app.tables.stamps import stamp_of


def record_edit(
    db: Session,
    launch: Launch,
    summary: Summary,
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
        summary=msgspec.to_builtins(summary),
        changes=as_stored(changes),
        lasting=lasting and student_id is None,
    )
    db.add(edit)
    db.flush()
    return edit


def as_stored(changes: Iterable[Change]) -> list[dict[str, Any]]:
    return [msgspec.to_builtins(change) for change in changes]


def changes_of(edit: Edit) -> list[Change]:
    return msgspec.convert(edit.changes, list[Change])


def summary_of(edit: Edit) -> Summary:
    return msgspec.convert(edit.summary, Summary)


def logged_changes(db: Session, *among: ColumnElement[bool]) -> Iterator[Change]:
    """Oldest first, whether or not they still hold."""
    for stored in db.scalars(select(Edit.changes).where(*among).order_by(Edit.id)):
        yield from msgspec.convert(stored, list[Change])


def in_force(
    db: Session, course: Course, kind: type[BaseChange[Value, Target]], book: str = ""
) -> Mapping[Target, Value]:
    """The values that hold now, by target."""
    return in_force_by_book(db, course, kind).get(book, {})


def listed_in_force(
    db: Session, course: Course, kinds: Iterable[type], book: str = ""
) -> list[list[object]]:
    """The targets and values of each kind, as plain data for a digest."""
    return [[*in_force(db, course, kind, book).items()] for kind in kinds]


def setting_in_force(
    db: Session, course: Course, kind: type[SettingChange[Value]], book: str = ""
) -> Value | None:
    return in_force(db, course, kind, book).get("")


def in_force_by_book(
    db: Session, course: Course, kind: type[BaseChange[Value, Target]]
) -> Mapping[str, Mapping[Target, Value]]:
    return _replayed(db, course).get(kind, {})


def _weight(values: dict[type, dict[str, dict[Any, Any]]]) -> int:
    """A course with a bank of imported questions takes the room of many others."""
    return min(1 + sum(map(len, values.get(QuestionChange, {}).values())) // 100, 32)


@remembered(2 * COURSES_KEPT, key=stamp_of, size=_weight)
def _replayed(db: Session, course: Course) -> dict[type, dict[str, dict[Any, Any]]]:
    """The values that hold now, by kind, book and target."""
    values: dict[type, dict[str, dict[Any, Any]]] = {}
    for change in logged_changes(db, Edit.course_id == course.id, ~Edit.undone):
        targets = values.setdefault(type(change), {}).setdefault(change.book, {})
        if change.value is None:
            targets.pop(change.target, None)
        else:
            targets[change.target] = change.value
    return values
