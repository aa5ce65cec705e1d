"""From goals and what a reader knows to steps, each with its reason."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from analysis.findings import Concept, Passage, SectionFindings
from analysis.learning.plans.course_map import CourseMap, Dependence, Knowledge
from analysis.learning.plans.solver import INTERRUPTION, Material, Risk, choose
from analysis.text.english.phrasing import listed

RISK_MINUTES = 300.0  # the cost of reading a goal without a prerequisite of weight 1
UNPREPARED_LOSS = 0.4  # the share of a step's good that is lost if its own needs go unmet
DEFINITION_MINUTES = 0.5
FEW = 3  # steps to show at first


class StepKind(StrEnum):
    SECTION = "section"
    DEFINITIONS = "definitions"  # they stand in for the section
    GOAL = "goal"
    EXTRA = "extra"  # it may help, but the evidence is too weak to put it on the path


@dataclass(frozen=True, slots=True)
class Step:
    section: str
    kind: StepKind
    minutes: float
    reason: str
    concepts: tuple[str, ...] = ()  # what it is read for, the most needed first
    serves: tuple[str, ...] = ()  # the goals and steps that need it, the neediest first
    passage: Passage | None = None  # where to open it
    benefit: float = field(default=0.0, compare=False)  # the minutes of risk that it removes


@dataclass(frozen=True, slots=True)
class Plan:
    steps: tuple[Step, ...]  # prerequisites first; a goal comes last unless a step builds on it
    coverage: float  # the share of the weight of the goals' sure needs that is known or planned
    extras: tuple[Step, ...] = ()  # in reading order; no part of the minutes or of a budget

    @property
    def preparation(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.kind is not StepKind.GOAL)

    @property
    def minutes(self) -> float:
        """Of preparation; the goals themselves are not counted."""
        return sum(step.minutes for step in self.preparation)

    @property
    def shown_first(self) -> tuple[Step, ...]:
        """Hiding a single step would spare the reader nothing."""
        return self.preparation if len(self.preparation) <= FEW + 1 else self.foremost(FEW)

    def foremost(self, count: int) -> tuple[Step, ...]:
        """The steps of preparation that matter most, in reading order."""
        best = heapq.nlargest(count, self.preparation, key=lambda step: step.benefit)
        return tuple(step for step in self.preparation if step in best)


def make_plan(
    course: CourseMap,
    knowledge: Knowledge,
    *,
    sections: Iterable[str] = (),
    concepts: Iterable[str] = (),
    budget: float | None = None,
) -> Plan:
    """Plan for goal `sections` and `concepts`, with at most `budget` minutes of preparation."""
    goals = {section: course.needs[section] for section in sections}
    sought = defaultdict(list)
    for concept in dict.fromkeys(concepts):
        home = course.findings.concepts[concept].home
        sought[home].append(concept)
        goals[home] = goals.get(home, ()) + course.needs_of_concept(concept)

    effort, risks = weigh(course, knowledge, goals)
    chosen = choose(tuple(effort.items()), tuple(risks), budget)
    read = {reading.section for reading in chosen if reading.concept is None} | goals.keys()
    met = defaultdict(list)
    for risk in risks:
        if risk.reader in read and _share_met(risk.need, chosen):
            met[risk.need.section].append(risk)

    steps = [_step(course, some, chosen, sole_goal=len(goals) == 1) for some in met.values()]
    steps += [_goal_step(course, goal, sought[goal]) for goal in goals]
    extras = _extras(course, knowledge, goals, planned={step.section for step in steps})
    return Plan(_in_order(course, steps), _coverage(goals, knowledge, chosen), extras)


def weigh(
    course: CourseMap, knowledge: Knowledge, goals: Mapping[str, Sequence[Dependence]]
) -> tuple[dict[Material, float], list[Risk]]:
    """The readings worth considering with their minutes, and the risks that they bear on.

    A reading that takes longer than all the risk it could remove is in no best plan, so the walk
    back from the goals stops there. That keeps the programme small.
    """
    effort: dict[Material, float] = {}
    risks: list[Risk] = []
    at_stake: dict[Material, float] = defaultdict(float)
    queue = [(-course.rank[goal], goal) for goal in goals]
    heapq.heapify(queue)
    seen = set(goals)
    # The concepts that the goals repeat, and then those that any concept needed so far rests on.
    uses = (use for goal in goals for use in course.findings.sections[goal].uses)
    relevant = {use.concept for use in uses if use.count > 1}
    while queue:
        _, section = heapq.heappop(queue)
        if section in goals:
            needs, scale = goals[section], RISK_MINUTES
        elif (stake := at_stake[Material(section)]) > _minutes(course, section) + INTERRUPTION:
            effort[Material(section)] = _minutes(course, section)
            needs = course.needs[section]
            scale = stake * UNPREPARED_LOSS / max(1.0, sum(need.weight for need in needs))
        else:
            continue
        for need in needs:
            if section not in goals:
                # A step is read for the goal's sake, so its other needs count only if staff say so.
                if need.concept not in relevant and need.certainty < 1:
                    continue
                # Its terms open their definitions in place, so only the rest is at risk.
                need = replace(need, weight=need.weight * (1 - need.by_definition), by_definition=0)
            minutes = scale * need.weight * need.certainty * knowledge.lack(need)
            if not minutes or need.section in goals or not need.sure:
                continue
            risks.append(Risk(section, need, minutes))
            relevant.update(edge.needs for edge in course.prerequisites.get(need.concept or "", ()))
            at_stake[Material(need.section)] += minutes
            if need.by_definition:
                at_stake[Material(need.section, need.concept)] += minutes * need.by_definition
            if need.section not in seen:
                seen.add(need.section)
                heapq.heappush(queue, (-course.rank[need.section], need.section))
    for reading, stake in at_stake.items():
        if reading.concept is not None and stake > DEFINITION_MINUTES + INTERRUPTION:
            effort[reading] = DEFINITION_MINUTES
    return effort, risks


def _minutes(course: CourseMap, section: str) -> float:
    """Whole minutes, so that the steps shown add up to the total shown."""
    return max(1, round(course.findings.sections[section].minutes))


def _share_met(need: Dependence, chosen: frozenset[Material]) -> float:
    if Material(need.section) in chosen:
        return 1.0
    return need.by_definition if Material(need.section, need.concept) in chosen else 0.0


def _coverage(
    goals: Mapping[str, Sequence[Dependence]], knowledge: Knowledge, chosen: frozenset[Material]
) -> float:
    needs = [n for some in goals.values() for n in some if n.sure and n.section not in goals]
    total = sum(need.weight for need in needs)
    unmet = sum(n.weight * (1 - _share_met(n, chosen)) for n in needs if knowledge.lack(n))
    return 1 - unmet / total if total else 1.0


def _extras(
    course: CourseMap,
    knowledge: Knowledge,
    goals: Mapping[str, Sequence[Dependence]],
    planned: set[str],
) -> tuple[Step, ...]:
    doubts = defaultdict(list)
    for goal, needs in goals.items():
        for need in needs:
            if not need.sure and need.section not in planned and knowledge.lack(need):
                doubts[need.section].append(Risk(goal, need, RISK_MINUTES * need.weight))
    whole = frozenset(map(Material, doubts))
    return tuple(
        replace(
            _step(course, doubts[section], whole, sole_goal=len(goals) == 1), kind=StepKind.EXTRA
        )
        for section in sorted(doubts, key=course.rank.__getitem__)
    )


def _heaviest_first(pairs: Iterable[tuple[str | None, float]]) -> tuple[str, ...]:
    totals: dict[str, float] = defaultdict(float)
    for key, weight in pairs:
        if key is not None:
            totals[key] += weight
    return tuple(key for key, _ in Counter(totals).most_common())


def _step(
    course: CourseMap, risks: list[Risk], chosen: frozenset[Material], *, sole_goal: bool
) -> Step:
    findings, section = course.findings, risks[0].need.section
    concepts = _heaviest_first((risk.need.concept, risk.minutes) for risk in risks)
    serves = _heaviest_first((risk.reader, risk.minutes) for risk in risks)
    whole = Material(section) in chosen

    # The reason speaks of one reader only, so that it can be checked against that reader's text.
    used = _heaviest_first((r.need.concept, r.minutes) for r in risks if r.reader == serves[0])
    reader = findings.sections[serves[0]]
    called = (
        "your reading" if sole_goal and Material(reader.id) not in chosen else f"“{reader.title}”"
    )
    passages = (findings.concepts[concept].passage for concept in used)
    named = _distinct([findings.concepts[concept] for concept in used])[:3]
    return Step(
        section,
        StepKind.SECTION if whole else StepKind.DEFINITIONS,
        _minutes(course, section) if whole else DEFINITION_MINUTES * len(concepts),
        _reason(section, named, reader, called, verb="Explains" if whole else "Defines"),
        concepts,
        serves,
        next((passage for passage in passages if passage.section == section), None),
        sum(risk.minutes * _share_met(risk.need, chosen) for risk in risks),
    )


def _distinct(concepts: Sequence[Concept]) -> list[Concept]:
    """Without echoes, such as "law of gravitation" after "Newton's law of gravitation"."""
    kept: dict[str, Concept] = {}
    for concept in concepts:
        name = f" {concept.name.lower()} "
        if not any(name in other for other in kept):
            kept[name] = concept
    return list(kept.values())


def _reason(
    section: str, concepts: Sequence[Concept], reader: SectionFindings, called: str, *, verb: str
) -> str:
    if not concepts:
        cited = any(required.cited for required in reader.requires if required.section == section)
        return f"{called[0].upper()}{called[1:]} {'refers to' if cited else 'builds on'} it."
    in_text = {concept.id for concept in concepts} <= {use.concept for use in reader.uses}
    names = listed([concept.name for concept in concepts])
    return f"{verb} {names}, which {called} {'uses' if in_text else 'builds on'}."


def _goal_step(course: CourseMap, section: str, sought: Sequence[str]) -> Step:
    concepts = [course.findings.concepts[concept] for concept in sought]
    names = listed([concept.name for concept in concepts])
    return Step(
        section,
        StepKind.GOAL,
        _minutes(course, section),
        f"Your goal: it explains {names}." if names else "Your goal.",
        tuple(sought),
        passage=concepts[0].passage if concepts else None,
    )


def _in_order(course: CourseMap, steps: list[Step]) -> tuple[Step, ...]:
    late: set[str] = set()
    steps = sorted(steps, key=lambda step: course.rank[step.section])
    for step in steps:
        needed = (need.section for need in course.needs[step.section])
        if step.kind is StepKind.GOAL or not late.isdisjoint(needed):
            late.add(step.section)
    return tuple(sorted(steps, key=lambda step: step.section in late))
