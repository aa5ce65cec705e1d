"""Writing a question, editing any, and choosing how one is used."""

from dataclasses import replace
from typing import Any

from flask import Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.question import Question, QuestionKind, QuestionSource, Words
from lti_app.bank.catalogue import homes_for_questions
from lti_app.bank.drafts import Draft, draft_of, question_from
from lti_app.bank.pictures import FOLDER, MEDIA_TYPES, picture_name, shrunk, store_pictures
from lti_app.bank.soundness import MOST_OPTIONS
from lti_app.core.digests import digest_of
from lti_app.core.errors import Refusal
from lti_app.core.subprocess import run_alone
from lti_app.course.attempts import Progress
from lti_app.course.changes import (
    Change,
    QuestionAskingChange,
    QuestionChange,
    QuestionHidingChange,
)
from lti_app.course.edits import in_force, record_edit
from lti_app.course.guides import Guide
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.questions import CourseQuestion, as_edited, find_question
from lti_app.course.summaries import Wording
from lti_app.practice.views.widgets import Setting, Widget
from lti_app.tables import new_id
from lti_app.tables.courses import STAFF
from lti_app.tables.practice import QuestionPicture
from lti_app.web.context import (
    EVERYONE,
    MEGABYTE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    current_site,
    find_guide,
    save_and_stay,
    save_edit,
    typed,
)
from lti_app.web.downloads import SANDBOX
from lti_app.web.form_guard import tidy
from lti_app.web.turns import slow_turn

pages = CoursePages("question_editor", STAFF)
picture_pages = CoursePages("question_pictures", EVERYONE)

NAMED_BY = 60  # characters of its stem
LONGEST_TEXT, LARGEST_PHOTOGRAPH = 10_000, 20 * MEGABYTE
FEWEST_ROWS = 4
KINDS = {
    QuestionKind.CHOICE: "One choice",
    QuestionKind.CHOICES: "Several choices",
    QuestionKind.TRUE_FALSE: "True or false",
    QuestionKind.NUMBER: "A number",
    QuestionKind.SHORT: "A short answer",
    QuestionKind.MATCH: "Matching",
    QuestionKind.ORDER: "Putting in order",
    QuestionKind.OPEN: "Open, marked by the student",
}
USES = {
    "asked": Wording.QUESTION_ASKED,
    "extra": Wording.QUESTION_SPARED,
    "hidden": Wording.QUESTION_HIDDEN,
    "shown": Wording.QUESTION_SHOWN,
}


@picture_pages.get(f"/books/<book>/{FOLDER}<path>")
def picture(book: str, path: str) -> Response:
    find_guide(book)
    if (found := current_db().get(QuestionPicture, (current_launch().course_id, path))) is None:
        raise Refusal("The course has no such picture.", status=404)
    headers = {"Cache-Control": "private, max-age=86400", "Content-Security-Policy": SANDBOX}
    return Response(found.content, mimetype=MEDIA_TYPES[path.rpartition(".")[2]], headers=headers)


@pages.get("/review/<book>/new-question")
def write(book: str) -> str:
    guide = find_guide(book)
    near = request.args.get("near", "")
    within = {part.id for part in guide.subtree(near)} if near in guide.sections else ()
    home = next((part.id for part in homes_for_questions(guide) if part.id in within), "")
    original = _blank(f"own-{new_id()}")
    return _editor(guide, original, Draft(QuestionKind.CHOICE, home), is_new=True)


@pages.get("/review/<book>/questions/<question>/words")
def edit(book: str, question: str) -> str:
    guide = find_guide(book)
    original = _found(guide, question).drawn
    return _editor(guide, original, draft_of(original, []), preview=original)


@pages.post("/review/<book>/questions/<question>/words")
def save(book: str, question: str) -> ResponseReturnValue:
    """Whatever is not saved comes back in the editor, with the reason."""
    request.max_content_length = LARGEST_PHOTOGRAPH
    db, guide = current_db(), find_guide(book)
    held = find_question(db, current_launch().course, guide, question)
    is_own = question.startswith("own-") and question[4:].isalnum() and question.isascii()
    original = _blank(question) if is_own and not held else _found(guide, question).drawn
    draft, sent = _sent_draft(), request.form.get("version", "")
    shown: dict[str, Any] = {"is_new": held is None, "version": sent}
    try:
        if has_picture := any(request.files.values()):
            draft = replace(draft, stem=f"{draft.stem}\n\n![]({_store_picture()})".strip())
            shown["notice"] = "The picture is added. Describe it between the square brackets."
        if "more" in request.form:
            return _editor(guide, original, draft, more_rows=2, **shown)
        edited = question_from(draft, original)
        if edited.section not in guide.sections:
            raise Refusal("Choose the section that the question tests.")
        if has_picture or "preview" in request.form:
            return _editor(guide, original, draft, preview=as_edited(original, edited), **shown)
        is_same = held and draft_of(as_edited(original, edited), []) == draft_of(original, [])
        if held and sent != _version(original) and not is_same:
            del shown["version"]
            raise Refusal(
                "Someone changed this question after you opened it. "
                "Save again to replace their version with yours."
            )
    except Refusal as refusal:
        return _editor(guide, original, draft, problem=str(refusal), **shown), refusal.status
    wording = Wording.QUESTION_EDITED if held else Wording.QUESTION_WRITTEN
    changes: list[Change] = [QuestionChange(edited, question, book)]
    has_use = question in in_force(db, current_launch().course, QuestionAskingChange, book)
    if held and not (is_own or has_use):  # it outlasts the edition, which gave it its use till now
        changes.append(QuestionAskingChange(held.is_practice, question, book))
    listing = url_for("bank.questions", book=book, section=edited.section, at=question)
    return save_edit(wording(stem=_named(edited)), *changes, to=listing, anchor=f"q-{question}")


