"""Reading a course's roster, so that the class includes those who have not started."""

from datetime import timedelta

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.lti.client import PlatformError
from lti_app.lti.names import mark_namesakes, name_fields
from lti_app.lti.placements import record_placements
from lti_app.lti.platforms import services_of
from lti_app.lti.roles import TEST_USER, limit_sign_ins, role_in_course, with_remit
from lti_app.lti.services import Member
from lti_app.tables import new_id, now
from lti_app.tables.courses import TEACHERS, TEAM, Course, Launch, Membership, Platform, Role, User
from lti_app.tables.lti import CourseSync

FRESH_FOR = timedelta(minutes=15)
EMPTIED = "The LMS sent a roster with nobody on it, as when a course ends. The last one is kept."


def is_stale(sync: CourseSync) -> bool:
    return sync.roster_read_at is None or sync.roster_read_at < now() - FRESH_FOR


def read_roster(site: Site, course_id: int) -> None:
    with site.session() as db:
        sync = db.get(CourseSync, course_id)
        if sync and sync.roster_owed:
            read_now(db, sync)


def read_now(db: Session, sync: CourseSync) -> bool:
    """Whether the members now agree with the LMS. Commits; commit first too, as it may be slow."""
    course = db.get_one(Course, sync.course_id)
    platform, members = db.get_one(Platform, course.platform_id), []
    if sync.roster_url and platform.enabled:
        try:
            members = _members(db, platform, course, sync.roster_url)
        except PlatformError as error:
            sync.roster_problem = str(error)
            sync.concluded |= error.answer == 422 and "concluded" in error.reason
        else:
            # Nobody is dropped: a course loses even its teachers only by ending, or by a fault.
            sync.concluded = not members
            had_any = exists().where(Membership.course_id == course.id, Membership.listed)
            sync.roster_problem = EMPTIED if not members and db.scalar(select(had_any)) else ""
            if not sync.roster_problem:
                sync.roster_read_at = now()
    if members and _enrol(db, course, members, platform.product):
        sync.graded_revision = new_id()  # which is no stamp, so the class is regraded
    sync.roster_owed = False
    db.commit()
    return bool(members)


def _members(db: Session, platform: Platform, course: Course, url: str) -> list[Member]:
    """Canvas tells everyone's sections if asked about a link, and takes the course for one."""
    services = services_of(db, platform)
    if platform.product == "canvas":
        try:
            return services.members(url, link_id=course.lms_id)
        except PlatformError as error:
            if error.answer != 400:
                raise
    return services.members(url)


def _memberships(db: Session, course: Course) -> dict[str, tuple[User, Membership]]:
    query = select(User, Membership).join(Membership).filter_by(course_id=course.id)
    return {user.lms_id: (user, membership) for user, membership in db.execute(query)}


def _enrol(db: Session, course: Course, members: list[Member], product: str) -> bool:
    """Make the memberships agree with the roster. Whether anyone who has launched was affected."""
    known = _memberships(db, course)
    before = {held: (held.role, held.active) for _, held in known.values() if held.launched}
    listed = {member.user_id: member for member in members}.values()
    if newcomers := [member for member in listed if member.user_id not in known]:
        _add(db, course, newcomers)
        known = _memberships(db, course)
    placements = {}
    for member in listed:
        user, held = known.pop(member.user_id)
        held.active = held.listed = True
        _rename(user, member)
        _settle_role(db, held, _role(member), product)
        placements[held] = member.placement
    record_placements(db, course, placements)
    for user, held in known.values():
        if held.launched:
            # An administrator launches as staff, and is on no roster.
            if held.listed or held.role is Role.STUDENT:
                db.execute(delete(Launch).filter_by(course_id=course.id, user_id=user.id))
            held.active = held.listed = False  # their work is kept, in case they come back
        else:
            db.delete(held)
            db.flush()
            elsewhere = exists().where(Membership.user_id == user.id)
            db.execute(delete(User).filter_by(id=user.id).where(~elsewhere))
    mark_namesakes(db, course.id)
    return any((held.role, held.active) != was for held, was in before.items())


def _rename(user: User, member: Member) -> None:
    if member.name:
        user.has_namesake &= user.name == member.name
        for column, value in member.names.items():
            setattr(user, column, value)


def _settle_role(db: Session, held: Membership, listed_as: Role, product: str) -> None:
    if held.listed_as not in (None, listed_as):
        held.remit = None  # it was given to them in their old role
    role = listed_as
    if _outranks_roster(db, held, listed_as, product):
        is_non_editing = product == "moodle" and held.role in TEACHERS
        role = Role.ASSISTANT if is_non_editing else held.role
    role, held.listed_as = with_remit(role, held.remit), listed_as
    if role is not held.role:
        held.role = role
        limit_sign_ins(db, held.course_id, held.user_id, role)


def _role(member: Member) -> Role:
    return Role.GUEST if TEST_USER in member.roles else role_in_course(member.roles)


def _add(db: Session, course: Course, members: list[Member]) -> None:
    """All at once: launches wait while we write, and a class may be thousands."""
    scope = {"platform_id": course.platform_id}
    unnamed = scope | name_fields(None, None, None)
    users = [unnamed | member.names | {"lms_id": member.user_id} for member in members]
    # An update that changes nothing, so that people known from other courses are returned too.
    adding = insert_into(db, User).on_conflict_do_update(
        index_elements=["platform_id", "lms_id"], set_=scope
    )
    ids = dict(db.execute(adding.returning(User.lms_id, User.id), users).all())
    db.execute(
        insert_into(db, Membership)
        .values(course_id=course.id, listed=True)
        .on_conflict_do_nothing(),
        [
            {"user_id": ids[member.user_id], "role": _role(member), "listed_as": _role(member)}
            for member in members
        ],
    )


def _outranks_roster(db: Session, held: Membership, listed_as: Role, product: str) -> bool:
    """Moodle lists a non-editing teacher as a Learner, though they launch as an Instructor.

    A roster that had them as staff does mean it, and Canvas's always agrees with its launches.
    """
    if product == "canvas" or held.listed_as in TEAM:
        return False
    if not (held.launched and held.role in TEAM and listed_as not in TEAM):
        return False
    launches = select(Launch.role).filter_by(course_id=held.course_id, user_id=held.user_id)
    return db.scalar(launches.order_by(Launch.expires_at.desc()).limit(1)) is not Role.STUDENT


def sweep(site: Site) -> None:
    with site.session() as db:
        owed = select(CourseSync.course_id).filter_by(roster_owed=True)
        for course_id in db.scalars(owed).all():
            enqueue(site, read_roster, course_id)
