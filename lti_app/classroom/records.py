"""Each student's record: where they stand in every activity, and how their answers went.

Working one out takes all of their work, so the worker stores those of a large class. A stored
record carries a version that names all it was made from. Any that is missing or outdated is worked
out on the spot, so no page is ever stale. When only some activities have changed, so do only their
standings.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.assignments.activities import Assignment, course_assignments
from lti_app.assignments.grade_rules import State, Tally, is_past, tally
from lti_app.assignments.tasks import ALWAYS, NO_END
from lti_app.assignments.work import load_work
from lti_app.classroom.answers import Answers, load_answers
from lti_app.core.caches import remembered
from lti_app.core.digests import digest_of
from lti_app.course.changes import CheckChange, QuestionChange
from lti_app.course.edits import in_force
from lti_app.course.members import class_of
from lti_app.course.questions import hidden_ids
from lti_app.course.versions import ROOT, version_of
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import Course, Membership
from lti_app.tables.reports import StoredRecord
from lti_app.tables.stamps import stamp_of

BATCH = 100  # students whose work is in memory at once
CODE = ("lti_app/assignments/*.py", "lti_app/classroom/*.py")  # that makes a record


class Standing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The gist of a `Tally`."""

    deadline: datetime | None
    until_deadline: State
    afterwards: State
    share: float
    started: bool
    terms: str  # a digest of the activity, as this student has it

    @classmethod
    def of(cls, earned: Tally, terms: str) -> "Standing":
        states = earned.state_at(ALWAYS), earned.state_at(NO_END)
        return cls(earned.deadline, *states, earned.share, earned.started, terms)

    def state_at(self, moment: datetime) -> State:
        return self.afterwards if is_past(self.deadline, moment) else self.until_deadline


class Record(msgspec.Struct, frozen=True):
    standings: dict[str, Standing]  # by activity
    sections_done: int  # of those that are assigned
    answers: Answers


class Version(NamedTuple):
    work: str  # the student's, and how it is marked
    terms: str  # of all their activities

    def __str__(self) -> str:
        return f"{self.work} {self.terms}"


def assigned_work(db: Session, course: Course) -> list[Assignment]:
    """What the class has been set, by due date. That with none comes last."""
    assignments = course_assignments(db, course).values()
    assigned = (work for work in assignments if work.assigned and work.readings)
    return sorted(assigned, key=lambda assignment: assignment.due_at or NO_END)


def records_of(db: Session, course: Course, students: Collection[int]) -> dict[int, Record]:
    versions = current_versions(db, course)
    records, reusable = stored_records(db, course, students, versions)
    for batch in make_records(
        db, course, [key for key in students if key not in records], reusable
    ):
        records |= batch
    return records


def stored_records(
    db: Session, course: Course, students: Collection[int], versions: Mapping[int, Version]
) -> tuple[dict[int, Record], dict[int, Record]]:
    """Those that are current, and those that only a change to activities has outdated."""
    stored = select(StoredRecord.user_id, StoredRecord.version, StoredRecord.content)
    stored = stored.where(StoredRecord.course_id == course.id, StoredRecord.user_id.in_(students))
    current: dict[int, Record] = {}
    reusable: dict[int, Record] = {}
    for student, held, content in db.execute(stored):
        if (version := versions.get(student)) and held.startswith(f"{version.work} "):
            records = current if held == str(version) else reusable
            records[student] = msgspec.msgpack.decode(content, type=Record)
    return current, reusable


def make_records(
    db: Session, course: Course, students: Sequence[int], reusable: Mapping[int, Record]
) -> Iterator[dict[int, Record]]:
    """A batch at a time, keeping whatever still holds of the `reusable` ones."""
    assignments, terms = assigned_work(db, course), _terms(db, course)
    assigned = {reading for assignment in assignments for reading in assignment.readings}

    def kept(student: int) -> dict[str, Standing]:
        standings = reusable[student].standings if student in reusable else {}
        return {
            key: standing
            for key, standing in standings.items()
            if standing.terms == terms.of(student).get(key)
        }

    for start in range(0, len(students), BATCH):
        batch = students[start : start + BATCH]
        standings = {student: kept(student) for student in batch}
        changed = [
            each for each in assignments if any(each.key not in own for own in standings.values())
        ]
        unknown = [student for student in batch if student not in reusable]
        answers = load_answers(db, course, unknown, hidden_questions(db, course))
        yield {
            student: Record(
                {
                    each.key: standings[student].get(each.key)
                    or Standing.of(tally(each, work), terms.of(student)[each.key])
                    for each in assignments
                },
                len(assigned & work.done.keys()),
                answers.get(student) or reusable[student].answers,
            )
            for student, work in load_work(db, course, batch, only=changed).items()
        }


def hidden_questions(db: Session, course: Course) -> Mapping[str, frozenset[str]]:
    """By book, for each of the course's."""
    books = db.scalars(select(CourseBook.book_id).filter_by(course_id=course.id)).all()
    return {book: hidden_ids(db, course, book) for book in books}


def current_versions(db: Session, course: Course) -> dict[int, Version]:
    """By student. Ask before loading their work, so that a version never claims too much."""
    terms = _terms(db, course)
    usual, own = _digest(terms.usual), {key: _digest(held) for key, held in terms.own.items()}
    members = class_of(course.id).add_columns(Membership.revision)
    return {
        student: Version(f"{terms.marking} {revision}", own.get(student, usual))
        for student, revision in db.execute(members)
    }


class _Terms(NamedTuple):
    """Digests of what a record depends on besides its student's work."""

    marking: str
    usual: Mapping[str, str]  # by activity
    own: Mapping[int, Mapping[str, str]]  # the same, for each student who has an allowance

    def of(self, student: int) -> Mapping[str, str]:
        return self.own.get(student, self.usual)


@remembered(256, key=stamp_of)
def _terms(db: Session, course: Course) -> _Terms:
    """The course's stamp would do, but then each extension or label would outdate everything."""
    assignments, hidden = assigned_work(db, course), hidden_questions(db, course)
    editions = select(Edition.revision).join(CourseBook).filter_by(course_id=course.id)
    marking = (
        version_of(ROOT, CODE),
        sorted(db.scalars(editions)),
        hidden,
        # A corrected key marks answers again.
        {book: dict(in_force(db, course, CheckChange, book)) for book in hidden},
        {book: dict(in_force(db, course, QuestionChange, book)) for book in hidden},
    )
    usual = {
        work.key: _digest(
            (work.readings, work.tasks, work.due_at, work.grading, work.scheme, work.disallowed)
        )
        for work in assignments
    }
    own: dict[int, dict[str, str]] = {}
    for work in assignments:
        for student in {*work.extensions, *work.extra_days, *work.excused}:
            allowed = usual[work.key], work.deadline(student), student in work.excused
            own.setdefault(student, dict(usual))[work.key] = _digest(allowed)
    return _Terms(_digest(marking), usual, own)


def _digest(terms: object) -> str:
    return digest_of(msgspec.to_builtins(terms, order="sorted"))
