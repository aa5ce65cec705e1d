"""Answering a question, and reporting one. With `?part=1` each page is only the widget."""

from functools import partial
from typing import Any

from flask import g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.assignments.grades import regrade
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.course.attempts import load_progress, record_attempt
from lti_app.course.questions import find_question
from lti_app.practice.views.feedback import feedback_on
from lti_app.practice.views.widgets import (
    Setting,
    Widget,
    assignments_with,
    counts_toward,
    widget_of,
)
from lti_app.study.learners import reader_key
from lti_app.study.views.journeys import current_journey
from lti_app.tables import now
from lti_app.tables.practice import Complaint, Occasion, QuestionReport
from lti_app.tables.stamps import take_turn
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    current_site,
    find_guide,
    save_and_go,
    typed,
)
from lti_app.web.frame import render_fragment

pages = CoursePages("practice", EVERYONE)

LONGEST_RESPONSE = 4000  # characters, beyond those of the options
COMPLAINTS = {
    Complaint.WRONG_KEY: "Its answer is wrong",
    Complaint.SEVERAL_RIGHT: "More than one answer is right",
    Complaint.UNCLEAR: "It is unclear",
    Complaint.NOT_TAUGHT: "The section does not teach this",
}


@pages.get("/questions/<book>/<question>")
def ask(book: str, question: str) -> str:
    """`show` asks for the form after a miss, or for the answer to an open question."""
    return _drawn(_find_widget(book, question), show=request.args.get("show", ""))


@pages.post("/questions/<book>/<question>")
def answer(book: str, question: str) -> ResponseReturnValue:
    """A form that is stale, or comes during a rest, changes nothing and shows how things stand."""
    db, launch, widget = current_db(), current_launch(), _find_widget(book, question)
    if widget.posed.check:
        take_turn(db, launch.course)  # or a key that is being corrected would miss this answer
        del g.guides
        widget = _find_widget(book, question)
    is_next = request.form.get("attempt", type=int) == widget.attempt
    if is_next and not widget.progress.is_right and not widget.seconds_to_rest:
        response = _response(widget)
        progress = record_attempt(db, launch, widget.progress, response, widget.setting.occasion)
        if progress is None:
            widget = _find_widget(book, question)
        else:
            widget = widget_of(widget.guide, progress, widget.setting)
            if progress.is_right and assignments_with(widget.posed):  # a miss moves no grade
                moved = partial(counts_toward, widget.posed)
                regrade(current_site(), db, launch.course, [launch.user_id], only=moved)
    if not request.args.get("part"):
        return save_and_go(to=widget.url("ask"))
    if db.in_transaction():  # a regrade has committed, and each commit is a write
        db.commit()
    return _drawn(widget)


@pages.get("/questions/<book>/<question>/report")
def complain(book: str, question: str) -> str:
    return _drawn(_find_widget(book, question), show="report", complaints=COMPLAINTS)


@pages.post("/questions/<book>/<question>/report")
def report(book: str, question: str) -> ResponseReturnValue:
    widget = _find_widget(book, question)
    upsert(
        current_db(),
        QuestionReport,
        reader_key(current_launch()) | {"book_id": book, "question_id": question},
        complaint=Complaint(chosen("complaint", COMPLAINTS)),
        comment=typed("comment", most=500, needed=False),
        reported_at=now(),
    )
    thanks = "Thank you. Your instructor can see your report."
    if not request.args.get("part"):
        return save_and_go(thanks, to=widget.url("ask"))
    current_db().commit()
    return _drawn(widget, notice=thanks)


def _response(widget: Widget) -> list[str]:
    if "pass" in request.form:
        return []
    response = request.form.getlist("response") or _in_order()
    if not response:
        raise Refusal("No answer was chosen. Choose one, then send it again.")
    longest = LONGEST_RESPONSE + sum(len(option.name) for option in widget.options)
    if sum(map(len, response)) > longest or "\0" in "".join(response):
        raise Refusal("That answer is too long, or is not text. Type it again.")
    return response


def _in_order() -> list[str]:
    """The steps of a process, each of which the form gives a place."""
    steps, places = request.form.getlist("step"), request.form.getlist("place", type=int)
    if len(set(places)) != len(steps) or len(places) != len(steps):
        raise Refusal("Give each step a place of its own, then send your answer again.")
    return [step for _, step in sorted(zip(places, steps, strict=True))]


def _find_widget(book: str, key: str) -> Widget:
    db, launch, args = current_db(), current_launch(), request.args
    guide = find_guide(book)
    posed = find_question(db, launch.course, guide, key)
    if posed is None or posed.is_hidden:
        raise Refusal(
            "This question has been withdrawn or changed. Reload the page, or go on reading.",
            status=404,
        )
    occasion = Occasion.__members__.get(args.get("asked", "").upper(), Occasion.READING)
    setting = Setting(
        occasion,
        page=args["on"] if args.get("on") in guide.sections else "",
        keeps_stem="beside" in args and "part" in args,
        journey=(current_journey() or None) if occasion is Occasion.REFRESHER else None,
    )
    return widget_of(guide, load_progress(db, launch, book, [posed])[key], setting)


def _drawn(widget: Widget, show: str = "", **more: Any) -> str:
    if show == "form" and widget.seconds_to_rest:
        show = ""
    if widget.progress.is_right or not show:
        more |= feedback_on(widget)
    if request.args.get("part"):
        return render_fragment("practice/part.html", widget=widget, show=show, more=more)
    section = widget.setting.page or widget.question.section
    page_url = url_for("reader.section", book=widget.guide.book_id, section=section)
    return render_template(
        "practice/question.html",
        widget=widget,
        show=show,
        more=more,
        guide=widget.guide,
        journey=widget.setting.journey,
        page=widget.guide.sections.get(section),
        page_url=f"{page_url}#q-{widget.posed.id}",
    )
