"""Loading all that a grade can depend on: marks, answers and shared notes."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    BindParameter,
    Executable,
    Select,
    bindparam,
    false,
    func,
    literal,
    null,
    select,
    union_all,
)
from sqlalchemy.orm import Session

from lti_app.assignments.activities import Assignment
from lti_app.assignments.grade_rules import SharedNote, Try, Work
from lti_app.assignments.tasks import NO_END, AssignedSection
from lti_app.tables.activities import Contribution, Done
from lti_app.tables.courses import Course
from lti_app.tables.practice import Attempt

MARK, PRACTICE, NOTE = 0, -1, -2  # they stand where a try at a check has its number
NO_NOTE = (null(), null(), null())


def _theirs(table: type[Done | Attempt | Contribution], kind: Any, *columns: Any) -> Select[Any]:
    students: BindParameter[int] = bindparam("students", expanding=True)
    rows = select(kind.label("kind"), table.user_id, table.book_id, *columns)
    return rows.where(table.course_id == bindparam("course"), table.user_id.in_(students))


def _tries() -> tuple[Select[Any], Select[Any]]:
    """Every try at a check, and the first right and wrong ones at each question."""
    tried = (Attempt.check_id, Attempt.answered_at, Attempt.correct)
    first = (Attempt.question_id, func.min(Attempt.answered_at), Attempt.correct)
    practice = _theirs(Attempt, literal(PRACTICE), *first, *NO_NOTE).where(~Attempt.self_marked)
    return (
        _theirs(Attempt, Attempt.number, *tried, *NO_NOTE).where(Attempt.check_id != ""),
        practice.group_by(Attempt.user_id, Attempt.book_id, Attempt.question_id, Attempt.correct),
    )


@cache  # every section's page asks this, so it is one query, built once
def _work_query(*, narrowed: bool) -> Executable:
    note = (Contribution.until, Contribution.note_id, Contribution.digest)
    posted = (Contribution.section_id, Contribution.since, false())
    checks, practice = _tries()
    if narrowed:
        practice = practice.where(Attempt.question_id.in_(bindparam("questions", expanding=True)))
    return union_all(
        _theirs(Contribution, literal(NOTE), *posted, *note),  # first, as it has every type
        checks,
        practice,
        _theirs(Done, literal(MARK), Done.section_id, Done.done_at, false(), *NO_NOTE),
    ).order_by("kind")


def load_work(
    db: Session,
    course: Course,
    user_ids: Sequence[int],
    *,
    only: Iterable[Assignment] | None = None,
) -> dict[int, Work]:
    """A class answers very many questions, so name the assignments if `only` a few are wanted."""
    tasks = (task for assignment in only or () for task in assignment.tasks)
    questions = list({key for task in tasks for key in task.questions})
    values = {"course": course.id, "students": user_ids, "questions": questions}
    return _load(db, _work_query(narrowed=only is not None), values)


def load_tries(
    db: Session, course: Course, user_ids: Sequence[int], questions: Collection[str]
) -> dict[int, Work]:
    """Of their work, only what they tried at these questions."""
    asked = Attempt.question_id.in_(questions)
    query = union_all(*(tries.where(asked) for tries in _tries())).order_by("kind")
    return _load(db, query, {"course": course.id, "students": user_ids})


def _load(db: Session, query: Executable, values: dict[str, Any]) -> dict[int, Work]:
    works = {user_id: Work(user_id) for user_id in values["students"]}
    rows = db.connection().execute(query, values).all()
    for kind, user_id, book, key, moment, correct, until, note_id, digest in rows:
        work = works[user_id]
        if kind == MARK:
            work.done[AssignedSection(book, key)] = moment
        elif kind == NOTE:
            reading = AssignedSection(book, key)
            work.notes.append(SharedNote(note_id, reading, moment, until or NO_END, digest))
        else:
            tries = work.practice if kind == PRACTICE else work.tries
            tries.setdefault((book, key), []).append(Try(correct, moment))
    return works
