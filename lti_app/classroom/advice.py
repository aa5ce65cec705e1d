"""The three things most worth doing before the next class: those that help the most students."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from lti_app.assignments.activities import Assignment
from lti_app.assignments.grade_rules import State
from lti_app.classroom.report import Surprise, Weakness
from lti_app.classroom.roll import UNFINISHED, Show, Student
from lti_app.core.templating import count_of
from lti_app.notes.flags import FlaggedPassage
from lti_app.tables import now

MOST_ADVICE = 3
# Few students trouble to flag a passage, so each flag speaks for several.
FLAG_WEIGHT = 3
# Someone who is failing needs more than a reminder does.
STRUGGLE_WEIGHT = 2
SOON = timedelta(days=2)


@dataclass(frozen=True)
class Overview:
    students: Sequence[Student]
    assignments: Sequence[Assignment]  # by due date
    states: Mapping[str, Counter[State]]  # by activity
    struggling: Sequence[Student]
    weaknesses: Sequence[Weakness]
    surprises: Sequence[Surprise]
    flagged: Sequence[FlaggedPassage]


@dataclass(frozen=True)
class Advice:
    action: str
    reason: str
    reach: float  # about how many students it would help
    anchor: str = ""  # of the part of the page that has the evidence
    write_to: Show | None = None  # or else whom to write to,
    activity: str | None = None  # and about what


def advise(overview: Overview) -> list[Advice]:
    return sorted(_candidates(overview), key=lambda advice: -advice.reach)[:MOST_ADVICE]


def _reminders(overview: Overview) -> Iterator[Advice]:
    """The most pressing first. An activity that no student has opened may be hidden from them."""

    def remind(count: int, reason: str, whom: Show, activity: str | None = None) -> Advice:
        return Advice(f"Remind {count_of(count, 'student')}", reason, count, "", whom, activity)

    released = [assignment for assignment in overview.assignments if assignment.released]
    for work in reversed(released):
        if behind := overview.states[work.key][State.BEHIND]:
            yield remind(behind, f"They are behind on “{work.title}”.", Show.BEHIND, work.key)
    for work in released:
        unfinished = sum(overview.states[work.key][state] for state in UNFINISHED)
        if unfinished and work.due_at and now() < work.due_at < now() + SOON:
            reason = f"They have not finished “{work.title}”, which is due within two days."
            yield remind(unfinished, reason, Show.UNFINISHED, work.key)
    idle = sum(student.not_started for student in overview.students)
    if idle and any(work.due_at is None for work in released):
        yield remind(idle, "They have not started any activity.", Show.NOT_STARTED)


def _candidates(overview: Overview) -> Iterator[Advice]:
    """The strongest case of each kind."""
    taught_again = ""
    for weak in overview.weaknesses[:1]:
        taught_again = weak.home
        reason = f"{weak.troubled} of {weak.heard} students missed it at first or are not sure."
        yield Advice(f"Go over “{weak.name}”", reason, weak.troubled, "concepts")
    if reminder := next(_reminders(overview), None):
        yield reminder
    if count := len(overview.struggling):
        reason = "They miss at least half of their first tries, well beyond the rest of the class."
        action = f"Talk to {count_of(count, 'student')}"
        yield Advice(action, reason, STRUGGLE_WEIGHT * count, "struggling")
    for passage in overview.flagged[:1]:
        flaggers = len(passage.students)
        verb = "Check" if len(passage.saw_error) > len(passage.confused) else "Explain"
        reason = f"{count_of(flaggers, 'student')} flagged “{passage.mention}”"
        yield Advice(f"{verb} a passage", reason, FLAG_WEIGHT * flaggers, "flags")
    for surprise in [s for s in overview.surprises if s.section != taught_again][:1]:
        right, expected = surprise.right, surprise.expected
        reason = f"{right:.0%} of first tries are right, not the likely {expected:.0%}."
        reach = (expected - right) * len(overview.students)
        yield Advice(f"Revisit “{surprise.title}”", reason, reach, "surprises")
