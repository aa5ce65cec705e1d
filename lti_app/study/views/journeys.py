"""Where a reader is heading. It travels in the query string, so every page knows the way back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from flask import g, request, url_for

from analysis.course.several_books import split_key
from analysis.learning.plans.planner import Plan, StepKind, make_plan
from analysis.text.english.phrasing import listed
from lti_app.core.errors import Refusal
from lti_app.study.curriculum import Curriculum, syllabus_of
from lti_app.study.learners import Learner, learner_of
from lti_app.web.context import current_db, current_guides, current_launch

MOST_MINUTES = 600
PASSAGE = "the-passage"  # the id of the highlight at which a step opens


def current_syllabus() -> Curriculum:
    return syllabus_of(current_db(), current_launch().course, current_guides())


def current_learner() -> Learner:
    if "learner" not in g:
        g.learner = learner_of(current_db(), current_syllabus(), current_launch().user_id)
    learner: Learner = g.learner
    return learner


def forget_learner() -> None:
    """For a request that has changed what the reader knows, and goes on to use it."""
    g.pop("learner", None)


@dataclass(frozen=True)
class Journey:
    syllabus: Curriculum
    sections: tuple[str, ...] = ()  # the goals, by key
    concepts: tuple[str, ...] = ()
    minutes: int | None = None  # the reader's budget
    anchor: str = ""  # where the reader left off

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
            minutes=self.minutes,
            back=self.anchor or None,
            **values,
        )

    @property
    def way_back(self) -> str:
        if len(self.sections) == 1 and not self.concepts:
            book, section = split_key(self.sections[0])
            return url_for(
                "reader.section", book=book, section=section, _anchor=self.anchor or None
            )
        return self.url("paths.path")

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

    def plan(self) -> Plan:
        return make_plan(
            self.syllabus.map,
            current_learner().knowledge,
            sections=self.goal_sections,
            concepts=self.concepts,
            budget=self.minutes,
            thorough=True,
        )

    @property
    def goal_sections(self) -> list[str]:
        return list(
            dict.fromkeys(key for top in self.sections for key in self.syllabus.beneath(top))
        )

    def spared(self, plan: Plan) -> list[str]:
        """The sections that the plan builds on, but leaves out because the reader knows them."""
        course, knowledge = self.syllabus.map, current_learner().knowledge
        whole = (step.section for step in plan.steps if step.kind is StepKind.SECTION)
        needs = [need for reader in (*self.goal_sections, *whole) for need in course.needs[reader]]
        needs += [need for concept in self.concepts for need in course.needs_of_concept(concept)]
        known = {need.section for need in needs if need.sure and not knowledge.lack(need)}
        return sorted(known - {step.section for step in plan.steps}, key=course.rank.__getitem__)


def current_journey() -> Journey:
    """The journey that this request names. Goals that the course no longer has are dropped."""
    syllabus, args = current_syllabus(), request.args
    minutes = args.get("minutes", "").strip()
    if minutes and not (minutes.isdecimal() and len(minutes) < 5 and int(minutes) <= MOST_MINUTES):
        raise Refusal(f"Give your time as a whole number of minutes, from 0 to {MOST_MINUTES}.")
    return Journey(
        syllabus,
        tuple(key for key in args.getlist("goal") if key in syllabus.findings.sections),
        tuple(key for key in args.getlist("concept") if key in syllabus.findings.concepts),
        int(minutes) if minutes else None,
        args.get("back", ""),
    )
