"""Readers say whether a step was needed, or that one is missing, and the instructor decides."""

from flask import Response, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.course.summaries import Wording
from lti_app.study.refreshers import class_steps
from lti_app.study.suggestions import (
    VoteCount,
    cast_vote,
    could_come_before,
    decision,
    labelled_pairs,
    own_vote,
    tallies,
)
from lti_app.study.views.journeys import current_syllabus, find_journey
from lti_app.study.views.thorough import current_path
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
    for section in form.getlist("section") or [""]:
        cast_vote(current_db(), current_launch(), syllabus, section, form["candidate"], needed)
    return save_and_stay(THANKS, anchor="votes")


@pages.get("/votes")
def ballot() -> str:
    journey, db, launch = find_journey(), current_db(), current_launch()
    syllabus, goals = journey.syllabus, journey.goals
    stops = current_path(journey).stops
    offered = {step.section for step in class_steps(syllabus, goals) if not step.written}
    offered |= {stop.section for stop in stops}

    def leaning_on(candidate: str) -> list[str]:
        """A vote is for each of these, or the others would keep the section on offer."""
        course = syllabus.map
        return [
            goal
            for goal in goals.sections
            if any(reminder.passage.section == candidate for reminder in course.reminders[goal])
            or any(need.sure and need.section == candidate for need in course.needs[goal])
            or any((stop.goal, stop.section) == (goal, candidate) for stop in stops)
        ]

    return render_template(
        "study/ballot.html",
        journey=journey,
        votes=[
            (sections, candidate, own_vote(db, launch, syllabus, sections[0], candidate))
            for candidate in sorted(offered, key=syllabus.map.rank.__getitem__)
            if (sections := leaning_on(candidate))
        ],
        earlier=[key for key in could_come_before(syllabus, journey.start) if key not in offered],
    )


@pages.post("/votes/missing")
def report_missing() -> ResponseReturnValue:
    journey, candidate = find_journey(), request.form["candidate"]
    cast_vote(current_db(), current_launch(), journey.syllabus, journey.start, candidate, True)
    return save_and_go(THANKS, to=journey.way_back)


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
    needed = tally.wanted == accepted
    later, earlier = map(syllabus.title, pair)
    ruling = Wording.NEEDS if needed else Wording.DOES_NOT_NEED
    wording = Wording.SUGGESTION_ACCEPTED if accepted else Wording.SUGGESTION_DISMISSED
    summary = wording(ruling=ruling(later=later, earlier=earlier))
    return save_edit(
        summary, *decision(current_db(), current_launch().course, tally, accepted=accepted)
    )


@instructor_pages.get("/suggestions/pairs.csv")
def export() -> Response:
    return download(labelled_pairs(current_syllabus(), _tallies()), "prerequisite-pairs.csv")


def waiting_suggestions() -> int:
    return sum(tally.is_suggestion for tally in _tallies())


def _tallies() -> list[VoteCount]:
    return tallies(current_db(), current_launch().course, current_syllabus())
