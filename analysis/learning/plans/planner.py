"""From goals and what a reader knows to the steps that prepare for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.findings import Reminder
from analysis.learning.plans.course_map import CourseMap, Knowledge
from analysis.learning.plans.solver import Material, Risk, choose
from analysis.learning.plans.steps import Step, StepKind, goal_steps, passage_steps, section_step
from analysis.learning.plans.wants import (
    Goal,
    Want,
    needs_of,
    options_for,
    passage_wants,
    section_wants,
)

__all__ = ["Plan", "Step", "StepKind", "make_plan", "passage_stakes"]


@dataclass(frozen=True, slots=True)
class Plan:
    steps: tuple[Step, ...]  # in teaching order; a goal comes last unless a step builds on it
    coverage: float  # the share of the weight of the goals' needs that is known or planned
    extras: tuple[Step, ...] = ()  # in reading order; no part of the minutes or of a budget
    known: tuple[Step, ...] = ()  # what the goals need, but the reader is spared

    @property
    def preparation(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.kind is not StepKind.GOAL)

    @property
    def minutes(self) -> float:
        """Of preparation; the goals themselves are not counted."""
        return round(sum(step.minutes for step in self.preparation), 1)


def make_plan(
    course: CourseMap,
    knowledge: Knowledge,
    *,
    sections: Iterable[str] = (),
    concepts: Iterable[str] = (),
    budget: float | None = None,
    thorough: bool = False,
) -> Plan:
    """Plan for goal `sections` and `concepts`, with at most `budget` minutes of preparation.

    The plan is of passages, or if it is `thorough`, of whole sections and what those need in turn.
    """
    goals = _goals(course, sections, concepts)
    ends = [step for goal in goals for step in goal_steps(course, goal, whole=thorough)]
    wants = (section_wants if thorough else passage_wants)(course, knowledge, goals)
    wants = [want for want in wants if not any(_repeats(want, end) for end in ends)]
    options = options_for(course, wants)
    for goal in goals:
        options.pop(Material(goal.section), None)
    risks = tuple(want.risk for want in wants if want.risk.minutes)
    chosen = choose(tuple(options.items()), risks, _time_left(budget, wants, knowledge))

    readers = {goal.section for goal in goals}
    sole_goal = goals[0].section if len(goals) == 1 else None
    of_goals = [want for want in wants if want.risk.reader in readers]
    readers |= {reading.section for reading in chosen if reading.passage is None}
    met = [w for w in wants if w.risk.reader in readers and not chosen.isdisjoint(w.risk.remedies)]
    steps = _steps(course, [want for want in met if want.risk.minutes], chosen, sole_goal)
    spared = [want for want in of_goals if not want.risk.minutes and want not in met]
    known = _steps(course, spared, frozenset(want.risk.remedy for want in spared), sole_goal)

    total = sum(want.need.weight for want in of_goals)
    unmet = sum(want.need.weight for want in of_goals if want.risk.minutes and want not in met)
    planned = {step.section for step in (*steps, *ends)}
    return Plan(
        _in_order(course, [*steps, *ends]),
        1 - unmet / total if total else 1.0,
        _extras(course, knowledge, goals, planned, sole_goal),
        _in_order(course, known),
    )


def passage_stakes(
    course: CourseMap, knowledge: Knowledge, sections: Iterable[str], concepts: Iterable[str]
) -> tuple[float, ...]:
    """All of a reader's knowledge that shapes the steps of a plan of passages with no budget."""
    wants = passage_wants(course, knowledge, _goals(course, sections, concepts))
    return tuple(want.risk.minutes for want in wants)


def _goals(course: CourseMap, sections: Iterable[str], concepts: Iterable[str]) -> list[Goal]:
    """A concept that is explained in a goal section adds nothing."""
    whole = dict.fromkeys(sections)
    sought = defaultdict(list)
    for concept in dict.fromkeys(concepts):
        if (home := course.findings.concepts[concept].home) not in whole:
            sought[home].append(concept)
    return [*map(Goal, whole), *(Goal(home, tuple(some)) for home, some in sought.items())]


def _time_left(budget: float | None, wants: Iterable[Want], knowledge: Knowledge) -> float | None:
    """What was read of a refresher has spent its minutes, or finishing it would bring up more."""
    if budget is None:
        return None
    reminders = (want.need for want in wants if isinstance(want.need, Reminder))
    read = {each.key: each.minutes for each in reminders if each.key in knowledge.passages}
    return max(0.0, budget - sum(read.values()))


def _repeats(want: Want, goal: Step) -> bool:
    """Whether the reader meets this in a goal anyway."""
    remedy = want.risk.remedy
    if remedy.written or remedy.section != goal.section:
        return False
    if not goal.reminders or not goal.passage or not remedy.passage:
        return True
    return remedy.passage.start < goal.passage.end and goal.passage.start < remedy.passage.end


def _steps(
    course: CourseMap, wants: Sequence[Want], chosen: frozenset[Material], sole_goal: str | None
) -> list[Step]:
    whole, parts = defaultdict(list), []
    for want in wants:
        if (section := Material(want.risk.remedy.section)) in chosen & want.risk.remedies:
            whole[section].append(want)
        else:
            parts.append(want)
    sections = (section_step(course, some, sole_goal, StepKind.SECTION) for some in whole.values())
    return [*sections, *passage_steps(course, parts, sole_goal)]


def _extras(
    course: CourseMap,
    knowledge: Knowledge,
    goals: Sequence[Goal],
    planned: set[str],
    sole_goal: str | None,
) -> tuple[Step, ...]:
    doubts = defaultdict(list)
    for goal in goals:
        for need in needs_of(course, goal):
            if not need.sure and need.section not in planned and knowledge.lack(need):
                risk = Risk(goal.section, Material(need.section), 0.0)
                doubts[need.section].append(Want(risk, need))
    return tuple(
        section_step(course, doubts[section], sole_goal, StepKind.EXTRA)
        for section in sorted(doubts, key=course.rank.__getitem__)
    )


def _in_order(course: CourseMap, steps: Iterable[Step]) -> tuple[Step, ...]:
    """The course's order, but a goal waits for every step that does not build on it."""

    def place(step: Step) -> tuple[int, bool, int]:
        start = step.passage.start if step.passage else 0
        return course.rank[step.section], step.kind is StepKind.GOAL, start

    begun: set[str] = set()
    early, late = [], []
    for step in sorted(steps, key=place):
        needed = (need.section for need in course.needs[step.section])
        is_whole = step.kind is StepKind.SECTION
        if step.kind is StepKind.GOAL or (is_whole and not begun.isdisjoint(needed)):
            begun.add(step.section)
            late.append(step)
        else:
            early.append(step)
    return (*early, *late)
