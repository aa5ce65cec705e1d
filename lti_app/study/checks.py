"""Quick checks as a course has them: made from the book, then ruled on by staff."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from analysis.findings import Concept
from analysis.learning.checks import Check, CheckMaker, index_definitions
from lti_app.courses import class_of
from lti_app.database import insert_into
from lti_app.edits import Change, edited
from lti_app.errors import Refusal
from lti_app.guides import Guide, once_per_guide
from lti_app.quoting import true_names
from lti_app.study.digests import digest_of
from lti_app.study.evidence import reader_key
from lti_app.tables.courses import Course, Launch
from lti_app.tables.study import Answer

GRADED_TRIES = 2
# Most sections' pages ask this, and building a query takes longer than running it.
ATTEMPTS = (
    select(Answer.chosen, Answer.correct)
    .filter_by(course_id=bindparam("course_id"), user_id=bindparam("user_id"))
    .filter_by(book_id=bindparam("book_id"), concept_id=bindparam("concept_id"))
    .filter_by(check_id=bindparam("check_id"))
    .order_by(Answer.attempt)
)


class Status(StrEnum):
    PRACTICE = "practice"
    APPROVED = "approved"  # for grading
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Question:
    book_id: str
    check: Check
    status: Status
    concept: Concept
    names: Mapping[str, str] = field(default_factory=dict)

    def label(self, option: str) -> str:
        """A ruling from 0.1.0 holds flattened names, and answers are marked against those."""
        return self.names.get(option, option)

    @property
    def token(self) -> str:
        return check_token(self.check.concept)

    @property
    def graded(self) -> bool:
        return self.status is Status.APPROVED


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


def check_token(concept_id: str) -> str:
    """Names a check in a student's addresses, where its concept's id would be the answer."""
    return digest_of(concept_id)


def concept_behind(guide: Guide, token: str) -> str:
    """The id of the concept that a token stands for, or "" if the book has none."""
    return next((key for key in guide.findings.concepts if check_token(key) == token), "")


@once_per_guide
def _maker(guide: Guide) -> CheckMaker:
    return index_definitions(guide.findings)


@once_per_guide
def _made(guide: Guide, concept_id: str) -> Check | None:
    return _maker(guide).check(concept_id)


@once_per_guide
def _names(guide: Guide) -> dict[str, str]:
    return true_names(guide.findings)


def question_on(db: Session, course: Course, guide: Guide, concept_id: str) -> Question | None:
    concept = guide.findings.concepts.get(concept_id)
    if concept is None:
        return None
    ruling = edited(db, course, "check", guide.book_id).get(concept_id)
    if ruling:
        check = Check(concept_id, ruling["stem"], ruling["answer"], tuple(ruling["wrong"]))
        return Question(guide.book_id, check, Status(ruling["status"]), concept, _names(guide))
    made = _made(guide, concept_id)
    return Question(guide.book_id, made, Status.PRACTICE, concept) if made else None


def ruling_on(question: Question) -> Change:
    """Keeps the words too, so that a later analysis cannot alter what staff have read."""
    check = question.check
    words = {"stem": check.stem, "answer": check.answer, "wrong": list(check.wrong)}
    return Change("check", words | {"status": question.status}, check.concept, question.book_id)


def reworded(question: Question, stem: str, answer: str, wrong: Iterable[str]) -> Question:
    stem, answer = " ".join(stem.split()), " ".join(answer.split())
    others = tuple(filter(None, (" ".join(option.split()) for option in wrong)))
    if not (stem and answer and others):
        raise Refusal("A check needs a question, its answer and a wrong answer. Fill in all three.")
    if len({option.casefold() for option in (answer, *others)}) <= len(others):
        raise Refusal("Two of the answers are the same. Change or clear one of them.")
    return replace(question, check=Check(question.check.concept, stem, answer, others))


def approved_checks(db: Session, course: Course, guide: Guide) -> dict[str, list[str]]:
    """The ids of the checks that count for a grade, by the section that teaches each."""
    approved: dict[str, list[str]] = {}
    for concept_id, ruling in edited(db, course, "check", guide.book_id).items():
        concept = guide.findings.concepts.get(concept_id)
        if concept and ruling["status"] == Status.APPROVED:
            approved.setdefault(concept.home, []).append(concept_id)
    return approved


def attempts_at(db: Session, launch: Launch, question: Question) -> Attempts:
    rows = db.connection().execute(ATTEMPTS, _answer_key(launch, question))
    return Attempts(question, tuple(map(Given._make, rows)))


def record_answer(
    db: Session, launch: Launch, question: Question, attempt: int, chosen: str
) -> None:
    """`attempt` comes from the form, so a form that is sent twice counts once."""
    if chosen and chosen not in question.check.options:
        raise Refusal("This check has changed since you opened it. Reload the page and try again.")
    so_far = attempts_at(db, launch, question)
    if so_far.finished or attempt != len(so_far.answers) + 1:
        return
    row = {"attempt": attempt, "chosen": chosen, "correct": chosen == question.check.answer}
    insert = insert_into(db, Answer).values(_answer_key(launch, question) | row)
    db.execute(insert.on_conflict_do_nothing())


def first_tries(db: Session, course: Course, book_id: str) -> dict[str, tuple[int, int]]:
    """By concept: how many of the class's first tries were right, and how many there were."""
    rows = db.execute(
        select(Answer.concept_id, func.count().filter(Answer.correct), func.count())
        .filter_by(course_id=course.id, book_id=book_id, attempt=1)
        .where(Answer.user_id.in_(class_of(course.id)))
        .group_by(Answer.concept_id)
    )
    return {concept: (right, tries) for concept, right, tries in rows}


def _answer_key(launch: Launch, question: Question) -> dict[str, object]:
    concept_id = question.check.concept
    return reader_key(launch) | {
        "book_id": question.book_id,
        "concept_id": concept_id,
        "check_id": concept_id if question.graded else "",
    }
