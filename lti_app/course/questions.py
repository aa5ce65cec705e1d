"""Questions as a course has them: the edition's and the staff's, less the hidden and withdrawn."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from analysis.question import Question
from lti_app.core.caches import remembered
from lti_app.course.changes import QuestionChange, QuestionHidingChange
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.course.question_markup import DrawnQuestion, draw
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.practice import StoredQuestion, WithdrawnQuestion
from lti_app.tables.stamps import stamp_of

KEPT_QUESTIONS = 2000


@dataclass(frozen=True, slots=True)
class CourseQuestion:
    book_id: str
    drawn: DrawnQuestion
    is_practice: bool  # one of the few that its section asks
    is_hidden: bool = False  # by staff, or by being withdrawn

    @property
    def question(self) -> Question:
        return self.drawn.question

    @property
    def id(self) -> str:
        return self.drawn.question.id


@remembered(64, key=lambda db, course, book_id: (stamp_of(db, course), book_id))
def practice_ids(db: Session, course: Course, book_id: str) -> Mapping[str, tuple[str, ...]] | None:
    """The questions that count as each section's practice. None while there are no findings.

    One that is hidden or withdrawn has no successor, so nobody comes to owe more by that.
    """
    held = select(Edition.id).join(CourseBook).filter_by(course_id=course.id, book_id=book_id)
    if (edition_id := db.scalar(held.where(Edition.findings.is_not(None)))) is None:
        return None
    stored = select(StoredQuestion.id, StoredQuestion.section_id, StoredQuestion.is_practice)
    edited = in_force(db, course, QuestionChange, book_id)
    wanted = or_(StoredQuestion.is_practice, StoredQuestion.id.in_(edited))
    stored = stored.filter_by(edition_id=edition_id).where(wanted)
    rows = db.execute(stored.order_by(StoredQuestion.position)).all()
    homes = {key: section for key, section, is_practice in rows if is_practice}
    spare = {key for key, _, is_practice in rows if not is_practice}
    homes |= {key: own.section for key, own in edited.items() if key not in spare}
    hidden, asked = hidden_ids(db, course, book_id), defaultdict(list)
    for key, section in homes.items():
        if key not in hidden:
            asked[section].append(key)
    return {section: tuple(keys) for section, keys in asked.items()}


@remembered(64, key=lambda db, course, book_id: (stamp_of(db, course), book_id))
def hidden_ids(db: Session, course: Course, book_id: str) -> frozenset[str]:
    rows = select(WithdrawnQuestion.question_id).filter_by(course_id=course.id, book_id=book_id)
    hidden = {
        **dict.fromkeys(db.scalars(rows), True),
        **in_force(db, course, QuestionHidingChange, book_id),
    }
    return frozenset(key for key, is_hidden in hidden.items() if is_hidden)


@remembered(
    KEPT_QUESTIONS,
    key=lambda db, course, guide, section_id: (guide.stamp, guide.book_id, section_id),
    size=lambda questions: len(questions) + 1,
)
def section_questions(
    db: Session, course: Course, guide: Guide, section_id: str
) -> tuple[CourseQuestion, ...]:
    """Those that test a section or are printed in it, with the hidden ones."""
    here = or_(StoredQuestion.section_id == section_id, StoredQuestion.printed_in == section_id)
    edited = in_force(db, course, QuestionChange, guide.book_id)
    own = [key for key, question in edited.items() if question.section == section_id]
    return tuple(_load(db, course, guide, own, here))


def find_question(db: Session, course: Course, guide: Guide, key: str) -> CourseQuestion | None:
    """Also one that is hidden."""
    return next(iter(_load(db, course, guide, [key])), None)


def _load(
    db: Session, course: Course, guide: Guide, keys: Collection[str], *others: ColumnElement[bool]
) -> list[CourseQuestion]:
    book_id = guide.book_id
    query = select(StoredQuestion.id, StoredQuestion.content, StoredQuestion.is_practice)
    query = query.filter_by(edition_id=guide.edition_id).order_by(StoredQuestion.position)
    found = {
        key: CourseQuestion(book_id, msgspec.json.decode(content, type=DrawnQuestion), is_practice)
        for key, content, is_practice in db.execute(
            query.where(or_(StoredQuestion.id.in_(keys), *others))
        )
    }
    edited = in_force(db, course, QuestionChange, book_id)
    for key in (key for key in dict.fromkeys([*found, *keys]) if key in edited):
        if key in found:
            found[key] = replace(found[key], drawn=_reworded(found[key].drawn, edited[key]))
        elif edited[key].section in guide.sections:
            own = replace(edited[key], passage=None, printed=None)
            found[key] = CourseQuestion(book_id, draw(own, {}), is_practice=True)
    hidden = hidden_ids(db, course, book_id)
    return [replace(posed, is_hidden=key in hidden) for key, posed in found.items()]


def _reworded(original: DrawnQuestion, edited: Question) -> DrawnQuestion:
    """Its places are those of today's edition. A part that staff left alone keeps its markup."""
    old = original.question
    new = draw(replace(edited, passage=old.passage, printed=old.printed), {})
    parts = zip((*old.options, *old.prompts), (*original.options, *original.prompts), strict=True)
    markup = {words.text: html for words, html in parts}
    solutions = [words and words.text for words in (old.solution, edited.solution)]
    return DrawnQuestion(
        new.question,
        original.stem if edited.stem.text == old.stem.text else new.stem,
        tuple(map(markup.get, (words.text for words in edited.options), new.options)),
        tuple(map(markup.get, (words.text for words in edited.prompts), new.prompts)),
        original.solution if solutions[0] == solutions[1] else new.solution,
    )
