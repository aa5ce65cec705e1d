"""Importing and exporting questions."""

from dataclasses import replace

import msgspec
from flask import Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.question import QuestionSource
from lti_app.bank.catalogue import catalogue, homes_for_questions, stored_questions
from lti_app.bank.exports import FORMATS, export_from_course
from lti_app.bank.formats.parts import LARGEST_FILE_MB, MOST_QUESTIONS
from lti_app.bank.imports import Delivery, Sorting, pictures_in, read_alone, sort_out
from lti_app.bank.pictures import store_pictures
from lti_app.bank.views.listing import chapters_of
from lti_app.core.database import upsert
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.core.subprocess import run_alone
from lti_app.course.changes import Change, QuestionAskingChange, QuestionChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.course.summaries import Wording
from lti_app.tables import new_id
from lti_app.tables.courses import STAFF
from lti_app.tables.practice import PendingImport
from lti_app.web.context import (
    MEGABYTE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_section,
    save_and_go,
    save_edit,
    uploaded_files,
)
from lti_app.web.downloads import download
from lti_app.web.turns import slow_turn

pages = CoursePages("question_files", STAFF)

SOURCES = {
    QuestionSource.BOOK: "The book’s own",
    QuestionSource.MADE: "Made from the text",
    QuestionSource.STAFF: "Written or imported by staff",
}


@pages.get("/review/<book>/files")
def forms(book: str) -> str:
    guide = find_guide(book)
    return render_template(
        "bank/files.html",
        guide=guide,
        chapters=chapters_of(guide),
        formats=FORMATS,
        sources=SOURCES,
        largest=min(LARGEST_FILE_MB, current_site().settings.max_upload_mb),
        most=MOST_QUESTIONS,
    )


@pages.get("/review/<book>/export")
def export(book: str) -> Response:
    guide, launch, args = find_guide(book), current_launch(), request.args
    if args.get("format") not in FORMATS:
        raise Refusal("No format was chosen. Go back and choose one.")
    chapter = find_section(guide, args["chapter"]) if args.get("chapter") else None
    within = {part.id for part in guide.subtree(chapter.id)} if chapter else guide.sections
    ids = [
        card.id
        for card in catalogue(current_db(), launch.course, guide)
        if card.section in within and card.use != "hidden" and card.source in args.getlist("source")
    ]
    with slow_turn():
        content = run_alone(
            current_site().settings, export_from_course, launch.course_id, book, ids, args["format"]
        )
    title = chapter.title if chapter else guide.book.title
    return download(content, f"{title} questions.{FORMATS[args['format']].suffix}")


@pages.post("/review/<book>/imports")
def upload(book: str) -> ResponseReturnValue:
    file = uploaded_files("file")[0]
    find_guide(book)
    with slow_turn():
        content = file.read(LARGEST_FILE_MB * MEGABYTE + 1)
        delivery = run_alone(
            current_site().settings, read_alone, (file.filename or "")[:100], content
        )
    key, stored = {"launch_id": current_launch().id}, msgspec.msgpack.encode(delivery)
    pending = upsert(current_db(), PendingImport, key, id=new_id(), content=stored)
    return save_and_go(to=url_for(".review", book=book, key=pending.id))


@pages.get("/review/<book>/imports/<key>")
def review(book: str, key: str) -> str:
    guide, delivery = find_guide(book), _delivery(key)
    sorting = _sorted_out(guide, delivery)
    return render_template(
        "bank/import.html",
        guide=guide,
        file=delivery.file,
        sorting=sorting,
        fields={category: _field(category) for category in sorting.unplaced},
        homes=homes_for_questions(guide),
    )


@pages.post("/review/<book>/imports/<key>")
def accept(book: str, key: str) -> ResponseReturnValue:
    """The file is kept, so that what was left out can be brought in afterwards."""
    guide, delivery = find_guide(book), _delivery(key)
    sorting = _sorted_out(guide, delivery)
    questions = sorting.placed + [
        replace(question, section=find_section(guide, home).id)
        for category, unplaced in sorting.unplaced.items()
        if (home := request.form.get(_field(category)))
        for question in unplaced
    ]
    if not questions:
        raise Refusal("No new question has a section. Go back and choose one, or reload the page.")
    is_asked = chosen("use", ("asked", "extra")) == "asked"
    changes: list[Change] = [QuestionChange(question, question.id, book) for question in questions]
    changes += [QuestionAskingChange(is_asked, question.id, book) for question in questions]
    pictures = {
        name: delivery.pictures[name]
        for new in questions
        for name in pictures_in(new)
        if name in delivery.pictures
    }
    store_pictures(current_db(), current_launch().course_id, pictures)
    summary = Wording.QUESTIONS_IMPORTED(count=len(questions), file=delivery.file)
    listing = url_for("bank.questions", book=book, section="", show="staff")
    return save_edit(summary, *changes, to=listing)


def _field(category: str) -> str:
    return f"home-{digest_of(category)}"


def _delivery(key: str) -> Delivery:
    pending = current_db().get(PendingImport, current_launch().id)
    if pending is None or pending.id != key:
        raise Refusal("That file is no longer kept. Choose it again.", status=404)
    return msgspec.msgpack.decode(pending.content, type=Delivery)


def _sorted_out(guide: Guide, delivery: Delivery) -> Sorting:
    db, course = current_db(), current_launch().course
    held = [question for question, _ in stored_questions(db, guide)]
    held += in_force(db, course, QuestionChange, guide.book_id).values()
    checks = (card.id for card in catalogue(db, course, guide))
    return sort_out(delivery, homes_for_questions(guide), held, checks)
