"""The path of whole sections, for a reader who would rather prepare thoroughly."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from analysis.course.several_books import section_key
from lti_app.assignments.grades import regrade_student
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.study.learners import claim_section, reader_key
from lti_app.study.thorough import SectionPath, choose_path, leave_path, new_path, path_for
from lti_app.study.views.journeys import Journey, Station, current_learner, find_journey
from lti_app.tables.activities import Done
from lti_app.tables.study import Claim
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    current_db,
    current_launch,
    current_site,
    save_and_go,
)

pages = CoursePages("thorough", EVERYONE)

MOST_MINUTES = 600


def current_path(journey: Journey) -> SectionPath:
    db, launch = current_db(), current_launch()
    return path_for(db, launch, journey.syllabus, current_learner(), journey.goals)


@pages.get("/path/sections")
def path() -> str:
    journey = find_journey()
    return render_template(
        "study/thorough.html",
        journey=journey,
        onward=journey.but(station=Station.SECTIONS),
        path=current_path(journey),
        most_minutes=MOST_MINUTES,
    )


@pages.post("/path/sections")
def fit() -> ResponseReturnValue:
    journey, typed = find_journey(), request.form.get("minutes", "").strip()
    if typed and not (typed.isdecimal() and len(typed) < 5 and int(typed) <= MOST_MINUTES):
        raise Refusal(f"Give your time as a whole number of minutes, from 0 to {MOST_MINUTES}.")
    minutes = int(typed) if typed else None
    fitted = new_path(journey.syllabus, current_learner(), journey.goals, minutes)
    choose_path(current_db(), current_launch(), journey.goals, fitted)
    return save_and_go(to=journey.url(Station.SECTIONS))


@pages.post("/path/sections/left")
def leave() -> ResponseReturnValue:
    journey = find_journey()
    leave_path(current_db(), current_launch(), journey.goals)
    return save_and_go(to=journey.url(Station.REFRESHER))


@pages.post("/path/<book>/<section>/read")
def finish_section(book: str, section: str) -> ResponseReturnValue:
    """End a detour: go on to the next section of the path, or else take the way back."""
    journey, key = find_journey(), section_key(book, section)
    db, launch, syllabus, to = current_db(), current_launch(), journey.syllabus, journey.way_back
    place = {"book_id": book, "section_id": syllabus.place(key)[1].id}
    if journey.station is Station.SECTIONS:
        followed = current_path(journey)
        choose_path(db, launch, journey.goals, followed)
        ahead = [stop.section for stop in followed.ahead if stop.section != key]
        to = journey.visit(ahead[0]) if ahead else journey.reading
    if db.get(Done, reader_key(launch) | place):
        # Done keeps its first time, which would not outweigh the doubts that brought them back.
        claim_section(db, launch, syllabus, key, Claim.READ)
    upsert(db, Done, reader_key(launch) | place)
    regrade_student(current_site(), db, launch.course, launch.user)
    return save_and_go(f"“{syllabus.title(key)}” is done.", to=to)
