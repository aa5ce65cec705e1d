"""Carrying notes and reading places into a course's new edition, or an edition's new parse.

The course changes first, and they follow a batch at a time. Each row names the text in which its
offsets count, so the rows themselves say what is left to do, and a move can stop at any point.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, bindparam, exists, func, or_, select, update
from sqlalchemy.orm import Session

from analysis.findings import Passage
from lti_app.core.database import ROWS_PER_WRITE, brief_write, insert_into
from lti_app.core.leases import on_one_thread
from lti_app.core.queue import enqueue
from lti_app.core.site import Site
from lti_app.course.books import add_to_course
from lti_app.course.parses import latest_parse, load_parse
from lti_app.course.visibility import withhold_if_new
from lti_app.library.letters import Reparse
from lti_app.notes.anchoring import Alignment
from lti_app.notes.selectors import Selector, find_quote, select_text, selector_of
from lti_app.tables.anchors import FormerAnchor, FormerParse
from lti_app.tables.books import CourseBook, Edition
from lti_app.tables.courses import Course
from lti_app.tables.notes import Note
from lti_app.tables.reading import Place

PLACE_LENGTH = 200  # characters from a person's place that stand for it
BATCHES_AT_ONCE = 3  # which is all of a small course's, before its staff see the next page

Anchored = TypeVar("Anchored", Note, Place)
Follow = Callable[[Passage], Passage | None]


def adopt_edition(db: Session, course: Course, edition: Edition, *, shown: bool = False) -> None:
    """Let a course read this edition. Its notes follow with `begin_moving`, or the next sweep.

    A book that is new to the course stays with its staff, unless it is `shown`.
    """
    if not shown:
        withhold_if_new(db, course, edition.book_id)
    add_to_course(db, course, edition)


def begin_moving(site: Site, *which: ColumnElement[bool]) -> None:
    """Call it once these `CourseBook`s have a new text, committed. A worker does what is left."""
    if len(list(islice(_batches(site, *which), BATCHES_AT_ONCE))) == BATCHES_AT_ONCE:
        enqueue(site, sweep)


@on_one_thread
def sweep(site: Site) -> None:
    for _ in _batches(site):
        pass
    _drop_unused_parses(site)


def _behind(
    table: type[Anchored], course: Any, book: Any, edition: Any
) -> list[ColumnElement[bool]]:
    """The ways for a row to be in another text. An index can answer each, but not `!=`."""
    ways = (
        table.edition_id.is_(None),
        table.edition_id < edition,
        table.edition_id > edition,
        (table.edition_id == edition) & (table.parse < latest_parse(edition)),
    )
    return [(table.course_id == course) & (table.book_id == book) & way for way in ways]


def notes_to_move(db: Session, course_id: int, book_id: str, edition_id: str) -> int:
    ways = _behind(Note, course_id, book_id, edition_id)
    return sum(db.scalar(select(func.count()).select_from(Note).where(way)) or 0 for way in ways)


def _batches(site: Site, *which: ColumnElement[bool]) -> Iterator[None]:
    """Each step moves one batch. A course that changes again meanwhile is taken up anew."""
    held = (CourseBook.course_id, CourseBook.book_id, CourseBook.edition_id)
    ways = (*_behind(Note, *held), *_behind(Place, *held))
    owed = select(*held, latest_parse(CourseBook.edition_id)).where(*which)
    owed = owed.where(or_(*(exists().where(way) for way in ways)))
    with site.session() as db:
        while targets := db.execute(owed).all():
            for course_id, book_id, edition_id, parse in targets:
                db.expire_all()
                mover = _Mover(db, course_id, book_id, edition_id, parse)
                while mover.is_wanted() and (mover.move_notes() or mover.move_places()):
                    yield


class _Mover:
    """Moves one course's rows into one parse. It finds their passages before it writes."""

    def __init__(
        self, db: Session, course_id: int, book_id: str, edition_id: str, parse: int
    ) -> None:
        self._db, self._held = db, (course_id, book_id, edition_id)
        self._edition_id, self._parse = edition_id, parse
        self._book = load_parse(db, edition_id, parse)
        self._sections = {part.id: part for part in self._book.sections} if self._book else {}
        self._follower = cache(self._follower_from)

    def is_wanted(self) -> bool:
        course_id, book_id, edition_id = self._held
        reading = select(CourseBook.edition_id, latest_parse(CourseBook.edition_id)).where(
            CourseBook.course_id == course_id, CourseBook.book_id == book_id
        )
        return self._db.execute(reading).first() == (edition_id, self._parse)

    def move_notes(self) -> bool:
        """False if none is left."""
        if not (notes := self._next(Note)):
            return False
        former = select(Note.thread_id, FormerAnchor).join(FormerAnchor)
        former = former.where(Note.thread_id.in_({note.thread_id for note in notes}))
        # By thread, so that a reply which was written in another edition stays with its note.
        anchors = {
            thread_id: anchor
            for thread_id, anchor in self._db.execute(former)
            if anchor.edition_id == self._edition_id
        }
        moves = [
            (note, asdict(self._selector(note, anchors.get(note.thread_id)))) for note in notes
        ]
        kept = (Note.id, Note.edition_id, Note.parse, Note.section_id, Note.start, Note.end)
        leaving = select(*kept).where(
            Note.id.in_([note.id for note in notes]),
            Note.edition_id != self._edition_id,
            Note.start.is_not(None),
        )
        remembering = insert_into(self._db, FormerAnchor).from_select(
            ["note_id", *(column.key for column in kept[1:])], leaving
        )
        with brief_write(self._db):
            self._db.execute(remembering.on_conflict_do_nothing())
            self._write(Note, moves)
        return True

    def move_places(self) -> bool:
        if not (places := self._next(Place)):
            return False
        moves = [(place, self._place(place)) for place in places]
        with brief_write(self._db):
            self._write(Place, moves)
        return True

    def _next(self, table: type[Anchored]) -> Sequence[Anchored]:
        self._db.expunge_all()
        queries = (select(table).where(way) for way in _behind(table, *self._held))
        batches = (self._db.scalars(query.limit(ROWS_PER_WRITE)).all() for query in queries)
        return next(filter(None, batches), ())

    def _write(self, table: type[Anchored], moves: list[tuple[Anchored, dict[str, Any]]]) -> None:
        """A row that somebody else has moved since we read it is left alone."""
        keys: list[str] = [column.name for column in table.__mapper__.primary_key]
        as_read = update(table).where(
            *(getattr(table, name) == bindparam(f"was_{name}") for name in (*keys, "parse")),
            func.coalesce(table.edition_id, "") == bindparam("was_edition"),
        )
        rows = [
            {f"was_{name}": getattr(row, name) for name in (*keys, "parse")}
            | {"was_edition": row.edition_id or ""}
            | {"edition_id": self._edition_id, "parse": self._parse, **fields}
            for row, fields in moves
        ]
        self._db.connection().execute(as_read, rows)

    def _selector(self, note: Note, anchor: FormerAnchor | None) -> Selector:
        selector = selector_of(note)
        row = anchor if anchor and note.edition_id != self._edition_id else note
        follow = self._follower(row.edition_id, row.parse)
        if follow is None or row.start is None or row.end is None:
            # The passage was lost, or its text is. This one may have its very words.
            return find_quote(self._sections.get(note.section_id), replace(selector, start=None))
        if found := follow(Passage(row.section_id, row.start, row.end)):
            return select_text(self._sections[found.section], found.start, found.end)
        return replace(selector, start=None, end=None)

    def _place(self, place: Place) -> dict[str, Any]:
        follow = self._follower(place.edition_id, place.parse)
        passage = Passage(place.section_id, place.start, place.start + PLACE_LENGTH)
        if follow and (found := follow(passage)):
            return {"section_id": found.section, "start": found.start}
        return {"section_id": place.section_id, "start": 0}

    def _follower_from(self, edition_id: str | None, parse: int) -> Follow | None:
        if (edition_id, parse) == (self._edition_id, self._parse):
            return lambda passage: passage
        source = load_parse(self._db, edition_id, parse) if edition_id else None
        if source is None or self._book is None:
            return None
        kind = Reparse if edition_id == self._edition_id else Alignment
        return cache(kind(source, self._book).follow)


def _drop_unused_parses(site: Site) -> None:
    kept = select(FormerParse.edition_id, FormerParse.number, Edition.book_id).join(Edition)
    with site.session() as db:
        for edition_id, number, book_id in db.execute(
            kept.where(FormerParse.content.is_not(None))
        ).all():
            text = {"edition_id": edition_id, "parse": number}
            users = (
                select(Note.id).filter_by(book_id=book_id, **text),
                select(Place.user_id).filter_by(**text),
                select(FormerAnchor.note_id).filter_by(**text),
            )
            if not any(db.scalar(query.limit(1)) for query in users):
                unused = update(FormerParse).filter_by(edition_id=edition_id, number=number)
                with brief_write(db):
                    db.execute(unused.values(content=None))
