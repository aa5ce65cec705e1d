"""What a page asks before it lets itself be seen again."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from lti_app.web.context import current_db
from lti_app.web.signin import resume_launch

pages = Blueprint("signin", __name__)


@pages.get("/signed-in/<launch_id>")
def still(launch_id: str) -> ResponseReturnValue:
    """401 once the sign-in was ended, as by another person's launch, rather than merely expired."""
    resume_launch(current_db(), launch_id, even_expired=True)
    return "", 204
