"""Annotated copies: the download, the instructor's switch, and the OPDS feed."""

import secrets
from uuid import NAMESPACE_URL, uuid5

from flask import Blueprint, Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import delete

from epub_tools.facsimile.original import original_of
from lti_app.core.errors import Refusal
from lti_app.core.leftovers import scratch_folder
from lti_app.course.changes import DownloadBanChange
from lti_app.course.guides import Guide
from lti_app.course.summaries import Wording
from lti_app.course.visibility import downloads_allowed, guides_for
from lti_app.ereader.feeds import open_feed, renew_feed
from lti_app.notes.exports import file_name
from lti_app.tables import hash_of, now
from lti_app.tables.courses import STAFF, Course, Role
from lti_app.tables.reading import Feed
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    find_guide,
    save_and_go,
    save_edit,
)
from lti_app.web.signin import browser_secret

pages = CoursePages("copies", EVERYONE)
staff_pages = CoursePages("download_rights", STAFF)
feeds = Blueprint("opds", __name__, url_prefix="/opds/<token>")

ACQUISITION_FEED = "application/atom+xml;profile=opds-catalog;kind=acquisition"
FEED_SEED = "feed_seed"  # among a launch's details
PRIVATE = {"Cache-Control": "no-store"}


def downloads_on(guide: Guide) -> bool:
    launch = current_launch()
    return downloads_allowed(current_db(), launch.course, guide.book_id, launch.role)


@pages.get("/copies/<book>")
def offer(book: str) -> ResponseReturnValue:
    guide = find_guide(book)
    feed, token = _own_feed(), _token(current_launch().details.get(FEED_SEED, ""))
    is_ours = feed is not None and feed.token_hash == hash_of(token)
    address = _origin() + url_for("opds.feed", token=token) if is_ours else None
    page = render_template(
        "ereader/copies.html",
        guide=guide,
        downloads_on=downloads_on(guide),
        original=original_of(guide.book),
        has_feed=feed is not None,
        address=address,
    )
    return page, PRIVATE


def _own_feed() -> Feed | None:
    return current_db().get(Feed, (current_launch().course_id, current_launch().user_id))


def _token(seed: str) -> str:
    """Only its hash is stored, yet the sign-in that made it can show it again.

    It has no capitals, as it may have to be typed.
    """
    return browser_secret(seed)[:32]


@pages.get("/copies/<book>/annotated.epub")
def download(book: str) -> Response:
    launch = current_launch()
    return _copy(launch.course, launch.user_id, launch.role, find_guide(book))


@pages.post("/copies/<book>")
def make_feed(book: str) -> ResponseReturnValue:
    guide, launch = find_guide(book), current_launch()
    if launch.membership.role is Role.GUEST:  # as is the stand-in of a preview
        raise Refusal("Only members of the course have a feed. Read the book online.", status=403)
    # A page that offered a first address gave no warning that it would end another.
    if "first" not in request.form or _own_feed() is None:
        seed = secrets.token_hex(16)
        launch.details = launch.details | {FEED_SEED: seed}
        renew_feed(current_db(), launch.course_id, launch.user_id, _token(seed))
    return save_and_go(to=url_for(".offer", book=guide.book_id))


@pages.post("/revoked-feed")
def revoke_feed() -> ResponseReturnValue:
    launch = current_launch()
    current_db().execute(delete(Feed).filter_by(course_id=launch.course_id, user_id=launch.user_id))
    return save_and_go("Your feed is off, and its address no longer works.")


@staff_pages.post("/download-rights/<book>")
def switch(book: str) -> ResponseReturnValue:
    guide, allowed = find_guide(book), request.form.get("on") == "yes"
    wording = Wording.DOWNLOADS_ON if allowed else Wording.DOWNLOADS_OFF
    ban = DownloadBanChange(None if allowed else True, book=book)
    return save_edit(wording(title=guide.book.title), ban, anchor="downloads")


@feeds.get("")
def feed(token: str) -> Response:
    db = current_db()
    course, member = open_feed(db, token)
    catalogue = render_template(
        "ereader/feed.xml",
        course=course,
        feed_id=uuid5(NAMESPACE_URL, f"{_origin()}/opds/{course.id}/{member.user_id}"),
        guides=[
            guide
            for guide in guides_for(db, course, member.role).values()
            if downloads_allowed(db, course, guide.book_id, member.role)
        ],
        address=_origin() + url_for(".feed", token=token),
        feed_type=ACQUISITION_FEED,
        updated=now().isoformat(timespec="seconds"),  # each copy is made when it is fetched
    )
    from epub_tools.markup.parser import CONTROL  # with the parsers, which few web processes need

    return Response(CONTROL.sub("", catalogue), content_type=ACQUISITION_FEED, headers=PRIVATE)


@feeds.get("/<book>.epub")
def acquire(token: str, book: str) -> Response:
    course, member = open_feed(current_db(), token)
    if guide := guides_for(current_db(), course, member.role).get(book):
        return _copy(course, member.user_id, member.role, guide)
    raise Refusal("The course no longer has that book. Refresh the catalogue.", status=404)


def _origin() -> str:
    return current_site().settings.public_url or request.host_url.rstrip("/")


def _copy(course: Course, user_id: int, role: Role, guide: Guide) -> Response:
    from lti_app.ereader.copy_process import make_copy

    if not downloads_allowed(current_db(), course, guide.book_id, role):
        whom = "for guests" if role is Role.GUEST else "in this course"
        raise Refusal(f"This book's downloads are off {whom}. Read it online.", status=403)
    with scratch_folder(current_site()) as folder:
        path = folder / "copy.epub"
        make_copy(current_site(), current_db(), course, user_id, guide, path)
        # The server sends the open file after its name is gone, then closes it.
        size, copy = path.stat().st_size, path.open("rb")
    name = file_name(guide.book.title, "epub")
    response = send_file(copy, "application/epub+zip", as_attachment=True, download_name=name)
    response.content_length = size
    response.headers.update(PRIVATE)
    response.headers.remove("Expires")
    return response
