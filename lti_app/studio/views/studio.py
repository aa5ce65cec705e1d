"""The studio: ordering, checking, saving, publishing and exporting a syllabus."""

from dataclasses import dataclass, replace
from functools import partial

import msgspec
from flask import jsonify, render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.order.collection import Collection
from analysis.order.syllabus import Syllabus, own_order, tidied
from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import MAX_SHEET_BYTES
from lti_app.core.templating import count_of
from lti_app.course import publications
from lti_app.course.visibility import Visibility, visibilities
from lti_app.studio import csv_json, drafts
from lti_app.studio.board import Board, board_of
from lti_app.studio.changes import CHANGES, MOST_WEEKS, Desk
from lti_app.studio.comparison import Side, compare, read_alike, side_of
from lti_app.studio.sources import Texts, course_collection, known_parts
from lti_app.tables.courses import STAFF
from lti_app.web.context import (
    CoursePages,
    current_db,
    current_guides,
    current_launch,
    current_site,
    reusable_books,
    save_and_go,
    typed,
    uploaded_files,
    wants_json,
)
from lti_app.web.downloads import download
from lti_app.web.frame import render_fragment
from lti_app.web.role_checks import confirm_role

pages = CoursePages("studio", STAFF)


@dataclass(frozen=True)
class Workbench:
    collection: Collection
    texts: Texts
    known: list[int]
    draft: drafts.OpenDraft

    def board(self) -> Board:
        return board_of(self.collection, self.draft.syllabus, self.known)


def _open() -> Workbench:
    db, course = current_db(), current_launch().course
    texts = Texts(db, course)
    collection = course_collection(db, course, texts)
    draft = drafts.open_draft(db, course, collection)
    return Workbench(collection, texts, known_parts(db, course, collection), draft)


def _as_seen() -> Workbench:
    """The draft, provided that it is still the one that the form was made from."""
    work = _open()
    if request.form.get("revision", type=int) != work.draft.revision:
        raise drafts.moved_on(current_db(), current_launch())
    return work


def _versions(work: Workbench) -> dict[str, tuple[str, Syllabus]]:
    """Each version's name and syllabus, by the value that forms use for it."""
    db, course = current_db(), current_launch().course
    found = {"own": ("The sources' own order", own_order(work.collection))}
    if syllabus := publications.published_syllabus(db, course):
        found["published"] = ("Published", syllabus)
    for name, syllabus in publications.saved_versions(db, course).items():
        found[f"saved:{name}"] = (name, syllabus)
    return {"draft": ("The draft", work.draft.syllabus), **found}


def _version(work: Workbench, key: str) -> tuple[str, Syllabus]:
    if found := _versions(work).get(key):
        return found[0], tidied(found[1], work.collection)
    raise Refusal("That version has been deleted. Choose another in the studio.", status=404)


def _withheld_titles(board: Board) -> list[str]:
    """Of the sources that publishing would put in students' hands."""
    visibility = visibilities(current_db(), current_launch().course)
    titles = {line.part.source: line.source for line in board.lines}
    return [f"“{titles[book]}”" for book in titles if visibility[book] is Visibility.WITHHELD]


def _show(work: Workbench, said: str = "") -> ResponseReturnValue:
    board, versions = work.board(), _versions(work)
    published = versions.get("published")
    render = partial(render_fragment, "studio/board.html")
    if not wants_json():
        reusable = reusable_books()
        render = partial(render_template, "studio/page.html", reusable=reusable)
    page = render(
        board=board,
        collection=work.collection,
        guides=current_guides(),
        draft=work.draft,
        held=work.texts.held.values(),
        versions=versions,
        current=published and read_alike(work.collection, published[1], board.syllabus),
        selected=request.values.get("at", ""),
        withheld=_withheld_titles(board),
        most_weeks=MOST_WEEKS,
    )
    if not wants_json():
        return page
    return jsonify(html=page, said=said, revision=work.draft.revision)


