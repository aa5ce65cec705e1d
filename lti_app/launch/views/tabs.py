"""From the LMS's frame to a full tab, with the same sign-in.

The frame asks for a secret and posts it into the new tab, so that no address ever holds it.
"""

import secrets
from datetime import timedelta

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import update

from lti_app.core.errors import Refusal
from lti_app.tables import hash_of, now
from lti_app.tables.courses import Launch
from lti_app.tables.tabs import Tab
from lti_app.web.context import EVERYONE, CoursePages, current_db, current_launch, refuse_forgery
from lti_app.web.signin import name_browser, sign_others_out

SECRET_LIFETIME = timedelta(minutes=1)

pages = CoursePages("tabs", EVERYONE)
door = Blueprint("tab_door", __name__)


@pages.post("/tabs")
def offer() -> ResponseReturnValue:
    db, secret = current_db(), secrets.token_urlsafe(32)
    db.add(Tab(digest=hash_of(secret), launch_id=current_launch().id))
    db.commit()
    return {"door": url_for("tab_door.enter"), "secret": secret}


@door.post("/tab")
def enter() -> ResponseReturnValue:
    refuse_forgery()
    db, browser = current_db(), name_browser()
    launch_id = db.scalar(
        update(Tab)
        .filter_by(digest=hash_of(request.form.get("secret", "")), browser=None)
        .where(Tab.created_at > now() - SECRET_LIFETIME)
        .values(browser=browser)
        .returning(Tab.launch_id)
    )
    if launch_id is None:
        raise Refusal(
            "This tab could not be signed in: it took too long to open, or was opened before. "
            "Close it, and press “Full tab” again in your course.",
            status=401,
        )
    sign_others_out(db, db.get_one(Launch, launch_id).user, browser)
    db.commit()
    home, page = url_for("library.books", launch=launch_id), request.form.get("page", "")
    return redirect(page if page.startswith(home) and page.isprintable() else home, 303)
