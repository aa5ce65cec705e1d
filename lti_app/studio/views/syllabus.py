"""The published syllabus, as students see it."""

from flask import render_template

from lti_app.course.edits import edited
from lti_app.course.published import published_weeks
from lti_app.web.context import EVERYONE, CoursePages, current_db, current_guides, current_launch

pages = CoursePages("syllabus", EVERYONE)


@pages.app_template_global()
def has_syllabus() -> bool:
    return bool(edited(current_db(), current_launch().course, "syllabus"))


@pages.app_template_filter()
def reading_time(minutes: float) -> str:
    """
    >>> reading_time(0.2), reading_time(59.7), reading_time(83)
    ('1 min', '1 h', '1 h 23 min')
    """
    hours, rest = divmod(max(round(minutes), 1 if minutes else 0), 60)
    return " ".join([f"{hours} h"] * bool(hours) + [f"{rest} min"] * bool(rest or not hours))


@pages.get("/syllabus")
def page() -> str:
    guides = current_guides()
    weeks = published_weeks(current_db(), current_launch().course, guides)
    return render_template("studio/syllabus.html", weeks=weeks, guides=guides)
