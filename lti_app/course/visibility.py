"""Which of a course's books its students and guests have.

A book comes into a course for the staff alone. Everyone else reaches books through `guides_for`,
so that for them a withheld book is in no page, search, path or download.
"""

from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.database import upsert
from lti_app.course.books import adopted_editions
from lti_app.course.changes import DownloadBanChange, ShowingChange, WithdrawalChange
from lti_app.course.edits import in_force, setting_in_force
from lti_app.course.guides import Shelf, course_guides, part_of
from lti_app.course.publications import published_books
from lti_app.tables.activities import Activity
from lti_app.tables.books import Edition, WithheldBook
from lti_app.tables.courses import TEAM, Course, Role


class Visibility(StrEnum):
    ASSIGNED = "assigned"  # by an activity that the LMS shows to students
    PUBLISHED = "published"  # in the syllabus
    SHOWN = "shown"
    WITHHELD = "withheld"


def withhold_if_new(db: Session, course: Course, book_id: str) -> None:
    """Call it before the course adopts the book. One that is put back stands as it did."""
    if db.scalar(adopted_editions(course.id).where(Edition.book_id == book_id).limit(1)) is None:
        upsert(db, WithheldBook, {"course_id": course.id, "book_id": book_id})


def came_in_shown(db: Session, course: Course, book_id: str) -> bool:
    return db.get(WithheldBook, (course.id, book_id)) is None


def visibilities(db: Session, course: Course) -> dict[str, Visibility]:
    """By book id."""
    shelf = course_guides(db, course)
    if Visibility not in shelf.prepared:
        assigned, published = _assigned_books(db, course), published_books(db, course)
        shelf.prepared[Visibility] = {
            book: Visibility.ASSIGNED
            if book in assigned
            else _unassigned(db, course, book, published)
            for book in shelf
        }
    found: dict[str, Visibility] = shelf.prepared[Visibility]
    return found


def _assigned_books(db: Session, course: Course) -> set[str]:
    withdrawn = in_force(db, course, WithdrawalChange)
    activities = select(Activity.key, Activity.readings).filter_by(course_id=course.id)
    released = activities.where(Activity.link_id.is_not(None), ~Activity.staff_only)
    return {
        book
        for key, readings in db.execute(released)
        if key not in withdrawn
        for book, _ in readings
    }


def _unassigned(db: Session, course: Course, book_id: str, published: set[str]) -> Visibility:
    if book_id in published:
        return Visibility.PUBLISHED
    shown = in_force(db, course, ShowingChange, book_id).get("", came_in_shown(db, course, book_id))
    return Visibility.SHOWN if shown else Visibility.WITHHELD


def guides_for(db: Session, course: Course, role: Role, *, also: str = "") -> Shelf:
    """The books that someone in this role has. `also` is one that staff are trying out."""
    shelf = course_guides(db, course)
    if role in TEAM:
        return shelf
    seen = visibilities(db, course).items()
    withheld = {book for book, visibility in seen if visibility is Visibility.WITHHELD} - {also}
    return part_of(shelf, shelf.keys() - withheld)


def downloads_allowed(db: Session, course: Course, book_id: str, role: Role) -> bool:
    """Never to a guest, who may be anyone at all."""
    return role is not Role.GUEST and not setting_in_force(db, course, DownloadBanChange, book_id)
