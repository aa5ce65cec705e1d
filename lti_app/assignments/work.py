"""Loading all that a grade can depend on: marks, and tries at checks."""

from collections.abc import Sequence

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Executable,
    bindparam,
    false,
    literal,
    select,
    union_all,
)
from sqlalchemy.orm import Session

from lti_app.assignments.grade_rules import Try, Work
from lti_app.assignments.tasks import AssignedSection
from lti_app.tables.activities import Done
from lti_app.tables.courses import Course
from lti_app.tables.practice import Attempt

MARK = 0  # it stands where a try has its number


def _theirs(table: type[Done | Attempt]) -> ColumnElement[bool]:
    students: BindParameter[int] = bindparam("students", expanding=True)
    return (table.course_id == bindparam("course")) & table.user_id.in_(students)


# Every section's page asks this, so it is one query, built once.
WORK: Executable = union_all(
    select(
        Attempt.number,
        Attempt.user_id,
        Attempt.book_id,
        Attempt.check_id,
        Attempt.answered_at,
        Attempt.correct,
    ).where(_theirs(Attempt), Attempt.check_id != ""),
    select(literal(MARK), Done.user_id, Done.book_id, Done.section_id, Done.done_at, false()).where(
        _theirs(Done)
    ),
).order_by("number")


def load_work(db: Session, course: Course, user_ids: Sequence[int]) -> dict[int, Work]:
    work = {user_id: Work(user_id) for user_id in user_ids}
    rows = db.connection().execute(WORK, {"course": course.id, "students": user_ids}).all()
    for attempt, user_id, book, key, moment, correct in rows:
        if attempt == MARK:
            work[user_id].done[AssignedSection(book, key)] = moment
        else:
            work[user_id].tries.setdefault((book, key), []).append(Try(correct, moment))
    return work
