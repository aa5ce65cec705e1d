"""The chosen readings as steps, each with its heading and its reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from analysis.course.reminders import explanation_of
from analysis.findings import Concept, Passage, Reminder, Why
from analysis.learning.plans.course_map import CourseMap
from analysis.learning.plans.wants import Goal, Want, section_minutes
from analysis.text.english.phrasing import listed, why_reminded
from analysis.text.pace import WIDEST_GAP

NAMED = 3  # concepts, in a reason

_NUMBERING = re.compile(r"^[\d.]+\s+")


class StepKind(StrEnum):
    PASSAGE = "passage"
    WRITTEN = "written"  # by staff, for the step's `section`
    SECTION = "section"
    GOAL = "goal"
    EXTRA = "extra"  # a section that may help, but is not on the path


@dataclass(frozen=True, slots=True)
class Step:
    section: str
    kind: StepKind
    minutes: float
    reason: str
    concepts: tuple[str, ...] = ()  # what it is read for, the most needed first
    serves: tuple[str, ...] = ()  # the goals and steps that need it, the neediest first
    passage: Passage | None = None  # what to read; in a whole section, where to open it
    heading: str = ""
    reminders: tuple[Reminder, ...] = ()  # all that it stands for, the strongest first

    @property
    def written(self) -> str:
        return self.reminders[0].written if self.kind is StepKind.WRITTEN else ""


def passage_steps(course: CourseMap, wants: Iterable[Want], sole_goal: str | None) -> list[Step]:
    """Passages that overlap or adjoin make one step, so that nothing is read twice."""
    steps: list[Step] = []
    for run in _runs(wants):
        steps.append(_passage_step(course, run, sole_goal, taken={step.heading for step in steps}))
    return steps


def section_step(
    course: CourseMap, wants: Sequence[Want], sole_goal: str | None, kind: StepKind
) -> Step:
    findings, section = course.findings, wants[0].risk.remedy.section
    serves, reminders = _readers(wants), _reminders(wants)
    # The reason speaks of one reader only, so that it can be checked against that reader's text.
    used = _concepts([want for want in wants if want.risk.reader == serves[0]])
    passages = [findings.concepts[concept].passage for concept in used]
    passages += [reminder.passage for reminder in reminders]
    return Step(
        section,
        kind,
        section_minutes(course, section),
        _section_reason(course, section, used, serves[0], sole_goal),
        _concepts(wants),
        serves,
        next((passage for passage in passages if passage.section == section), None),
        findings.sections[section].title,
        reminders,
    )


def goal_steps(course: CourseMap, goal: Goal, *, whole: bool) -> list[Step]:
    """A concept is its own passage, unless its section is to be read `whole` or it has none."""
    concepts = [course.findings.concepts[concept] for concept in goal.concepts]
    explanations = [] if whole else [*map(explanation_of, concepts)]
    if not explanations or None in explanations:
        minutes = section_minutes(course, goal.section)
        title = course.findings.sections[goal.section].title
        opening = concepts[0].passage if concepts else None
        reason = _goal_reason(concepts)
        return [
            Step(goal.section, StepKind.GOAL, minutes, reason, goal.concepts, (), opening, title)
        ]
    sharing = defaultdict(list)
    for concept, reminder in zip(concepts, explanations, strict=True):
        assert reminder is not None
        sharing[reminder.passage, reminder.minutes].append(concept)
    return [
        Step(
            goal.section,
            StepKind.GOAL,
            minutes,
            _goal_reason(some),
            tuple(concept.id for concept in some),
            passage=passage,
            heading=_as_heading(some[0].name),
            reminders=tuple(filter(None, map(explanation_of, some))),
        )
        for (passage, minutes), some in sharing.items()
    ]


def _goal_reason(concepts: Sequence[Concept]) -> str:
    names = listed([concept.name for concept in concepts])
    return f"Your goal: it explains {names}." if names else "Your goal."


def _runs(wants: Iterable[Want]) -> Iterator[list[Want]]:
    by_source: dict[tuple[str, str], list[tuple[Passage, Want]]] = defaultdict(list)
    for want in wants:
        if passage := want.risk.remedy.passage:
            by_source[passage.section, want.risk.remedy.written].append((passage, want))
    for placed in by_source.values():
        run: list[Want] = []
        end = 0
        for passage, want in sorted(placed, key=lambda pair: pair[0].start):
            if run and passage.start > end + WIDEST_GAP:
                yield run
                run = []
            run.append(want)
            end = max(end, passage.end)
        yield run


def _passage_step(
    course: CourseMap, wants: Sequence[Want], sole_goal: str | None, taken: set[str]
) -> Step:
    findings, reminders = course.findings, _reminders(wants)
    lead, section = reminders[0], reminders[0].passage.section
    reader = next(want.risk.reader for want in wants if want.need is lead)
    start = min(reminder.passage.start for reminder in reminders)
    minutes, end = 0.0, start
    for reminder in sorted(reminders, key=lambda reminder: reminder.passage.start):
        passage = reminder.passage
        fresh = max(0, passage.end - max(end, passage.start))
        minutes += reminder.minutes * fresh / max(1, passage.end - passage.start)
        end = max(end, passage.end)
    alike = [w for w in wants if w.risk.reader == reader]
    names = _names(course, dict.fromkeys((*lead.concepts, *_concepts(alike))))
    title = _NUMBERING.sub("", findings.sections[section].title)
    opening = min(reminders, key=lambda reminder: reminder.passage.start)
    headings = filter(None, (opening.heading, lead.heading, *map(_as_heading, names)))
    return Step(
        section,
        StepKind.WRITTEN if lead.written else StepKind.PASSAGE,
        lead.minutes if lead.written else round(minutes, 1),
        why_reminded(lead, names, _called(course, reader, sole_goal)),
        _concepts(wants),
        _readers(wants),
        None if lead.written else Passage(section, start, end),
        next((each for each in headings if each not in taken or lead.why is Why.STAFF), title),
        reminders,
    )


def _section_reason(
    course: CourseMap, section: str, concepts: Sequence[str], reader: str, sole_goal: str | None
) -> str:
    needing, called = course.findings.sections[reader], _called(course, reader, sole_goal)
    required = next((each for each in needing.requires if each.section == section), None)
    if concepts:
        in_text = set(concepts) <= {use.concept for use in needing.uses}
        names = listed(_names(course, concepts))
        return f"Explains {names}, which {called} {'uses' if in_text else 'builds on'}."
    for reminder in course.reminders[reader]:
        if reminder.passage.section == section:
            return why_reminded(reminder, _names(course, reminder.concepts), called)
    if required and required.cited:
        return f"The authors refer to it in {called}."
    if required and required.weight == 1:
        return f"Your instructor set it as preparation for {called}."
    if taught := _names(course, course.teaches[section]):
        return f"Explains {listed(taught)}, as background to {called}."
    return f"Treats the same topic as {called}, and comes first."


def _called(course: CourseMap, reader: str, sole_goal: str | None) -> str:
    return "your reading" if reader == sole_goal else f"“{course.findings.sections[reader].title}”"


def _names(course: CourseMap, concepts: Iterable[str]) -> list[str]:
    """Without echoes, such as "law of gravitation" after "Newton's law of gravitation"."""
    kept: dict[str, str] = {}
    for concept in concepts:
        name = course.findings.concepts[concept].name
        if not any(f" {name.lower()} " in other for other in kept):
            kept[f" {name.lower()} "] = name
    return list(kept.values())[:NAMED]


def _as_heading(name: str) -> str:
    """Not "PH" nor "Sp³": only a plain word takes a capital."""
    first = name.split()[0].replace("-", "")
    return name[0].upper() + name[1:] if first.isalpha() and first.islower() else name


def _reminders(wants: Iterable[Want]) -> tuple[Reminder, ...]:
    reminders = (want.need for want in wants if isinstance(want.need, Reminder))
    return tuple(sorted(reminders, key=lambda reminder: -reminder.weight))


def _readers(wants: Iterable[Want]) -> tuple[str, ...]:
    return _heaviest_first((want.risk.reader, want.need.weight) for want in wants)


def _concepts(wants: Iterable[Want]) -> tuple[str, ...]:
    return _heaviest_first((key, want.need.weight) for want in wants for key in want.concepts)


def _heaviest_first(pairs: Iterable[tuple[str, float]]) -> tuple[str, ...]:
    totals: dict[str, float] = defaultdict(float)
    for key, weight in pairs:
        totals[key] += weight
    return tuple(key for key, _ in Counter(totals).most_common())
