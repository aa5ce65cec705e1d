"""The staff's list of a chapter's questions, where they hide one, or approve or edit a check."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import msgspec
from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from lti_app.core.errors import Refusal
from lti_app.course.attempts import Progress
from lti_app.course.changes import CheckChange, CheckRuling, CheckStatus, QuestionHidingChange
from lti_app.course.checks import check_question_id, drawn_check, reworded
from lti_app.course.edits import in_force, record_edit
from lti_app.course.guides import Guide
from lti_app.course.members import class_of
from lti_app.course.question_store import can_be_check
from lti_app.course.questions import CourseQuestion, find_question, ruling_for, section_questions
from lti_app.course.summaries import Wording
from lti_app.practice.views.answers import COMPLAINTS
from lti_app.practice.views.widgets import Setting, Widget
from lti_app.tables.courses import STAFF, Role
from lti_app.tables.practice import Attempt, QuestionReport
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_launch,
    find_guide,
    find_section,
    save_and_stay,
    save_edit,
    typed,
)
from lti_app.web.form_guard import changed_fields

pages = CoursePages("check_review", STAFF)

NAMED_BY = 60  # characters of its stem
RULINGS = {
    CheckStatus.APPROVED: Wording.CHECKS_APPROVED,
    CheckStatus.PRACTICE: Wording.CHECKS_FOR_PRACTICE,
    CheckStatus.HIDDEN: Wording.CHECKS_HIDDEN,
}


@dataclass(frozen=True)
class Entry:
    widget: Widget
    concept: str = ""  # these three, where it is or could be the check on a concept
    ruling: CheckRuling | None = None
    fields: dict[str, str] | None = None


@pages.get("/review/<book>/checks")
def chapters(book: str) -> str:
    return render_template("practice/review_chapters.html", guide=find_guide(book))


@pages.get("/review/<book>/checks/<section>")
def review(book: str, section: str) -> str:
    guide = find_guide(book)
    chapter = find_section(guide, section)
    entries = [entry for part in guide.subtree(chapter.id) for entry in _entries(guide, part.id)]
    ids = [entry.widget.posed.id for entry in entries]
    sees_class = current_launch().role is Role.INSTRUCTOR
    return render_template(
        "practice/review.html",
        guide=guide,
        chapter=chapter,
        entries=entries,
        first_tries=_first_tries(book, ids) if sees_class else {},
        reports=_reports(book, ids) if sees_class else {},
        complaints=COMPLAINTS,
    )


@pages.post("/review/<book>/checks")
def rule(book: str) -> ResponseReturnValue:
    """Give one status to the checks that the form names."""
    status = CheckStatus(chosen("status", RULINGS))
    checks = request.form.getlist("check")
    found = {check: _found(book, check) for check in checks}
    # "Approve all" must pass over those that were hidden after the page was drawn.
    if only := request.form.get("only"):
        found = {check: ruling for check, ruling in found.items() if ruling.status == only}
    if not found:
        raise Refusal("No check is left to change. Reload the page.")
    changes = [
        CheckChange(msgspec.structs.replace(ruling, status=status), check, book)
        for check, ruling in found.items()
    ]
    named = Wording.CHECKS(count=len(found))
    if len(found) == 1:
        named = Wording.CHECK(answer=next(iter(found.values())).answer)
    summary = RULINGS[status](checks=named)
    record_edit(current_db(), current_launch(), summary, changes)
    return save_and_stay(str(summary), anchor=f"check-{checks[0]}")


@pages.post("/review/<book>/checks/<check>/words")
def reword(book: str, check: str) -> ResponseReturnValue:
    ruling = _found(book, check)
    words = _words_of(find_guide(book), check, ruling)
    for name in changed_fields(words):
        words[name] = typed(name, most=1000 if name == "question" else 200, needed=False)
    stem, answer, *wrong = words.values()
    ruling = reworded(ruling.status, stem, answer, wrong)
    summary = Wording.CHECK_EDITED(answer=ruling.answer)
    return save_edit(summary, CheckChange(ruling, check, book), anchor=f"check-{check}")


@pages.post("/review/<book>/questions/<question>")
def hide(book: str, question: str) -> ResponseReturnValue:
    db, launch = current_db(), current_launch()
    if (posed := find_question(db, launch.course, find_guide(book), question)) is None:
        raise Refusal("The book has no such question now. Reload the page.", status=404)
    hides = chosen("status", ("shown", "hidden")) == "hidden"
    wording = Wording.QUESTION_HIDDEN if hides else Wording.QUESTION_SHOWN
    stem = " ".join(posed.question.stem.text.split())
    summary = wording(stem=stem if len(stem) <= NAMED_BY else f"{stem[:NAMED_BY]}…")
    record_edit(db, launch, summary, [QuestionHidingChange(hides, question, book)])
    return save_and_stay(str(summary), anchor=f"q-{question}")


def _entries(guide: Guide, section_id: str) -> Iterator[Entry]:
    """A check is listed in place of the questions that it stands in for."""
    db, course = current_db(), current_launch().course
    ruled = in_force(db, course, CheckChange, guide.book_id)
    listed: set[str] = set()
    questions = section_questions(db, course, guide, section_id)
    for posed in sorted(questions, key=lambda posed: not posed.is_practice):
        if posed.question.section != section_id:
            continue
        concept = posed.question.concepts[0] if can_be_check(posed.question) else ""
        if concept in ruled and posed.id != check_question_id(concept):
            continue
        is_first = concept in guide.findings.concepts and concept not in listed
        if is_first and (ruling := ruling_for(db, course, guide, concept)):
            listed.add(concept)
            yield Entry(_shown(guide, posed), concept, ruling, _words_of(guide, concept, ruling))
        else:
            yield Entry(_shown(guide, posed))


def _shown(guide: Guide, posed: CourseQuestion) -> Widget:
    return Widget(guide, Progress(posed), Setting())


def _first_tries(book: str, ids: list[str]) -> dict[str, tuple[int, int]]:
    """By question: how many of the class's first tries were right, and how many there were."""
    course_id = current_launch().course_id
    rows = current_db().execute(
        select(Attempt.question_id, func.count().filter(Attempt.correct), func.count())
        .filter_by(course_id=course_id, book_id=book, number=1)
        .where(Attempt.user_id.in_(class_of(course_id)), Attempt.question_id.in_(ids))
        .group_by(Attempt.question_id)
    )
    return {key: (right, tries) for key, right, tries in rows}


def _reports(book: str, ids: list[str]) -> dict[str, list[QuestionReport]]:
    made = select(QuestionReport).filter_by(course_id=current_launch().course_id, book_id=book)
    reports = defaultdict(list)
    for report in current_db().scalars(made.where(QuestionReport.question_id.in_(ids))):
        reports[report.question_id].append(report)
    return dict(reports)


def _words_of(guide: Guide, concept_id: str, ruling: CheckRuling) -> dict[str, str]:
    """By the field that edits each."""
    drawn = drawn_check(guide, concept_id, ruling)
    stem = drawn.question.stem.text if drawn else ruling.stem
    fields = (f"wrong answer {place}" for place in (1, 2, 3))
    wrong = zip_longest(fields, ruling.wrong[:3], fillvalue="")
    return {"question": stem, "answer": ruling.answer, **dict(wrong)}


def _found(book: str, check: str) -> CheckRuling:
    guide = find_guide(book)
    ruling = ruling_for(current_db(), current_launch().course, guide, check)
    if ruling and drawn_check(guide, check, ruling):
        return ruling
    raise Refusal("The book has no such check now. Go back and reload the page.", status=404)
