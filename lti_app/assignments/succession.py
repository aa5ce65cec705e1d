"""A link's reading was selected again, so a new activity takes over its gradebook column."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_app.assignments.activities import assignment_of, course_assignments
from lti_app.assignments.contents import course_contents
from lti_app.course.changes import Change, DueDateChange, ExtensionChange
from lti_app.course.edits import as_stored, changes_of
from lti_app.tables.activities import Activity, Grade
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit


def hand_over(db: Session, course: Course, earlier: Activity, later: Activity) -> None:
    """Credit, dates and grades carry over. Nobody was told what it costs, so no grade falls."""
    history = course_assignments(db, course)[earlier.key].history
    contents = course_contents(db, course)
    taken_over = assignment_of(db, course, contents, later, history, knowingly=True)
    later.tasks = msgspec.json.encode(taken_over.history)
    later.erased_figures, later.restored = earlier.erased_figures, earlier.restored
    earlier.link_id = earlier.line_item = None
    earlier.replaced = True
    # Each date keeps its place in the log, so one that was chosen with the new reading comes first.
    for edit in db.scalars(select(Edit).filter_by(course_id=course.id, lasting=False)).all():
        edit.changes = as_stored(_moved(change, earlier, later) for change in changes_of(edit))
    db.execute(delete(Grade).filter_by(course_id=course.id, activity_key=later.key))
    grades = update(Grade).filter_by(course_id=course.id, activity_key=earlier.key)
    db.execute(grades.values(activity_key=later.key, protected=True))


def _moved(change: Change, earlier: Activity, later: Activity) -> Change:
    if isinstance(change, DueDateChange) and change.target == earlier.key:
        return replace(change, target=later.key)
    if isinstance(change, ExtensionChange) and change.target[0] == earlier.key:
        return replace(change, target=(later.key, change.target[1]))
    return change
