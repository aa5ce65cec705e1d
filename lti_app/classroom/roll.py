"""The students as they stand at this moment, and the ways of picking some out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.grade_rules import State
from lti_app.classroom.records import Record
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.courses import Course, User

UNFINISHED = (State.NOT_STARTED, State.STARTED)  # with time left


@dataclass(frozen=True)
class Student:
    user: User
    groups: tuple[str, ...]
    record: Record
    states: Mapping[str, State]  # by activity

    @property
    def behind_on(self) -> int:
        return sum(state is State.BEHIND for state in self.states.values())

    @property
    def not_started(self) -> bool:
        """They owe something, and have done nothing that any activity asks."""
        owes = any(state is not State.EXCUSED for state in self.states.values())
        return owes and not any(standing.started for standing in self.record.standings.values())


class Show(StrEnum):
    BEHIND = "behind"
    UNFINISHED = "unfinished"
    NOT_STARTED = "not-started"
    STRUGGLING = "struggling"


def roll_of(
    db: Session,
    course: Course,
    users: Iterable[User],
    groups: Mapping[int, tuple[str, ...]],
    records: Mapping[int, Record],
) -> list[Student]:
    moment = now()
    excused: dict[int, dict[str, State]] = defaultdict(dict)
    in_lms = select(Grade.user_id, Grade.activity_key).filter_by(delivery=Delivery.EXCUSED)
    for student, activity in db.execute(in_lms.filter_by(course_id=course.id)):
        excused[student][activity] = State.EXCUSED

    def states(student: int) -> dict[str, State]:
        standings = records[student].standings.items()
        return {key: excused[student].get(key) or own.state_at(moment) for key, own in standings}

    return [
        Student(user, groups.get(user.id, ()), records[user.id], states(user.id)) for user in users
    ]


def count_states(students: Iterable[Student], activity: str) -> Counter[State]:
    return Counter(student.states[activity] for student in students)


def picked_out(
    students: Sequence[Student], show: Show, struggling: Collection[int] = (), activity: str = ""
) -> list[Student]:
    """Behind or unfinished on that `activity`, or else on any."""

    def fits(student: Student) -> bool:
        if show is Show.STRUGGLING:
            return student.user.id in struggling
        if show is Show.NOT_STARTED:
            return student.not_started
        states = [student.states[activity]] if activity else student.states.values()
        wanted = (State.BEHIND,) if show is Show.BEHIND else UNFINISHED
        return any(state in wanted for state in states)

    return list(filter(fits, students))
