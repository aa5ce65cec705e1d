"""All of a book's questions in a course, as staff count and list them."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.question import Question, QuestionSource
from epub_tools.book import Section, SectionKind
from lti_app.core.caches import remembered
from lti_app.course.changes import CheckChange, QuestionChange
from lti_app.course.checks import check_question_id
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.course.question_markup import DrawnQuestion
from lti_app.course.questions import hidden_ids, practice_ids
from lti_app.tables.courses import Course
from lti_app.tables.practice import StoredQuestion


class Card(NamedTuple):
    """Enough of a question to count it or to look for it."""

    id: str
    section: str
    source: QuestionSource
    words: str  # of its stem, in lower case
    concept: str = ""  # if it is, or could be, the check on one
    use: str = ""  # "asked", "extra" or "hidden"


def homes_for_questions(guide: Guide) -> list[Section]:
    """The sections that can have questions of the staff's."""
    return [section for section in guide.book.sections if section.kind is SectionKind.BODY]


def stored_questions(db: Session, guide: Guide) -> Iterator[tuple[Question, str]]:
    """Each with its concept, if it could be the check on that."""
    rows = select(StoredQuestion.content, StoredQuestion.can_be_check, StoredQuestion.concept_id)
    rows = rows.filter_by(edition_id=guide.edition_id).order_by(StoredQuestion.position)
    for content, can_be_check, concept in db.execute(rows):
        question = msgspec.json.decode(content, type=DrawnQuestion).question
        yield question, concept if can_be_check else ""


def _card(question: Question, concept: str = "") -> Card:
    words = " ".join(question.stem.text.casefold().split())
    return Card(question.id, question.section, question.source, words, concept)


@remembered(4, key=lambda db, guide: (guide.edition_id, guide.edition_revision))
def _stored_cards(db: Session, guide: Guide) -> dict[str, Card]:
    return {
        question.id: _card(question, concept) for question, concept in stored_questions(db, guide)
    }


def catalogue(db: Session, course: Course, guide: Guide) -> list[Card]:
    """In the book's order. A check is listed in place of the questions that it stands in for."""
    book_id, concepts = guide.book_id, guide.findings.concepts
    rulings = in_force(db, course, CheckChange, book_id)
    stored = _stored_cards(db, guide)
    cards = stored | {
        key: _card(question, stored[key].concept if key in stored else "")
        for key, question in in_force(db, course, QuestionChange, book_id).items()
    }
    checks = {
        key: Card(
            check_question_id(key),
            concepts[key].home,
            QuestionSource.MADE,
            ruling.stem.casefold(),
            key,
        )
        for key, ruling in rulings.items()
        if key in concepts
    }
    in_place = (
        checks.get(card.concept) if card.concept in rulings else card for card in cards.values()
    )
    listed = [*filter(None, dict.fromkeys([*in_place, *checks.values()]))]
    asked = {key for keys in (practice_ids(db, course, book_id) or {}).values() for key in keys}
    hidden = hidden_ids(db, course, book_id)
    places = {section.id: place for place, section in enumerate(guide.book.sections)}
    listed = [card for card in listed if card.section in places]
    listed.sort(key=lambda card: (places[card.section], card.id not in asked))
    return [
        card._replace(
            use="hidden" if card.id in hidden else "asked" if card.id in asked else "extra"
        )
        for card in listed
    ]
