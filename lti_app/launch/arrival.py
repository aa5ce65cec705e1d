"""From a verified launch to our own rows: the person, the course, and their place in it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, delete
from sqlalchemy.orm import Session

from lti_app.core.database import rows_with, upsert
from lti_app.lti import roster_job
from lti_app.lti.adapter import AGAIN, Handshake, LaunchError
from lti_app.lti.message import Message
from lti_app.lti.roles import with_remit
from lti_app.tables import Row, now
from lti_app.tables.courses import TEACHERS, TEAM, Course, Membership, Platform, Role, User
from lti_app.tables.lti import CourseSync, Deployment, Login

LOGIN_LIFETIME = timedelta(minutes=10)
# These are built once, since a lecture hall launches together.
SPEND_LOGIN = (
    delete(Login)
    .filter_by(state=bindparam("state"), browser=bindparam("browser"))
    .where(Login.created_at > bindparam("since"))
    .returning(Login.platform_id, Login.nonce)
)


@dataclass(frozen=True)
class Arrival:
    message: Message
    user: User
    course: Course
    sync: CourseSync
    member: Membership | None  # None at a first launch, unless the roster came before it


def spend_login(db: Session, state: str, browser: str | None) -> tuple[Platform, Handshake]:
    """Take the login that this browser began. Commits, so that no second launch can have it."""
    if browser is None:
        raise LaunchError(
            "cookie",
            "Your browser did not send Foreread's cookie, so the sign-in cannot finish. Allow "
            f"cookies for this site. {AGAIN}",
        )
    login = {"state": state, "browser": browser, "since": now() - LOGIN_LIFETIME}
    spent = db.connection().execute(SPEND_LOGIN, login).one_or_none()
    db.commit()
    if spent is None:
        raise LaunchError(
            "state",
            f"This launch was already used, is too old, or began in another browser. {AGAIN}",
        )
    return db.get_one(Platform, spent.platform_id), Handshake(state, spent.nonce)


def _as_told(db: Session, table: type[Row], key: dict[str, Any], **values: Any) -> Row:
    """Like `upsert`, but it writes only news, so that a class's launches do not wait in line."""
    row = rows_with(db, table, key).first()
    if row and all(getattr(row, name) == value for name, value in values.items()):
        return row
    return upsert(db, table, key, **values)


def record_arrival(db: Session, platform: Platform, message: Message, browser: str) -> Arrival:
    if message.context is None:
        raise LaunchError(
            "no-course", "Foreread was opened outside a course. Open it from a course's pages."
        )
    scope = {"platform_id": platform.id}
    platform.product = message.product or platform.product
    minute = now().replace(second=0, microsecond=0)
    _as_told(db, Deployment, scope | {"lms_id": message.deployment_id}, launched_at=minute)
    title = message.context.title or message.context.label or ""
    course = _as_told(db, Course, scope | {"lms_id": message.context.id}, title=title)
    sync = _as_told(db, CourseSync, {"course_id": course.id}, roster_url=message.roster_url)
    subject = message.subject or f"visitor {browser}"
    user = _as_told(db, User, scope | {"lms_id": subject}, **message.names)
    return Arrival(message, user, course, sync, db.get(Membership, (course.id, user.id)))


def _role_of(db: Session, arrival: Arrival) -> Role:
    """Moodle launches a non-editing teacher as an Instructor, but its roster says Learner.

    It may commit. The picker needs no roster, as Moodle opens it for editing teachers alone.
    """
    message, member, role = arrival.message, arrival.member, arrival.message.role
    if role is Role.INSTRUCTOR and message.product == "moodle" and not message.deep_linking:
        is_known = member and member.role in TEACHERS and (member.listed_as or not member.listed)
        if not is_known:
            if member:
                member.launched = True  # or a roster without them would forget them altogether
            db.commit()
            roster_job.read_now(db, arrival.sync)
            member = db.get(Membership, (arrival.course.id, arrival.user.id))
        if member and member.listed_as is Role.STUDENT:
            role = Role.ASSISTANT
    return with_remit(role, member.remit if member else None)


def place_in_class(arrival: Arrival, role: Role) -> Role:
    """What the person is to the class, which a launch that only acts a role does not change."""
    message, member = arrival.message, arrival.member
    if message.is_test_user:
        return Role.GUEST
    lowered = member is not None and member.role in TEAM and role not in TEAM
    # Moodle's "switch role" looks the same as a change of role. Only the roster can tell.
    if member and lowered and message.product == "moodle" and message.roster_url:
        arrival.sync.roster_owed = True
        return member.role
    return role


@dataclass(frozen=True)
class Admission:
    role: Role  # of this sign-in
    member_as: Role
    read_only: bool = False


def standing_of(db: Session, arrival: Arrival) -> Admission:
    """What a launch makes of a person. It may commit."""
    message, member, sync = arrival.message, arrival.member, arrival.sync
    roleless = message.role is Role.GUEST and not message.is_enrolled
    if not (roleless and member and member.active and member.role != Role.GUEST):
        role = _role_of(db, arrival)
        return Admission(role, place_in_class(arrival, role))
    # Canvas sends no role for someone who was removed, nor for anyone once a course has concluded.
    member.launched = True  # or a roster without them would forget them altogether
    db.commit()
    answered = roster_job.read_now(db, sync)
    if not (member.active and sync.roster_url):
        return Admission(Role.GUEST, Role.GUEST)
    if member.role in TEAM and (answered or sync.concluded):
        return Admission(member.role, member.role, read_only=True)
    return Admission(Role.GUEST, member.role)
