"""Notes, links, images and videos that staff add to a section."""

from urllib.parse import urlsplit

from flask import Response, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.images import store_image
from lti_app.core.leftovers import mark_unfinished
from lti_app.course.changes import Aid, AidChange, AidKind
from lti_app.course.guides import aid_path
from lti_app.course.summaries import Wording
from lti_app.tables import new_id
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    EVERYONE,
    MEGABYTE,
    CoursePages,
    chosen,
    current_db,
    current_site,
    find_guide,
    find_section,
    save_edit,
    typed,
)
from lti_app.web.downloads import SANDBOX
from lti_app.web.turns import slow_turn

pages = CoursePages("aids", EVERYONE)
staff_pages = CoursePages("aiding", STAFF)

MAX_IMAGE_BYTES = 20 * MEGABYTE


def _find_aid(book: str, aid_id: str) -> Aid:
    for aids in find_guide(book).aids.values():
        for aid in aids:
            if aid.id == aid_id:
                return aid
    raise Refusal("That aid has been removed.", status=404)


@pages.get("/aids/<book>/<aid>")
def image(book: str, aid: str) -> Response:
    found = _find_aid(book, aid)
    if found.kind != AidKind.IMAGE:
        raise Refusal("That aid is not an image.", status=404)
    return send_image(aid_path(aid), found.image_type)


def send_image(path: str, media_type: str) -> Response:
    """Sandboxed, since a book's figure may be an SVG with a script in it."""
    headers = {"Cache-Control": "private, max-age=3600", "Content-Security-Policy": SANDBOX}
    return Response(current_site().files.cat_file(path), mimetype=media_type, headers=headers)


@staff_pages.post("/teach/<book>/sections/<section>/aids")
def add(book: str, section: str) -> ResponseReturnValue:
    request.max_content_length = MAX_IMAGE_BYTES
    place = find_section(find_guide(book), section)
    kind, aid_id = AidKind(chosen("kind", list(AidKind))), new_id()
    title, text = typed("title"), typed("text", most=4000, needed=kind == AidKind.NOTE)
    linked = kind in (AidKind.LINK, AidKind.VIDEO)
    url = _web_address(typed("address", most=2000)) if linked else ""
    aid = Aid(aid_id, place.id, kind, title, text, url)
    if kind == AidKind.IMAGE:
        with slow_turn():
            mark_unfinished(current_site(), current_db(), aid_path(aid_id))
            store_image(current_site(), aid_path(aid_id), request.files["image"].read())
    summary = Wording.AID_ADDED(kind=kind, title=title, section=place.title)
    return save_edit(summary, AidChange(aid, aid_id, book), anchor="aids")


@staff_pages.post("/teach/<book>/removed-aids/<aid>")
def remove(book: str, aid: str) -> ResponseReturnValue:
    found = _find_aid(book, aid)
    summary = Wording.AID_REMOVED(kind=found.kind, title=found.title)
    return save_edit(summary, AidChange(None, aid, book), anchor="aids")


def _web_address(text: str) -> str:
    url = text if ":" in text.partition("/")[0] else f"https://{text}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and "." in parts.netloc and " " not in parts.netloc:
            return parts.geturl()
    except ValueError:
        pass
    raise Refusal(f"“{text}” is not a web address. Copy it whole from the browser's address bar.")
