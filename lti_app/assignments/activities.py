"""An assignment is an activity as it stands now: with the course's edits, in today's edition."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.contents import Contents, course_contents
from lti_app.assignments.schemes import can_send_zeros, course_scheme, own_scheme
from lti_app.assignments.tasks import ALWAYS, AssignedSection, Spell, Task, advance, substitute
from lti_app.assignments.titles import corrected_title, plain_title
from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.core.database import FRESH
from lti_app.course.changes import (
    AccommodationChange,
    DueDateChange,
    ExcusalChange,
    ExtensionChange,
    GradingChange,
    InstructionsChange,
    NoteDisallowingChange,
    NoteHidingChange,
    Scheme,
    WithdrawalChange,
)
from lti_app.course.checks import approved_ids
from lti_app.course.edits import in_force
from lti_app.course.questions import hidden_ids, practice_ids
from lti_app.tables import now
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.courses import Course
from lti_app.tables.stamps import stamp_of

RULES = {
    Grading.NONE: "Not graded",
    Grading.WEIGHTED: "Reading and practice",
    Grading.SECTIONS: "Sections done",
    Grading.CHECKS: "Sections and checks",
    Grading.ALL: "All or nothing",
}


@dataclass(frozen=True)
class Assignment:
    key: str
    title: str
    rename_to: str  # what the LMS should call it, where its title there has a wrong date
    instructions: str
    readings: tuple[AssignedSection, ...]
    lost: int  # sections that the course's books no longer have
    grading: Grading
    scheme: Scheme
    has_own_scheme: bool
    zeros: bool  # missing work gets one
    roll_at: datetime  # when we last noted who has to do it
    tasks: tuple[Task, ...]  # what staff want done, with any that the books have since lost
    history: tuple[Task, ...]  # those, and the checks that staff have taken back
    disallowed: frozenset[str]  # notes that earn nothing
    points: float
    due_at: datetime | None
    extensions: Mapping[int, datetime]  # by student
    extra_days: Mapping[int, int]  # by student
    excused: frozenset[int]
    withdrawn: bool  # by staff, or by being replaced
    replaced: bool
    saved: bool  # in the LMS, as far as we know
    opened: bool  # from the LMS, by anyone
    released: bool  # the LMS has shown it to someone who is not staff
    has_column: bool
    ready: bool  # False while its first questions wait for a book's analysis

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

    @property
    def assigned(self) -> bool:
        return self.saved and not self.withdrawn

    @property
    def questions(self) -> int:
        """How many practice questions are set now."""
        return sum(bool(task.question) and task.is_set for task in self.tasks)

    @property
    def question_noun(self) -> str:
        return "check" if self.grading is Grading.CHECKS else "question"

    @property
    def notes_wanted(self) -> int:
        return notes_wanted(self.grading, self.scheme)

    @cached_property
    def ever_assigned(self) -> frozenset[AssignedSection]:
        return frozenset(task.reading for task in self.tasks if task.is_section)

    def deadline(self, user_id: int) -> datetime | None:
        if self.due_at is None:
            return None
        own = self.due_at + timedelta(days=self.extra_days.get(user_id, 0))
        return max(own, self.extensions.get(user_id, own))


def notes_wanted(grading: Grading, scheme: Scheme) -> int:
    return scheme.notes if grading is Grading.WEIGHTED and scheme.discussion else 0


def grading_of(db: Session, course: Course, activity: Activity) -> Grading:
    return in_force(db, course, GradingChange).get(activity.key, activity.grading)


def _checks_set(
    book: str, approved: Sequence[str], found: Contents, history: Sequence[Task]
) -> list[Task]:
    """While an edition has no findings, the checks are where they were in the one before."""
    known = {
        task.check: task.reading.section
        for task in history
        if task.check and task.is_set and task.reading.book == book
    }
    homes = known if found.homes is None else found.homes
    return [Task(AssignedSection(book, homes[key]), key) for key in approved if key in homes]


def _questions_set(
    db: Session, course: Course, reading: AssignedSection, history: Sequence[Task]
) -> list[Task]:
    """While an edition awaits its findings, the questions are those of the one before."""
    if (asked := practice_ids(db, course, reading.book)) is not None:
        return [Task(reading, question=key) for key in asked.get(reading.section, ())]
    hidden = hidden_ids(db, course, reading.book)
    standing = (task for task in history if task.is_set and task.reading == reading)
    return [task for task in standing if task.question and task.question not in hidden]


def assignment_of(
    db: Session,
    course: Course,
    contents: Mapping[str, Contents],
    activity: Activity,
    history: Sequence[Task] | None,
    *,
    knowingly: bool = False,
    new_editions: Collection[str] = (),
) -> Assignment:
    """With no `history`, what the activity asks now is taken to have been asked all along."""
    key, past = activity.key, history or ()
    named = [AssignedSection(book, section) for book, section in activity.readings]
    readings = tuple(
        reading
        for reading in named
        if reading.book in contents and reading.section in contents[reading.book].sections
    )
    grading, own = grading_of(db, course, activity), own_scheme(db, course, activity)
    due_at = in_force(db, course, DueDateChange).get(key)
    scheme = own or course_scheme(db, course, due_at)
    books = dict.fromkeys(book for book, _ in named) if grading is Grading.CHECKS else {}
    approved = {book: approved_ids(db, course, book) for book in books}
    checked = [book for book in books if approved[book] and book in contents]
    set_now = [*map(Task, readings)] + [
        task
        for book in checked
        for task in _checks_set(book, approved[book], contents[book], past)
        if task.reading in readings
    ]
    practises = grading is Grading.WEIGHTED and scheme.practice > 0
    practised = readings if practises else ()
    set_now += [task for part in practised for task in _questions_set(db, course, part, past)]
    opening = Spell(ALWAYS) if history is None else Spell(now(), knowingly=knowingly)
    past = substitute(past, set_now)
    edited = {part for part in practised if knowingly and part.book not in new_editions}
    taken_back = {task.key for task in past if task.is_set and task.reading in edited}
    taken_back -= {task.key for task in set_now}
    advanced = tuple(
        replace(task, withheld=True)
        if task.question
        and (task.key in taken_back or task.question in hidden_ids(db, course, task.reading.book))
        else task
        for task in advance(past, set_now, opening, new_editions)
    )
    extensions = in_force(db, course, ExtensionChange).items()
    refusals = (NoteHidingChange, NoteDisallowingChange) if notes_wanted(grading, scheme) else ()
    withdrawn = activity.replaced or key in in_force(db, course, WithdrawalChange)
    awaited = (contents[book].awaited for book in (*checked, *(book for book, _ in practised)))
    gradable = grading is not Grading.NONE and not withdrawn
    return Assignment(
        key=key,
        title=plain_title(activity),
        rename_to=corrected_title(activity, due_at),
        instructions=in_force(db, course, InstructionsChange).get(key, ""),
        readings=readings,
        lost=len(named) - len(readings),
        grading=grading,
        scheme=scheme,
        has_own_scheme=own is not None,
        zeros=scheme.zeros and gradable and can_send_zeros(db, course),
        roll_at=activity.roll_at or activity.created_at,
        tasks=tuple(
            task
            for task in advanced
            if task.is_section
            or (practises if task.question else task.check in approved.get(task.reading.book, ()))
        ),
        history=advanced,
        disallowed=frozenset(note for kind in refusals for note in in_force(db, course, kind)),
        points=activity.points,
        due_at=due_at,
        extensions={user: date for (extended, user), date in extensions if extended == key},
        extra_days=in_force(db, course, AccommodationChange) if due_at else {},
        excused=frozenset(user for of, user in in_force(db, course, ExcusalChange) if of == key),
        withdrawn=withdrawn,
        replaced=activity.replaced,
        saved=activity.link_id is not None or activity.pick_id in _saved_picks(db, course),
        opened=activity.link_id is not None,
        released=activity.link_id is not None and not activity.staff_only,
        has_column=activity.line_item is not None,
        ready=history is not None or not any(awaited),
    )


@remembered(COURSES_KEPT, key=stamp_of)
def _saved_picks(db: Session, course: Course) -> frozenset[str]:
    """An LMS saves all that was selected together or none of it, and tells us only by a launch."""
    opened = select(Activity.pick_id).filter_by(course_id=course.id)
    return frozenset(filter(None, db.scalars(opened.where(Activity.link_id.is_not(None)))))


def history_of(activity: Activity) -> Sequence[Task] | None:
    return msgspec.json.decode(activity.tasks, type=list[Task]) if activity.tasks else None


def course_activities(db: Session, course: Course) -> Sequence[Activity]:
    """Oldest first."""
    query = select(Activity).filter_by(course_id=course.id)
    query = query.order_by(Activity.created_at, Activity.key)
    return db.scalars(query, execution_options=FRESH).all()


@remembered(COURSES_KEPT, key=stamp_of)
def course_assignments(db: Session, course: Course) -> Mapping[str, Assignment]:
    """By key, oldest first."""
    contents, assignments = course_contents(db, course), {}
    for activity in course_activities(db, course):
        history = history_of(activity)
        assignments[activity.key] = assignment_of(db, course, contents, activity, history)
    return assignments
