"""What follows an answer: what a right one did, or what explains a wrong one."""

from dataclasses import dataclass

from markupsafe import Markup

from analysis.course.several_books import section_key
from analysis.findings import Passage
from analysis.learning.plans.planner import Step
from analysis.question import Question
from lti_app.course.attempts import load_progress
from lti_app.course.guides import Guide
from lti_app.course.questions import section_questions
from lti_app.practice.views.widgets import Widget
from lti_app.study.curriculum import Curriculum
from lti_app.study.refreshers import Goals, class_steps
from lti_app.study.views.cards import Card, card_of, excerpt_of
from lti_app.study.views.journeys import Journey, current_syllabus
from lti_app.study.views.offers import current_refresher, next_question
from lti_app.web.context import current_db, current_launch


@dataclass(frozen=True)
class Gain:
    concept: str  # the name of the one that now counts as known, or ""
    right: int  # of the section's practice, if this question is part of that
    asked: int


@dataclass(frozen=True)
class Explanation:
    journey: Journey
    section: str  # the key of the one that has the answer
    passage: Markup
    earlier: Card | None


@dataclass(frozen=True)
class Preparation:
    """The refresher from which a question was asked, as it is after the answer."""

    due: tuple[Step, ...]
    step: Step | None  # the one on the question's concept
    another: str | None  # the address of the next question that could shorten it


def feedback_on(widget: Widget) -> dict[str, Gain | Explanation | Preparation | None]:
    """What the widget's macro takes as `more`. It is empty until the question has been tried."""
    feedback: dict[str, Gain | Explanation | Preparation | None] = {}
    if widget.progress.is_right:
        feedback["gain"] = gain_from(widget)
    elif widget.progress.tries:
        feedback["explanation"] = explanation_for(widget)
    if feedback and widget.setting.journey:
        feedback["preparation"] = preparation_after(widget, widget.setting.journey)
    return feedback


def preparation_after(widget: Widget, journey: Journey) -> Preparation:
    refresher, book_id = current_refresher(journey), widget.guide.book_id
    keys = {journey.syllabus.concept_key(book_id, key) for key in widget.question.concepts[:1]}
    following = next_question(refresher)
    return Preparation(
        refresher.due,
        next((step for step in refresher.steps if keys.intersection(step.concepts)), None),
        widget.setting.url("ask", following) if following else None,
    )


def gain_from(widget: Widget) -> Gain:
    guide, question, launch = widget.guide, widget.question, current_launch()
    concept = guide.findings.concepts.get(next(iter(question.concepts), ""))
    name = concept.name if concept else ""
    if not widget.posed.is_practice:
        return Gain(name, 0, 0)
    practice = [
        posed
        for posed in section_questions(current_db(), launch.course, guide, question.section)
        if posed.is_practice and not posed.is_hidden and posed.question.section == question.section
    ]
    progress = load_progress(current_db(), launch, guide.book_id, practice).values()
    return Gain(name, sum(each.is_right for each in progress), len(practice))


def explanation_for(widget: Widget) -> Explanation | None:
    """None for a check that has no section while a new edition is analysed."""
    guide, question, syllabus = widget.guide, widget.question, current_syllabus()
    if question.section not in guide.sections:
        return None
    key = section_key(guide.book_id, question.section)
    page = section_key(guide.book_id, widget.setting.page or question.section)
    journey = widget.setting.journey or Journey(syllabus, (page,), anchor=f"q-{question.id}")
    passage = _passage_of(guide, question)
    return Explanation(
        journey,
        passage.section if passage else key,
        excerpt_of(journey, passage) if passage else Markup(),
        _earlier(journey, key, widget, passage) if key in syllabus.findings.sections else None,
    )


def _passage_of(guide: Guide, question: Question) -> Passage | None:
    """Its own, or else the one that explains its concept. It names its section by key."""
    concepts = filter(None, map(guide.findings.concepts.get, question.concepts))
    passage = question.passage or next((concept.passage for concept in concepts), None)
    if passage is None or passage.start == passage.end:
        return None
    return Passage(section_key(guide.book_id, passage.section), passage.start, passage.end)


def _earlier(journey: Journey, key: str, widget: Widget, passage: Passage | None) -> Card | None:
    """The passage of the section's refresher that the question rests on, if the reader needs it."""
    syllabus = journey.syllabus
    needed = _foundations(syllabus, widget)

    def bears_on_it(step: Step) -> bool:
        leanings = filter(None, (reminder.leaning for reminder in step.reminders))
        return not needed.isdisjoint(step.concepts) or any(
            passage and passage.section == key and passage.start <= sentence.start < passage.end
            for sentence in leanings
        )

    steps = class_steps(syllabus, Goals((key,)))
    if not (bearing := [step for step in steps if step.reminders and bears_on_it(step)]):
        return None
    due = current_refresher(Journey(syllabus, (key,))).due
    bearing.sort(key=lambda step: -step.reminders[0].weight)
    return next((card_of(journey, step) for step in bearing if step in due), None)


def _foundations(syllabus: Curriculum, widget: Widget) -> set[str]:
    """The keys of the question's concepts, and of those that they need."""
    book_id = widget.guide.book_id
    tested = {syllabus.concept_key(book_id, concept) for concept in widget.question.concepts}
    return tested | {e.needs for e in syllabus.findings.prerequisites if e.concept in tested}
