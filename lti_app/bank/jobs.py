"""Withdrawing the made questions that a class's work shows to be unfair."""

from datetime import timedelta

from sqlalchemy import exists, or_, select, update
from sqlalchemy.orm import Session

from analysis.question import QuestionSource
from lti_app.assignments.jobs.regrades import regrade_course
from lti_app.bank.fairness import unfair_questions
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.course.changes import QuestionAskingChange, QuestionChange, QuestionHidingChange
from lti_app.course.edits import in_force
from lti_app.course.guides import course_guides
from lti_app.course.members import class_of
from lti_app.course.questions import find_question
from lti_app.tables import now
from lti_app.tables.courses import Course, Launch
from lti_app.tables.practice import Attempt, QuestionReport, StoredQuestion, WithdrawnQuestion

INTERVAL = timedelta(minutes=15)


def sweep(site: Site) -> None:
    """Look at each course that someone is signed in to."""
    is_open = exists().where(Launch.course_id == Course.id, Launch.expires_at > now())
    judged = Course.questions_judged_at
    is_owed = or_(judged.is_(None), judged < now() - INTERVAL)
    with site.session() as db:
        owed = db.scalars(select(Course.id).where(is_open, is_owed)).all()
    for course_id in owed:
        withdraw_unfair(site, course_id)


def withdraw_unfair(site: Site, course_id: int) -> None:
    with site.session() as db:
        if (course := db.get(Course, course_id)) is None:
            return
        books = db.scalars(select(Attempt.book_id).filter_by(course_id=course_id).distinct())
        unfair = [
            (book, key, reason)
            for book in books.all()
            for key, reason in _judge(db, course_id, book).items()
            if _is_ours_to_withdraw(db, course, book, key)
        ]
        db.execute(update(Course).filter_by(id=course_id).values(questions_judged_at=now()))
        for book, key, reason in unfair:
            row = {"course_id": course_id, "book_id": book, "question_id": key}
            db.merge(WithdrawnQuestion(**row, reason=reason))
        db.commit()
    if unfair:
        enqueue(site, regrade_course, course_id)


def _judge(db: Session, course_id: int, book: str) -> dict[str, str]:
    students, here = class_of(course_id), {"course_id": course_id, "book_id": book}
    tries = select(Attempt.user_id, Attempt.question_id, Attempt.correct)
    tries = tries.filter_by(**here, number=1, self_marked=False).where(
        Attempt.user_id.in_(students)
    )
    reports = select(QuestionReport.user_id, QuestionReport.question_id).filter_by(**here)
    return unfair_questions(
        {(student, key): correct for student, key, correct in db.execute(tries)},
        [(student, key) for student, key in db.execute(reports)],
    )


def _is_ours_to_withdraw(db: Session, course: Course, book: str, key: str) -> bool:
    """Not one that people wrote, nor one on which staff have had their say, as on a check."""
    ruled = {
        *in_force(db, course, QuestionChange, book),
        *in_force(db, course, QuestionAskingChange, book),
        *in_force(db, course, QuestionHidingChange, book),
    }
    guide = course_guides(db, course).get(book)
    if guide is None or key in ruled:
        return False
    posed = db.get(StoredQuestion, (guide.edition_id, key)) and find_question(
        db, course, guide, key
    )
    return bool(posed and posed.question.source is QuestionSource.MADE and not posed.is_hidden)