@pages.post("/review/<book>/questions/<question>")
def set_use(book: str, question: str) -> ResponseReturnValue:
    """The status "shown" brings back one that is hidden or withdrawn, to the use that it had."""
    posed, use = _found(find_guide(book), question), chosen("status", USES)
    if use == "asked" and posed.question.kind is QuestionKind.OPEN:
        raise Refusal("Students mark an open question themselves, so it can only be an extra.")
    changes: list[Change] = [QuestionHidingChange(use == "hidden", question, book)]
    if use in ("asked", "extra"):
        changes.append(QuestionAskingChange(use == "asked", question, book))
    summary = USES[use](stem=_named(posed.question))
    record_edit(current_db(), current_launch(), summary, changes)
    return save_and_stay(str(summary), anchor=f"q-{question}")


@pages.post("/review/<book>/questions/<question>/removal")
def remove(book: str, question: str) -> ResponseReturnValue:
    own = _found(find_guide(book), question).question
    if own.source is not QuestionSource.STAFF:
        raise Refusal("Only a question that staff wrote or imported can be deleted. Hide this one.")
    summary = Wording.QUESTION_DELETED(stem=_named(own))
    listing = url_for("bank.questions", book=book, section=own.section)
    return save_edit(summary, QuestionChange(None, question, book), to=listing)


def _found(guide: Guide, key: str) -> CourseQuestion:
    posed = find_question(current_db(), current_launch().course, guide, key)
    if posed is None or key.startswith("check-"):  # those have forms of their own
        raise Refusal("The book has no such question now. Reload the list.", status=404)
    return posed


def _blank(key: str) -> DrawnQuestion:
    return DrawnQuestion(Question(key, QuestionSource.STAFF, QuestionKind.OPEN, "", Words("")), "")


def _named(question: Question) -> str:
    stem = " ".join(question.stem.text.split())
    return stem if len(stem) <= NAMED_BY else f"{stem[:NAMED_BY]}…"


def _version(drawn: DrawnQuestion) -> str:
    return digest_of(draft_of(drawn, []))


def _store_picture() -> str:
    """Its address. It is committed at once, since no later page could send the file again."""
    with slow_turn():
        content = run_alone(current_site().settings, shrunk, request.files["picture"].read())
    store_pictures(current_db(), current_launch().course_id, {picture_name(content): content})
    current_db().commit()
    return FOLDER + picture_name(content)


def _sent_draft() -> Draft:
    def text(name: str, most: int = LONGEST_TEXT) -> str:
        return typed(name, most=most, needed=False)

    def rows(name: str) -> list[str]:
        return [*map(tidy, request.form.getlist(name))][: 2 * MOST_OPTIONS]

    return Draft(
        QuestionKind(chosen("kind", KINDS)),
        text("section"),
        text("question"),
        rows("option"),
        rows("prompt"),
        request.form.getlist("right", type=int),
        text("number", 200),
        text("tolerance", 200),
        text("unit", 200),
        text("accepted"),
        text("feedback"),
    )


def _editor(
    guide: Guide,
    original: DrawnQuestion,
    draft: Draft,
    *,
    preview: DrawnQuestion | None = None,
    more_rows: int = 0,
    **shown: Any,
) -> str:
    homes, home = homes_for_questions(guide), guide.sections.get(original.question.section)
    posed = preview and CourseQuestion(guide.book_id, preview, is_practice=True)
    return render_template(
        "bank/editor.html",
        guide=guide,
        original=original.question,
        draft=draft,
        kinds=KINDS,
        homes=homes if home is None or home in homes else [home, *homes],
        rows=max(len(draft.options) + more_rows, FEWEST_ROWS),
        preview=posed and Widget(guide, Progress(posed), Setting()),
        **{"version": _version(original)} | shown,
    )
