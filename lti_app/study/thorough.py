"""Preparing thoroughly: a path of whole sections, which stays as it is once it is begun."""

from dataclasses import dataclass

import msgspec
from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from analysis.learning.plans.course_map import Knowledge
from analysis.learning.plans.planner import StepKind
from lti_app.core.database import upsert
from lti_app.core.digests import digest_of
from lti_app.core.templating import count_of
from lti_app.study.curriculum import Curriculum
from lti_app.study.learners import Learner, reader_key
from lti_app.study.refreshers import Goals
from lti_app.tables.courses import Launch
from lti_app.tables.study import ChosenPath


class Stop(msgspec.Struct, frozen=True):
    """One whole section. Its fields are stored."""

    section: str
    goal: str  # the section that it prepares for, if only by way of other stops
    minutes: int
    reason: str
    concepts: tuple[str, ...]


@dataclass(frozen=True)
class SectionPath:
    stops: tuple[Stop, ...]
    ahead: tuple[Stop, ...]  # those that are still to be read
    minutes: int | None  # the time that the reader said they had
    is_chosen: bool

    @property
    def effort(self) -> str:
        sections = count_of(len(self.ahead), "section")
        left = " left" if self.ahead != self.stops else ""
        return f"{sections}{left}, {count_of(sum(stop.minutes for stop in self.ahead), 'minute')}"


# Every section's page asks, so it is built once.
_CHOSEN = select(ChosenPath.stops, ChosenPath.minutes).filter_by(
    course_id=bindparam("course_id"), user_id=bindparam("user_id"), goals=bindparam("goals")
)


def chosen_path(
    db: Session, launch: Launch, syllabus: Curriculum, learner: Learner, goals: Goals
) -> SectionPath | None:
    row = db.connection().execute(_CHOSEN, _row_key(launch, goals)).first()
    if row is None:
        return None
    stops, sections = msgspec.convert(row.stops, tuple[Stop, ...]), syllabus.findings.sections
    if not all(_still_holds(syllabus, stop) for stop in stops):
        stops = _planned(syllabus, learner, goals, row.minutes)
    stops = tuple(stop for stop in stops if stop.section not in sections[stop.goal].not_needed)
    knowledge = learner.thorough_knowledge(syllabus)
    ahead = tuple(stop for stop in stops if not _is_behind(knowledge, stop))
    return SectionPath(stops, ahead, row.minutes, is_chosen=True)


def path_for(
    db: Session, launch: Launch, syllabus: Curriculum, learner: Learner, goals: Goals
) -> SectionPath:
    """The path that the reader chose, or else the one on offer."""
    return chosen_path(db, launch, syllabus, learner, goals) or new_path(syllabus, learner, goals)


def new_path(
    syllabus: Curriculum, learner: Learner, goals: Goals, minutes: int | None = None
) -> SectionPath:
    stops = _planned(syllabus, learner, goals, minutes)
    return SectionPath(stops, stops, minutes, is_chosen=False)


def choose_path(db: Session, launch: Launch, goals: Goals, path: SectionPath) -> None:
    stops = msgspec.to_builtins(path.stops)
    upsert(db, ChosenPath, _row_key(launch, goals), minutes=path.minutes, stops=stops)


def leave_path(db: Session, launch: Launch, goals: Goals) -> None:
    db.execute(delete(ChosenPath).filter_by(**_row_key(launch, goals)))


def _planned(
    syllabus: Curriculum, learner: Learner, goals: Goals, minutes: int | None
) -> tuple[Stop, ...]:
    knowledge = learner.thorough_knowledge(syllabus)
    plan = goals.plan(syllabus, knowledge, thorough=True, budget=minutes)
    steps = [step for step in plan.steps if step.kind is StepKind.SECTION]
    readers = {step.section: step.serves[0] for step in steps}

    def goal_of(section: str) -> str:
        return goal_of(readers[section]) if section in readers else section

    return tuple(
        Stop(step.section, goal_of(step.section), round(step.minutes), step.reason, step.concepts)
        for step in steps
    )


def _still_holds(syllabus: Curriculum, stop: Stop) -> bool:
    """Not once its book is withheld, or a new edition lacks what it names."""
    sections, concepts = syllabus.findings.sections.keys(), syllabus.findings.concepts.keys()
    return sections >= {stop.section, stop.goal} and concepts >= set(stop.concepts)


def _is_behind(knowledge: Knowledge, stop: Stop) -> bool:
    return stop.section in knowledge.sections and not any(map(knowledge.lack_of, stop.concepts))


def _row_key(launch: Launch, goals: Goals) -> dict[str, object]:
    return reader_key(launch) | {"goals": digest_of([sorted(goals.sections), goals.concepts])}
