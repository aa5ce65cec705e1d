"""Signing in: a cookie names the browser, and a launch ties it to one person in one course."""

import hmac
import secrets
from datetime import timedelta
from typing import Any

from flask import Response, after_this_request, current_app, g, request
from sqlalchemy import bindparam, delete, exists, select
from sqlalchemy.orm import Session

from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.tables import hash_of, now
from lti_app.tables.courses import Course, Launch, Membership, Role, User
from lti_app.tables.tabs import Tab

LAUNCH_LIFETIME = timedelta(hours=12)
# How long an expired sign-in is remembered, so that its open pages keep what was typed into them.
EXPIRED_KEPT = timedelta(days=1)
LAUNCH = select(Launch).where(Launch.id == bindparam("id"))  # every request asks: built once
SIGN_OTHERS_OUT = delete(Launch).where(
    (Launch.browser == bindparam("browser"))
    | Launch.id.in_(select(Tab.launch_id).filter_by(browser=bindparam("browser"))),
    Launch.user_id != bindparam("user"),
    exists().where(User.id == Launch.user_id, User.platform_id == bindparam("platform")),
)


def _secure() -> bool:
    # Only the demo is served over plain HTTP, and never inside a frame.
    return not current_app.config["DEMO"]


def _cookie_name() -> str:
    # The prefix stops a neighbouring subdomain from planting a value that it knows.
    return "__Host-foreread" if _secure() else "foreread-demo"


def known_browser() -> str | None:
    """The browser's name, if it sent our cookie."""
    secret = request.cookies.get(_cookie_name())
    return hash_of(secret) if secret else None


def browser_secret(seed: str) -> str:
    """A secret that the seed gives again only with this browser's cookie, which we never store."""
    return hmac.new(request.cookies[_cookie_name()].encode(), seed.encode(), "sha256").hexdigest()


def name_browser() -> str:
    """The browser's name, for which this response sets the cookie if there is none."""
    if browser := known_browser() or g.get("new_browser"):
        return browser
    secret = secrets.token_urlsafe(32)

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _cookie_name(),
            secret,
            httponly=True,
            secure=_secure(),
            partitioned=_secure(),
            samesite="None" if _secure() else "Lax",
        )
        return response

    g.new_browser = hash_of(secret)
    return hash_of(secret)


def start_launch(
    db: Session,
    user: User,
    course: Course,
    role: Role,
    *,
    details: dict[str, Any] | None = None,
    member_as: Role | None = None,
) -> Launch:
    """Sign this browser in. `member_as` is for someone who only acts in `role`, as in a preview."""
    member = {"course_id": course.id, "user_id": user.id}
    upsert(db, Membership, member, role=member_as or role, active=True, launched=True)
    launch = Launch(
        browser=name_browser(),
        user=user,
        course=course,
        role=role,
        details=details or {},
        expires_at=now() + LAUNCH_LIFETIME,
    )
    db.add(launch)
    db.flush()
    return launch


def sign_others_out(db: Session, user: User, browser: str) -> None:
    """On a shared computer, the history must not lead back into the last person's pages."""
    newcomer = {"browser": browser, "user": user.id, "platform": user.platform_id}
    if db.connection().execute(SIGN_OTHERS_OUT, newcomer).rowcount:
        after_this_request(_drop_cached_files)


def _drop_cached_files(response: Response) -> Response:
    """No page is cached, but a book's pictures are, and the newcomer may not have that book."""
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def _admits(db: Session, launch: Launch, browser: str | None) -> bool:
    """The browser that launched, or a full tab that it opened."""
    if browser is None or browser == launch.browser:
        return browser is not None
    return bool(
        db.scalar(select(exists().where(Tab.launch_id == launch.id, Tab.browser == browser)))
    )


def resume_launch(db: Session, launch_id: str, *, even_expired: bool = False) -> Launch:
    launch = db.scalar(LAUNCH, {"id": launch_id})
    lapsed = launch is not None and launch.expires_at < now() and not even_expired
    if launch is None or lapsed or not _admits(db, launch, known_browser()):
        raise Refusal(
            "You are not signed in here: the sign-in has expired, your role in the course has "
            "changed, or it belongs to another browser or person. Open the reading again from "
            "your course.",
            status=401,
        )
    if "preview_from" in launch.details:  # it lasts no longer than the sign-in that began it
        resume_launch(db, launch.details.get("preview_of", ""), even_expired=even_expired)
    return launch
