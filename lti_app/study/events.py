"""What readers have said, read and answered, oldest first.

The queries are built once, since building one takes longer than running it.
"""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cache
from itertools import filterfalse
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Select,
    Subquery,
    bindparam,
    case,
    func,
    literal,
    select,
)
from sqlalchemy.orm import Session

from analysis.learning.knowledge import Sign
from analysis.learning.memory import Trace
from lti_app.course.members import class_of
from lti_app.course.questions import hidden_ids
from lti_app.tables.activities import Done
from lti_app.tables.courses import Course
from lti_app.tables.practice import Attempt
from lti_app.tables.study import Claim, ConceptClaim, PassageClaim, SectionClaim

PANEL = 150  # students; more would slow a reader's page and hardly move a difficulty
SIGNS = {Claim.READ: Sign.READ, Claim.KNOWN: Sign.SAID_KNOWN, Claim.UNSURE: Sign.SAID_UNSURE}

Query = Select[*tuple[Any, ...]]


class Event(NamedTuple):
    user_id: int
    book_id: str
    subject: str  # a section's id or a concept's, in that book
    is_section: bool
    sign: int
    section_id: str  # the one that it read or tested, or ""
    question_id: str  # of an answer, or ""
    guess: float
    time: datetime

    @property
    def trace(self) -> Trace:
        return self.time, self.sign, self.guess


def _rows(readers: Any, table: Any, subject: Any, sign: ColumnElement[int], time: Any) -> Query:
    is_section = literal(table in (SectionClaim, Done))
    section = getattr(table, "section_id", literal(""))
    question = getattr(table, "question_id", literal("")).label("question")
    guess = getattr(table, "guess", literal(0.0)).label("guess")
    columns = table.user_id, table.book_id, subject.label("subject"), is_section, sign.label("sign")
    query = select(*columns, section.label("section"), question, guess, time.label("time"))
    return query.where(table.course_id == bindparam("course"), table.user_id.in_(readers))


def _answers(readers: Any) -> Query:
    outcome = case((Attempt.correct, int(Sign.RIGHT)), else_=int(Sign.WRONG))
    return _rows(readers, Attempt, Attempt.concept_id, outcome, Attempt.answered_at)


def _claims(readers: Any, table: Any, subject: Any) -> Query:
    sign = case(*((table.claim == claim, int(sign)) for claim, sign in SIGNS.items()))
    return _rows(readers, table, subject, sign, table.said_at)


def _everything(readers: Any, *more: Query, retries: bool = True) -> Subquery:
    others = (
        _claims(readers, ConceptClaim, ConceptClaim.concept_id),
        _claims(readers, SectionClaim, SectionClaim.section_id),
        _rows(readers, Done, Done.section_id, literal(int(Sign.READ)), Done.done_at),
    )
    answers = _answers(readers) if retries else _answers(readers).where(Attempt.number == 1)
    return answers.union_all(*others, *more).subquery()


def _in_order(history: Subquery) -> Query:
    return select(history).order_by(history.c.time)


_READER: list[Any] = [bindparam("user")]
_PASSAGES = _claims(_READER, PassageClaim, PassageClaim.passage_key)
_OWN = _everything(_READER, _PASSAGES)
_OWN_EVENTS = _in_order(_everything(_READER))
_OWN_PASSAGES = _in_order(_PASSAGES.subquery())
_OWN_SUMMARY = select(func.count(), func.sum(_OWN.c.sign), func.max(_OWN.c.time))


def own_events(db: Session, course_id: int, user_id: int) -> list[Event]:
    """A question that has been put aside may have been unfair, so a miss on it shows nothing."""
    events = _events(db, _OWN_EVENTS, course=course_id, user=user_id)
    is_put_aside = _put_aside(db, course_id)
    return [event for event in events if event.sign != Sign.WRONG or not is_put_aside(event)]


def own_passages(db: Session, course_id: int, user_id: int) -> list[Event]:
    """What the reader said of passages. The subject of each is the passage's key."""
    return _events(db, _OWN_PASSAGES, course=course_id, user=user_id)


def own_version(db: Session, course_id: int, user_id: int) -> Hashable:
    """Changes whenever the reader's events do. It is the same for all readers who have none."""
    values = {"course": course_id, "user": user_id}
    count, signs, latest = db.connection().execute(_OWN_SUMMARY, values).one()
    return (user_id, count, signs, latest) if count else None


def class_events(db: Session, course_id: int) -> list[Event]:
    """Of the answers, only the first tries."""
    history = _everything(class_of(course_id), retries=False)
    return _of_class(db, course_id, history)


def panel_answers(db: Session, course_id: int) -> list[Event]:
    """The class's answers, from no more than `PANEL` of its students."""
    answered = select(Attempt.user_id).where(Attempt.course_id == course_id).distinct()
    panel = answered.where(Attempt.user_id.in_(class_of(course_id))).order_by(Attempt.user_id)
    readers = db.scalars(panel.limit(PANEL)).all()
    return _of_class(db, course_id, _answers(readers).subquery()) if readers else []


def _of_class(db: Session, course_id: int, history: Subquery) -> list[Event]:
    """Right answers go with the misses, or a bad question would make its concept look easy."""
    events = _events(db, _in_order(history), course=course_id)
    return list(filterfalse(_put_aside(db, course_id), events))


def _put_aside(db: Session, course_id: int) -> Callable[[Event], bool]:
    """Whether an event is an answer to a question that is now hidden or withdrawn."""
    hidden = cache(lambda book_id: hidden_ids(db, db.get_one(Course, course_id), book_id))
    return lambda event: event.question_id in hidden(event.book_id)


def _events(db: Session, query: Query, **values: int) -> list[Event]:
    rows = db.connection().execute(query, values)
    return list(map(Event._make, rows.all()))
