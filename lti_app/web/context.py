"""What every view needs: the site, a database session, and the signed-in person."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

from flask import Blueprint, current_app, g, jsonify, redirect, request, url_for
from sqlalchemy import bindparam, event, update
from sqlalchemy.orm import Session
from werkzeug.datastructures import FileStorage
from werkzeug.wrappers import Response

from epub_tools.book import Section
from lti_app.core.database import add_if_new
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.changes import Change
from lti_app.course.edits import record_edit
from lti_app.course.guides import Guide, Shelf
from lti_app.course.names import KnownBook, known_books
from lti_app.course.summaries import Summary
from lti_app.course.visibility import guides_for
from lti_app.tables import new_id
from lti_app.tables.books import CourseBook
from lti_app.tables.counts import LaunchCount
from lti_app.tables.courses import TEAM, Launch, Membership, Role
from lti_app.web.form_guard import guard_forms, sending_page, tidy
from lti_app.web.role_checks import watch_role
from lti_app.web.signin import resume_launch

MEGABYTE = 1024 * 1024
EVERYONE = frozenset(Role)
_MEMBER = update(Membership).filter_by(course_id=bindparam("course"), user_id=bindparam("user"))
_COUNT_LAUNCH = (
    update(LaunchCount).filter_by(outcome=bindparam("ended")).values(count=LaunchCount.count + 1)
)

View = TypeVar("View", bound=Callable[..., Any])
_assistants_views: set[Callable[..., Any]] = set()


def current_site() -> Site:
    site: Site = current_app.extensions["site"]
    return site


def current_db() -> Session:
    """This request's session. Nothing is saved until the view commits."""
    if "db" not in g:
        g.db = current_site().session()
    db: Session = g.db
    return db


def current_launch() -> Launch:
    launch: Launch = g.launch
    return launch


def current_guides() -> Shelf:
    """The course's books, as far as the signed-in person may see them."""
    if "guides" not in g:
        launch = current_launch()
        previewed = launch.details.get("previewed_book", "")
        g.guides = guides_for(current_db(), launch.course, launch.role, also=previewed)
    guides: Shelf = g.guides
    return guides


def find_guide(book_id: str) -> Guide:
    """One of this course's books. Every view reaches books this way, so none can leak."""
    if guide := current_guides().get(book_id):
        return guide
    raise Refusal("This course does not have that book. Ask its instructor to add it.", status=404)


def find_held(book_id: str) -> CourseBook:
    return current_db().get_one(
        CourseBook, (current_launch().course_id, find_guide(book_id).book_id)
    )


def find_section(guide: Guide, section_id: str) -> Section:
    if section := guide.sections.get(section_id):
        return section
    raise Refusal(
        f"“{guide.book.title}” has no such section; a new edition may have dropped it. "
        "Look for the topic in the book's contents.",
        status=404,
    )


def open_to_assistants(view: View) -> View:
    """Let assistants into one view for staff. It must keep to `visible_students`."""
    _assistants_views.add(view)
    return view


