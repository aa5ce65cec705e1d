"""A reader's path, and what the reader's page shows of it."""

from urllib.parse import quote

from flask import render_template, request
from flask.typing import ResponseReturnValue

from analysis.course.several_books import section_key
from analysis.learning.plans.planner import StepKind
from analysis.text.english.phrasing import listed
from lti_app.assignments.grades import regrade_student
from lti_app.core.database import upsert
from lti_app.core.errors import Refusal
from lti_app.study.learners import claim_concept, claim_section, reader_key
from lti_app.study.views.journeys import (
    current_journey,
    current_syllabus,
    forget_learner,
)
from lti_app.study.views.panels import panel_of
from lti_app.study.views.visits import visit_to
from lti_app.tables.activities import Done
from lti_app.tables.study import Claim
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
)

pages = CoursePages("paths", EVERYONE)

OUTCOMES = {
    Claim.KNOWN: "Left out of your paths: {}.",
    Claim.UNSURE: "Back in the paths that need it: {}.",
}


@pages.get("/path")
def path() -> str:
    journey = current_journey()
    if not journey:
        raise Refusal(
            "There is no path to show: its goal is not among this course's analysed sections. "
            "Open a section from the book's contents.",
            status=404,
        )
    plan = journey.plan()
    panel = panel_of(journey, plan, whole=bool(request.args.get("all")))
    return render_template("study/path.html", journey=journey, plan=plan, panel=panel)


@pages.get("/help/<book>/<section>")
def aids(book: str, section: str) -> str:
    guide = find_guide(book)
    visit = visit_to(guide, find_section(guide, section))
    return render_template(
        "study/aids.html",
        guide=guide,
        section=visit.section,
        journey=visit.journey,
        help=visit.help,
        here=visit.key,
    )


@pages.post("/claims")
def claim() -> ResponseReturnValue:
    """The reader's word on a section or on some concepts."""
    syllabus, word = current_syllabus(), Claim(chosen("claim", OUTCOMES))
    names = []
    for key in request.form.getlist("section"):
        claim_section(current_db(), current_launch(), syllabus, key, word)
        names.append(f"“{syllabus.title(key)}”")
    for key in request.form.getlist("concept"):
        claim_concept(current_db(), current_launch(), syllabus, key, word)
        names.append(syllabus.concept(key).name)
    if not names:
        raise Refusal("The form named no section or concept. Reload the page and try again.")
    anchor = quote(request.form.get("anchor", ""))
    return save_and_go(OUTCOMES[word].format(listed(names)), anchor=anchor)


@pages.post("/path/<book>/<section>/read")
def finish_step(book: str, section: str) -> ResponseReturnValue:
    """Go on to the next section of the path, or back to the goal."""
    journey, key = current_journey(), section_key(book, section)
    db, launch, syllabus, before = current_db(), current_launch(), journey.syllabus, journey.plan()
    place = {"book_id": book, "section_id": syllabus.place(key)[1].id}
    if db.get(Done, reader_key(launch) | place):
        # Done keeps its first time, which would not outweigh the doubts that brought them back.
        claim_section(db, launch, syllabus, key, Claim.READ)
    upsert(db, Done, reader_key(launch) | place)
    regrade_student(current_site(), db, launch.course, launch.user)
    forget_learner()
    if journey.minutes is not None:
        spent = sum(step.minutes for step in before.preparation if step.section == key)
        journey = journey.but(minutes=max(0, int(journey.minutes - spent)))
    ahead = [step for step in journey.plan().preparation if step.kind is StepKind.SECTION]
    to = journey.visit(ahead[0].section, ahead[0].concepts) if ahead else journey.way_back
    return save_and_go(f"“{syllabus.title(key)}” is done.", to=to)
