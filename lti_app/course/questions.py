"""Questions as a course has them: the edition's and the staff's, less the hidden and withdrawn."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from analysis.question import Question, QuestionKind, Words
from epub_tools.book import Span
from lti_app.core.caches import COURSES_KEPT, remembered
from lti_app.course.changes import (
    CheckChange,
    CheckRuling,
    CheckStatus,
    ConceptChange,
    QuestionAskingChange,
    QuestionChange,
    QuestionHidingChange,
)
from lti_app.course.checks import check_question_id, drawn_check, ruling_from
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.course.question_markup import DrawnQuestion, draw
from lti_app.tables.books import Analysis, CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.practice import StoredQuestion, WithdrawnQuestion
from lti_app.tables.stamps import stamp_of

KEPT_QUESTIONS = 6000


@dataclass(frozen=True, slots=True)
class CourseQuestion:
    book_id: str
    drawn: DrawnQuestion
    is_practice: bool  # one of the few that its section asks
    is_hidden: bool = False  # by staff, or by being withdrawn
    check: str = ""  # a concept's id, if this is the approved check on it

    @property
    def question(self) -> Question:
        return self.drawn.question

    @property
    def id(self) -> str:
        return self.drawn.question.id

    def is_in(self, section_id: str) -> bool:
        """Whether it tests this section, or is printed there. Staff may have moved it."""
        printed = self.question.printed
        return section_id in (self.question.section, printed and printed.section)


def _held(course: Course, book_id: str) -> ColumnElement[str]:
    """The id of the edition that the course reads."""
    held = select(CourseBook.edition_id).filter_by(course_id=course.id, book_id=book_id)
    return held.scalar_subquery()


def _by_stamp(db: Session, course: Course, book_id: str) -> tuple[str, str]:
    return stamp_of(db, course), book_id


@remembered(64, key=_by_stamp)
def practice_ids(db: Session, course: Course, book_id: str) -> Mapping[str, tuple[str, ...]] | None:
    """The questions that count as each section's practice. None while findings are awaited.

    One that is hidden or withdrawn has no successor, so nobody comes to owe more by that.
    """
    settled = select(Edition.id).where(
        Edition.findings.is_not(None) | (Edition.analysis != Analysis.OWED)
    )
    if (edition_id := db.scalar(settled.filter_by(id=_held(course, book_id)))) is None:
        return None
    edited = in_force(db, course, QuestionChange, book_id)
    checked = in_force(db, course, CheckChange, book_id)
    wanted = in_force(db, course, QuestionAskingChange, book_id)
    stored = (
        select(StoredQuestion.id, StoredQuestion.section_id, StoredQuestion.is_practice)
        .add_columns(StoredQuestion.can_be_check, StoredQuestion.concept_id)
        .filter_by(edition_id=edition_id)
        .where(or_(StoredQuestion.is_practice, StoredQuestion.id.in_({*edited, *wanted})))
        .order_by(StoredQuestion.position)
    )
    homes: dict[str, str | None] = {}
    for key, section, was_chosen, can_be_check, concept in db.execute(stored):
        is_practice = wanted.get(key, was_chosen)
        if not (can_be_check and concept in checked):
            homes[key] = section if is_practice else None
        elif is_practice:
            homes |= {key: None, check_question_id(concept): section}
    for key, question in edited.items():
        is_asked = homes[key] if key in homes else wanted.get(key, True)
        homes[key] = question.section if is_asked and question.kind != QuestionKind.OPEN else None
    hidden, asked = hidden_ids(db, course, book_id), defaultdict(list)
    for key, home in homes.items():
        if home and key not in hidden:
            asked[home].append(key)
    return {section: tuple(keys) for section, keys in asked.items()}


@remembered(2 * COURSES_KEPT, key=_by_stamp)
def hidden_ids(db: Session, course: Course, book_id: str) -> frozenset[str]:
    """Also those of the questions that a check stands in for, and of checks on a removed term."""
    rulings = in_force(db, course, CheckChange, book_id)
    concepts = in_force(db, course, ConceptChange, book_id)
    replaced = select(StoredQuestion.id).filter_by(edition_id=_held(course, book_id))
    replaced = replaced.where(StoredQuestion.can_be_check, StoredQuestion.concept_id.in_(rulings))
    rows = select(WithdrawnQuestion.question_id).filter_by(course_id=course.id, book_id=book_id)
    hidden = {
        **dict.fromkeys(db.scalars(rows), True),
        **in_force(db, course, QuestionHidingChange, book_id),
        **dict.fromkeys(db.scalars(replaced) if rulings else (), True),
    }
    for key, ruling in rulings.items():
        is_gone = ruling.status is CheckStatus.HIDDEN or concepts.get(key) == "removed"
        hidden[check_question_id(key)] = is_gone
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
    rulings = in_force(db, course, CheckChange, guide.book_id)
    asked = (practice_ids(db, course, guide.book_id) or {}).get(section_id, ()) if rulings else ()
    checks = (
        _check(db, course, guide, key)
        for key in rulings
        if check_question_id(key) in asked
        or (key in guide.findings.concepts and guide.findings.concepts[key].home == section_id)
    )
    stayed = (posed for posed in _load(db, course, guide, own, here) if posed.is_in(section_id))
    return (*stayed, *filter(None, checks))


@remembered(KEPT_QUESTIONS, key=lambda db, course, guide, key: (guide.stamp, guide.book_id, key))
def find_question(db: Session, course: Course, guide: Guide, key: str) -> CourseQuestion | None:
    """Also one that is hidden."""
    for concept_id in in_force(db, course, CheckChange, guide.book_id):
        if check_question_id(concept_id) == key:
            return _check(db, course, guide, concept_id)
    return next(iter(_load(db, course, guide, [key])), None)


def ruling_for(db: Session, course: Course, guide: Guide, concept_id: str) -> CheckRuling | None:
    """The check on a concept, or else the made question that staff would take as that."""
    if ruling := in_force(db, course, CheckChange, guide.book_id).get(concept_id):
        return ruling
    on_concept = StoredQuestion.can_be_check & (StoredQuestion.concept_id == concept_id)
    made = _load(db, course, guide, (), on_concept)
    return ruling_from(max(made, key=lambda posed: posed.is_practice).question) if made else None


@remembered(8, key=lambda db, guide: (guide.edition_id, guide.edition_revision))
def keys_printed_in(db: Session, guide: Guide) -> Mapping[str, list[tuple[str, Span]]]:
    """By section, the questions whose answers it prints, each with the answer's place."""
    stored = select(StoredQuestion.content).filter_by(edition_id=guide.edition_id)
    keyed = defaultdict(list)
    for content in db.scalars(stored.where(StoredQuestion.printed_in != "")):
        question = msgspec.json.decode(content, type=DrawnQuestion).question
        for part in question.solution.ranges if question.solution else ():
            keyed[part.section].append((question.id, Span(part.start, part.end)))
    return dict(keyed)