class CoursePages(Blueprint):
    """Pages under `/l/<launch>`, for people who are signed in with one of `roles`."""

    def __init__(self, name: str, roles: Collection[Role]) -> None:
        super().__init__(name, __name__, url_prefix="/l/<launch>")
        self.roles = frozenset(roles)
        self.url_value_preprocessor(self._take_launch)
        self.url_defaults(self._add_launch)
        self.before_request(self._admit)

    def _take_launch(self, _endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.launch_id = values.pop("launch") if values else ""

    def _add_launch(self, _endpoint: str, values: dict[str, Any]) -> None:
        if "launch" not in values:
            values["launch"] = g.launch_id

    def admitted_to(self, view: Callable[..., Any]) -> frozenset[Role]:
        return self.roles | {Role.ASSISTANT} if view in _assistants_views else self.roles

    def _admit(self) -> None:
        refuse_forgery()
        g.launch = resume_launch(current_db(), g.launch_id)
        roles = self.admitted_to(current_app.view_functions[request.endpoint or ""])
        if g.launch.role not in roles:
            allowed = " or ".join(sorted(f"{role}s" for role in roles))
            raise Refusal(
                f"This page is for {allowed}, and your role in this course is {g.launch.role}.",
                status=403,
            )
        watch_role(current_site(), current_db(), g.launch)
        if g.launch.role in TEAM:
            guard_forms(current_db(), g.launch, staff_only=self.roles <= TEAM)
        if request.method == "POST" and self.roles <= TEAM and "read_only" in g.launch.details:
            raise Refusal(
                "This course has concluded in the LMS, so you can read it but not change it. To "
                "change it, have it reopened there, or copy it.",
                status=403,
            )
        if request.method == "POST":
            member = {"course": g.launch.course_id, "user": g.launch.user_id}
            event.listen(current_db(), "before_commit", partial(_renew_revision, member))


def _renew_revision(member: dict[str, int], db: Session) -> None:
    """So that no process shows the member a part that it drew before this change."""
    db.connection().execute(_MEMBER, member | {"revision": new_id()})


def refuse_forgery() -> None:
    """Our cookie must travel inside the LMS's frame, so SameSite cannot stop other sites' forms."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if fetch_site := request.headers.get("Sec-Fetch-Site"):
        ours = fetch_site in ("same-origin", "none")
    else:
        ours = request.origin in (None, current_site().settings.public_url, request.host_url[:-1])
    if not ours:
        raise Refusal("That request came from another site, so it was ignored.", status=403)


def save_and_go(message: str = "", *, to: str = "", anchor: str = "") -> Response:
    """End a form: commit, then show the message once, by default on the page that sent it."""
    current_launch().message = message
    current_db().commit()
    home = url_for("library.books")
    page = to or home + sending_page().partition(home)[2]
    if wants_json():
        return jsonify(next=page)
    return redirect(f"{page}#{anchor}" if anchor else page, 303)


def wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


def typed(field: str, *, most: int = 200, needed: bool = True) -> str:
    """What a person typed into a form's field."""
    text = tidy(request.form.get(field, ""))
    if len(text) > most:
        raise Refusal(f"The {field} has {len(text):,} characters. Shorten it to {most:,}.")
    if needed and not text:
        raise Refusal(f"The {field} is empty. Go back and fill it in.")
    return text


def typed_number(field: str, least: int, most: int) -> int:
    number = request.form.get(field, type=int)
    if number is None or not least <= number <= most:
        raise Refusal(
            f"The {field} must be a whole number from {least} to {most}. Go back and mend it."
        )
    return number


def chosen(field: str, choices: Collection[str]) -> str:
    """What a person picked in a form's field."""
    if (choice := request.form.get(field, "")) in choices:
        return choice
    raise Refusal(f"That {field} is not among the choices. Reload the page and choose again.")


def save_edit(summary: Summary, *changes: Change, to: str = "", anchor: str = "") -> Response:
    """End a form that edits the course."""
    record_edit(current_db(), current_launch(), summary, changes)
    return save_and_go(str(summary), to=to, anchor=anchor)


def uploaded_files(field: str) -> list[FileStorage]:
    """The files chosen in a form's field. Call it before anything else reads the form."""
    request.max_content_length = current_site().settings.max_upload_mb * MEGABYTE
    if files := [file for file in request.files.getlist(field) if file.filename]:
        return files
    raise Refusal("No file was chosen. Choose one, then send the form again.")


def count_launch(outcome: str) -> None:
    """A launch that succeeds calls this itself, which spares it a transaction."""
    db = current_db()
    if not db.connection().execute(_COUNT_LAUNCH, {"ended": outcome}).rowcount:
        add_if_new(db, LaunchCount, {"outcome": outcome, "count": 0})
        count_launch(outcome)


def save_and_stay(message: str, *, anchor: str) -> Response:
    """A script loads no next page, so it is handed the message itself."""
    if not wants_json():
        return save_and_go(message, anchor=anchor)
    current_db().commit()
    return jsonify(message=message)


def reusable_books() -> list[KnownBook]:
    """What the course has removed, and what the signed-in person uploaded in other courses."""
    known = known_books(current_db(), current_launch().course, current_launch().user)
    return [book for book in known if book.edition.book_id not in current_guides()]
