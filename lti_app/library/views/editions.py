"""The file behind a course's book: a new edition, the old one again, or none."""

from collections.abc import Sequence

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.course.books import adopted_editions
from lti_app.library import jobs as library_jobs
from lti_app.library.carry_over import adopt_edition, begin_moving, notes_to_move
from lti_app.library.editions import (
    dropped_sections,
    earlier_edition,
    later_edition,
    unplaced_edits,
)
from lti_app.library.uploads import take_uploads
from lti_app.notes.views.notes import unplaced_notes
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_held,
    save_and_go,
    uploaded_files,
)
from lti_app.web.turns import slow_turn

pages = CoursePages("editions", STAFF)


@pages.get("/teach/<book>/edition")
def edition(book: str) -> str:
    db, guide, held = current_db(), find_guide(book), find_held(book)
    earlier = earlier_edition(db, held)
    return render_template(
        "library/edition.html",
        guide=guide,
        edition=held.edition,
        earlier=earlier,
        unplaced_notes=unplaced_notes(guide),
        notes_to_move=notes_to_move(db, held.course_id, book, held.edition_id),
        later=later_edition(db, held),
        dropped=dropped_sections(earlier, guide) if earlier else [],
        unplaced=unplaced_edits(db, current_launch().course, held, guide),
    )


@pages.post("/teach/<book>/edition")
def upload(book: str) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    with slow_turn():
        file, held = uploaded_files("book")[:1], _held_as_shown(book)
        (new,) = take_uploads(current_site(), db, launch, file, held.edition)
        if new.id == held.edition_id:
            raise Refusal("That is the file that the course has already. Choose the new edition.")
        enqueue(current_site(), library_jobs.sweep)
        return _adopt([new], "The course now reads the new edition.")


@pages.post("/teach/<book>/<any(earlier, later):which>-edition")
def switch(book: str, which: str) -> ResponseReturnValue:
    db, find = current_db(), earlier_edition if which == "earlier" else later_edition
    other = find(db, _held_as_shown(book))
    if other is None:
        raise Refusal(f"This book has no {which} edition here.", status=404)
    with slow_turn():
        return _adopt([other], f"The course now reads the {which} edition.")


@pages.post("/stored-editions")
def adopt() -> ResponseReturnValue:
    """Go on with an upload that was stored, but held back because it would lower grades."""
    db, course = current_db(), current_launch().course
    named = adopted_editions(course.id).where(Edition.id.in_(request.args.getlist("edition")))
    if not (editions := db.scalars(named).all()):
        raise Refusal("This course has no such upload. Upload the file again.", status=404)
    with slow_turn():
        return _adopt(editions, "The course now reads what you uploaded.")


def _adopt(editions: Sequence[Edition], message: str) -> ResponseReturnValue:
    course = current_launch().course
    for chosen in editions:
        adopt_edition(current_db(), course, chosen)
    response = save_and_go(message)
    begin_moving(current_site(), CourseBook.course_id == course.id)
    return response


def _held_as_shown(book: str) -> CourseBook:
    held = find_held(book)
    if request.form.get("was-edition", held.edition_id) != held.edition_id:
        raise Refusal(
            "The course changed edition after this page was shown, so nothing was done. "
            "Reload the page to see which it reads now.",
            status=409,
        )
    return held
