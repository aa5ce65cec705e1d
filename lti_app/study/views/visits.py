"""One reader's visit to one section: all that the page adds around the book's text."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from flask import g, request
from markupsafe import Markup

from analysis.course.several_books import section_key
from analysis.learning.plans.next_steps import needed_for
from analysis.learning.plans.planner import Step
from epub_tools.book import Section
from epub_tools.write.marks import Mark
from lti_app.assignments.activities import course_assignments
from lti_app.assignments.tasks import AssignedSection
from lti_app.core.caches import remembered
from lti_app.course.checks import approved_checks, question_on
from lti_app.course.guides import Guide
from lti_app.study.aids import Help, help_for
from lti_app.study.answers import attempts_at
from lti_app.study.suggestions import own_vote
from lti_app.study.views.journeys import PASSAGE, Journey, current_journey, current_learner
from lti_app.study.views.panels import Panel, panel_of
from lti_app.web.context import current_db, current_launch

LARGEST_GOAL = 25  # sections; nobody prepares for a whole part of a book at one sitting
TAUGHT_SHOWN = 8
# The words are in an attribute, which the style sheet shows: offsets count all text in the book.
SIGNPOST = Markup('<a class="signpost" id="{}" href="{}" data-sheet="aids" aria-label="{}"></a>')
LANDING = Markup('<span class="landing" id="{}" tabindex="-1"></span>')


@dataclass(frozen=True)
class Visit:
    guide: Guide
    section: Section
    key: str
    journey: Journey  # to this section, unless it is a detour
    is_detour: bool
    help: Help

    def left_at(self, anchor: str) -> Journey:
        """The way back leads to where the reader first left the goal, however far they go."""
        return self.journey if self.is_detour else self.journey.but(anchor=anchor)

    def aids_url(self, anchor: str = "") -> str:
        place = {"book": self.guide.book_id, "section": self.section.id}
        return self.left_at(anchor).url("paths.aids", **place)


def visit_to(guide: Guide, section: Section) -> Visit:
    if "visit" not in g:
        journey, key = current_journey(), section_key(guide.book_id, section.id)
        is_detour = bool(journey) and key not in journey.goal_sections
        g.visit = Visit(
            guide,
            section,
            key,
            journey if is_detour else Journey(journey.syllabus, (key,)),
            is_detour,
            help_for(current_db(), journey.syllabus, guide, section.id),
        )
    visit: Visit = g.visit
    return visit


def outlook(guide: Guide, section: Section) -> dict[str, Any]:
    """What the whole class is shown around the text."""
    visit = visit_to(guide, section)
    syllabus = visit.journey.syllabus
    return {
        "visit": visit,
        "taught": syllabus.taught_in(visit.key)[:TAUGHT_SHOWN],
        "readers": needed_for(syllabus.map, section=visit.key, count=3),
    }


def step_at(guide: Guide, section: Section) -> Step | None:
    """This section's place in the path, on a detour."""
    visit = visit_to(guide, section)
    if visit.is_detour and "step" not in g:
        plan = visit.journey.plan()
        steps = (*plan.preparation, *plan.extras)
        g.step = next((step for step in steps if step.section == visit.key), None)
    step: Step | None = g.get("step")
    return step


def path_shown(guide: Guide, section: Section) -> Panel | Step | None:
    """All that stands above the text of the reader's own path."""
    visit = visit_to(guide, section)
    return step_at(guide, section) if visit.is_detour else _panel(visit)


# On the first day a whole lecture hall has one estimate, and opens one section.
@remembered(64, key=lambda visit: (current_learner().stamp, visit.key))
def _panel(visit: Visit) -> Panel | None:
    journey = visit.journey
    return panel_of(journey, journey.plan()) if len(journey.goal_sections) <= LARGEST_GOAL else None


def own_path(guide: Guide, section: Section) -> dict[str, Any]:
    return {"visit": visit_to(guide, section), "shown": path_shown(guide, section)}


def own_step(guide: Guide, section: Section) -> dict[str, Any]:
    visit, step = visit_to(guide, section), step_at(guide, section)
    if step is None:
        return {}
    syllabus = visit.journey.syllabus
    vote = own_vote(current_db(), current_launch(), syllabus, step.serves[0], visit.key)
    return {"journey": visit.journey, "step": step, "vote": vote}


def own_checks(guide: Guide, section: Section) -> dict[str, Any]:
    db, launch = current_db(), current_launch()
    approved = approved_checks(db, launch.course, guide).get(section.id, ())
    here, assignments = (
        AssignedSection(guide.book_id, section.id),
        course_assignments(db, launch.course),
    )
    # An activity goes on asking its checks while a new edition has no findings to place them.
    owed = [key for assignment in assignments.values() for key in assignment.checks.get(here, ())]
    checks = dict.fromkeys([*approved, *owed])
    questions = (question_on(db, launch.course, guide, check) for check in checks)
    return {
        "journey": visit_to(guide, section).journey,
        "graded": [attempts_at(db, launch, question) for question in questions if question],
    }


def study_marks(guide: Guide, section: Section) -> list[Mark]:
    """Links on the marked terms, and a highlight on the passage that the reader came for."""
    visit = visit_to(guide, section)
    marks = [
        Mark(
            term.use.start,
            term.use.end,
            "a",
            {
                "id": f"term-{term.key}",
                "class": "marked-term",
                "href": visit.left_at(f"term-{term.key}").url("knowledge.concept", key=term.key),
                "data-sheet": f"definition-{term.key}",
            },
        )
        for term in visit.help.marked
    ]
    sought = guide.findings.concepts.get(request.args.get("at", ""))
    if sought and sought.passage.section == section.id:
        attributes = {"id": PASSAGE, "class": "sought", "tabindex": "-1"}
        marks.append(Mark(sought.passage.start, sought.passage.end, "mark", attributes))
    return marks


def study_signposts(guide: Guide, section: Section) -> dict[int, str]:
    """By offset: a line above each hard passage, and the places to which aids lead."""
    visit = visit_to(guide, section)
    posts: dict[int, Markup] = defaultdict(Markup)
    for aid in visit.help.from_book:
        if aid.sources[:1] == (visit.key,) and not aid.figure:
            posts[aid.offset] += LANDING.format(aid.anchor)
    for hard in visit.help.hard_passages:
        posts[hard.offset] += SIGNPOST.format(hard.anchor, visit.aids_url(hard.anchor), hard.why)
    return {offset: str(markup) for offset, markup in posts.items()}
