"""An instructor reads as a new student would."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from lti_app.course.visibility import Visibility, visibilities
from lti_app.tables.courses import Role, User
from lti_app.web.context import CoursePages, current_db, current_launch, find_guide, find_section
from lti_app.web.signin import start_launch

pages = CoursePages("preview", {Role.INSTRUCTOR})


@pages.post("/teach/<book>/preview")
def start(book: str) -> ResponseReturnValue:
    db, launch, guide = current_db(), current_launch(), find_guide(book)
    # A person of their own, made anew, so that a preview starts clean and counts for nothing.
    identity = {"platform_id": None, "lms_id": f"preview {launch.course_id} {launch.user_id}"}
    db.execute(delete(User).filter_by(**identity))
    stand_in = User(name="Preview student", **identity)
    db.add(stand_in)
    db.flush()
    section = find_section(guide, request.form["section"]).id if "section" in request.form else None
    left = url_for("teaching.section" if section else "teaching.book", book=book, section=section)
    details = {"preview_from": left, "preview_of": launch.id}
    if visibilities(db, launch.course)[book] is Visibility.WITHHELD:
        details["previewed_book"] = book
    preview = start_launch(
        db, stand_in, launch.course, Role.STUDENT, details=details, member_as=Role.GUEST
    )
    page = url_for("reader.contents", launch=preview.id, book=book) + (section or "")
    db.commit()
    return redirect(page, 303)
