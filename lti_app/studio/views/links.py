"""Where a link from `foreread studio` leads."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from lti_app.studio.links import spend_link
from lti_app.tables.courses import Role
from lti_app.web.context import current_db, refuse_forgery
from lti_app.web.signin import start_launch

pages = Blueprint("studio_links", __name__)


@pages.get("/studio/<token>")
def door(token: str) -> str:
    """Only a button spends the link, since mail and chat programs open links to preview them."""
    return render_template("studio/door.html")


@pages.post("/studio/<token>")
def enter(token: str) -> ResponseReturnValue:
    refuse_forgery()
    db = current_db()
    launch = start_launch(db, *spend_link(db, token), Role.DESIGNER)
    db.commit()
    return redirect(url_for("studio.page", launch=launch.id), 303)
