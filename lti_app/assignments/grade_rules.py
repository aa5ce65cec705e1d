"""What counts toward a grade. Plain data in and out.

Only assigned sections and approved checks are looked at, so prerequisite steps and "I know this"
cannot move a grade. Each task that a student owes weighs the same. One that they do not owe,
because it was set too late or the book has lost it, can only add to the grade.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from lti_app.assignments.activities import Assignment
from lti_app.assignments.tasks import NO_END, AssignedSection, Task, owed
from lti_app.tables.activities import Grading

CREDIT_BY_TRY = (1.0, 0.5)


class Try(NamedTuple):
    correct: bool
    at: datetime


@dataclass(frozen=True)
class Work:
    """One student's work in a course."""

    user_id: int
    done: dict[AssignedSection, datetime] = field(default_factory=dict)
    tries: dict[tuple[str, str], list[Try]] = field(default_factory=dict)  # by book and check


class Line(NamedTuple):
    """One assigned section, and what it earned."""

    reading: AssignedSection
    done_at: datetime | None
    counted: bool
    checks: int  # those that the student owes
    check_credit: float
    open_checks: int  # not yet right, and with a try left

    @property
    def needs_work(self) -> bool:
        return self.done_at is None or self.open_checks > 0


@dataclass(frozen=True)
class Tally:
    lines: tuple[Line, ...]
    deadline: datetime | None
    share: float
    finished_at: datetime | None  # when the last section was marked, if all of them counted
    not_owed: int  # tasks that are set now, but came too late for this student
    carried: int  # tasks that earned credit, and are no longer set

    @property
    def done(self) -> int:
        return sum(line.done_at is not None for line in self.lines)

    @property
    def to_do(self) -> list[AssignedSection]:
        return [line.reading for line in self.lines if line.needs_work]

    @property
    def late(self) -> int:
        return self.done - sum(line.counted for line in self.lines)


def _time_up(deadline: datetime | None) -> datetime:
    """What is due at 23:59 is in time for the whole of that minute."""
    return deadline.replace(second=59, microsecond=999_999) if deadline else NO_END


def is_past(deadline: datetime | None, moment: datetime) -> bool:
    return moment > _time_up(deadline)


def _is_open(tries: Sequence[Try]) -> bool:
    return len(tries) < len(CREDIT_BY_TRY) and not any(attempt.correct for attempt in tries)


def _tries(task: Task, work: Work) -> Sequence[Try]:
    """Marking a section Done is like a first try that is right."""
    if task.check:
        return work.tries.get((task.reading.book, task.check), ())
    return [Try(True, work.done[task.reading])] if task.reading in work.done else ()


def _credit(tries: Sequence[Try], time_up: datetime) -> float:
    pairs = zip(CREDIT_BY_TRY, tries, strict=False)
    return next((worth for worth, (correct, at) in pairs if correct and at <= time_up), 0.0)


def tally(assignment: Assignment, work: Work) -> Tally:
    deadline = assignment.deadline(work.user_id)
    time_up = _time_up(deadline)
    tries = {task.key: _tries(task, work) for task in assignment.tasks}
    credit = {key: _credit(tried, time_up) for key, tried in tries.items()}
    started = min((attempt.at for tried in tries.values() for attempt in tried), default=NO_END)
    owing = owed(assignment.tasks, started, time_up)
    owed_keys = {task.key for task in owing}
    checks: dict[AssignedSection, list[Task]] = {}
    for task in owing:
        if task.check and task.is_set:
            checks.setdefault(task.reading, []).append(task)

    def line(reading: AssignedSection) -> Line:
        asked = [task.key for task in checks.get(reading, ())]
        return Line(
            reading,
            work.done.get(reading),
            bool(credit[Task(reading).key]),
            len(asked),
            sum(credit[key] for key in asked),
            sum(_is_open(tries[key]) for key in asked),
        )

    sections = [task for task in assignment.tasks if not task.check]
    marked = [work.done[task.reading] for task in sections if credit[task.key]]
    finished = bool(marked) and all(credit[task.key] for task in owing if not task.check)
    earned = sum(credit.values())
    if assignment.grading is Grading.ALL or not earned:
        share = float(finished)
    else:
        share = earned / sum(1 if key in owed_keys else worth for key, worth in credit.items())
    return Tally(
        tuple(map(line, assignment.readings)),
        deadline,
        share,
        max(marked) if finished else None,
        sum(task.is_set and task.key not in owed_keys for task in assignment.tasks),
        sum(not task.is_set and credit[task.key] > 0 for task in assignment.tasks),
    )
