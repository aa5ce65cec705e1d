"""Keeping a sign-in's role true. An LMS tells of no change unless it is asked, or launches us."""

from datetime import datetime

from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.lti import roster_job
from lti_app.lti.roles import roles_above
from lti_app.tables import now
from lti_app.tables.courses import Launch, Remit
from lti_app.tables.lti import CourseSync
from lti_app.web.signin import LAUNCH_LIFETIME, resume_launch
from lti_app.web.turns import slow_turn


def _started_at(launch: Launch) -> datetime:
    return launch.expires_at - LAUNCH_LIFETIME


def watch_role(site: Site, db: Session, launch: Launch) -> None:
    """While anyone works, have the roster read now and then. It ends a sign-in that it belies."""
    asked_at = launch.details.get("roster_asked_at", _started_at(launch).timestamp())
    if now().timestamp() - asked_at < roster_job.FRESH_FOR.total_seconds():
        return
    launch.details = launch.details | {"roster_asked_at": now().timestamp()}
    sync = db.get(CourseSync, launch.course_id)
    if sync and sync.roster_url and roster_job.is_stale(sync):
        sync.roster_owed = True
    db.commit()
    if sync and sync.roster_owed:
        enqueue(site, roster_job.read_roster, launch.course_id)


def confirm_role(site: Site, db: Session, launch: Launch) -> None:
    """Before an act that cannot be undone: ask the LMS. Call it before writing anything."""
    if launch.course.platform_id is None:  # the course is in no LMS
        return
    course_id, launch_id = launch.course_id, launch.id
    db.rollback()  # so that it sees what the roster changes
    # The roster is no part of the form: it must be stored even if it ends the form's sign-in.
    with site.session() as own:
        if (sync := own.get(CourseSync, course_id)) is None:
            return
        with slow_turn():
            answered = roster_job.read_now(own, sync)
    member = resume_launch(db, launch_id).membership
    is_belied = member.listed and member.listed_as and launch.role in roles_above(member.listed_as)
    if is_belied and member.remit is not Remit.COURSE:
        raise Refusal(
            f"This cannot be undone, and the LMS's roster gives your role as {member.listed_as}. "
            "Ask one of the course's teachers to do it.",
            status=403,
        )
    # Where no roster vouches for the role, as for an administrator, only a recent launch does.
    if not (answered and member.listed) and _started_at(launch) < now() - roster_job.FRESH_FOR:
        raise Refusal(
            "This cannot be undone, and the LMS did not confirm your role just now, so nothing "
            "was changed. Open Foreread again from your course, and then repeat it.",
            status=401,
        )
