"""An assignment is an activity as it stands now: with the course's edits, in today's edition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.edits import Change, edited
from lti_app.guides import Guide, course_guides
from lti_app.stamps import stamp_of
from lti_app.study.checks import approved_checks
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.books import Analysis
from lti_app.tables.courses import Course

RULES = {
    Grading.NONE: "Not graded",
    Grading.SECTIONS: "Sections done",
    Grading.CHECKS: "Sections and checks",
    Grading.ALL: "All or nothing",
}


class Reading(NamedTuple):
    book: str
    section: str


@dataclass(frozen=True)
class Assignment:
    key: str
    title: str
    readings: tuple[Reading, ...]
    lost: int  # sections that the course's books no longer have
    grading: Grading
    checks: Mapping[Reading, Sequence[str]]  # the ids of those that count toward the grade
    points: float
    due_at: datetime | None
    extensions: Mapping[int, datetime]  # by student
    withdrawn: bool
    opened: bool  # from the LMS, by anyone
    has_column: bool
    ready: bool  # False while its checks wait for a book's analysis

    @property
    def graded(self) -> bool:
        return self.grading is not Grading.NONE and not self.withdrawn

    def deadline(self, user_id: int, in_lms: datetime | None = None) -> datetime | None:
        """The latest date that the student was given, here or in the LMS."""
        dates = (self.due_at, self.extensions.get(user_id), in_lms)
        return max(date for date in dates if date) if self.due_at else None


def grading_change(key: str, grading: Grading) -> Change:
    return Change("grading", grading.value, key)


def withdrawal_change(key: str, withdrawn: bool) -> Change:
    return Change("withdrawn", withdrawn or None, key)


def due_change(key: str, due_at: datetime | None) -> Change:
    """Record it as not lasting: last term's dates would make all of next term's work late."""
    return Change("due", due_at and due_at.isoformat(), key)


def extension_change(key: str, user_id: int, until: datetime | None) -> Change:
    return Change(f"extension {key}", until and until.isoformat(), str(user_id))


def grading_of(db: Session, course: Course, activity: Activity) -> Grading:
    return Grading(edited(db, course, "grading").get(activity.key, activity.grading))


def _assignment(
    db: Session, course: Course, guides: Mapping[str, Guide], activity: Activity
) -> Assignment:
    readings = tuple(
        Reading(book, section)
        for book, section in activity.readings
        if book in guides and section in guides[book].sections
    )
    grading = grading_of(db, course, activity)
    books = {book for book, _ in readings} if grading is Grading.CHECKS else ()
    approved = {book: approved_checks(db, course, guides[book]) for book in books}
    due = edited(db, course, "due").get(activity.key)
    extensions = edited(db, course, f"extension {activity.key}")
    return Assignment(
        key=activity.key,
        title=activity.title,
        readings=readings,
        lost=len(activity.readings) - len(readings),
        grading=grading,
        checks={one: approved.get(one.book, {}).get(one.section, ()) for one in readings},
        points=activity.points,
        due_at=datetime.fromisoformat(due) if due else None,
        extensions={int(user): datetime.fromisoformat(date) for user, date in extensions.items()},
        withdrawn=activity.key in edited(db, course, "withdrawn"),
        opened=activity.link_id is not None,
        has_column=activity.line_item is not None,
        ready=not any(
            guides[book].analysis is Analysis.OWED and not guides[book].findings.sections
            for book in books
        ),
    )


@cached(LRUCache(maxsize=64), key=stamp_of, lock=Lock())
def course_assignments(db: Session, course: Course) -> Mapping[str, Assignment]:
    """By key, oldest first."""
    guides = course_guides(db, course)
    query = select(Activity).filter_by(course_id=course.id)
    activities = db.scalars(query.order_by(Activity.created_at, Activity.key)).all()
    return {one.key: _assignment(db, course, guides, one) for one in activities}
