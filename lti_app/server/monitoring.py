"""What an operator sees of requests: a line in the log for each, and a count of launches."""

import logging
import secrets
import time

from flask import Flask, Response, g, request
from sqlalchemy.exc import OperationalError

from lti_app.core.logs import stack_of
from lti_app.web.context import count_launch, current_db

logger = logging.getLogger(__name__)


def watch_requests(app: Flask) -> None:
    app.before_request(_start)
    app.after_request(_finish)


def request_id() -> str:
    """Also the reference that an error page shows."""
    return str(g.setdefault("request_id", secrets.token_hex(4)))


def note_failure(error: Exception, *, is_ours: bool) -> None:
    """A refusal's words may name a student, so the log gets its code and where it was raised."""
    g.failure = {"code": getattr(error, "code", None), "raised_at": stack_of(error)[-1]}
    if is_ours:
        logger.error("request failed", exc_info=error, extra={"request_id": request_id()})


def _start() -> None:
    g.started = time.perf_counter()


def _finish(response: Response) -> Response:
    response.headers["X-Request-Id"] = request_id()
    failure = g.get("failure", {})
    if failure and request.endpoint == "lti.launch" and request.method == "POST":
        _count_failure(str(failure["code"] or "error"))
    details = {
        "request_id": request_id(),
        "method": request.method,
        "route": request.url_rule and request.url_rule.rule,  # the URL itself may hold a token
        "status": response.status_code,
        "ms": round(1000 * (time.perf_counter() - g.get("started", time.perf_counter())), 1),
    }
    logger.info(f"failure {request_id()}" if failure else "request", extra=details | failure)
    return response


def _count_failure(code: str) -> None:
    try:
        count_launch(code)
        current_db().commit()
    except OperationalError:
        logger.exception("launch not counted")
