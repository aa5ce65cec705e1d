"""A course's books: listing, uploading, showing, reusing and removing them."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.assignments.views.assignments import due_next
from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.core.templating import count_of
from lti_app.course.books import course_books
from lti_app.course.changes import ShowingChange, TitleChange
from lti_app.course.edits import record_edit
from lti_app.course.names import KnownBook, given_name
from lti_app.course.summaries import Wording
from lti_app.course.visibility import Visibility, visibilities
from lti_app.library import jobs as library_jobs
from lti_app.library.carry_over import adopt_edition, begin_moving
from lti_app.library.uploads import take_uploads
from lti_app.search.views import reading_place
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    chosen,
    current_db,
    current_guides,
    current_launch,
    current_site,
    find_guide,
    find_held,
    reusable_books,
    save_and_go,
    save_edit,
    typed,
    uploaded_files,
)
from lti_app.web.turns import slow_turn

pages = CoursePages("library", EVERYONE)
staff_pages = CoursePages("shelving", STAFF)


@pages.get("/")
def books() -> str:
    db, launch, guides = current_db(), current_launch(), current_guides()
    return render_template(
        "library/books.html",
        guides=guides,
        visibilities=visibilities(db, launch.course),
        editions={held.book_id: held.edition for held in course_books(db, launch.course)},
        due_next=due_next(),
        places={book: reading_place(guide) for book, guide in guides.items()},
        reusable=reusable_books() if launch.role in STAFF else [],
    )


@staff_pages.post("/books")
def upload() -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    with slow_turn():  # sending the files may take longer than reading them
        files = uploaded_files("book")
        replaces = _reusable(book) if (book := request.form.get("edition-of")) else None
        if replaces and len(files) > 1:
            raise Refusal("A new edition is one file. Choose it alone, and add the others after.")
        earlier = replaces.edition if replaces else None
        editions = take_uploads(current_site(), db, launch, files, earlier)
        enqueue(current_site(), library_jobs.sweep)
        return _add(editions, replaces)


@staff_pages.post("/books/reused")
def reuse() -> ResponseReturnValue:
    known = _reusable(request.form["book"])
    return _add([known.edition], known)


def _reusable(book: str) -> KnownBook:
    for known in reusable_books():
        if known.edition.book_id == book:
            return known
    raise Refusal("That book is not among the choices. Reload the page.", status=404)


def _title_of(edition: Edition) -> str:
    return given_name(current_db(), current_launch().course, edition.book_id) or edition.title


def _keep_name(known: KnownBook) -> None:
    """A book that was named in another course comes in under that name."""
    if (old := _title_of(known.edition)) != known.title:
        change = TitleChange(known.title, book=known.edition.book_id)
        summary = Wording.BOOK_RENAMED(old=old, new=known.title)
        record_edit(current_db(), current_launch(), summary, [change])


def _add(editions: list[Edition], known: KnownBook | None) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    # The file of another edition does not move a book that is in use.
    held = {book.book_id for book in course_books(db, launch.course)}
    new = [edition for edition in editions if edition.book_id not in held]
    first = (new or editions)[0]
    to = url_for("picker.pick", source=first.book_id) if "picker" in launch.details else ""
    if not new:
        return save_and_go(f"The course has “{_title_of(first)}” already.", to=to)
    for edition in new:
        adopt_edition(db, launch.course, edition)
    db.commit()
    begin_moving(current_site(), CourseBook.course_id == launch.course_id)  # if it was here before
    db.refresh(launch.course)  # another request may have added them first
    if known:
        _keep_name(known)
    added = f"“{_title_of(first)}”" if len(new) == 1 else count_of(len(new), "file")
    visibility = visibilities(db, launch.course)
    if all(visibility[edition.book_id] is Visibility.WITHHELD for edition in new):
        said = f"Added {added}, for staff only until assigned, published or shown."
    else:
        said = f"Added {added}. Students have again what they had before."
    return save_and_go(said, to=to)


@staff_pages.post("/book-titles/<book>")
def rename(book: str) -> ResponseReturnValue:
    guide, title = find_guide(book), " ".join(typed("title").split())
    if title == guide.book.title and not guide.unnamed:
        return save_and_go(f"It is called “{title}” already.")
    summary = Wording.BOOK_RENAMED(old=guide.book.title, new=title)
    return save_edit(summary, TitleChange(title, book=book))


@staff_pages.post("/shown-books/<book>")
def show(book: str) -> ResponseReturnValue:
    title, shown = find_guide(book).book.title, chosen("shown", ("yes", "no")) == "yes"
    visibility = visibilities(current_db(), current_launch().course)[book]
    if not shown and visibility in (Visibility.ASSIGNED, Visibility.PUBLISHED):
        raise Refusal(
            f"“{title}” is {visibility}, so students need it. First withdraw its activities, and "
            "publish a syllabus without it.",
            status=409,
        )
    wording = Wording.BOOK_SHOWN if shown else Wording.BOOK_HIDDEN
    return save_edit(wording(title=title), ShowingChange(shown, book=book))


@staff_pages.get("/analyses/<book>")
def progress(book: str) -> dict[str, object]:
    edition = find_held(book).edition
    return {"analysis": edition.analysis, "step": edition.step, "progress": edition.progress}


@staff_pages.post("/analyses/<book>")
def analyse_again(book: str) -> ResponseReturnValue:
    library_jobs.owe_analysis(find_held(book).edition)
    response = save_and_go("The book will be analysed again. Your changes to it stay.")
    enqueue(current_site(), library_jobs.sweep)
    return response


@staff_pages.post("/removed-books/<book>")
def remove(book: str) -> ResponseReturnValue:
    title = find_guide(book).book.title
    current_db().delete(find_held(book))
    return save_and_go(
        f"“{title}” is no longer in this course. You can add it again below, "
        "with its notes and changes.",
        to=url_for("library.books"),
    )
