"""A reader's attempts at a question, and what they may do next.

A miss shows the passage and not the key, and the question then rests, so that trying each option
in turn is slower than reading. A second miss shows the key too, so everyone can get it right in
the end, but only by remembering it through a longer rest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from analysis.question import QuestionKind
from lti_app.core.database import add_if_new
from lti_app.course.questions import CourseQuestion
from lti_app.course.responses import chance_of_guessing, is_right
from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.practice import Attempt, Occasion

MISSES_BEFORE_KEY = 2
FIRST_REST, LATER_REST = timedelta(minutes=2), timedelta(minutes=10)
LAST_STRETCH, SHORTEST_REST = timedelta(minutes=15), timedelta(seconds=15)  # before a deadline
IN_MIND = timedelta(hours=12)  # for which a miss, or a key that was shown, helps a guess

# Most sections' pages ask this, and building a query takes longer than running it.
_LOGGED = (
    select(Attempt.question_id, Attempt.response, Attempt.correct)
    .add_columns(Attempt.answered_at, Attempt.check_id, Attempt.self_marked)
    .filter_by(course_id=bindparam("course"), user_id=bindparam("user"), book_id=bindparam("book"))
    .where(Attempt.question_id.in_(bindparam("questions", expanding=True)))
    .order_by(Attempt.number)
)


class Given(NamedTuple):
    response: tuple[str, ...]
    correct: bool
    at: datetime
    check_id: str = ""
    self_marked: bool = False


@dataclass(frozen=True, slots=True)
class Progress:
    """One reader's, with one question."""

    posed: CourseQuestion
    logged: tuple[Given, ...] = ()
    set_aside: int = 0  # the first of those, which an earlier round of the question took

    @property
    def tries(self) -> Sequence[Given]:
        """A check starts afresh when it is approved, and an open question when it gains a key."""
        is_open = self.posed.question.kind is QuestionKind.OPEN
        return tuple(
            given
            for given in self.logged[self.set_aside :]
            if (given.check_id or not self.posed.check) and (is_open or not given.self_marked)
        )

    @property
    def is_right(self) -> bool:
        return any(given.correct for given in self.tries)

    @property
    def may_see_key(self) -> bool:
        return self.is_right or len(self.tries) >= MISSES_BEFORE_KEY

    def guess(self, moment: datetime) -> float:
        """The chance that the next try is right, if the reader does not know."""
        misses = sum(given.at > moment - IN_MIND for given in self.tries)
        if misses and self.may_see_key:
            return 1.0
        return chance_of_guessing(self.posed.question, misses)

    def for_review(self, moment: datetime) -> "Progress":
        """A question that was got right some time ago is asked anew."""
        rested = (
            number
            for number, given in enumerate(self.logged, 1)
            if given.correct and given.at + LATER_REST <= moment
        )
        return Progress(self.posed, self.logged, max(rested, default=0))

    def rests_until(self, deadlines: Iterable[datetime] = ()) -> datetime | None:
        """None if there was no miss, or a check has a graded try left."""
        tries = self.tries
        if not tries or self.is_right or (self.posed.check and not self.may_see_key):
            return None
        missed = tries[-1].at
        ends = [missed + (LATER_REST if self.may_see_key else FIRST_REST)]
        ends += [deadline - LAST_STRETCH for deadline in deadlines if deadline > missed]
        return max(min(ends), missed + SHORTEST_REST)


def load_progress(
    db: Session, launch: Launch, book_id: str, questions: Collection[CourseQuestion]
) -> dict[str, Progress]:
    """By question, in one query."""
    logged = defaultdict(list)
    if questions:
        reader = {"course": launch.course_id, "user": launch.user_id, "book": book_id}
        rows = db.connection().execute(_LOGGED, reader | {"questions": [q.id for q in questions]})
        for key, response, *rest in rows:
            logged[key].append(Given(tuple(response), *rest))
    return {posed.id: Progress(posed, tuple(logged[posed.id])) for posed in questions}


def record_attempt(
    db: Session, launch: Launch, progress: Progress, response: Sequence[str], occasion: Occasion
) -> Progress | None:
    """Mark and log the attempt after `progress`. None if another request got there first."""
    posed, question = progress.posed, progress.posed.question
    is_open = question.kind is QuestionKind.OPEN
    given = Given(tuple(response), is_right(question, response), now(), posed.check, is_open)
    row = {
        "course_id": launch.course_id,
        "user_id": launch.user_id,
        "book_id": posed.book_id,
        "question_id": question.id,
        "number": len(progress.logged) + 1,
        "section_id": question.section,
        "concept_id": question.concepts[0] if question.concepts else "",
        "check_id": posed.check,
        "response": list(response),
        "correct": given.correct,
        "self_marked": given.self_marked,
        "guess": progress.guess(given.at),
        "occasion": occasion,
        "answered_at": given.at,
    }
    if not add_if_new(db, Attempt, row):
        return None
    return Progress(posed, (*progress.logged, given), progress.set_aside)
