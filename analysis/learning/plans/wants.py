"""What a reader lacks for some goals, and the readings that are worth weighing for it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from analysis.course.reminders import explanation_of
from analysis.findings import Passage, Reminder, Why
from analysis.learning.plans.course_map import CourseMap, Dependence, Knowledge
from analysis.learning.plans.solver import SECTION_INTERRUPTION, Material, Risk
from analysis.text.pace import MOST_OF_A_SECTION, PASSAGE_INTERRUPTION, PASSAGE_RISK

SECTION_RISK = 300.0  # the minutes lost without a section of weight 1, or what staff set
UNPREPARED_LOSS = 0.4  # the share of a step's good that is lost if its own needs go unmet
FOUNDATIONS, BACKGROUND = 3, 2  # for a concept: passages on what it needs, and what its home needs


@dataclass(frozen=True, slots=True)
class Goal:
    """A section to be read, or just the passages in it that explain `concepts`."""

    section: str
    concepts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Want:
    """A risk with its grounds. If the reader knows the remedy, the risk is of no minutes."""

    risk: Risk
    need: Reminder | Dependence

    @property
    def concepts(self) -> tuple[str, ...]:
        if isinstance(self.need, Reminder):
            return self.need.concepts
        return (self.need.concept,) if self.need.concept else ()


def section_minutes(course: CourseMap, section: str) -> float:
    return max(1, round(course.findings.sections[section].minutes))


def passage_wants(course: CourseMap, knowledge: Knowledge, goals: Sequence[Goal]) -> list[Want]:
    """The goals' own passages. A refresher does not go on to what those need in turn."""
    read = {goal.section for goal in goals if not goal.concepts}
    wants = []
    for goal in goals:
        reminders = [*_reminders_for(course, goal)]
        for reminder in reminders:
            if reminder.written or reminder.passage.section not in read:
                wants.append(_want(course, knowledge, goal.section, reminder))
        # Staff may require a section in which no passage stands out. They then mean all of it.
        met = read | {reminder.passage.section for reminder in reminders}
        met.update(course.findings.sections[goal.section].trimmed)
        for need in course.needs[goal.section]:
            if need.certainty == 1 and need.section not in met:
                minutes = SECTION_RISK * need.weight * knowledge.lack(need)
                wants.append(Want(Risk(goal.section, Material(need.section), minutes), need))
    return wants


def section_wants(course: CourseMap, knowledge: Knowledge, goals: Sequence[Goal]) -> list[Want]:
    """The sections that the goals need, those that these need, and so on.

    A section that takes longer than all the risk it could remove is in no best plan, so the walk
    back from the goals stops there. That keeps the programme small.
    """
    sections = course.findings.sections
    own = {goal.section: needs_of(course, goal) for goal in goals}
    ruled_out = {other for goal in own for other in sections[goal].not_needed}
    wants = []
    at_stake: dict[str, float] = defaultdict(float)
    queue = [(-course.rank[goal], goal) for goal in own]
    heapq.heapify(queue)
    # The concepts that the goals repeat, and then those that any concept needed so far rests on.
    relevant = {use.concept for goal in own for use in sections[goal].uses if use.count > 1}
    while queue:
        _, section = heapq.heappop(queue)
        if section in own:
            needs, scale = own[section], SECTION_RISK
        elif at_stake[section] > section_minutes(course, section) + SECTION_INTERRUPTION:
            needs = course.needs[section]
            scale = at_stake[section] * UNPREPARED_LOSS / max(1.0, sum(n.weight for n in needs))
            # A step is read for the goal's sake, so its other needs count only if staff say so.
            needs = tuple(
                need
                for need in needs
                if (need.concept in relevant or need.certainty == 1)
                and need.section not in ruled_out
            )
        else:
            continue
        for need in needs:
            if not need.sure or need.section in own:
                continue
            minutes = scale * need.weight * need.certainty * knowledge.lack(need)
            wants.append(Want(Risk(section, Material(need.section), minutes), need))
            if minutes:
                edges = course.prerequisites.get(need.concept or "", ())
                relevant.update(edge.needs for edge in edges)
                if need.section not in at_stake:
                    heapq.heappush(queue, (-course.rank[need.section], need.section))
                at_stake[need.section] += minutes
    return wants


