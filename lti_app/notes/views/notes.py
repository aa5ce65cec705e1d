"""Notes: beside a section, in a book's notebook, on paper, and as files."""

import msgspec
from flask import Response, g, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from sqlalchemy import ColumnElement, func, select

from epub_tools.book import Section
from epub_tools.write.marks import Mark, apply_marks
from lti_app.assignments.views.discussion import credit_notes
from lti_app.core.errors import Refusal
from lti_app.course.books import load_section
from lti_app.course.groups import Group
from lti_app.course.guides import Guide
from lti_app.course.parses import parse_number
from lti_app.course.visibility import downloads_allowed
from lti_app.notes import exports, notes
from lti_app.notes.audiences import Viewer, choices, viewer_of, visible_to
from lti_app.notes.inbox import set_needs_no_answer
from lti_app.notes.margins import THREADS_PER_PAGE, further_threads, look_of, marked_passages
from lti_app.notes.passages import Quoter
from lti_app.notes.threads import best_first, load_threads, mentioning, notebook_page, own_notes
from lti_app.tables.courses import Role
from lti_app.tables.notes import Audience, Colour, Kind, Note
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    find_guide,
    find_section,
    open_to_assistants,
    save_and_go,
    wants_json,
)
from lti_app.web.downloads import download
from lti_app.web.frame import render_fragment

pages = CoursePages("notes", EVERYONE)
instructor_pages = CoursePages("moderation", {Role.INSTRUCTOR})

LAST_PAGE = 10**6
COMPOSER = {"colours": list(Colour), "longest_passage": notes.LONGEST_PASSAGE}


def current_viewer() -> Viewer:
    if "viewer" not in g:
        g.viewer = viewer_of(current_db(), current_launch())
    viewer: Viewer = g.viewer
    return viewer


def standing(guide: Guide, section: Section) -> tuple[Role, tuple[Group, ...]]:
    """All that the choice of audiences depends on, besides the role."""
    return current_viewer().writes_as, current_viewer().groups


def own_audiences(guide: Guide, section: Section) -> dict[str, object]:
    return {"audiences": choices(current_db(), current_viewer())}


def own_marks(guide: Guide, section: Section) -> dict[str, object]:
    return {"marks": marked_passages(current_db(), current_viewer(), guide, section.id)}


def text_version(guide: Guide) -> str:
    """A page whose text is of another version must not paint the offsets that it is sent."""
    return f"{guide.edition_id}.{parse_number(current_db(), guide.edition_id)}"


def asked_number(name: str) -> int:
    return min(max(0, request.args.get(name, 0, type=int)), LAST_PAGE)


@pages.get("/notes/<book>/<section>")
def of_section(book: str, section: str) -> dict[str, object]:
    """What the reader's script asks for when the notes are opened or changed.

    The first page has the threads that the section marks, and any that are named as `thread`.
    """
    db, guide, viewer, page = current_db(), find_guide(book), current_viewer(), asked_number("page")
    find_section(guide, section)
    marked = [mark.thread for mark in marked_passages(db, viewer, guide, section)]
    ids, has_more = further_threads(db, viewer, guide, section, marked, page)
    if not page:
        ids = marked + list(filter(str.isalnum, request.args.getlist("thread")))[:THREADS_PER_PAGE]
    threads = best_first(
        thread
        for thread in load_threads(db, viewer, {guide.book_id: guide}, ids)
        if thread.passage.section_id == section and thread.passage.start is not None
    )
    return {
        "html": render_fragment(
            "notes/threads.html", threads=threads, viewer=viewer, flags=exports.FLAG_WORDS
        ),
        "edition": text_version(guide),
        "marks": [thread.mark for thread in threads],
        "more": has_more,
    }


def _sent_draft() -> notes.PostedNote:
    try:
        return msgspec.json.decode(request.get_data(), type=notes.PostedNote)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"The note cannot be read ({error}). Load the page again.") from error


@pages.post("/quotations/<book>")
def quotation(book: str) -> dict[str, str]:
    """The passage of a note that is not saved yet."""
    quoter = Quoter(current_db(), current_launch().course_id)
    return {"html": quoter.selector(find_guide(book).book_id, _sent_draft().selector).html}


@pages.post("/notes/<book>")
def save(book: str) -> dict[str, object]:
    draft = _sent_draft()
    receipt = notes.receive_draft(current_db(), current_viewer(), find_guide(book), draft)
    message = f"{receipt.message} {credit_notes(receipt.note or current_db().get(Note, draft.id))}"
    current_db().commit()
    return {"message": message.strip(), "saved": bool(receipt.note and receipt.note.id == draft.id)}


@pages.post("/note/<note>/delete")
def delete(note: str) -> ResponseReturnValue:
    doomed = _as_shown(notes.own_note(current_db(), current_viewer(), note))
    notes.delete_note(current_db(), current_viewer(), doomed.id, doomed.revision)
    credit_notes()
    return _done("Deleted.")


@pages.post("/note/<note>/vote")
def vote(note: str) -> ResponseReturnValue:
    notes.set_vote(current_db(), current_viewer(), _note(note), _switched_on())
    return _done("Marked as helpful." if _switched_on() else "Your vote is taken back.", note)


@instructor_pages.post("/note/<note>/endorse")
@open_to_assistants
def endorse(note: str) -> ResponseReturnValue:
    notes.set_endorsed(current_db(), _as_shown(_moderated(note)), _switched_on())
    return _done("Endorsed." if _switched_on() else "No longer endorsed.", note)


