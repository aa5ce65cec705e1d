"""What answers without a sign-in: the front page, health checks and metrics."""

import secrets

from flask import Blueprint, Response, render_template, request
from sqlalchemy import select

from lti_app.core.errors import Refusal
from lti_app.core.files import check_files
from lti_app.web.context import current_db, current_site

pages = Blueprint("health", __name__)


@pages.get("/")
def welcome() -> str:
    return render_template("server/welcome.html")


@pages.get("/healthz")
def alive() -> dict[str, str]:
    """Restarting a process does not mend a database, so this asks nothing of one."""
    return {"status": "ok"}


@pages.get("/readyz")
def ready() -> dict[str, str]:
    current_db().execute(select(1))
    check_files(current_site().files)
    return {"status": "ready"}


@pages.get("/metrics")
def metrics() -> Response:
    from lti_app.server.metrics import CONTENT_TYPE, exposition

    token = current_site().settings.metrics_token
    given = request.headers.get("Authorization", "")
    if not token or not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
        raise Refusal("Set FOREREAD_METRICS_TOKEN, and send it as a bearer token.", status=403)
    return Response(exposition(current_site(), current_db()), content_type=CONTENT_TYPE)
