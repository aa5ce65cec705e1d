"""What counts toward a grade. Plain data in and out.

Only assigned sections, their questions and notes on them are looked at, so prerequisite steps and
"I know this" cannot move a grade. Within a part of the grade, each task that a student owes weighs
the same. One that they do not owe, because it was set too late or is gone, can only add to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from lti_app.assignments.activities import Assignment
from lti_app.assignments.tasks import NO_END, AssignedSection, Task, owed
from lti_app.tables.activities import Grading

CREDIT_BY_TRY = (1.0, 0.5)  # of an approved check


class Try(NamedTuple):
    correct: bool
    at: datetime


class SharedNote(NamedTuple):
    """A time for which a note was both substantial and shared."""

    id: str
    reading: AssignedSection
    since: datetime
    until: datetime
    digest: str


@dataclass(frozen=True)
class Work:
    """One student's work in a course."""

    user_id: int
    done: dict[AssignedSection, datetime] = field(default_factory=dict)
    tries: dict[tuple[str, str], list[Try]] = field(default_factory=dict)  # by book and check
    # By book and question: the first wrong try, and the first right one.
    practice: dict[tuple[str, str], list[Try]] = field(default_factory=dict)
    notes: list[SharedNote] = field(default_factory=list)


class State(StrEnum):
    NOT_STARTED = "not started"  # and there is still time
    STARTED = "started"
    BEHIND = "behind"  # their deadline has passed, and work is left
    LATE = "late"  # finished, but after their deadline
    DONE = "done"
    EXCUSED = "excused"


class Line(NamedTuple):
    """One assigned section, and what it earned."""

    reading: AssignedSection
    done_at: datetime | None
    worth: float  # of that mark: less than 1 if it was late
    questions: int  # the practice questions or approved checks that the student owes
    question_credit: float
    open_questions: int  # not yet right, and with a try left

    @property
    def needs_work(self) -> bool:
        return self.done_at is None or self.open_questions > 0


class Part(NamedTuple):
    """Reading, practice or discussion."""

    name: str
    weight: float  # its share of the grade
    earned: float  # 0 to 1
    owed: int
    left: int


@dataclass(frozen=True)
class Tally:
    lines: tuple[Line, ...]
    parts: tuple[Part, ...]  # of a weighted grade
    deadline: datetime | None
    late_until: datetime | None  # when late work stops earning anything, if it earns at all
    share: float
    excused: bool
    started: bool
    completed_at: datetime | None  # when the last of what they owe was done, in time or not
    finished_at: datetime | None  # the time of handing in, if all that it needs counted
    was_open: bool  # there was reading to do when their time ran out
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
        return sum(line.done_at is not None and line.worth < 1 for line in self.lines)

    @property
    def questions_left(self) -> int:
        return sum(line.open_questions for line in self.lines)

    @property
    def notes_left(self) -> int:
        return sum(part.left for part in self.parts if part.name == "discussion")

    def state_at(self, moment: datetime) -> State:
        if self.excused:
            return State.EXCUSED
        if self.completed_at:
            return State.LATE if is_past(self.deadline, self.completed_at) else State.DONE
        if is_past(self.deadline, moment):
            return State.BEHIND
        return State.STARTED if self.started else State.NOT_STARTED

    def is_too_late_at(self, moment: datetime) -> bool:
        """Whether work would earn nothing any more."""
        return is_past(self.late_until or self.deadline, moment)

    def is_missing_at(self, moment: datetime) -> bool:
        """Whether their time ran out with nothing earned."""
        return self.was_open and not (self.share or self.excused) and is_past(self.deadline, moment)


def time_up(deadline: datetime | None) -> datetime:
    """What is due at 23:59 is in time for the whole of that minute."""
    return deadline.replace(second=59, microsecond=999_999) if deadline else NO_END


def is_past(deadline: datetime | None, moment: datetime) -> bool:
    return moment > time_up(deadline)


class Timing(NamedTuple):
    """What one student's work is worth, by when it is done."""

    in_time: datetime
    last_chance: datetime
    late_worth: float

    def worth(self, moment: datetime) -> float:
        if moment <= self.in_time:
            return 1.0
        return self.late_worth if moment <= self.last_chance else 0.0


def timing_of(assignment: Assignment, user_id: int) -> Timing:
    deadline, scheme = assignment.deadline(user_id), assignment.scheme
    grace = timedelta(days=scheme.late_days if scheme.late else 0)
    return Timing(time_up(deadline), time_up(deadline and deadline + grace), scheme.late / 100)


class Outcome(NamedTuple):
    credit: float
    closed_at: datetime | None  # when nothing was left to do for it


def _tries(task: Task, work: Work) -> Sequence[Try]:
    """Marking a section Done is like a first try that is right."""
    book = task.reading.book
    if task.check:
        return work.tries.get((book, task.check), ())
    if task.question:
        return [tried for key in task.questions for tried in work.practice.get((book, key), ())]
    return [Try(True, work.done[task.reading])] if task.reading in work.done else ()


def _outcome(task: Task, tries: Sequence[Try], timing: Timing) -> Outcome:
    if not task.check:
        right_at = min((at for correct, at in tries if correct), default=None)
        return Outcome(timing.worth(right_at) if right_at else 0.0, right_at)
    for worth, (correct, at) in zip(CREDIT_BY_TRY, tries, strict=False):
        if correct:
            return Outcome(worth * timing.worth(at), at)
    return Outcome(0.0, tries[-1].at if len(tries) >= len(CREDIT_BY_TRY) else None)


