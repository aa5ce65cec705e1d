"""Our style sheets, scripts and fonts: compressed once, and cached by browsers for good."""

import gzip
import hashlib
import mimetypes
from functools import cache

from flask import Flask, Response, abort, request

from lti_app.core.templating import PACKAGE

FOLDER = PACKAGE / "static"

SHARED_SHEETS = ["web/site.css", "web/formulas.css"]
STAFF_SHEETS = ["classroom/classroom.css", "curation/curation.css", "launch/picker.css"]

# A browser opens six connections, so more sheets than that cost a slow link a round trip.
BUNDLES = {
    "web/site.css": SHARED_SHEETS,
    **{sheet: ["web/staff.css", sheet] for sheet in STAFF_SHEETS},
    "reader/reader.css": [
        *SHARED_SHEETS,
        "reader/book.css",
        "study/study.css",
        "study/refresher.css",
        "practice/practice.css",
        "web/controls.css",
        "reader/reading.css",
        "notes/notes.css",
        "reader/leaves.css",
        "search/search.css",
        "assignments/assignments.css",
    ],
}


@cache
def _files() -> dict[str, bytes]:
    paths = sorted(path for path in FOLDER.rglob("*") if path.is_file())
    files = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in paths}
    return files | {
        name: b"".join(map(files.__getitem__, parts)) for name, parts in BUNDLES.items()
    }


@cache
def _compressed(filename: str) -> bytes:
    return gzip.compress(_files()[filename], mtime=0)


def serve_assets(app: Flask) -> None:
    # The digest is in the path rather than the query, so that modules' imports carry it too.
    digest = hashlib.sha256(b"".join(_files().values())).hexdigest()[:10]
    app.add_url_rule(f"/static/{digest}/<path:filename>", "static", _send)


def _send(filename: str) -> Response:
    response = Response(
        _files().get(filename) or abort(404), mimetype=mimetypes.guess_type(filename)[0]
    )
    response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if filename.endswith((".css", ".js")) and request.accept_encodings["gzip"]:
        response.set_data(_compressed(filename))
        response.content_encoding = "gzip"
    return response
