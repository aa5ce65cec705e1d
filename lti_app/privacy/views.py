"""Anyone can see and take what is stored about them; an instructor can erase a student."""

from flask import Response, render_template, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.database import empty_log
from lti_app.core.errors import Refusal
from lti_app.privacy.erasure import erase_person, export_person
from lti_app.tables.courses import Membership, Role
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    save_and_go,
)
from lti_app.web.downloads import download
from lti_app.web.role_checks import confirm_role

ERASED = "The student's data is erased."
ERASED_BUT_HELD = (
    "The student's data is gone from every page. A backup is running, which will still hold it. "
    "It leaves the server's database within a minute of the backup's end."
)

pages = CoursePages("privacy", EVERYONE)
instructor_pages = CoursePages("erasing", {Role.INSTRUCTOR})


@pages.get("/your-data")
def own_data() -> str:
    return render_template("privacy/own_data.html")


@pages.get("/your-data.json")
def export() -> Response:
    launch = current_launch()
    return download(export_person(current_db(), launch.user, launch.course), "foreread-data.json")


@instructor_pages.post("/class/erased-students/<int(max=2147483647):student>")
def erase(student: int) -> ResponseReturnValue:
    db, course = current_db(), current_launch().course
    confirm_role(current_site(), db, current_launch())
    member = db.get(Membership, (course.id, student))
    if member is None or member.role != Role.STUDENT:
        raise Refusal("There is no such student in this course.", status=404)
    erase_person(db, member.user, course)
    message = ERASED if empty_log(current_site().engine, within=2) else ERASED_BUT_HELD
    return save_and_go(message, to=url_for("students.grid"))
