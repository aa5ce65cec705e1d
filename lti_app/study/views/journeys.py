"""Where a reader is heading. It travels in the query string, so every page knows the way back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from flask import g, request, url_for

from analysis.course.several_books import split_key
from analysis.text.english.phrasing import listed
from lti_app.core.errors import Refusal
from lti_app.study.curriculum import Curriculum, syllabus_at_hand, syllabus_of
from lti_app.study.learners import Learner, learner_of
from lti_app.study.refreshers import Goals
from lti_app.web.context import current_db, current_guides, current_launch

PASSAGE = "the-passage"  # the id of the highlight at which a step opens


def current_syllabus() -> Curriculum:
    if "syllabus" in g:
        syllabus: Curriculum = g.syllabus
        return syllabus
    return syllabus_of(current_db(), current_launch().course, current_guides())


def settle_for_syllabus(book_id: str) -> Curriculum:
    """For the rest of this request, use one for which the reader of a book need not wait."""
    syllabus = syllabus_at_hand(current_db(), current_launch().course, current_guides(), book_id)
    g.syllabus = syllabus
    return syllabus


def current_learner() -> Learner:
    if "learner" not in g:
        g.learner = learner_of(current_db(), current_syllabus(), current_launch().user_id)
    learner: Learner = g.learner
    return learner


class Station(StrEnum):
    """A page that prepares for the goals, by its endpoint."""

    REFRESHER = "paths.path"
    SECTIONS = "thorough.path"


@dataclass(frozen=True)
class Journey:
    syllabus: Curriculum
    sections: tuple[str, ...] = ()  # the goals, by key; the reading starts at the first
    concepts: tuple[str, ...] = ()
    station: Station | None = None  # the page that the reader left, if not the goal's own
    anchor: str = ""  # where on it they left off

    def __bool__(self) -> bool:
        return bool(self.sections or self.concepts)

    @property
    def title(self) -> str:
        names = [*map(self.syllabus.title, self.sections)]
        names += [self.syllabus.concept(key).name for key in self.concepts]
        return listed(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"

    def but(self, **changes: Any) -> "Journey":
        return replace(self, **changes)

    def url(self, endpoint: str, **values: Any) -> str:
        """The address of a page, with the journey carried along."""
        return url_for(
            endpoint,
            goal=self.sections,
            concept=self.concepts,
            left=self.station and self.station.name.lower(),
            back=self.anchor or None,
            **values,
        )

    @property
    def start(self) -> str:
        """The key of the section that the reader is preparing for."""
        return self.sections[0] if self.sections else self.syllabus.concept(self.concepts[0]).home

    @property
    def reading(self) -> str:
        """The address at which the reading starts. It is no detour, so it has its own refresher."""
        return Journey(self.syllabus).visit(self.start, self.concepts)

    @property
    def way_back(self) -> str:
        anchor = self.anchor or None
        if self.station:
            return self.but(station=None, anchor="").url(self.station, _anchor=anchor)
        if self.sections:
            return Journey(self.syllabus).visit(self.start, anchor=anchor)
        return url_for("knowledge.concept", key=self.concepts[0])

    @property
    def way_back_to(self) -> str:
        if self.station:
            return "your refresher" if self.station is Station.REFRESHER else "your path"
        return self.but(sections=self.sections[:1]).title

    def visit(self, key: str, concepts: Iterable[str] = (), anchor: str | None = None) -> str:
        """The address of a section, opened where it explains the first of `concepts`."""
        book, section = split_key(key)
        guide, at = self.syllabus.guides[book], None
        for concept_key in concepts:
            concept = guide.findings.concepts.get(self.syllabus.own_concept(concept_key)[1])
            if concept and concept.passage.section == section:
                at, anchor = concept.id, PASSAGE
                break
        return self.url("reader.section", book=book, section=section, at=at, _anchor=anchor)

    @property
    def goals(self) -> Goals:
        """With the subsections of each, and in one order wherever the reading starts."""
        sections = {key for top in self.sections for key in self.syllabus.beneath(top)}
        in_order = sorted(sections, key=self.syllabus.map.rank.__getitem__)
        return Goals(tuple(in_order), self.concepts)


def current_journey() -> Journey:
    """The journey that this request names. Goals that the course no longer has are dropped."""
    syllabus, args = current_syllabus(), request.args
    return Journey(
        syllabus,
        tuple(key for key in args.getlist("goal") if key in syllabus.findings.sections),
        tuple(key for key in args.getlist("concept") if key in syllabus.findings.concepts),
        Station.__members__.get(args.get("left", "").upper()),
        args.get("back", ""),
    )


def find_journey() -> Journey:
    """For a page that is nothing without a goal."""
    if journey := current_journey():
        return journey
    raise Refusal(
        "There is nothing to prepare for: that reading is not among this course's analysed "
        "sections. Open a section from the book's contents.",
        status=404,
    )
