"""A course's books: listing, uploading, reusing and removing them."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from epub_tools.suffixes import SUFFIXES
from lti_app.books import course_books, last_of_each, own_books, removed_books
from lti_app.errors import Refusal
from lti_app.jobs import analysing, enqueue
from lti_app.reading.carrying import adopt_edition
from lti_app.rendering import count_of
from lti_app.tables.books import Edition
from lti_app.tables.courses import STAFF
from lti_app.turns import slow_turn
from lti_app.uploads import take_uploads
from lti_app.web import (
    EVERYONE,
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
    find_held,
    save_and_go,
    uploaded_files,
)

pages = CoursePages("library", EVERYONE)
staff_pages = CoursePages("shelving", STAFF)


@pages.get("/")
def books() -> str:
    return render_template("library/books.html", guides=current_guides())


@pages.app_template_global()
def course_editions() -> dict[str, Edition]:
    held = course_books(current_db(), current_launch().course)
    return {book.book_id: book.edition for book in held}


@pages.app_template_global()
def reusable_books() -> list[Edition]:
    """What the course has removed, and what the signed-in person uploaded in other courses."""
    db, launch = current_db(), current_launch()
    known = last_of_each([*removed_books(db, launch.course), *own_books(db, launch.user)])
    return [edition for edition in known if edition.book_id not in current_guides()]


@pages.app_template_global()
def upload_suffixes() -> str:
    return ",".join(SUFFIXES)


@staff_pages.post("/books")
def upload() -> ResponseReturnValue:
    with slow_turn():  # sending the files may take longer than reading them
        titles = take_uploads(current_site(), current_launch(), uploaded_files("book"))
    enqueue(current_site(), analysing.sweep)
    added = f"“{titles[0]}”" if len(titles) == 1 else count_of(len(titles), "file")
    return save_and_go(f"{added} can be read now.")


@staff_pages.post("/books/reused")
def reuse() -> ResponseReturnValue:
    for edition in reusable_books():
        if edition.book_id == request.form["book"]:
            adopt_edition(current_db(), current_launch().course, edition)
            return save_and_go(f"“{edition.title}” is now in this course.")
    raise Refusal("That book is not among the choices. Reload the page.", status=404)


@staff_pages.get("/analyses/<book>")
def progress(book: str) -> dict[str, object]:
    edition = find_held(book).edition
    return {"analysis": edition.analysis, "step": edition.step, "progress": edition.progress}


@staff_pages.post("/analyses/<book>")
def analyse_again(book: str) -> ResponseReturnValue:
    analysing.owe_analysis(find_held(book).edition)
    response = save_and_go("The book will be analysed again. Your changes to it stay.")
    enqueue(current_site(), analysing.sweep)
    return response


@staff_pages.post("/removed-books/<book>")
def remove(book: str) -> ResponseReturnValue:
    held = find_held(book)
    current_db().delete(held)
    return save_and_go(
        f"“{held.edition.title}” is no longer in this course. You can add it again below, "
        "with its notes and changes.",
        to=url_for("library.books"),
    )
