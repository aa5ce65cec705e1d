"""Quick checks: readers answer them, and staff hide, edit or approve them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_app.assignments.grades import regrade_student
from lti_app.core.errors import Refusal
from lti_app.course.changes import CheckChange, CheckStatus
from lti_app.course.checks import Question, concept_behind, question_on, reworded, ruling_on
from lti_app.course.edits import in_force, record_edit
from lti_app.course.guides import Guide
from lti_app.course.quotations import stem_of
from lti_app.course.summaries import Wording
from lti_app.study.answers import attempts_at, first_tries, record_answer
from lti_app.study.views.journeys import current_journey
from lti_app.study.views.offers import current_refresher, next_question
from lti_app.tables.courses import STAFF, Role
from lti_app.tables.stamps import take_turn
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_section,
    save_and_go,
    save_and_stay,
    save_edit,
    typed,
)
from lti_app.web.form_guard import changed_fields

pages = CoursePages("checks", EVERYONE)
staff_pages = CoursePages("check_review", STAFF)

RULINGS = {
    CheckStatus.APPROVED: Wording.CHECKS_APPROVED,
    CheckStatus.PRACTICE: Wording.CHECKS_FOR_PRACTICE,
    CheckStatus.HIDDEN: Wording.CHECKS_HIDDEN,
}


@pages.get("/checks/<book>/<check>")
def ask(book: str, check: str) -> str:
    """A question or its outcome. With a goal, it leads on to the next one on the refresher."""
    attempts = attempts_at(current_db(), current_launch(), _offered(book, check))
    journey = current_journey()
    leads_on = attempts.finished and journey and not attempts.question.graded
    refresher = current_refresher(journey) if leads_on else None
    return render_template(
        "study/check.html",
        attempts=attempts,
        journey=journey,
        refresher=refresher,
        following=next_question(refresher) if refresher else None,
    )


@pages.post("/checks/<book>/<check>")
def answer(book: str, check: str) -> ResponseReturnValue:
    db, launch, question = current_db(), current_launch(), _offered(book, check)
    option = "" if "pass" in request.form else request.form.get("chosen")
    if option is None:
        raise Refusal("No answer was chosen. Choose one, then send it again.")
    take_turn(db, launch.course)  # or a key that is being corrected would miss this answer
    question = _found(book, question.check.concept)
    record_answer(db, launch, question, request.form.get("attempt", 0, type=int), option)
    if question.graded:
        regrade_student(current_site(), db, launch.course, launch.user)
    return save_and_go(to=current_journey().url(".ask", book=book, check=check))


@staff_pages.get("/review/<book>/checks")
def chapters(book: str) -> str:
    return render_template("study/review_chapters.html", guide=find_guide(book))


@staff_pages.get("/review/<book>/checks/<section>")
def review(book: str, section: str) -> str:
    guide, launch = find_guide(book), current_launch()
    sees_answers = launch.role is Role.INSTRUCTOR
    chapter = find_section(guide, section)
    questions = list(_questions_under(guide, chapter.id))
    return render_template(
        "study/review.html",
        guide=guide,
        chapter=chapter,
        questions=questions,
        fields={question.check.concept: _words_of(question) for _, question in questions},
        first_tries=first_tries(current_db(), launch.course, book) if sees_answers else {},
    )


@staff_pages.post("/review/<book>/checks")
def rule(book: str) -> ResponseReturnValue:
    """Give one status to the checks that the form names."""
    status = CheckStatus(chosen("status", RULINGS))
    checks = request.form.getlist("check")
    found = [_found(book, check) for check in checks]
    # "Approve all" must pass over those that were hidden after the page was drawn.
    if only := request.form.get("only"):
        found = [question for question in found if question.status == only]
    if not found:
        raise Refusal("No check is left to change. Reload the page.")
    questions = [replace(question, status=status) for question in found]
    named = Wording.CHECKS(count=len(questions))
    if len(questions) == 1:
        named = Wording.CHECK(answer=questions[0].check.answer)
    summary = RULINGS[status](checks=named)
    record_edit(current_db(), current_launch(), summary, map(ruling_on, questions))
    return save_and_stay(str(summary), anchor=f"check-{checks[0]}")


@staff_pages.post("/review/<book>/checks/<check>/words")
def reword(book: str, check: str) -> ResponseReturnValue:
    question = _found(book, check)
    words = _words_of(question)
    for name in changed_fields(words):
        words[name] = typed(name, most=1000 if name == "question" else 200, needed=False)
    stem, answer, *wrong = words.values()
    question = reworded(question, stem, answer, wrong)
    summary = Wording.CHECK_EDITED(answer=question.check.answer)
    return save_edit(summary, ruling_on(question), anchor=f"check-{check}")


def _words_of(question: Question) -> dict[str, str]:
    """By the field that edits each."""
    check = question.check
    wrong = zip_longest((f"wrong answer {place}" for place in (1, 2, 3)), check.wrong, fillvalue="")
    return {
        "question": stem_of(check, question.concept).line,
        "answer": check.answer,
        **dict(wrong),
    }


def _questions_under(guide: Guide, section_id: str) -> Iterator[tuple[str, Question]]:
    """Each with the id of its section, in reading order."""
    place = {part.id: number for number, part in enumerate(guide.subtree(section_id))}
    concepts = [concept for concept in guide.findings.concepts.values() if concept.home in place]
    for concept in sorted(concepts, key=lambda term: (place[term.home], term.passage.start)):
        if question := question_on(current_db(), current_launch().course, guide, concept.id):
            yield concept.home, question


def _found(book: str, check: str) -> Question:
    if question := question_on(current_db(), current_launch().course, find_guide(book), check):
        return question
    raise Refusal("The book has no such check now. Go back and reload the page.", status=404)


def _offered(book: str, token: str) -> Question:
    ruled = in_force(current_db(), current_launch().course, CheckChange, book)
    question = _found(book, concept_behind(find_guide(book), token, ruled))
    if question.status is CheckStatus.HIDDEN:
        raise Refusal("Your instructor has withdrawn this check. Go on reading.", status=404)
    return question
