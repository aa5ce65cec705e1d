"""One reader's visit to one section: all that the page adds around the book's text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from flask import g, request
from markupsafe import Markup

from analysis.course.reminders import explanation_of
from analysis.course.several_books import section_key
from analysis.learning.plans.next_steps import needed_for
from epub_tools.book import Section
from epub_tools.write.marks import Mark
from lti_app.assignments.views.assignments import place_of
from lti_app.course.guides import Guide
from lti_app.study.aids import Help, help_for
from lti_app.study.refreshers import id_of, leanings
from lti_app.study.thorough import Stop
from lti_app.study.views.journeys import PASSAGE, Journey, Station, current_journey
from lti_app.study.views.offers import journey_to, offer_for
from lti_app.study.views.thorough import current_path
from lti_app.tables.courses import STAFF, TEAM
from lti_app.web.context import current_db, current_launch

TAUGHT_SHOWN = 8
AFTER_TITLE = 10  # characters of space, at most, between a title and the first paragraph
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

    @cached_property
    def help(self) -> Help:
        """Slow to make, and no part of what is drawn for each reader."""
        return help_for(current_db(), self.journey.syllabus, self.guide, self.section.id)

    @property
    def is_analysed(self) -> bool:
        return self.key in self.journey.syllabus.findings.sections

    @property
    def carried(self) -> str:
        """The query that keeps the way back, for a link from a detour to another section."""
        return f"?{urlsplit(self.journey.url(Station.REFRESHER)).query}" if self.is_detour else ""

    def left_at(self, anchor: str) -> Journey:
        """The way back leads to where the reader first left the goal, however far they go."""
        return self.journey if self.is_detour else self.journey.but(anchor=anchor)

    def aids_url(self, anchor: str = "") -> str:
        place = {"book": self.guide.book_id, "section": self.section.id}
        return self.left_at(anchor).url("paths.aids", **place)


def visit_to(guide: Guide, section: Section) -> Visit:
    if "visit" not in g:
        journey, key = current_journey(), section_key(guide.book_id, section.id)
        is_detour = bool(journey) and key not in journey.goals.sections
        g.visit = Visit(
            guide,
            section,
            key,
            journey if is_detour else Journey(journey.syllabus, (key,)),
            is_detour,
        )
    visit: Visit = g.visit
    return visit


def outlook(guide: Guide, section: Section) -> dict[str, Any]:
    """What the whole class is shown around the text."""
    visit = visit_to(guide, section)
    syllabus = visit.journey.syllabus
    return {
        "visit": visit,
        "passage_form": _passage_form(visit),
        "explained": {
            term.key
            for term in visit.help.marked
            if not syllabus.concept(term.key).definition
            and explanation_of(syllabus.concept(term.key))
        },
        "taught": syllabus.taught_in(visit.key)[:TAUGHT_SHOWN],
        "readers": needed_for(syllabus.map, section=visit.key, count=3),
    }


def _passage_form(visit: Visit) -> str | None:
    """Where staff take a selection, to add it to a refresher."""
    if current_launch().role not in STAFF or not visit.is_analysed:
        return None
    guide = visit.guide
    place = {"book": guide.book_id, "section": visit.section.id, "revision": guide.edition_revision}
    return visit.journey.url("passages.preview", **place)


def _stop_at(visit: Visit) -> Stop | None:
    """This section's place in the reader's path of whole sections, if they are following it."""
    if visit.journey.station is not Station.SECTIONS:
        return None
    return next((s for s in current_path(visit.journey).ahead if s.section == visit.key), None)


def own_path(guide: Guide, section: Section) -> dict[str, Any]:
    visit, place = visit_to(guide, section), place_of(guide.book_id, section.id)
    if visit.is_detour:
        return {"stop": _stop_at(visit)}
    if place.assignment and place.assigned and current_launch().role not in TEAM:
        return {"offer": offer_for(journey_to(place.assignment, place.assigned.reading))}
    return {"offer": offer_for(visit.journey) if visit.is_analysed else None}


def own_step(guide: Guide, section: Section) -> dict[str, Any]:
    visit, place = visit_to(guide, section), place_of(guide.book_id, section.id)
    return {"journey": visit.journey, "stop": _stop_at(visit), "place": place}


def _leaning_marks(visit: Visit) -> Iterator[Mark]:
    """Each is on the full stop of its sentence, so the words stay free for terms and notes."""
    for sentence, step in leanings(visit.journey.syllabus, visit.key):
        anchor = f"recall-{id_of(step)}"
        attributes = {
            "id": anchor,
            "class": "leaning",
            "href": visit.left_at(anchor).url("paths.passage", passage=id_of(step)),
            "data-into": "recall",
            "aria-label": f"Recall: {step.heading}",
        }
        yield Mark(sentence.end - 1, sentence.end, "a", attributes)


def study_marks(guide: Guide, section: Section) -> list[Mark]:
    """Links on marked terms and leaning sentences, and a highlight on what the reader came for."""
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
    if visit.is_analysed and not visit.is_detour:
        marks += _leaning_marks(visit)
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
        if hard.offset <= len(section.title) + AFTER_TITLE:  # the badge is just above
            post = LANDING.format(hard.anchor)
        else:
            post = SIGNPOST.format(hard.anchor, visit.aids_url(hard.anchor), hard.why)
        posts[hard.offset] += post
    return {offset: str(markup) for offset, markup in posts.items()}
