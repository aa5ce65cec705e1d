"""The Flask application."""

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_compress import Compress
from sqlalchemy.exc import DataError
from werkzeug.exceptions import HTTPException

from analysis.findings import AnalysisError
from epub_tools.book import BookError
from epub_tools.convert.suffixes import SUFFIXES
from lti_app.core.errors import Refusal
from lti_app.core.outages import is_outage
from lti_app.core.site import Site
from lti_app.core.templating import configure_templates
from lti_app.server.blueprints import BLUEPRINTS
from lti_app.server.filters import FILTERS
from lti_app.server.monitoring import note_failure, request_id, watch_requests
from lti_app.tables.courses import STAFF, TEAM
from lti_app.web.assets import serve_assets
from lti_app.web.context import MEGABYTE, wants_json
from lti_app.web.form_guard import first_answer, stamp_forms, what_to_hand_back
from lti_app.web.frame import gather_frame
from lti_app.web.rate import limit_rate

# Nothing inline and nothing remote, so that even markup which slipped past sanitising is inert.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; font-src 'self' data:; object-src 'none'; "
    "frame-src 'none'; base-uri 'none'; form-action 'self'"
)


def create_app(site: Site, *, demo: bool = False) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(
        DEMO=demo,
        MAX_CONTENT_LENGTH=MEGABYTE,  # views that take a file raise it for themselves
        COMPRESS_ALGORITHM=["br", "gzip"],
    )
    app.extensions["site"] = site
    configure_templates(app.jinja_env)
    stamp_forms(app.jinja_env)
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals.update(STAFF=STAFF, TEAM=TEAM, SUFFIXES=SUFFIXES)
    app.context_processor(gather_frame)
    Compress(app)
    serve_assets(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    watch_requests(app)
    limit_rate(app, site.settings)
    app.after_request(_add_headers)
    app.teardown_appcontext(_close_db)
    app.register_error_handler(Exception, _explain)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Referrer-Policy", "same-origin")
    # Back shows a stored page without asking us, to whoever sits at the computer by then.
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _close_db(_error: BaseException | None) -> None:
    if db := g.pop("db", None):
        db.close()


def _explain(error: Exception) -> ResponseReturnValue:
    """Every failure gets a page with its cause, and a reference to find it by in the log."""
    reference = request_id()
    status, message = _cause(error)
    note_failure(error, is_ours=status >= 500 and not isinstance(error, Refusal))
    if status == 401:
        g.pop("launch", None)  # it may have ended during this request
    if status >= 500:
        g.pop("launch", None)  # the page must not need the database that may have failed
        _close_db(error)
    elif db := g.get("db"):
        db.rollback()
        if status != 401 and (answer := first_answer()):
            return answer
    # Such as Allow and Retry-After.
    headers = error.get_headers()[1:] if isinstance(error, HTTPException) else []
    if wants_json():
        return {"error": message, "reference": reference}, status, headers
    page = render_template(
        "web/error.html",
        status=status,
        message=message,
        reference=reference,
        **what_to_hand_back(error),
    )
    return page, status, headers


def _cause(error: Exception) -> tuple[int, str]:
    match error:
        case Refusal():
            return error.status, str(error)
        case BookError() | AnalysisError():
            return 400, str(error)
        case DataError():  # PostgreSQL takes no NUL, even to compare with
            return 400, (
                "The address or form holds a character or number that cannot be stored. "
                "Open the page again, and type it anew."
            )
        case _ if is_outage(error):
            return 503, (
                "Foreread cannot use its storage just now, so nothing was saved. Try again in a "
                "minute. If it stays, tell its operator: a server may be down or a disk full."
            )
        case HTTPException(code=404):
            return 404, "There is no page at this address. Open the reading again from your course."
        case HTTPException(code=413):
            limit = (request.max_content_length or 0) // MEGABYTE
            return 413, f"That is more than the {limit} MB that this page takes. Send less."
        case HTTPException(code=int(status), description=str(description)):
            return status, description
        case _:
            return (
                500,
                "Foreread met an error of its own. Try again; if it stays, tell its operator.",
            )
