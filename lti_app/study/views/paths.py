"""A reader's refresher, and their word on what they know."""

from urllib.parse import quote

from flask import render_template, request
from flask.typing import ResponseReturnValue

from analysis.learning.knowledge import Sign
from analysis.learning.plans.planner import Step
from analysis.text.english.phrasing import listed
from lti_app.core.errors import Refusal
from lti_app.study.learners import claim_concept, claim_passage, claim_section
from lti_app.study.refreshers import Goals, class_steps, find_step, id_of
from lti_app.study.views.cards import card_of
from lti_app.study.views.journeys import (
    Journey,
    Station,
    current_learner,
    current_syllabus,
    find_journey,
)
from lti_app.study.views.offers import current_refresher, next_question
from lti_app.study.views.passages import staff_page
from lti_app.study.views.thorough import current_path
from lti_app.study.views.visits import visit_to
from lti_app.tables.courses import STAFF
from lti_app.tables.study import Claim
from lti_app.web.context import (
    EVERYONE,
    CoursePages,
    chosen,
    current_db,
    current_launch,
    find_guide,
    find_section,
    save_and_go,
)

pages = CoursePages("paths", EVERYONE)

OUTCOMES = {
    Claim.KNOWN: "Left out of your refreshers: {}.",
    Claim.UNSURE: "Back in the refreshers that need it: {}.",
}


@pages.get("/path")
def path() -> str:
    journey, launch = find_journey(), current_launch()
    onward = journey.but(station=Station.REFRESHER)
    if launch.role in STAFF and journey.sections:
        return staff_page(journey)
    refresher = current_refresher(journey)
    if request.args.get("remind"):
        refresher = refresher.as_reminder()
    return render_template(
        "study/refresher.html",
        journey=journey,
        onward=onward,
        refresher=refresher,
        cards=[card_of(onward, step) for step in refresher.steps],
        question=next_question(refresher),
        thorough=current_path(journey),
    )


@pages.get("/path/passages/<passage>")
def passage(passage: str) -> str:
    """One passage, as a sentence of the reading opens it."""
    journey = find_journey()
    card = card_of(journey, _find_step(journey, passage, Goals((journey.start,))))
    return render_template("study/passage.html", journey=journey, cards=[card])


@pages.post("/path/passages/<passage>")
def claim_step(passage: str) -> ResponseReturnValue:
    journey, word = find_journey(), Claim(chosen("claim", OUTCOMES))
    step = _find_step(journey, passage, journey.goals)
    _record(journey, step, word)
    return save_and_go(OUTCOMES[word].format(f"“{step.heading}”"), anchor=f"passage-{passage}")


@pages.post("/path/finished")
def finish() -> ResponseReturnValue:
    """Evidence on the passages that were shown, and their concepts. It marks no section Done."""
    journey, shown = find_journey(), request.form.getlist("passage")
    for step in class_steps(journey.syllabus, journey.goals):
        if step.reminders and id_of(step) in shown:
            _record(journey, step, Claim.READ)
    return save_and_go(to=journey.reading)


def _find_step(journey: Journey, passage_id: str, goals: Goals) -> Step:
    if step := find_step(journey.syllabus, goals, passage_id):
        return step
    raise Refusal("That passage is no longer in this refresher. Reload the page.", status=404)


def _record(journey: Journey, step: Step, word: Claim) -> None:
    db, launch, syllabus = current_db(), current_launch(), journey.syllabus
    if not step.reminders:
        claim_section(db, launch, syllabus, step.section, word)
        return
    for reminder in step.reminders:
        claim_passage(db, launch, reminder, word)
    for concept in step.concepts:
        # To have read of it again says less than "I know this" did.
        if word is not Claim.READ or current_learner().latest(concept) is not Sign.SAID_KNOWN:
            claim_concept(db, launch, syllabus, concept, word)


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
