"""The published syllabus, as students see it."""

from flask import render_template

from lti_app.course.publications import published_weeks
from lti_app.web.context import EVERYONE, CoursePages, current_db, current_guides, current_launch

pages = CoursePages("syllabus", EVERYONE)


@pages.get("/syllabus")
def page() -> str:
    guides = current_guides()
    weeks = published_weeks(current_db(), current_launch().course, guides)
    return render_template("studio/syllabus.html", weeks=weeks, guides=guides)
