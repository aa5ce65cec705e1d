"""The questions that a reader could be asked, each with what they remember of it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from analysis.learning.knowledge import Sign
from analysis.learning.memory import Memory, Trace, memory_of
from analysis.order.chapters import TITLE_PAGE_WORDS, chapters_of, subtrees
from lti_app.core.caches import remembered
from lti_app.course.changes import CheckChange, CheckStatus, QuestionChange
from lti_app.course.checks import check_question_id
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide, Shelf
from lti_app.course.questions import hidden_ids, practice_ids
from lti_app.study.learners import reader_key
from lti_app.tables.activities import Done
from lti_app.tables.courses import Course, Launch
from lti_app.tables.practice import Attempt, QuestionReport, StoredQuestion

KEPT_ENTRIES = 20_000


class Entry(NamedTuple):
    """As much of a question as it takes to choose it."""

    book_id: str
    id: str
    section_id: str
    concept_id: str
    is_practice: bool = False
    is_check: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.book_id, self.id


class Card(NamedTuple):
    entry: Entry
    memory: Memory | None = None  # None until the reader has tried it


class Chapter(NamedTuple):
    key: str
    book_id: str
    title: str
    sections: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Catalogue:
    """All that a book asks in a course, whoever wrote it."""

    by_id: Mapping[str, Entry]
    by_section: Mapping[str, list[Entry]]
    chapters: list[Chapter]  # those that have questions


@remembered(
    KEPT_ENTRIES,
    key=lambda db, course, guide: (guide.stamp, guide.book_id),
    size=lambda catalogue: min(len(catalogue.by_id) + 1, KEPT_ENTRIES),
)
def catalogue_of(db: Session, course: Course, guide: Guide) -> Catalogue:
    book_id, concepts = guide.book_id, guide.findings.concepts
    stored = select(StoredQuestion.id, StoredQuestion.section_id, StoredQuestion.concept_id)
    stored = stored.filter_by(edition_id=guide.edition_id).order_by(StoredQuestion.position)
    places = {key: (section, concept) for key, section, concept in db.execute(stored)}
    for key, question in in_force(db, course, QuestionChange, book_id).items():
        places[key] = question.section, next(iter(question.concepts), "")
    checks = set()
    for concept, ruling in in_force(db, course, CheckChange, book_id).items():
        if concept in concepts:
            places[check_question_id(concept)] = concepts[concept].home, concept
        if ruling.status is CheckStatus.APPROVED:
            checks.add(check_question_id(concept))

    hidden, practice = hidden_ids(db, course, book_id), practice_ids(db, course, book_id) or {}
    by_id = {
        key: Entry(book_id, key, section, concept, key in practice.get(section, ()), key in checks)
        for key, (section, concept) in places.items()
        if key not in hidden and section in guide.sections
    }
    by_section = defaultdict(list)
    for entry in by_id.values():
        by_section[entry.section_id].append(entry)
    asking = [each for each in _chapters(guide) if not by_section.keys().isdisjoint(each.sections)]
    return Catalogue(by_id, dict(by_section), asking)


def _chapters(guide: Guide) -> list[Chapter]:
    measured = dict(guide.index.words.items())
    # A book in another language has questions, but no measured sections.
    words = measured or dict.fromkeys(guide.sections, TITLE_PAGE_WORDS)
    tree = subtrees(guide.book)
    return [
        Chapter(
            section_key(guide.book_id, head.id),
            guide.book_id,
            head.title,
            tuple(part.id for part in tree[head.id]),
        )
        for head in chapters_of(guide.book, words)
    ]


@dataclass(frozen=True)
class Deck:
    """One reader's cards, in the books that they have."""

    books: Mapping[str, Catalogue]
    tried: Mapping[tuple[str, str], Card]
    reported: frozenset[tuple[str, str]]
    read: tuple[tuple[str, str], ...]  # the sections that they marked Done, the latest first
    chapters: Mapping[str, Chapter]

    def in_section(self, book_id: str, section_id: str) -> list[Card]:
        """A check is first met in its reading, since its first try counts for a grade."""
        return [
            self.tried.get(entry.key) or Card(entry)
            for entry in self.books[book_id].by_section.get(section_id, ())
            if entry.key in self.tried or not (entry.is_check or entry.key in self.reported)
        ]

    def in_chapter(self, chapter: Chapter) -> list[Card]:
        return [card for key in chapter.sections for card in self.in_section(chapter.book_id, key)]


def reported_by(db: Session, launch: Launch) -> frozenset[tuple[str, str]]:
    """Nobody is asked again what they said was a bad question."""
    reports = select(QuestionReport.book_id, QuestionReport.question_id)
    return frozenset(
        (book, key) for book, key in db.execute(reports.filter_by(**reader_key(launch)))
    )


def deck_of(db: Session, launch: Launch, guides: Shelf) -> Deck:
    books = {book: catalogue_of(db, launch.course, guide) for book, guide in guides.items()}
    reader, reported = reader_key(launch), reported_by(db, launch)
    question = Attempt.book_id, Attempt.question_id, Attempt.check_id
    logged = select(*question, Attempt.answered_at, Attempt.correct, Attempt.guess)
    logged = logged.filter_by(**reader).order_by(Attempt.number)
    traces: dict[tuple[str, str], list[Trace]] = defaultdict(list)
    tried = {}
    for book, key, check_id, moment, correct, guess in db.execute(logged):
        entry = books[book].by_id.get(key) if book in books else None
        if entry and entry.key not in reported and (check_id or not entry.is_check):
            tried[entry.key] = entry
            traces[entry.key].append((moment, Sign.RIGHT if correct else Sign.WRONG, guess))
    done = select(Done.book_id, Done.section_id).filter_by(**reader).order_by(Done.done_at.desc())
    return Deck(
        books,
        {key: Card(entry, memory_of(traces[key])) for key, entry in tried.items()},
        reported,
        tuple((book, section) for book, section in db.execute(done) if book in books),
        {chapter.key: chapter for book in books.values() for chapter in book.chapters},
    )