def _check(db: Session, course: Course, guide: Guide, concept_id: str) -> CourseQuestion | None:
    ruling = in_force(db, course, CheckChange, guide.book_id)[concept_id]
    if (drawn := drawn_check(guide, concept_id, ruling)) is None:
        return None
    key, practice = drawn.question.id, practice_ids(db, course, guide.book_id) or {}
    return CourseQuestion(
        guide.book_id,
        drawn,
        is_practice=any(key in asked for asked in practice.values()),
        is_hidden=key in hidden_ids(db, course, guide.book_id),
        check=concept_id if ruling.status is CheckStatus.APPROVED else "",
    )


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
            found[key] = replace(found[key], drawn=as_edited(found[key].drawn, edited[key]))
        elif edited[key].section in guide.sections:
            own = replace(edited[key], passage=None, printed=None)
            found[key] = CourseQuestion(book_id, draw(own, {}), is_practice=True)
    hidden = hidden_ids(db, course, book_id)
    wanted = in_force(db, course, QuestionAskingChange, book_id)
    return [
        replace(
            posed,
            is_hidden=key in hidden,
            is_practice=wanted.get(key, posed.is_practice)
            and posed.question.kind is not QuestionKind.OPEN,
        )
        for key, posed in found.items()
    ]


def as_edited(original: DrawnQuestion, edited: Question) -> DrawnQuestion:
    """Its places are those of today's edition. A part that staff left alone stays the book's."""

    def is_left(new: Words | None, old: Words | None) -> bool:
        return new is not None and old is not None and not new.html and new.text == old.text

    old, solution = original.question, edited.solution
    if old.solution and old.solution.ranges:  # the book still prints it, so it must stay veiled
        solution = replace(solution or Words(""), ranges=old.solution.ranges)
    stem = old.stem if is_left(edited.stem, old.stem) else replace(edited.stem, ranges=())
    placed = replace(edited, stem=stem, solution=solution, passage=old.passage, printed=old.printed)
    drawn = draw(placed, {})
    feedback = drawn.solution if edited.solution else ""
    return replace(
        drawn,
        stem=original.stem if stem is old.stem else drawn.stem,
        solution=original.solution if is_left(edited.solution, old.solution) else feedback,
    )
