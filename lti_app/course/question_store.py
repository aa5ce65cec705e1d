"""An edition's questions: chosen and drawn once, in the analysis job, and stored by section."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from analysis.findings import Findings
from analysis.question import Question, QuestionKind, QuestionSource
from epub_tools.book import Book, SectionKind
from lti_app.course.question_markup import DrawnQuestion, draw_all
from lti_app.tables.practice import StoredQuestion

if TYPE_CHECKING:
    from analysis.concepts.index import TaggedText

WORDS_TO_A_QUESTION = 500
FEWEST_ASKED, MOST_ASKED = 2, 4


def make_questions(book: Book, findings: Findings, *tagged: "TaggedText") -> list[DrawnQuestion]:
    """One that has no answer to show stays as the book prints it."""
    from analysis.questions.collection import book_questions
    from epub_tools.write.spelling import speller

    found = book_questions(book, findings, speller(book), *tagged)
    return draw_all(book, (q for q in found if q.solution or q.kind is not QuestionKind.OPEN))


def with_concept_ids(drawn: DrawnQuestion, ids: Mapping[str, str]) -> DrawnQuestion:
    concepts = tuple(ids.get(key, key) for key in drawn.question.concepts)
    return replace(drawn, question=replace(drawn.question, concepts=concepts))


def can_be_check(question: Question) -> bool:
    """Whether staff can approve it as the check on its concept, which keeps it as plain words."""
    is_ours = question.source is QuestionSource.MADE
    return is_ours and question.kind is QuestionKind.CHOICE and bool(question.concepts)


def store_questions(
    db: Session, edition_id: str, book: Book, findings: Findings, made: Sequence[DrawnQuestion]
) -> None:
    """In place of those that the edition had. What a section asked, it goes on asking."""
    held = select(StoredQuestion.id).filter_by(edition_id=edition_id, is_practice=True)
    questions = [drawn.question for drawn in made]
    practice = choose_practice(book, findings, questions, kept=set(db.scalars(held)))
    db.execute(delete(StoredQuestion).filter_by(edition_id=edition_id))
    rows = [
        {
            "edition_id": edition_id,
            "id": question.id,
            "position": position,
            "section_id": question.section,
            "printed_in": question.printed.section if question.printed else "",
            "concept_id": question.concepts[0] if question.concepts else "",
            "can_be_check": can_be_check(question),
            "is_practice": question.id in practice,
            "content": msgspec.json.encode(made[position]),
        }
        for position, question in enumerate(questions)
    ]
    if rows:
        db.execute(insert(StoredQuestion), rows)


def choose_practice(
    book: Book, findings: Findings, questions: Iterable[Question], kept: Collection[str] = ()
) -> set[str]:
    """The ids of the few that each section asks. An open one is never among them: it would give
    credit for a click."""
    candidates = defaultdict(list)
    for question in questions:
        if question.kind is not QuestionKind.OPEN:
            candidates[question.section].append(question)
    practice: set[str] = set()
    for section in (section for section in book.sections if section.kind is SectionKind.BODY):
        found = findings.sections.get(section.id)
        words = found.words if found and found.words else len(section.text.split())
        count = min(max(words // WORDS_TO_A_QUESTION, FEWEST_ASKED), MOST_ASKED)
        chosen = [question for question in candidates[section.id] if question.id in kept]
        others = [question for question in candidates[section.id] if question.id not in kept]
        while others and len(chosen) < count:
            chosen.append(max(others, key=lambda other: _merit(other, chosen, len(section.text))))
            others.remove(chosen[-1])
        practice.update(question.id for question in chosen)
    return practice


def _merit(question: Question, chosen: Sequence[Question], length: int) -> tuple[float, ...]:
    """A new concept first, then a passage to show, the authors' own, and an untested part."""
    tested = {concept for other in chosen for concept in other.concepts}
    passage = question.passage
    places = [other.passage.start for other in chosen if other.passage]
    apart = min((abs(passage.start - place) for place in places), default=0) if passage else 0
    return (
        tested.isdisjoint(question.concepts[:1]),
        passage is not None,
        question.kind is not QuestionKind.TRUE_FALSE,
        (question.source is QuestionSource.BOOK) / 2 + apart / max(length, 1),
    )
