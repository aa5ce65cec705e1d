"""How some students answered questions, and what they reported."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lti_app.tables.practice import Attempt, QuestionReport


@dataclass
class Figures:
    """Of first tries, since later ones follow a hint."""

    tried: int = 0
    right: int = 0
    passed: int = 0  # "I don't know"
    wrong: Counter[tuple[str, ...]] = field(default_factory=Counter)

    @property
    def popular_miss(self) -> tuple[tuple[str, ...], int] | None:
        """The commonest wrong response, and how many gave it."""
        return next(iter(self.wrong.most_common(1)), None)


def first_tries(
    db: Session, course_id: int, book: str, students: Select[int], ids: Collection[str]
) -> dict[str, Figures]:
    rows = select(Attempt.question_id, Attempt.correct, Attempt.response)
    rows = rows.filter_by(course_id=course_id, book_id=book, number=1).order_by(Attempt.answered_at)
    figures: dict[str, Figures] = defaultdict(Figures)
    for key, correct, response in db.execute(
        rows.where(Attempt.question_id.in_(ids), Attempt.user_id.in_(students))
    ):
        found = figures[key]
        found.tried += 1
        found.right += correct
        found.passed += not response
        if response and not correct:
            found.wrong[tuple(part.strip() for part in response)] += 1
    return dict(figures)


def shares_right(
    db: Session, course_id: int, book: str, students: Select[int]
) -> dict[str, tuple[int, int]]:
    """For every question that was tried: how many first tries were right, and of how many."""
    rows = db.execute(
        select(Attempt.question_id, func.count().filter(Attempt.correct), func.count())
        .filter_by(course_id=course_id, book_id=book, number=1)
        .where(Attempt.user_id.in_(students))
        .group_by(Attempt.question_id)
    )
    return {key: (right, tried) for key, right, tried in rows}


def reports_by_question(
    db: Session, course_id: int, book: str, students: Select[int]
) -> dict[str, list[QuestionReport]]:
    """The latest first."""
    made = select(QuestionReport).filter_by(course_id=course_id, book_id=book)
    made = made.where(QuestionReport.user_id.in_(students))
    reports = defaultdict(list)
    for report in db.scalars(made.order_by(QuestionReport.reported_at.desc())):
        reports[report.question_id].append(report)
    return dict(reports)
