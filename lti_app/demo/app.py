"""The demo: the real app with one course, and two sign-ins that need no LMS."""

from flask import Flask, redirect, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session
from werkzeug.exceptions import SecurityError

from lti_app.core.site import Site
from lti_app.course.books import Upload, import_book
from lti_app.course.guides import Guide, course_guides
from lti_app.course.members import local_course, local_user
from lti_app.server.app import create_app
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.books import Edition
from lti_app.tables.courses import Course, Role
from lti_app.web.context import current_db
from lti_app.web.signin import start_launch

COURSE = "Demo course"


def add_demo_book(site: Site, upload: Upload) -> Edition:
    with site.session() as db, db.begin():
        instructor = local_user(db, "Demo instructor")
        return import_book(site, db, local_course(db, COURSE), instructor, upload)


def create_demo_app(site: Site, book_id: str) -> Flask:
    app = create_app(site, demo=True)
    # Anyone who reaches these sign-ins is let in, so no other site's name may point at them.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.register_error_handler(SecurityError, lambda error: error)  # our error page needs a host

    @app.get("/demo/<any(instructor, student):role>")
    def sign_in(role: str) -> ResponseReturnValue:
        db = current_db()
        course = local_course(db, COURSE)
        assigned = _activity(db, course, book_id)  # the instructor has no LMS to pick it in
        activity = assigned if role == Role.STUDENT else None
        details = {"activity": activity.key} if activity else {}
        user = local_user(db, f"Demo {role}")
        launch = start_launch(db, user, course, Role(role), details=details)
        db.commit()
        if activity:
            return redirect(url_for("assignments.resume", launch=launch.id, activity=activity.key))
        return redirect(url_for("library.books", launch=launch.id))

    return app


def _activity(db: Session, course: Course, book_id: str) -> Activity | None:
    """What an instructor would have picked in the LMS."""
    guide = course_guides(db, course).get(book_id)
    activity = db.get(Activity, (course.id, book_id))
    if guide and activity is None:
        section = guide.sections[_showpiece(guide)]
        activity = Activity(
            course_id=course.id,
            key=book_id,
            title=section.title,
            readings=[[book_id, section.id]],
            grading=Grading.WEIGHTED,
            points=10,
            link_id=book_id,
        )
        db.add(activity)
    return activity


def _showpiece(guide: Guide) -> str:
    """A section that shows what we do: hard, with prerequisites, and as early as can be."""
    found = [section for section in guide.findings.sections.values() if section.requires]
    hard = [section for section in found if guide.labels.get(section.id) == "enrich"]
    return next((section.id for section in (*hard, *found)), guide.book.sections[0].id)
