"""Who may see a note, and the words that tell its author so."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, or_
from sqlalchemy.orm import Session

from lti_app.course.changes import NoteHidingChange
from lti_app.course.edits import in_force
from lti_app.course.groups import Group, grouping_of, groups_of
from lti_app.course.members import visible_students
from lti_app.tables import hash_of
from lti_app.tables.courses import TEACHERS, TEAM, Course, Launch, Role
from lti_app.tables.notes import Audience, Note, Reader


@dataclass(frozen=True)
class Viewer:
    course: Course
    user_id: int
    role: Role  # decides what they see
    writes_as: Role  # a preview or test student writes as a guest, whom nobody else sees
    groups: tuple[Group, ...] = ()
    students: frozenset[int] = frozenset()  # an assistant's own

    @property
    def teaches(self) -> bool:
        return self.role in TEACHERS

    def knows_author(self, note: Note) -> bool:
        return not note.anonymous or note.user_id == self.user_id or self.role in TEAM

    def moderates(self, note: Note) -> bool:
        return self.role == Role.INSTRUCTOR or note.user_id in self.students


@dataclass(frozen=True)
class Choice:
    audience: Audience
    title: str
    promise: str
    members: str = ""  # the form sends it back, to show that it promised these very people

    @property
    def anonymous_promise(self) -> str:
        return self.promise.replace(", with your name", "")


def viewer_of(db: Session, launch: Launch) -> Viewer:
    assists = launch.role is Role.ASSISTANT
    return Viewer(
        launch.course,
        launch.user_id,
        launch.role,
        writes_as=Role.GUEST if launch.membership.role == Role.GUEST else launch.role,
        groups=tuple(grouping_of(db, launch.course).groups(launch.membership)),
        students=frozenset(db.scalars(visible_students(db, launch)) if assists else ()),
    )


def group_members(db: Session, viewer: Viewer, group: Group) -> list[int]:
    groups = groups_of(db, viewer.course)
    return [viewer.user_id, *(key for key, names in groups.items() if group.name in names)]


def members_stamp(db: Session, viewer: Viewer, group: Group) -> str:
    """Staff may give a name to other people, so their groups are known by their members."""
    if group.key:
        return hash_of(group.key)[:16]
    grouping = grouping_of(db, viewer.course)
    members = sorted(key for key in grouping.placed if group.name in grouping.by_hand(key))
    return hash_of(str(members))[:16]


def promised_group(db: Session, viewer: Viewer, stamp: str | None) -> Group | None:
    """The writer's group with this stamp. With no stamp, their only one."""
    if stamp is None:
        return viewer.groups[0] if len(viewer.groups) == 1 else None
    return {members_stamp(db, viewer, group): group for group in viewer.groups}.get(stamp)


def choices(db: Session, viewer: Viewer) -> list[Choice]:
    """The audiences that a person may write for."""
    private = Choice(Audience.PRIVATE, "Only me", "Only you can see this. Instructors cannot.")
    if viewer.role == Role.GUEST:
        return [private]
    offered = [
        private,
        Choice(
            Audience.INSTRUCTORS,
            "Instructors",
            "Instructors see this, with your name. Students do not.",
        ),
        *(
            Choice(
                Audience.GROUP,
                "My group" if len(viewer.groups) == 1 else group.name,
                f"Those who are in {group.name} now{' or join it later' if group.key else ''}, "
                "and instructors, see this, with your name.",
                members_stamp(db, viewer, group),
            )
            for group in viewer.groups
        ),
        Choice(Audience.CLASS, "Class", "The class and instructors see this, with your name."),
    ]
    if viewer.writes_as == Role.GUEST:
        caveat = "In this preview nobody else sees it."
        return [replace(choice, promise=f"{choice.promise} {caveat}") for choice in offered]
    return offered


def hidden_notes(db: Session, course: Course) -> frozenset[str]:
    return frozenset(in_force(db, course, NoteHidingChange))


def visible_to(db: Session, viewer: Viewer) -> ColumnElement[bool]:
    """The condition on `Note` that every query for a person's eyes uses."""
    return visibility(viewer.role, **sight_of(db, viewer))


def sight_of(db: Session, viewer: Viewer) -> dict[str, Any]:
    """The arguments of `visibility`, which a prepared query binds by the same names."""
    hidden = list(hidden_notes(db, viewer.course))
    return {
        "course": viewer.course.id,
        "user": viewer.user_id,
        "hidden": hidden,
        "students": list(viewer.students),
    }


def visibility(
    role: Role, *, course: Any, user: Any, hidden: Any, students: Any
) -> ColumnElement[bool]:
    """Each keyword is a value, or a parameter to bind later."""
    named = exists().where(Reader.note_id == Note.id, Reader.user_id == user)
    if role == Role.INSTRUCTOR:
        addressed = Note.audience != Audience.PRIVATE
    elif role == Role.ASSISTANT:
        # What they or a student of theirs may read. A student reads their own questions.
        theirs = or_(Reader.user_id == user, Reader.user_id.in_(students))
        addressed = and_(
            Note.audience != Audience.PRIVATE,
            Note.id.not_in(hidden) | Note.user_id.in_(students),
            or_(Note.audience == Audience.CLASS, exists().where(Reader.note_id == Note.id, theirs)),
        )
    elif role == Role.STUDENT:
        addressed = Note.id.not_in(hidden) & or_(
            Note.audience == Audience.CLASS, and_(Note.audience != Audience.PRIVATE, named)
        )
    else:
        # A reply may repeat what a student wrote, so they see only the staff's first notes, and
        # the answers to their own questions.
        addressed = Note.id.not_in(hidden) & or_(
            and_(Note.audience == Audience.CLASS, Note.role.in_(TEAM), Note.thread_id == Note.id),
            and_(Note.audience == Audience.INSTRUCTORS, named),
        )
    shared = and_(Note.role != Role.GUEST, addressed)
    return and_(Note.course_id == course, or_(Note.user_id == user, shared))
