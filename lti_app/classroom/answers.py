"""How students' answers went. A question counts once, however often it was tried.

Nearly everyone gets a question right in the end, so it is first tries that show what is hard.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import literal, select
from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from lti_app.tables.courses import Course
from lti_app.tables.practice import Attempt
from lti_app.tables.study import Claim, ConceptClaim


class Answers(msgspec.Struct, frozen=True):
    """One student's. Each question, section and concept has its book's id before its own."""

    # These four run in parallel.
    questions: list[str] = []
    sections: list[str] = []
    right_at_first: list[bool] = []
    right_in_the_end: list[bool] = []
    # By concept: whether their latest first try or word on it was a miss or "Not sure".
    had_trouble: dict[str, bool] = {}
    # The concepts on which their very last try or word was that, the latest first.
    stuck_on: list[str] = []


def load_answers(
    db: Session, course: Course, students: Sequence[int], hidden: Mapping[str, frozenset[str]]
) -> dict[int, Answers]:
    """`hidden` has the questions to leave out, for each book that counts."""

    def theirs(table: type[Attempt | ConceptClaim], *columns: Any) -> Any:
        rows = select(table.user_id, table.book_id, table.concept_id, *columns)
        return rows.where(table.course_id == course.id, table.user_id.in_(students))

    tried = Attempt.question_id, Attempt.section_id, Attempt.correct
    said = literal(""), literal(""), ConceptClaim.claim == Claim.KNOWN
    tries = theirs(Attempt, *tried, Attempt.answered_at.label("time"))
    words = theirs(ConceptClaim, *said, ConceptClaim.said_at)
    history = tries.union_all(words.where(ConceptClaim.claim != Claim.READ)).subquery()
    *columns, time = history.c
    rows = db.connection().execute(select(*columns).order_by(history.c.user_id, time))
    found = {student: _summed_up(own, hidden) for student, own in groupby(rows, itemgetter(0))}
    return {student: found.get(student) or Answers() for student in students}


def _summed_up(history: Iterable[Sequence[Any]], hidden: Mapping[str, frozenset[str]]) -> Answers:
    answers = Answers()
    places: dict[tuple[str, str], int] = {}
    is_stuck: dict[str, bool] = {}
    for _, book, concept, question, section, went_well in history:
        if book not in hidden or question in hidden[book]:
            continue
        place = places.get((book, question))
        if place is not None:
            answers.right_in_the_end[place] |= went_well
        elif question:
            places[book, question] = len(places)
            answers.questions.append(section_key(book, question))
            answers.sections.append(section_key(book, section))
            answers.right_at_first.append(went_well)
            answers.right_in_the_end.append(went_well)
        if concept:
            key = section_key(book, concept)
            if place is None:
                answers.had_trouble[key] = not went_well
            is_stuck.pop(key, None)
            is_stuck[key] = not went_well
    answers.stuck_on.extend(key for key in reversed(is_stuck) if is_stuck[key])
    return answers
