"""What a reader knows, what they can read next, and a page for each concept."""

from dataclasses import dataclass

from flask import redirect, render_template
from flask.typing import ResponseReturnValue

from analysis.course.several_books import section_key
from analysis.learning import KNOWN
from analysis.learning.knowledge import Sign
from analysis.learning.plans.next_steps import read_next, readers_of
from lti_app.study.views.cards import explanation_card
from lti_app.study.views.journeys import Journey, current_journey, current_learner, current_syllabus
from lti_app.tables.study import Claim
from lti_app.web.context import EVERYONE, CoursePages, find_guide, find_section

pages = CoursePages("knowledge", EVERYONE)

COMPANIONS_SHOWN = 8
GROUNDS = {
    Sign.WRONG: "you missed the last question on it",
    Sign.RIGHT: "you got the last question on it right",
    Sign.READ: "you have read its section or its passage",
    Sign.SAID_KNOWN: "you said that you know it",
    Sign.SAID_UNSURE: "you said that you are not sure",
}
CLAIMS: dict[Sign | None, Claim] = {Sign.SAID_KNOWN: Claim.KNOWN, Sign.SAID_UNSURE: Claim.UNSURE}


@dataclass(frozen=True)
class Belief:
    known: bool  # as paths take it
    probability: float
    grounds: str
    claim: Claim | None  # the reader's own word, if that is the latest sign


def _belief_in(key: str) -> Belief:
    learner, domain = current_learner(), current_syllabus().domain
    probability = learner.knowledge.concepts[key]
    if (sign := learner.latest(key)) is not None:
        grounds = GROUNDS[sign]
    elif domain.covered[domain.index[key]]:
        grounds = "your course has covered or assumes it"
    else:
        grounds = "a guess, from related concepts and your class’s answers"
    return Belief(probability >= KNOWN, probability, grounds, CLAIMS.get(sign))


@pages.get("/knowledge")
def overview() -> str:
    syllabus, learner = current_syllabus(), current_learner()
    books = {
        guide: {key: (learner.count_known(taught), len(taught)) for key, taught in lessons.items()}
        for book, guide in syllabus.guides.items()
        if (lessons := syllabus.joined.lessons.get(book))
    }
    return render_template(
        "study/knowledge.html",
        journey=Journey(syllabus),
        books=books,
        ready=read_next(syllabus.map, learner.knowledge),
    )


@pages.get("/knowledge/<book>/<section>")
def of_section(book: str, section: str) -> str:
    guide, key = find_guide(book), section_key(book, section)
    heading, taught = find_section(guide, section), current_syllabus().taught_in(key)
    return render_template(
        "study/section_knowledge.html",
        section=heading,
        key=key,
        journey=Journey(current_syllabus()),
        taught=taught,
        beliefs={concept.id: _belief_in(concept.id) for concept in taught},
    )


@pages.get("/concepts/<key>")
def concept(key: str) -> str:
    journey = current_journey()
    syllabus = journey.syllabus
    concept = syllabus.concept(key)
    guide, own_id = syllabus.own_concept(key)
    prerequisites = syllabus.map.prerequisites.get(key, [])
    dependents = syllabus.map.dependents.get(key, [])
    near = [key, *(edge.needs for edge in prerequisites), *(edge.concept for edge in dependents)]
    return render_template(
        "study/concept.html",
        guide=guide,
        own_id=own_id,
        journey=journey,
        concept=concept,
        explanation=explanation_card(journey, concept),
        prerequisites=prerequisites,
        dependents=dependents,
        beliefs={nearby: _belief_in(nearby) for nearby in near},
        companions=[
            companion for companion in syllabus.taught_in(concept.home) if companion.id != key
        ][:COMPANIONS_SHOWN],
        readers=readers_of(syllabus.map, key),
    )


@pages.get("/concepts/<key>/passage")
def explanation(key: str) -> ResponseReturnValue:
    """What a term with no definition opens in place."""
    journey = current_journey()
    if card := explanation_card(journey, journey.syllabus.concept(key)):
        return render_template("study/passage.html", journey=journey, cards=[card])
    return redirect(journey.url(".concept", key=key))
