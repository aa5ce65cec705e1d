"""Asking staff whether their course is a copy of another."""

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.assignments.views.assignments import landing_url
from lti_app.core.errors import Refusal
from lti_app.launch.descent import take_after
from lti_app.tables.courses import STAFF, Course
from lti_app.tables.lti import CourseSync
from lti_app.web.context import CoursePages, chosen, current_db, current_launch, save_and_go

pages = CoursePages("descent", STAFF)

NO_COURSE = "none"


def destination_url() -> str:
    """The page that the launch was for."""
    details = current_launch().details
    if "picker" in details:
        return url_for("picker.pick")
    return landing_url(details["activity"]) if "activity" in details else url_for("library.books")


def _sync() -> CourseSync:
    return current_db().get_one(CourseSync, current_launch().course_id)


def has_question() -> bool:
    sources = current_launch().details.get("sources")
    return bool(sources and set(sources) - set(_sync().declined))


def _sources() -> dict[str, Course]:
    """By id, the nearest first."""
    offered = current_launch().details.get("sources", [])
    sources = current_db().scalars(select(Course).where(Course.id.in_(offered))).all()
    if not sources or _sync().copied:
        raise Refusal(
            "There is nothing to bring over: this course is a copy already, or the LMS names no "
            "other course of yours as its source. You can add your books under Books.",
            status=409,
        )
    nearest_first = sorted(sources, key=lambda source: offered.index(source.id))
    return {str(source.id): source for source in nearest_first}


@pages.get("/source")
def ask() -> str:
    return render_template("launch/source.html", sources=_sources(), no_course=NO_COURSE)


@pages.post("/source")
def answer() -> ResponseReturnValue:
    launch, sources = current_launch(), _sources()
    source = sources.get(chosen("source", [*sources, NO_COURSE]))
    if source is None:
        _sync().declined = sorted({*_sync().declined, *map(int, sources)})
        return save_and_go("This course stays as it is.", to=destination_url())
    if not take_after(current_db(), source, launch.course):
        return save_and_go("A colleague has just answered this.", to=destination_url())
    launch.details = launch.details | {"sources": []}
    message = f"Brought over the books, changes and staff notes of “{source.title}”."
    return save_and_go(message, to=destination_url())