@instructor_pages.post("/note/<note>/hide")
@open_to_assistants
def hide(note: str) -> ResponseReturnValue:
    notes.set_hidden(current_db(), current_launch(), _moderated(note), _switched_on())
    hidden = "Hidden from everyone but its author and instructors."
    return _done(hidden if _switched_on() else "Shown again.", note)


@instructor_pages.post("/note/<note>/needs-no-answer")
@open_to_assistants
def dismiss(note: str) -> ResponseReturnValue:
    set_needs_no_answer(current_db(), _as_shown(_moderated(note)), _switched_on())
    return _done("Marked as needing no answer." if _switched_on() else "It waits for an answer.")


def _note(note_id: str) -> Note:
    return notes.find_note(current_db(), current_viewer(), note_id)


def _moderated(note_id: str) -> Note:
    if current_viewer().moderates(note := _note(note_id)):
        return note
    raise Refusal("This note is not by a student of yours. Ask an instructor.", status=403)


def _as_shown(note: Note) -> Note:
    """Nobody deletes or vouches for words that their page did not show."""
    if request.args.get("revision", note.revision) != note.revision:
        raise Refusal("This note has changed since the page showed it. Read it again.", status=409)
    return note


def _switched_on() -> bool:
    return request.form.get("on") == "yes"


def _done(message: str, note_id: str = "") -> ResponseReturnValue:
    if not wants_json():
        return save_and_go(message, anchor=note_id and f"note-{note_id}")
    current_db().commit()
    return {"message": message}


@pages.get("/notebook/<book>")
def notebook(book: str) -> str:
    guide, viewer = find_guide(book), current_viewer()
    shelves: dict[str, ColumnElement[bool]] = {
        "all": Note.book_id == book,
        "mine": Note.user_id == viewer.user_id,
        "shared": Note.audience.in_([Audience.CLASS, Audience.GROUP]),
        "flags": Note.kind != Kind.NOTE,
        "unplaced": Note.start.is_(None),
    }
    conditions = [shelves.get(request.args.get("show", ""), shelves["all"])]
    if words := request.args.get("q", "").replace("\0", "").strip():
        conditions.append(mentioning(words))
    if chapter := guide.sections.get(request.args.get("in", "")):
        conditions.append(Note.section_id.in_([part.id for part in guide.subtree(chapter.id)]))
    if (colour := request.args.get("colour")) in list(Colour):
        conditions.append((Note.colour == colour) & (Note.kind == Kind.NOTE) & shelves["mine"])
    skip = asked_number("skip")
    ids, total = notebook_page(current_db(), viewer, guide, skip, *conditions)
    return render_template(
        "notes/notebook.html",
        guide=guide,
        threads=load_threads(current_db(), viewer, {guide.book_id: guide}, ids),
        viewer=viewer,
        flags=exports.FLAG_WORDS,
        total=total,
        skip=skip,
        unplaced=exports.UNPLACED,
        heading_of=exports.heading_of,
        **COMPOSER,
        audiences=choices(current_db(), viewer),
        colour_names=[(colour, colour.capitalize()) for colour in Colour],
        chapters=[
            (part.id, part.title)
            for part in guide.book.sections
            if part is chapter or part.parent is None or guide.children(part.id)
        ],
    )


@pages.get("/notebook/<book>/notes.<any(md, jsonld):suffix>")
def export(book: str, suffix: str) -> Response:
    guide, launch = find_guide(book), current_launch()
    own = own_notes(current_db(), launch.course_id, launch.user_id, guide)
    quoter = Quoter(current_db(), launch.course_id)
    name = exports.file_name(f"Notes on {guide.book.title}", suffix)
    if suffix == "md":
        return download(exports.as_markdown(guide, own, quoter).encode(), name)
    annotations = msgspec.json.encode(exports.as_annotations(guide, own, quoter))
    response = download(msgspec.json.format(annotations), name)
    response.content_type = 'application/ld+json; profile="http://www.w3.org/ns/anno.jsonld"'
    return response


# Beside the section's own URL, since the book's links and pictures are relative to that.
@pages.get("/books/<book>/<section>.print")
def for_print(book: str, section: str) -> str:
    guide, launch, db = find_guide(book), current_launch(), current_db()
    parts = guide.subtree(find_section(guide, section).id)
    chapter = guide.sections.get(parts[0].parent or "")
    if not downloads_allowed(db, launch.course, book, launch.role):
        parts, chapter = parts[:1], None
    own = own_notes(db, launch.course_id, launch.user_id, guide)
    quoter, sheets = Quoter(db, launch.course_id), []
    for part in parts:
        here = [note for note in own if note.section_id == part.id and note.start is not None]
        marks = [
            Mark(
                note.start or 0,
                note.end or 0,
                "mark",
                {"data-look": look_of(note.kind, note.colour)},
            )
            for note in here
            if note.thread_id == note.id
        ]
        html = apply_marks(load_section(db, guide.edition_id, part.id).html, marks)
        quoted = [(note, quoter.note(note)) for note in here if note.text]
        sheets.append((part, Markup(html), quoted))
    return render_template(
        "notes/print.html", guide=guide, top=parts[0], chapter=chapter, sheets=sheets
    )


def unplaced_notes(guide: Guide) -> tuple[int, int]:
    """How many of the course's notes have lost their passage, and how many of those one may see."""
    lost = select(func.count()).where(Note.book_id == guide.book_id, Note.start.is_(None))
    db, viewer = current_db(), current_viewer()
    of_course, seen = Note.course_id == viewer.course.id, visible_to(db, viewer)
    return db.scalar(lost.where(of_course)) or 0, db.scalar(lost.where(seen)) or 0
