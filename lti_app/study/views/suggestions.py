"""Readers say whether a step was needed, or that one is missing, and the instructor decides."""

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from analysis.course.several_books import section_key
from lti_app.core.errors import Refusal
from lti_app.course.summaries import Wording
from lti_app.study.suggestions import VoteCount, cast_vote, decision, labelled_pairs, tallies
from lti_app.study.views.journeys import Journey, current_syllabus
from lti_app.tables.courses import Role
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    save_and_go,
    save_and_stay,
    save_edit,
)
from lti_app.web.downloads import download

pages = CoursePages("votes", EVERYONE)
instructor_pages = CoursePages("suggestions", {Role.INSTRUCTOR})

THANKS = "Thank you. Your instructor sees the votes, without names."


@pages.post("/votes")
def vote() -> ResponseReturnValue:
    form, syllabus = request.form, current_syllabus()
    needed = chosen("needed", ("yes", "no")) == "yes"
    cast_vote(current_db(), current_launch(), syllabus, form["section"], form["candidate"], needed)
    return save_and_stay(THANKS, anchor="vote")


@pages.get("/votes/<book>/<section>/missing")
def missing(book: str, section: str) -> str:
    syllabus, key = current_syllabus(), section_key(book, section)
    journey = Journey(syllabus, (key,))
    return render_template(
        "study/missing.html", journey=journey, title=syllabus.title(key), key=key
    )


@pages.post("/votes/<book>/<section>/missing")
def report_missing(book: str, section: str) -> ResponseReturnValue:
    syllabus, key = current_syllabus(), section_key(book, section)
    cast_vote(current_db(), current_launch(), syllabus, key, request.form["candidate"], True)
    return save_and_go(THANKS, to=Journey(syllabus, (key,)).way_back)


@instructor_pages.get("/suggestions")
def review() -> str:
    return render_template("study/suggestions.html", syllabus=current_syllabus(), voted=_tallies())


@instructor_pages.post("/suggestions")
def decide() -> ResponseReturnValue:
    syllabus, pair = current_syllabus(), (request.form["section"], request.form["candidate"])
    tally = next((t for t in _tallies() if (t.section, t.candidate) == pair), None)
    if tally is None or not tally.is_suggestion:
        raise Refusal("That suggestion is no longer open. Reload the list.", status=409)
    accepted = chosen("decision", ("accept", "dismiss")) == "accept"
    needed = tally.listed != accepted
    later, earlier = map(syllabus.title, pair)
    ruling = Wording.NEEDS if needed else Wording.DOES_NOT_NEED
    wording = Wording.SUGGESTION_ACCEPTED if accepted else Wording.SUGGESTION_DISMISSED
    summary = wording(ruling=ruling(later=later, earlier=earlier))
    return save_edit(summary, *decision(*pair, needed=needed, changes_paths=accepted))


@instructor_pages.get("/suggestions/pairs.csv")
def export() -> Response:
    return download(labelled_pairs(current_syllabus(), _tallies()), "prerequisite-pairs.csv")


def _tallies() -> list[VoteCount]:
    return tallies(current_db(), current_launch().course, current_syllabus())
