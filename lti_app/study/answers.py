"""Readers' tries at quick checks."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.core.errors import Refusal
from lti_app.course.checks import Question, check_question_id
from lti_app.course.members import class_of
from lti_app.study.learners import reader_key
from lti_app.tables.courses import Course, Launch
from lti_app.tables.practice import Attempt

GRADED_TRIES = 2
# Most sections' pages ask this, and building a query takes longer than running it.
ATTEMPTS = (
    select(Attempt.response, Attempt.correct)
    .filter_by(course_id=bindparam("course_id"), user_id=bindparam("user_id"))
    .filter_by(book_id=bindparam("book_id"), concept_id=bindparam("concept_id"))
    .filter_by(check_id=bindparam("check_id"))
    .order_by(Attempt.number)
)


class Given(NamedTuple):
    chosen: str
    correct: bool


@dataclass(frozen=True)
class Attempts:
    """One reader's tries at one question."""

    question: Question
    answers: tuple[Given, ...]

    @property
    def passed(self) -> bool:
        return any(answer.correct for answer in self.answers)

    @property
    def finished(self) -> bool:
        """Only now may the right answer be shown."""
        return self.passed or len(self.answers) >= (GRADED_TRIES if self.question.graded else 1)


def attempts_at(db: Session, launch: Launch, question: Question) -> Attempts:
    rows = db.connection().execute(ATTEMPTS, _answer_key(launch, question))
    return Attempts(question, tuple(Given("".join(given), right) for given, right in rows))


def record_answer(
    db: Session, launch: Launch, question: Question, attempt: int, chosen: str
) -> None:
    """`attempt` comes from the form, so a form that is sent twice counts once."""
    if chosen and chosen not in question.check.options:
        raise Refusal("This check has changed since you opened it. Reload the page and try again.")
    so_far = attempts_at(db, launch, question)
    if so_far.finished or attempt != len(so_far.answers) + 1:
        return
    key = reader_key(launch) | {"question_id": check_question_id(question.check.concept)}
    earlier = db.scalars(select(Attempt.number).filter_by(book_id=question.book_id, **key)).all()
    row = key | {"number": len(earlier) + 1, "section_id": question.concept.home}
    row |= {"response": [chosen] if chosen else [], "correct": chosen == question.check.answer}
    insert = insert_into(db, Attempt).values(_answer_key(launch, question) | row)
    db.execute(insert.on_conflict_do_nothing())


def first_tries(db: Session, course: Course, book_id: str) -> dict[str, tuple[int, int]]:
    """By concept: how many of the class's first tries were right, and how many there were."""
    rows = db.execute(
        select(Attempt.concept_id, func.count().filter(Attempt.correct), func.count())
        .filter_by(course_id=course.id, book_id=book_id, number=1)
        .where(Attempt.user_id.in_(class_of(course.id)))
        .group_by(Attempt.concept_id)
    )
    return {concept: (right, tries) for concept, right, tries in rows}


def _answer_key(launch: Launch, question: Question) -> dict[str, object]:
    concept_id = question.check.concept
    return reader_key(launch) | {
        "book_id": question.book_id,
        "concept_id": concept_id,
        "check_id": concept_id if question.graded else "",
    }
