"""What one activity takes from another, when a link is duplicated or its reading selected again."""

from typing import Any, cast

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_app.assignments.activities import assignment_of, course_assignments
from lti_app.assignments.contents import course_contents
from lti_app.course.changes import (
    BaseChange,
    Change,
    DueDateChange,
    ExcusalChange,
    ExtensionChange,
    InstructionsChange,
    OwnSchemeChange,
)
from lti_app.course.edits import as_stored, changes_of, in_force
from lti_app.course.summaries import Wording
from lti_app.tables.activities import Activity, Grade
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit

SETTINGS = (DueDateChange, InstructionsChange, OwnSchemeChange)


def hand_over(db: Session, course: Course, earlier: Activity, later: Activity) -> None:
    """Credit, dates and grades carry over. Nobody was told what it costs, so no grade falls."""
    history = course_assignments(db, course)[earlier.key].history
    later.follows_course, later.roll_at = earlier.follows_course, earlier.roll_at
    later.erased_figures, later.restored = earlier.erased_figures, earlier.restored
    earlier.link_id = earlier.line_item = None
    earlier.replaced = True
    # Each date keeps its place in the log, so one that was chosen with the new reading comes first.
    for edit in db.scalars(select(Edit).filter_by(course_id=course.id)).all():
        edit.changes = as_stored(_moved(change, earlier, later) for change in changes_of(edit))
    contents = course_contents(db, course)
    taken_over = assignment_of(db, course, contents, later, history, knowingly=True)
    later.tasks = msgspec.json.encode(taken_over.history)
    db.execute(delete(Grade).filter_by(course_id=course.id, activity_key=later.key))
    grades = update(Grade).filter_by(course_id=course.id, activity_key=earlier.key)
    db.execute(grades.values(activity_key=later.key, protected=True))


def _moved(change: Change, earlier: Activity, later: Activity) -> Change:
    if isinstance(change, SETTINGS) and change.target == earlier.key:
        return replace(change, target=later.key)
    if isinstance(change, ExtensionChange | ExcusalChange) and change.target[0] == earlier.key:
        return replace(change, target=(later.key, change.target[1]))
    return change


def copy_settings(db: Session, original: Activity, copy: Activity) -> None:
    """A duplicated link begins with the original's settings. A date stays within its course."""
    source = db.get_one(Course, original.course_id)
    for kind in SETTINGS:
        value: Any = in_force(db, source, cast(type[BaseChange[Any, str]], kind)).get(original.key)
        is_date = kind is DueDateChange
        if value and not (is_date and copy.course_id != source.id):
            summary = Wording.DUE_DATE_COPIED if is_date else Wording.SETTING_COPIED
            copied = Edit(
                course_id=copy.course_id,
                summary=msgspec.to_builtins(summary(activity=original.title)),
                changes=as_stored([kind(value, copy.key)]),
                lasting=not is_date,
            )
            db.add(copied)