def needs_of(course: CourseMap, goal: Goal) -> tuple[Dependence, ...]:
    """To learn a concept thoroughly is to read its section."""
    ruled_out = course.findings.sections[goal.section].not_needed
    founding = (need for concept in goal.concepts for need in course.needs_of_concept(concept))
    return (*course.needs[goal.section], *(n for n in founding if n.section not in ruled_out))


def options_for(course: CourseMap, wants: Iterable[Want]) -> dict[Material, float]:
    """Each reading that could remove a risk, with its minutes."""
    options: dict[Material, float] = {}
    in_passages: dict[str, list[float]] = defaultdict(list)
    for want in wants:
        remedy = want.risk.remedy
        if not want.risk.minutes or remedy in options:
            continue
        if isinstance(want.need, Dependence):
            options[remedy] = section_minutes(course, remedy.section)
            continue
        options[remedy] = want.need.minutes
        if not remedy.written and remedy.section != want.risk.reader:
            in_passages[remedy.section].append(want.need.minutes)
    for section, minutes in in_passages.items():
        whole = section_minutes(course, section)
        saved = sum(minutes) + PASSAGE_INTERRUPTION * len(minutes) - whole - SECTION_INTERRUPTION
        if sum(minutes) >= MOST_OF_A_SECTION * whole and saved > 0:
            options[Material(section)] = whole
    return options


def _want(course: CourseMap, knowledge: Knowledge, reader: str, reminder: Reminder) -> Want:
    stake = SECTION_RISK if reminder.why is Why.STAFF else PASSAGE_RISK * reminder.weight
    remedy = Material(reminder.passage.section, reminder.passage, reminder.written)
    return Want(Risk(reader, remedy, stake * _lack(course, knowledge, reminder)), reminder)


def _lack(course: CourseMap, knowledge: Knowledge, reminder: Reminder) -> float:
    section, concepts = reminder.passage.section, reminder.concepts
    if reminder.key in knowledge.passages:
        return 0.0
    if section in knowledge.sections and not reminder.written:
        # Having read the section, a reader needs it again only for what it teaches.
        taught = (concept for concept in concepts if concept in course.teaches[section])
        return max(map(knowledge.lack_of, taught), default=0.0)
    # A passage holds more than its terms, so only knowing all of them makes it less needed.
    return float(any(map(knowledge.lack_of, concepts))) if concepts else 1.0


def _reminders_for(course: CourseMap, goal: Goal) -> Iterator[Reminder]:
    if not goal.concepts:
        yield from course.reminders[goal.section]
        return
    concepts = course.findings.concepts
    explained = [concepts[concept].passage for concept in goal.concepts]
    # Its home's strongest needs, and any that the home shows before the explanation ends.
    last = max(passage.end for passage in explained)
    for place, reminder in enumerate(course.reminders[goal.section]):
        if place < BACKGROUND or (reminder.leaning and reminder.leaning.start < last):
            yield reminder
    for concept in goal.concepts:
        yield from _foundations(course, concept, concepts[concept].passage)


def _foundations(course: CourseMap, concept: str, before: Passage) -> list[Reminder]:
    concepts = course.findings.concepts
    ruled_out = course.findings.sections[before.section].not_needed
    found = [
        replace(
            reminder, weight=edge.probability, why=Why.FOUNDATION, words=(concepts[concept].name,)
        )
        for edge in course.prerequisites.get(concept, ())
        if (reminder := explanation_of(concepts[edge.needs]))
        and reminder.passage.section not in ruled_out
        and _precedes(course.rank, reminder.passage, before)
    ]
    return found[:FOUNDATIONS]


def _precedes(rank: Mapping[str, int], first: Passage, second: Passage) -> bool:
    return (rank[first.section], first.end) <= (rank[second.section], second.start)
