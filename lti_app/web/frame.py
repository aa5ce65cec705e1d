"""What stands around every page, gathered before the page is drawn."""

from typing import Any

from flask import current_app, g

from lti_app.course.changes import SyllabusChange
from lti_app.course.edits import setting_in_force
from lti_app.web.context import current_db, current_launch
from lti_app.web.form_guard import note_latest_edit


def gather_frame() -> dict[str, Any]:
    """`render_template` adds this to what the view gathered."""
    if "launch" not in g:
        return {}
    note_latest_edit()
    return {
        "saved_message": take_message(),
        "has_syllabus": bool(
            setting_in_force(current_db(), current_launch().course, SyllabusChange)
        ),
    }


def take_message() -> str:
    """What the last form left for the next page to say, once."""
    launch = current_launch()
    if message := launch.message:
        launch.message = ""
        current_db().commit()
    return message


def render_fragment(template: str, **context: Any) -> str:
    """A piece of a page. It has no frame, so it leaves the message waiting."""
    return current_app.jinja_env.get_template(template).render(context)
