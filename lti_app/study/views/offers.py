"""The one line, "Before you read", by which a page offers its reader's preparation."""

from dataclasses import dataclass

from analysis.course.several_books import section_key, split_key
from analysis.learning.asking import worth_asking
from analysis.learning.plans.planner import Plan
from analysis.question import QuestionKind
from lti_app.assignments.activities import Assignment
from lti_app.assignments.tasks import AssignedSection
from lti_app.course.attempts import load_progress
from lti_app.course.questions import CourseQuestion, section_questions
from lti_app.course.responses import right_options
from lti_app.study.refreshers import Refresher, class_steps, effort_of, refresher_for
from lti_app.study.thorough import chosen_path
from lti_app.study.views.journeys import Journey, Station, current_learner, current_syllabus
from lti_app.tables.courses import STAFF
from lti_app.web.context import current_db, current_launch

LARGEST_GOAL = 25  # sections; nobody prepares for a whole part of a book at one sitting


@dataclass(frozen=True, slots=True)
class Invitation:
    lead: str
    words: str
    url: str
    is_due: bool


def journey_to(assignment: Assignment, start: AssignedSection) -> Journey:
    """One refresher serves all of an assignment, unless that is very long."""
    syllabus = current_syllabus()
    keys = dict.fromkeys(section_key(*reading) for reading in (start, *assignment.readings))
    journey = Journey(syllabus, tuple(key for key in keys if key in syllabus.findings.sections))
    if section_key(*start) not in journey.sections:
        return Journey(syllabus)
    is_long = len(journey.goals.sections) > LARGEST_GOAL
    return journey.but(sections=journey.sections[:1]) if is_long else journey


def offer_for(journey: Journey) -> Invitation | None:
    """None where nothing is needed, by this reader or any other."""
    syllabus, goals, launch = journey.syllabus, journey.goals, current_launch()
    if not 0 < len(goals.sections) <= LARGEST_GOAL:
        return None
    url, steps = journey.url(Station.REFRESHER), class_steps(syllabus, goals)
    if launch.role in STAFF:
        words = effort_of(steps) if steps else "nothing yet"
        return Invitation("Before you read", words, url, is_due=bool(steps))
    path = chosen_path(current_db(), launch, syllabus, current_learner(), goals)
    if path and path.ahead:
        return Invitation(
            "Before you read", path.effort, journey.url(Station.SECTIONS), is_due=True
        )
    refresher = current_refresher(journey)
    if refresher.due:
        return Invitation("Before you read", effort_of(refresher.due), url, is_due=True)
    if refresher.faded:
        url = journey.url(Station.REFRESHER, remind=1)
        return Invitation(
            "If you would like a reminder", effort_of(refresher.faded), url, is_due=False
        )
    return Invitation("Before you read", "you are ready", url, is_due=False) if steps else None


def current_refresher(journey: Journey) -> Refresher:
    return refresher_for(journey.syllabus, current_learner(), journey.goals)


def next_question(refresher: Refresher) -> CourseQuestion | None:
    """One on the concept that would save the most, of those that the reader has not tried."""
    db, launch, syllabus = current_db(), current_launch(), current_syllabus()
    headings = " ".join(step.heading for step in refresher.steps).casefold()

    def is_given_away(posed: CourseQuestion) -> bool:
        return [name.casefold() in headings for name in right_options(posed.question)] == [True]

    for key in worth_asking(Plan(refresher.due, coverage=1.0), current_learner().knowledge):
        guide, concept_id = syllabus.own_concept(key)
        home = split_key(syllabus.concept(key).home)[1]
        on_concept = [
            posed
            for posed in section_questions(db, launch.course, guide, home)
            if posed.question.concepts[:1] == (concept_id,)
            and not (posed.is_hidden or posed.check or posed.question.kind is QuestionKind.OPEN)
        ]
        progress = load_progress(db, launch, guide.book_id, on_concept).values()
        if on_concept and not any(each.logged for each in progress):
            return min(on_concept, key=is_given_away)
    return None
