"""Carrying notes into a new edition, and into next term's course."""

import hashlib
from dataclasses import asdict, replace
from functools import cache
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from analysis.findings import Passage
from lti_app.core.database import insert_into, upsert
from lti_app.course.books import add_to_course, load_book
from lti_app.course.visibility import withhold_if_new
from lti_app.notes.anchoring import Alignment
from lti_app.notes.audiences import hidden_notes
from lti_app.notes.selectors import Selector, find_quote, select_text, selector_of
from lti_app.tables.anchors import FormerAnchor
from lti_app.tables.books import Edition
from lti_app.tables.courses import STAFF, Course, Membership, Role
from lti_app.tables.notes import Audience, Note
from lti_app.tables.reading import Place

PLACE_LENGTH = 200  # characters from a person's place that stand for it

Anchored = TypeVar("Anchored", Note, Place)


def adopt_edition(db: Session, course: Course, edition: Edition, *, shown: bool = False) -> None:
    """Let a course read this edition, and move its notes and places there, deleting no note.

    A book that is new to the course stays with its staff, unless it is `shown`.
    """
    revisions = select(Edition.revision).filter_by(book_id=edition.book_id)
    prepared_for, mover = set(db.scalars(revisions)), _Mover(db, course, edition)
    # The slow part is done before anything is written, since other writers wait from then on.
    for note in _elsewhere(db, Note, course, edition):
        mover.selector_for(note)
    for place in _elsewhere(db, Place, course, edition):
        mover.passage_for(place)

    if not shown:
        withhold_if_new(db, course, edition.book_id)
    add_to_course(db, course, edition)
    if set(db.scalars(revisions)) != prepared_for:  # a renewal may have moved the text meanwhile
        db.expire_all()
        mover = _Mover(db, course, edition)
    notes = _elsewhere(db, Note, course, edition)
    _remember_anchors(db, notes)
    for note in notes:
        for name, value in (asdict(mover.selector_for(note)) | {"edition_id": edition.id}).items():
            setattr(note, name, value)
    for place in _elsewhere(db, Place, course, edition):
        found = mover.passage_for(place)
        place.edition_id = edition.id
        place.section_id = found.section if found else place.section_id
        place.start = found.start if found else 0


def _remember_anchors(db: Session, notes: list[Note]) -> None:
    anchors: list[dict[str, object]] = [
        {"note_id": note.id, "edition_id": note.edition_id}
        | {"section_id": note.section_id, "start": note.start, "end": note.end}
        for note in notes
        if note.edition_id and note.start is not None
    ]
    if anchors:
        db.execute(insert_into(db, FormerAnchor).on_conflict_do_nothing(), anchors)


class _Mover:
    """Finds passages of other editions in one edition, and remembers them."""

    def __init__(self, db: Session, course: Course, edition: Edition) -> None:
        former = select(Note.thread_id, FormerAnchor).join(FormerAnchor)
        former = former.where(Note.course_id == course.id, FormerAnchor.edition_id == edition.id)
        # By thread, so that a reply which was written in another edition stays with its note.
        self.former = {thread_id: anchor for thread_id, anchor in db.execute(former)}
        book = cache(lambda: load_book(db, edition.id))
        alignment_with = cache(lambda source: Alignment(load_book(db, source), book()))
        self.sections = cache(lambda: {section.id: section for section in book().sections})
        self.follow = cache(lambda source, passage: alignment_with(source).follow(passage))

    def selector_for(self, note: Note) -> Selector:
        selector, sections = selector_of(note), self.sections()
        if anchor := self.former.get(note.thread_id):
            return select_text(sections[anchor.section_id], anchor.start, anchor.end)
        if note.start is None or note.end is None or note.edition_id is None:
            # The passage was lost, or its edition is. This one may have its very words.
            return find_quote(sections.get(note.section_id), replace(selector, start=None))
        if found := self.follow(note.edition_id, Passage(note.section_id, note.start, note.end)):
            return select_text(sections[found.section], found.start, found.end)
        return replace(selector, start=None, end=None)

    def passage_for(self, place: Place) -> Passage | None:
        passage = Passage(place.section_id, place.start, place.start + PLACE_LENGTH)
        return self.follow(place.edition_id, passage) if place.edition_id else None


def _elsewhere(
    db: Session, table: type[Anchored], course: Course, edition: Edition
) -> list[Anchored]:
    query = select(table).filter_by(course_id=course.id, book_id=edition.book_id)
    return list(db.scalars(query.where(table.edition_id.is_distinct_from(edition.id))))


def copy_staff_notes(db: Session, source: Course, target: Course) -> None:
    """Copy the staff's own notes. Their replies stay behind, since they speak to students."""
    query = select(Note).where(
        Note.course_id == source.id,
        Note.role.in_(STAFF),
        Note.thread_id == Note.id,
        Note.audience != Audience.GROUP,
        Note.id.not_in(hidden_notes(db, source)),
    )
    notes = db.scalars(query).all()
    # As a former member, an author outlives the source course, and can be erased from the copy.
    former = {"course_id": target.id, "role": Role.GUEST, "active": False, "launched": True}
    for author in {note.user_id for note in notes}:
        joining = insert_into(db, Membership).values(user_id=author, **former)
        db.execute(joining.on_conflict_do_nothing())
    for note in notes:
        # The same id each time, so that copying twice doubles nothing.
        key = hashlib.sha256(f"{target.id} {note.id}".encode()).hexdigest()[:32]
        fields = {column.key: getattr(note, column.key) for column in Note.__table__.columns}
        del fields["id"]
        upsert(db, Note, {"id": key}, **fields | {"thread_id": key, "course_id": target.id})
        for anchor in db.scalars(select(FormerAnchor).filter_by(note_id=note.id)).all():
            place = {"section_id": anchor.section_id, "start": anchor.start, "end": anchor.end}
            upsert(db, FormerAnchor, {"note_id": key, "edition_id": anchor.edition_id}, **place)
