"""An assignment is an activity as it stands now: with the course's edits, in today's edition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.contents import Contents, course_contents
from lti_app.assignments.tasks import ALWAYS, AssignedSection, Spell, Task, advance
from lti_app.core.caches import remembered
from lti_app.core.database import FRESH
from lti_app.course.changes import (
    DueDateChange,
    ExtensionChange,
    GradingChange,
    WithdrawalChange,
)
from lti_app.course.checks import approved_ids
from lti_app.course.edits import in_force
from lti_app.tables import now
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.courses import Course
from lti_app.tables.stamps import stamp_of

RULES = {
    Grading.NONE: "Not graded",
    Grading.SECTIONS: "Sections done",
    Grading.CHECKS: "Sections and checks",
    Grading.ALL: "All or nothing",
}


@dataclass(frozen=True)
class Assignment:
    key: str
    title: str
    readings: tuple[AssignedSection, ...]
    lost: int  # sections that the course's books no longer have
    grading: Grading
    tasks: tuple[Task, ...]  # what staff want done, with any that the books have since lost
    history: tuple[Task, ...]  # those, and the checks that staff have taken back
    points: float
    due_at: datetime | None
    extensions: Mapping[int, datetime]  # by student
    withdrawn: bool  # by staff, or by being replaced
    replaced: bool
    opened: bool  # from the LMS, by anyone
    released: bool  # the LMS has shown it to someone who is not staff
    has_column: bool
    ready: bool  # False while its first checks wait for a book's analysis

    @property
    def checks(self) -> dict[AssignedSection, list[str]]:
        """The ids of those that are set now."""
        checks: dict[AssignedSection, list[str]] = {reading: [] for reading in self.readings}
        for task in self.tasks:
            if task.check and task.is_set:
                checks[task.reading].append(task.check)
        return checks

    @property
    def graded(self) -> bool:
        return self.grading is not Grading.NONE and not self.withdrawn

    def deadline(self, user_id: int) -> datetime | None:
        return self.due_at and max(self.due_at, self.extensions.get(user_id, self.due_at))


def grading_of(db: Session, course: Course, activity: Activity) -> Grading:
    return in_force(db, course, GradingChange).get(activity.key, activity.grading)


def _checks_set(
    book: str, approved: Sequence[str], found: Contents, history: Sequence[Task]
) -> list[Task]:
    """While an edition has no findings, the checks are where they were in the one before."""
    known = {
        task.check: task.reading.section
        for task in history
        if task.is_set and task.reading.book == book
    }
    homes = known if found.homes is None else found.homes
    return [Task(AssignedSection(book, homes[key]), key) for key in approved if key in homes]


def assignment_of(
    db: Session,
    course: Course,
    contents: Mapping[str, Contents],
    activity: Activity,
    history: Sequence[Task] | None,
    *,
    knowingly: bool = False,
) -> Assignment:
    """With no `history`, what the activity asks now is taken to have been asked all along."""
    named = [AssignedSection(book, section) for book, section in activity.readings]
    readings = tuple(
        reading
        for reading in named
        if reading.book in contents and reading.section in contents[reading.book].sections
    )
    grading = grading_of(db, course, activity)
    books = dict.fromkeys(book for book, _ in named) if grading is Grading.CHECKS else {}
    approved = {book: approved_ids(db, course, book) for book in books}
    checked = [book for book in books if approved[book] and book in contents]
    checks = [
        task
        for book in checked
        for task in _checks_set(book, approved[book], contents[book], history or ())
        if task.reading in readings
    ]
    opening = Spell(ALWAYS) if history is None else Spell(now(), knowingly=knowingly)
    advanced = advance(history or (), [*map(Task, readings), *checks], opening)
    extensions = in_force(db, course, ExtensionChange)
    return Assignment(
        key=activity.key,
        title=activity.title,
        readings=readings,
        lost=len(named) - len(readings),
        grading=grading,
        tasks=tuple(
            task
            for task in advanced
            if not task.check or task.check in approved.get(task.reading.book, ())
        ),
        history=advanced,
        points=activity.points,
        due_at=in_force(db, course, DueDateChange).get(activity.key),
        extensions={user: date for (key, user), date in extensions.items() if key == activity.key},
        withdrawn=activity.replaced or activity.key in in_force(db, course, WithdrawalChange),
        replaced=activity.replaced,
        opened=activity.link_id is not None,
        released=activity.link_id is not None and not activity.staff_only,
        has_column=activity.line_item is not None,
        ready=history is not None or not any(contents[book].awaited for book in checked),
    )


def history_of(activity: Activity) -> Sequence[Task] | None:
    return msgspec.json.decode(activity.tasks, type=list[Task]) if activity.tasks else None


def course_activities(db: Session, course: Course) -> Sequence[Activity]:
    """Oldest first."""
    query = select(Activity).filter_by(course_id=course.id)
    query = query.order_by(Activity.created_at, Activity.key)
    return db.scalars(query, execution_options=FRESH).all()


@remembered(64, key=stamp_of)
def course_assignments(db: Session, course: Course) -> Mapping[str, Assignment]:
    """By key, oldest first."""
    contents, assignments = course_contents(db, course), {}
    for activity in course_activities(db, course):
        history = history_of(activity)
        assignments[activity.key] = assignment_of(db, course, contents, activity, history)
    return assignments
