"""A course's due dates as a feed, to which an LMS's calendar can subscribe.

LTI gives a tool no way to put a date in Moodle's calendar, or to move one there.
"""

import secrets

from flask import Blueprint, Response, url_for
from flask.typing import ResponseReturnValue
from icalendar import Calendar, Event
from sqlalchemy import select

from lti_app.assignments.activities import course_assignments
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.tables import now
from lti_app.tables.courses import STAFF, Course
from lti_app.tables.lti import CourseSync
from lti_app.web.context import CoursePages, current_db, current_launch, current_site, save_and_go

pages = CoursePages("calendar", STAFF)
feeds = Blueprint("calendar_feed", __name__)


def feed_address() -> str:
    """Empty until staff ask for one."""
    sync = current_db().get(CourseSync, current_launch().course_id)
    if sync is None or not sync.calendar_key:
        return ""
    path = url_for("calendar_feed.due_dates", key=sync.calendar_key)
    return f"{current_site().settings.public_url or ''}{path}"


@pages.post("/calendar")
def make_address() -> ResponseReturnValue:
    sync = upsert(current_db(), CourseSync, {"course_id": current_launch().course_id})
    message = "The old address no longer works." if sync.calendar_key else ""
    sync.calendar_key = secrets.token_hex(16)
    return save_and_go(message, anchor="calendar")


@feeds.get("/calendar/<key>.ics")
def due_dates(key: str) -> Response:
    db = current_db()
    known = select(Course).join(CourseSync).where(CourseSync.calendar_key == key)
    if not key.isalnum() or (course := db.scalar(known)) is None:
        raise Refusal("This calendar has moved. Its new address is under Activities.", status=404)
    calendar = Calendar(version="2.0", prodid="-//Foreread//Due dates//EN")
    for assignment in course_assignments(db, course).values():
        if assignment.assigned and assignment.due_at:
            event = Event.new(
                uid=f"foreread-{course.id}-{assignment.key}",
                summary=f"{assignment.title} is due",
                start=assignment.due_at,
                end=assignment.due_at,
                stamp=now(),
            )
            calendar.add_component(event)
    return Response(calendar.to_ical(), mimetype="text/calendar")
