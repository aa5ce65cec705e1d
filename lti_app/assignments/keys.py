"""Marking answers again after a key has changed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.question import QuestionKind
from lti_app.core.errors import Refusal
from lti_app.course.changes import CheckChange, CheckRuling
from lti_app.course.checks import check_question_id
from lti_app.course.edits import in_force, logged_changes
from lti_app.course.guides import course_guides
from lti_app.course.questions import find_question, ruling_for
from lti_app.course.responses import is_right
from lti_app.tables.courses import Course
from lti_app.tables.edits import Edit
from lti_app.tables.practice import Attempt


class Key(NamedTuple):
    answer: str
    options: frozenset[str]


def _key_in(ruling: CheckRuling) -> Key:
    return Key(ruling.answer, frozenset([ruling.answer, *ruling.wrong]))


def _key_now(db: Session, course: Course, book: str, concept: str) -> Key | None:
    if ruling := in_force(db, course, CheckChange, book).get(concept):
        return _key_in(ruling)
    guide = course_guides(db, course).get(book)
    made = ruling_for(db, course, guide, concept) if guide else None
    return _key_in(made) if made else None


def _right_answers(key: Key, past: Sequence[Key]) -> set[str]:
    """Mending the right answer's spelling makes nobody wrong, so its other wordings are right."""
    rewordings = [
        {old.answer, new.answer}
        for old, new in pairwise(past)
        if old.answer not in new.options and new.answer not in old.options
    ]
    right = {key.answer}
    while more := [pair for pair in rewordings if len(pair & right) == 1]:
        right.update(*more)
    return right - (key.options - {key.answer})


def mark_again(db: Session, course: Course, checks: Collection[tuple[str, str]]) -> bool:
    """Mark the answers to these (book, concept) checks by today's key. Whether any mark changed."""
    asked = select(Attempt.book_id, Attempt.concept_id).filter_by(course_id=course.id).distinct()
    answered = [check for check in map(tuple, db.execute(asked)) if check in checks]
    if not answered:
        return False
    log = logged_changes(db, Edit.course_id == course.id)
    ruled = [change for change in log if isinstance(change, CheckChange)]
    changed = False
    for book, concept in answered:
        if (key := _key_now(db, course, book, concept)) is None:
            continue
        past = [
            _key_in(change.value)
            for change in ruled
            if (change.book, change.target) == (book, concept) and change.value
        ]
        offered = key.options.union(*(earlier.options for earlier in past))
        right = _right_answers(key, past)
        tried = select(Attempt).filter_by(
            course_id=course.id, book_id=book, question_id=check_question_id(concept)
        )
        for attempt in db.scalars(tried):
            chosen = "".join(attempt.response)
            if chosen in offered and attempt.correct != (chosen in right):
                attempt.correct, changed = chosen in right, True
    return changed


def mark_questions_again(db: Session, course: Course, edited: Collection[tuple[str, str]]) -> bool:
    """The same for these (book, question) pairs.

    An answer that the question no longer allows, as when its option is reworded, keeps its mark.
    """
    guides, changed = course_guides(db, course), False
    tried = select(Attempt).filter_by(course_id=course.id, self_marked=False)
    for attempt in db.scalars(tried.where(Attempt.question_id.in_({key for _, key in edited}))):
        guide = guides.get(attempt.book_id)
        posed = find_question(db, course, guide, attempt.question_id) if guide else None
        if posed and posed.question.kind is not QuestionKind.OPEN:
            with suppress(Refusal):
                if attempt.correct != is_right(posed.question, attempt.response):
                    attempt.correct, changed = not attempt.correct, True
    return changed