def _done(said: str, work: Workbench | None = None) -> ResponseReturnValue:
    if not wants_json():
        return save_and_go(said, to=url_for(".page", at=request.values.get("at") or None))
    current_db().commit()
    return _show(work or _open(), said)


def _keep(work: Workbench, syllabus: Syllabus, said: str) -> ResponseReturnValue:
    new = tidied(syllabus, work.collection)
    if new != work.draft.syllabus:
        saved = drafts.save_draft(current_db(), current_launch(), work.draft, new)
        work = replace(work, draft=saved)
    return _done(said, work)


@pages.get("/studio")
def page() -> ResponseReturnValue:
    return _show(_open())


@pages.post(f"/studio/<any({', '.join(map(repr, CHANGES))}):name>")
def change(name: str) -> ResponseReturnValue:
    work = _as_seen()
    desk = Desk(work.collection, work.texts, work.known, work.draft.syllabus, request.form)
    return _keep(work, *CHANGES[name](desk))


@pages.post("/studio/undo")
def undo() -> ResponseReturnValue:
    drafts.undo(current_db(), current_launch(), _as_seen().draft)
    return _done("The last change is undone.")


@pages.post("/studio/versions")
def save_version() -> ResponseReturnValue:
    name = " ".join(typed("name", most=80).split())
    publications.save_version(current_db(), current_launch(), name, _as_seen().draft.syllabus)
    return _done(f"Saved as “{name}”.")


@pages.post("/studio/versions/opened")
def open_version() -> ResponseReturnValue:
    work = _as_seen()
    name, syllabus = _version(work, request.form.get("version", ""))
    return _keep(work, syllabus, f"The draft is now “{name}”.")


@pages.post("/studio/versions/deleted")
def delete_version() -> ResponseReturnValue:
    confirm_role(current_site(), current_db(), current_launch())
    name, _ = _version(_open(), f"saved:{request.form.get('name', '')}")
    publications.delete_version(current_db(), current_launch(), name)
    return _done(f"“{name}” is deleted.")


@pages.get("/studio/comparison")
def comparison() -> str:
    work = _open()

    def side(key: str) -> Side:
        return side_of(work.collection, *_version(work, key), work.known)

    chosen = request.args.get("left", "own"), request.args.get("right", "draft")
    return render_template(
        "studio/comparison.html",
        comparison=compare(*map(side, chosen)),
        chosen=chosen,
        versions=_versions(work),
        collection=work.collection,
    )


@pages.post("/studio/published")
def publish() -> ResponseReturnValue:
    publications.publish(current_db(), current_launch(), _as_seen().draft.syllabus)
    return _done("Published. Students now see this syllabus, and “next” and their paths follow it.")


@pages.post("/studio/withdrawn")
def withdraw() -> ResponseReturnValue:
    publications.withdraw(current_db(), current_launch())
    return _done("Withdrawn. Students follow each book's own order again.")


@pages.post("/studio/imported")
def import_csv() -> ResponseReturnValue:
    content = uploaded_files("table")[0].read(MAX_SHEET_BYTES + 1)
    work = _as_seen()
    readings = csv_json.read_csv(content, work.collection, work.draft.syllabus.readings)
    syllabus = replace(work.draft.syllabus, readings=readings)
    return _keep(work, syllabus, f"Read {count_of(len(readings), 'reading')} from the table.")


@pages.get("/studio/syllabus.<any(csv, json, epub):kind>")
def export(kind: str) -> ResponseReturnValue:
    work = _open()
    if kind == "csv":
        return download(csv_json.as_csv(work.board()), "syllabus.csv")
    if kind == "json":
        data = msgspec.json.encode(csv_json.as_data(work.collection, work.board()))
        return download(msgspec.json.format(data), "syllabus.json")
    from lti_app.studio.course_pack import course_pack

    site, db, course = current_site(), current_db(), current_launch().course
    pack = course_pack(site, db, course, work.collection, work.draft.syllabus)
    return download(pack, "course-pack.epub")
