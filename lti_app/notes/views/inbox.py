"""Threads from all of a course's books: a person's replies, and the questions to its staff."""

from collections.abc import Sequence

from flask import g, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Select, func, select

from lti_app.core.errors import Refusal
from lti_app.core.templating import count_of
from lti_app.course.members import visible_students
from lti_app.notes import exports, inbox
from lti_app.notes.audiences import choices
from lti_app.notes.margins import THREADS_PER_PAGE
from lti_app.notes.threads import Thread, load_threads
from lti_app.notes.views.notes import COMPOSER, asked_number, current_viewer
from lti_app.tables.courses import Role
from lti_app.tables.notes import Note
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    open_to_assistants,
    save_and_go,
    wants_json,
)

pages = CoursePages("replies", EVERYONE)
instructor_pages = CoursePages("inbox", {Role.INSTRUCTOR})

REPLIES_PER_PAGE = 50
MOST_MARKED = 1000


def _unread() -> list[str]:
    db, launch = current_db(), current_launch()
    if not inbox.has_unread(db, launch.course_id, launch.user_id):
        return []
    return inbox.unread_replies(db, current_viewer(), current_guides())


@pages.app_context_processor
def unread_sign(**_subject: object) -> dict[str, object]:
    """Part of every page's frame, since a launch may lead to any page."""
    return {"unread_replies": len(_unread())} if "launch" in g else {}


def _questions(*, waiting: bool) -> Select[str]:
    launch, books = current_launch(), list(current_guides())
    students = visible_students(current_db(), launch)
    return inbox.question_threads(launch.course_id, students, books, waiting=waiting)


def waiting_questions() -> int:
    return _count(_questions(waiting=True))


def _count(threads: Select[str]) -> int:
    return current_db().scalar(select(func.count()).select_from(threads.subquery())) or 0


def _page(template: str, threads: Sequence[Thread], **more: object) -> str:
    return render_template(
        template,
        threads=threads,
        guides=current_guides(),
        viewer=current_viewer(),
        flags=exports.FLAG_WORDS,
        heading_of=exports.heading_of,
        audiences=choices(current_db(), current_viewer()),
        **COMPOSER,
        **more,
    )


def _listing(template: str, found: Select[str], **more: object) -> str:
    db, skip = current_db(), asked_number("skip")
    ids = db.scalars(found.offset(skip).limit(THREADS_PER_PAGE)).all()
    threads = load_threads(db, current_viewer(), current_guides(), ids)
    return _page(template, threads, skip=skip, total=_count(found), **more)


@pages.get("/replies")
def listing() -> str:
    answered = inbox.answered_threads(current_db(), current_viewer(), list(current_guides()))
    return _listing("notes/replies.html", answered, latest_unread=next(iter(_unread()), None))


@pages.post("/replies/read")
def mark_read() -> ResponseReturnValue:
    """The script names each `note` as it comes into view. The button covers all up to `until`."""
    seen = list(filter(str.isalnum, request.form.getlist("note")))[:MOST_MARKED]
    until = request.form.get("until", "")
    which = inbox.no_later_than(until) if until.isalnum() else Note.id.in_(seen)
    inbox.mark_read(current_db(), current_viewer(), which)
    if not wants_json():
        return save_and_go("Marked as read.")
    current_db().commit()
    unread = len(_unread())
    return {"unread": unread, "words": count_of(unread, "new reply", "new replies")}


@pages.get("/threads/<note>")
def thread(note: str) -> str:
    skip = asked_number("skip")
    replies = range(skip, skip + REPLIES_PER_PAGE)
    found = load_threads(current_db(), current_viewer(), current_guides(), [note], replies)
    if not found:
        raise Refusal("That thread has been removed. Go back to the notes.", status=404)
    return _page("notes/whole_thread.html", found, skipped=skip)


@instructor_pages.get("/class/questions")
@open_to_assistants
def questions() -> str:
    waiting = request.args.get("show") != "all"
    return _listing("notes/questions.html", _questions(waiting=waiting), waiting=waiting)