def note_outcomes(assignment: Assignment, work: Work) -> dict[str, Outcome]:
    """By note, the best first. One that was taken away before time ran out is not among them."""
    timing, readings = timing_of(assignment, work.user_id), assignment.ever_assigned
    standing = (
        note
        for note in work.notes
        if note.reading in readings
        and note.id not in assignment.disallowed
        and note.until >= (timing.in_time if note.since <= timing.in_time else timing.last_chance)
    )
    outcomes, digests = {}, set()
    for note in sorted(standing, key=lambda note: note.since):
        if note.id not in outcomes and note.digest not in digests:
            outcomes[note.id] = Outcome(timing.worth(note.since), note.since)
            digests.add(note.digest)
    return outcomes


class Pile(NamedTuple):
    """The outcomes of the tasks of one kind."""

    owed: list[Outcome]
    extra: float = 0.0  # the credit for those that are not owed

    @property
    def earned(self) -> float:
        credit = sum(outcome.credit for outcome in self.owed) + self.extra
        return credit and credit / (len(self.owed) + self.extra)

    @property
    def left(self) -> int:
        return sum(outcome.closed_at is None for outcome in self.owed)


def _weighed(assignment: Assignment, piles: dict[str, Pile]) -> tuple[Part, ...]:
    """A part with nothing to do, as when there are no questions, leaves its weight to the rest."""
    weights = {
        name: weight
        for name, weight in assignment.scheme.weights.items()
        if weight and (piles[name].owed or piles[name].extra)
    } or {"reading": 1}
    total = sum(weights.values())
    return tuple(
        Part(name, weight / total, piles[name].earned, len(piles[name].owed), piles[name].left)
        for name, weight in weights.items()
    )


def _last(outcomes: Iterable[Outcome]) -> datetime | None:
    """When the last of them was closed. None if one is open, or there are none."""
    last = max((outcome.closed_at or NO_END for outcome in outcomes), default=NO_END)
    return None if last == NO_END else last


def tally(assignment: Assignment, work: Work) -> Tally:
    timing, tasks = timing_of(assignment, work.user_id), assignment.tasks
    tries = {task.key: _tries(task, work) for task in tasks}
    outcomes = {task.key: _outcome(task, tries[task.key], timing) for task in tasks}
    wanted = assignment.notes_wanted
    notes = list(note_outcomes(assignment, work).values())[:wanted] if wanted else []
    moments = [attempt.at for tried in tries.values() for attempt in tried]
    started = min(moments + [note.closed_at for note in notes if note.closed_at], default=NO_END)
    owing = {task.key: task for task in owed(tasks, started, timing.in_time)}

    def pile(among: Iterable[Task]) -> Pile:
        keys = [task.key for task in among]
        extra = sum(outcomes[key].credit for key in keys if key not in owing)
        return Pile([outcomes[key] for key in keys if key in owing], extra)

    asked: dict[AssignedSection, list[Task]] = {}
    for task in owing.values():
        if task.is_set and not task.is_section:
            asked.setdefault(task.reading, []).append(task)

    def line(reading: AssignedSection) -> Line:
        mark, questions = outcomes[Task(reading).key], pile(asked.get(reading, ()))
        credit = sum(outcome.credit for outcome in questions.owed)
        return Line(
            reading, mark.closed_at, mark.credit, len(questions.owed), credit, questions.left
        )

    sections = [task for task in tasks if task.is_section]
    reading = pile(sections)
    parts: tuple[Part, ...] = ()
    # What was set in their time may be gone by now, and then it is not left to do.
    doable = pile(task for task in tasks if task.is_set).owed
    if assignment.grading is Grading.WEIGHTED:
        piles = {
            "reading": reading,
            "practice": pile(task for task in tasks if task.question),
            "discussion": Pile(notes + [Outcome(0.0, None)] * (wanted - len(notes))),
        }
        parts = _weighed(assignment, piles)
        share = sum(part.weight * part.earned for part in parts)
        handed_in = [outcome for part in parts for outcome in piles[part.name].owed]
        doable += piles["discussion"].owed
    else:
        handed_in = reading.owed + [
            outcomes[task.key]
            for task in sections
            if task.key not in owing and outcomes[task.key].credit
        ]
        lowest = min((outcome.credit for outcome in handed_in), default=0.0)
        share = lowest if assignment.grading is Grading.ALL else pile(tasks).earned
    deadline = assignment.deadline(work.user_id)
    finished_at = _last(handed_in) if all(outcome.credit for outcome in handed_in) else None
    return Tally(
        lines=tuple(map(line, assignment.readings)),
        parts=parts,
        deadline=deadline,
        late_until=timing.last_chance if timing.last_chance > timing.in_time else None,
        share=round(share, 12) if parts else share,  # weights may add up to just under 1
        excused=work.user_id in assignment.excused,
        started=started != NO_END,
        completed_at=finished_at if parts and finished_at else _last(doable) or _last(handed_in),
        finished_at=finished_at,
        was_open=any(task.was_set_at(timing.in_time) for task in sections),
        not_owed=sum(task.is_set and task.key not in owing for task in tasks),
        carried=sum(not task.is_set and outcomes[task.key].credit > 0 for task in tasks),
    )
