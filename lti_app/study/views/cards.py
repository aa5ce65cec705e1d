"""A step of a refresher, ready to be drawn."""

from dataclasses import dataclass, replace
from urllib.parse import urldefrag

from flask import url_for
from markupsafe import Markup

from analysis.course.reminders import explanation_of
from analysis.findings import Concept, Passage
from analysis.learning.plans.planner import Step, StepKind
from epub_tools.book import BlockKind
from epub_tools.write.excerpts import excerpt
from lti_app.course.books import load_section
from lti_app.course.guides import Guide
from lti_app.study.refreshers import id_of, range_of
from lti_app.study.views.journeys import Journey
from lti_app.web.context import current_db


@dataclass(frozen=True)
class Card:
    id: str
    step: Step
    guide: Guide
    html: Markup  # empty for the staff's own words, and for a section that is to be read whole
    section_url: str


def card_of(journey: Journey, step: Step) -> Card:
    step_id, passage = id_of(step), range_of(step)
    if journey.station:
        journey = journey.but(anchor=f"passage-{step_id}")
    return Card(
        step_id,
        step,
        journey.syllabus.place(step.section)[0],
        excerpt_of(journey, passage) if passage else Markup(),
        journey.visit(step.section),
    )


def explanation_card(journey: Journey, concept: Concept) -> Card | None:
    """The passage that stands in for the definition which a concept lacks."""
    reminder = None if concept.definition else explanation_of(concept)
    if reminder is None:
        return None
    section, minutes = reminder.passage.section, reminder.minutes
    step = Step(section, StepKind.PASSAGE, minutes, "", passage=reminder.passage)
    step = replace(step, heading=concept.name, reminders=(reminder,))
    return card_of(journey.but(station=None), step)


def excerpt_of(journey: Journey, passage: Passage) -> Markup:
    """Its links into the book keep the way back."""
    guide, section = journey.syllabus.place(passage.section)

    def address(relative: str) -> str:
        if relative.startswith("files/"):
            return url_for("reader.contents", book=guide.book_id) + relative
        target, anchor = urldefrag(relative)
        place = {"book": guide.book_id, "section": target, "_anchor": anchor or None}
        return journey.url("reader.section", **place)

    whole = load_section(current_db(), guide.edition_id, section.id)
    # A heading of the book's would only repeat ours.
    blocks = (b for b in whole.blocks if b.end > passage.start and b.kind is not BlockKind.HEADING)
    start = next((max(block.start, passage.start) for block in blocks), passage.start)
    return Markup(
        excerpt(whole, start if start < passage.end else passage.start, passage.end, address)
    )
