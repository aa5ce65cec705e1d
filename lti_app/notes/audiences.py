"""Who may see a note, and the words that tell its author so."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, or_
from sqlalchemy.orm import Session

from lti_app.course.changes import NoteHidingChange
from lti_app.course.edits import in_force
from lti_app.course.groups import groups_of
from lti_app.tables import hash_of
from lti_app.tables.courses import STAFF, Course, Launch, Role
from lti_app.tables.notes import Audience, Note, Reader


@dataclass(frozen=True)
class Viewer:
    course: Course
    user_id: int
    role: Role  # decides what they see
    writes_as: Role  # a preview or test student writes as a guest, whom nobody else sees
    group: str = ""

    @property
    def moderates(self) -> bool:
        return self.role == Role.INSTRUCTOR


@dataclass(frozen=True)
class Choice:
    title: str
    promise: str
    members: str = ""  # the form sends it back, to show that it promised these very people


def viewer_of(db: Session, launch: Launch) -> Viewer:
    return Viewer(
        launch.course,
        launch.user_id,
        launch.role,
        writes_as=Role.GUEST if launch.membership.role == Role.GUEST else launch.role,
        group=groups_of(db, launch.course).get(launch.user_id, ""),
    )


def group_members(db: Session, viewer: Viewer) -> list[int]:
    groups = groups_of(db, viewer.course)
    return sorted(user_id for user_id, name in groups.items() if name == viewer.group)


def members_stamp(members: list[int]) -> str:
    return hash_of(str(members))[:16]


def choices(db: Session, viewer: Viewer) -> dict[Audience, Choice]:
    """The audiences that a person may write for."""
    offered = {Audience.PRIVATE: Choice("Only me", "Only you can see this. Instructors cannot.")}
    if viewer.role == Role.GUEST:
        return offered
    offered[Audience.INSTRUCTORS] = Choice(
        "Instructors", "Instructors see this, with your name. Students do not."
    )
    if viewer.group:
        offered[Audience.GROUP] = Choice(
            "My group",
            f"Those who are in {viewer.group} now, and instructors, see this, with your name.",
            members_stamp(group_members(db, viewer)),
        )
    offered[Audience.CLASS] = Choice("Class", "The class and instructors see this, with your name.")
    if viewer.writes_as == Role.GUEST:
        caveat = "In this preview nobody else sees it."
        return {key: Choice(c.title, f"{c.promise} {caveat}") for key, c in offered.items()}
    return offered


def hidden_notes(db: Session, course: Course) -> frozenset[str]:
    return frozenset(in_force(db, course, NoteHidingChange))


def visible_to(db: Session, viewer: Viewer) -> ColumnElement[bool]:
    """The condition on `Note` that every query for a person's eyes uses."""
    return visibility(viewer.role, **sight_of(db, viewer))


def sight_of(db: Session, viewer: Viewer) -> dict[str, Any]:
    """The arguments of `visibility`, which a prepared query binds by the same names."""
    hidden = list(hidden_notes(db, viewer.course))
    return {"course": viewer.course.id, "user": viewer.user_id, "hidden": hidden}


def visibility(role: Role, *, course: Any, user: Any, hidden: Any) -> ColumnElement[bool]:
    """Each keyword is a value, or a parameter to bind later."""
    named = exists().where(Reader.note_id == Note.id, Reader.user_id == user)
    if role == Role.INSTRUCTOR:
        addressed = Note.audience != Audience.PRIVATE
    elif role == Role.STUDENT:
        addressed = Note.id.not_in(hidden) & or_(
            Note.audience == Audience.CLASS, and_(Note.audience != Audience.PRIVATE, named)
        )
    else:
        # A reply may repeat what a student wrote, so they see only the staff's first notes, and
        # the answers to their own questions.
        addressed = Note.id.not_in(hidden) & or_(
            and_(Note.audience == Audience.CLASS, Note.role.in_(STAFF), Note.thread_id == Note.id),
            and_(Note.audience == Audience.INSTRUCTORS, named),
        )
    shared = and_(Note.role != Role.GUEST, addressed)
    return and_(Note.course_id == course, or_(Note.user_id == user, shared))
