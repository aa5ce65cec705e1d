"""A refresher: the passages that prepare for some reading, and those that one reader still needs.

The passages are chosen once for the whole class. So staff see what students get, and a refresher
only ever shrinks as its reader learns.
"""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from analysis.findings import Passage, Why
from analysis.learning.plans.course_map import Knowledge
from analysis.learning.plans.planner import Plan, Step, StepKind, make_plan, passage_stakes
from analysis.text.english.phrasing import listed
from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.core.digests import digest_of
from lti_app.core.templating import count_of
from lti_app.study.curriculum import Curriculum
from lti_app.study.learners import Learner

MOST_MINUTES, MINUTES_PER_DOUBLING = 6, 2  # so 8 for two sections, and 12 for eight
MOST_MARKS = 3  # in one section
MARKS_APART = 400  # characters


@dataclass(frozen=True, slots=True)
class Goals:
    sections: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()

    def plan(
        self,
        syllabus: Curriculum,
        knowledge: Knowledge,
        *,
        thorough: bool = False,
        budget: float | None = None,
    ) -> Plan:
        return make_plan(
            syllabus.map,
            knowledge,
            sections=self.sections,
            concepts=self.concepts,
            thorough=thorough,
            budget=budget,
        )


@dataclass(frozen=True, slots=True)
class Refresher:
    steps: tuple[Step, ...]  # in teaching order
    due: tuple[Step, ...]  # those that the reader needs
    faded: tuple[Step, ...] = ()  # those that the reader is spared for having read them weeks ago

    def as_reminder(self) -> "Refresher":
        shown = tuple(step for step in self.steps if step in self.due or step in self.faded)
        return replace(self, due=shown, faded=())


@remembered(
    4 * COURSES_KEPT, key=lambda syllabus, goals, thorough=False: (syllabus.stamp, goals, thorough)
)
def class_steps(syllabus: Curriculum, goals: Goals, *, thorough: bool = False) -> tuple[Step, ...]:
    """For a reader who knows nothing yet."""
    steps = _to_read(goals.plan(syllabus, Knowledge(), thorough=thorough))
    if thorough or len(goals.sections) < 2:  # the analysis has kept one section's passages short
        return steps
    set_by_staff = sum(step.minutes for step in steps if _is_from_staff(step))
    budget = set_by_staff + MOST_MINUTES + MINUTES_PER_DOUBLING * math.log2(len(goals.sections))
    if sum(step.minutes for step in steps) <= budget:
        return steps
    return _to_read(goals.plan(syllabus, Knowledge(), budget=budget))


# On the first day a whole lecture hall has one estimate, and opens one section.
@remembered(256, key=lambda syllabus, learner, goals: (learner.stamp, goals))
def refresher_for(syllabus: Curriculum, learner: Learner, goals: Goals) -> Refresher:
    steps = class_steps(syllabus, goals)

    def lacking(knowledge: Knowledge) -> tuple[Step, ...]:
        return _lacking(syllabus, goals, knowledge) if steps else ()

    lacked = lacking(learner.knowledge)
    due = tuple(s for s in steps if s in lacked or any(map(learner.doubts, s.reminders)))
    if len(due) == len(steps):
        return Refresher(steps, due)
    faded = (step for step in lacking(learner.fresh_knowledge) if step.reminders)
    return Refresher(steps, due, tuple(step for step in faded if step not in due))


def _alike(syllabus: Curriculum, goals: Goals, knowledge: Knowledge) -> Hashable:
    """Readers know different things, but few of those bear on one reading."""
    stakes = passage_stakes(syllabus.map, knowledge, goals.sections, goals.concepts)
    return syllabus.stamp, goals, stakes


@remembered(8 * COURSES_KEPT, key=_alike)
def _lacking(syllabus: Curriculum, goals: Goals, knowledge: Knowledge) -> tuple[Step, ...]:
    parts = {part for step in _to_read(goals.plan(syllabus, knowledge)) for part in _parts(step)}
    steps = class_steps(syllabus, goals)
    return tuple(step for step in steps if not parts.isdisjoint(_parts(step)))


def id_of(step: Step) -> str:
    """For addresses. It outlasts every edit that leaves the passage as it is."""
    return digest_of(min(_parts(step)))


def find_step(syllabus: Curriculum, goals: Goals, step_id: str) -> Step | None:
    """Also where the passage has since been joined to its neighbour."""
    steps = class_steps(syllabus, goals)
    return next((step for step in steps if step_id in map(digest_of, _parts(step))), None)


def range_of(step: Step) -> Passage | None:
    """What a refresher shows of the book. A section that is mostly needed comes in one piece."""
    if step.written or not step.reminders:
        return None
    passages = [reminder.passage for reminder in step.reminders]
    start, end = min(part.start for part in passages), max(part.end for part in passages)
    return Passage(step.section, start, end)


def leanings(syllabus: Curriculum, section: str) -> list[tuple[Passage, Step]]:
    """The few sentences of a section that lean most on its refresher, each with its passage."""
    steps = (step for step in class_steps(syllabus, Goals((section,))) if step.reminders)
    found: list[tuple[Passage, Step]] = []
    for step in sorted(steps, key=lambda step: -step.reminders[0].weight):
        sentence = next((part.leaning for part in step.reminders if part.leaning), None)
        if sentence and all(abs(sentence.end - other.end) >= MARKS_APART for other, _ in found):
            found.append((sentence, step))
    return found[:MOST_MARKS]


def effort_of(steps: Iterable[Step]) -> str:
    """Such as "4 passages, 5 minutes"."""
    steps = list(steps)
    whole = sum(not step.reminders for step in steps)
    counts = {"passage": len(steps) - whole, "section": whole}
    parts = listed([count_of(count, noun) for noun, count in counts.items() if count])
    minutes = math.ceil(round(sum(step.minutes for step in steps), 1))
    return f"{parts}, {count_of(minutes, 'minute')}"


def _to_read(plan: Plan) -> tuple[Step, ...]:
    """A concept that is the goal has a passage too."""
    return tuple(step for step in plan.steps if step.kind is not StepKind.GOAL or step.reminders)


def _is_from_staff(step: Step) -> bool:
    return not step.reminders or any(part.why is Why.STAFF for part in step.reminders)


def _parts(step: Step) -> Iterator[str]:
    yield from [reminder.key for reminder in step.reminders] or [step.section]
