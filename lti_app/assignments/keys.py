"""Marking answers again after a key has changed."""

from collections import defaultdict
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


def _attempts_at(
    db: Session, course: Course, questions: Collection[str]
) -> dict[tuple[str, str], list[Attempt]]:
    """By book and question."""
    found = defaultdict(list)
    tried = select(Attempt).filter_by(course_id=course.id).where(Attempt.question_id.in_(questions))
    for attempt in db.scalars(tried) if questions else ():
        found[attempt.book_id, attempt.question_id].append(attempt)
    return found


def mark_again(db: Session, course: Course, checks: Collection[tuple[str, str]]) -> list[Attempt]:
    """Mark the answers to these (book, concept) checks by today's key. Gives those that changed."""
    answered = _attempts_at(db, course, {check_question_id(concept) for _, concept in checks})
    if not answered:
        return []
    log = logged_changes(db, Edit.course_id == course.id)
    ruled = [change for change in log if isinstance(change, CheckChange)]
    changed = []
    for book, concept in checks:
        tried = answered.get((book, check_question_id(concept)))
        if not tried or (key := _key_now(db, course, book, concept)) is None:
            continue
        past = [
            _key_in(change.value)
            for change in ruled
            if (change.book, change.target) == (book, concept) and change.value
        ]
        offered = key.options.union(*(earlier.options for earlier in past))
        right = _right_answers(key, past)
        for attempt in tried:
            chosen = "".join(attempt.response)
            if chosen in offered and attempt.correct != (chosen in right):
                attempt.correct = chosen in right
                changed.append(attempt)
    return changed


def mark_questions_again(
    db: Session, course: Course, edited: Collection[tuple[str, str]]
) -> list[Attempt]:
    """The same for these (book, question) pairs.

    An answer that the question no longer allows, as when its option is reworded, keeps its mark.
    """
    guides, changed = course_guides(db, course), []
    for (book, key), tried in _attempts_at(db, course, {key for _, key in edited}).items():
        guide = guides.get(book)
        posed = find_question(db, course, guide, key) if guide else None
        if posed is None or posed.question.kind is QuestionKind.OPEN:
            continue
        for attempt in (attempt for attempt in tried if not attempt.self_marked):
            with suppress(Refusal):
                if attempt.correct != is_right(posed.question, attempt.response):
                    attempt.correct = not attempt.correct
                    changed.append(attempt)
    return changed
