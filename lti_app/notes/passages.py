"""Quoting the passages of notes. A note's `exact` only finds its passage: there 10³ reads "103"."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, partial

from sqlalchemy import CompoundSelect, select, union
from sqlalchemy.orm import Session

from epub_tools.book import Section
from epub_tools.write.quotations import Quotation, quote, verbatim
from lti_app.course.books import load_section, load_sections
from lti_app.course.guides import Guide
from lti_app.course.parses import parse_number
from lti_app.notes.selectors import Selector, find_quote, selector_of
from lti_app.tables.anchors import FormerAnchor
from lti_app.tables.books import Adoption, Edition, StoredSection
from lti_app.tables.notes import Note


def as_placed(db: Session, guide: Guide, notes: Sequence[Note]) -> Sequence[Note]:
    """Notes for showing. One that has yet to follow a new text stands where its very words do.

    If that is in doubt, it has no place until it is moved. What is stored does not change.
    """
    text = (guide.edition_id, parse_number(db, guide.edition_id) if notes else 0)
    behind = [note for note in notes if (note.edition_id, note.parse) != text]
    sections = load_sections(db, {(guide.edition_id, note.section_id) for note in behind})
    for note in behind:
        db.expunge(note)
        section = sections.get((guide.edition_id, note.section_id))
        found = find_quote(section, replace(selector_of(note), start=None))
        note.edition_id, note.parse = text
        for name, value in asdict(found).items():
            setattr(note, name, value)
    return notes


class Quoter:
    """Quotes one course's notes, loading each section once: those of `expected` together.

    The notes must be `as_placed`.
    """

    def __init__(self, db: Session, course_id: int, expected: Iterable[Note] = ()) -> None:
        loaded = sections_of(db, expected)
        self._section = cache(lambda *key: loaded.get(key) or load_section(db, *key))
        self._editions = cache(partial(_editions_with, db, course_id))

    def note(self, note: Note) -> Quotation:
        if note.edition_id is None or note.start is None or note.end is None:
            return self.selector(note.book_id, selector_of(note))
        section = self._section(note.edition_id, note.section_id)
        return quote(section, note.start, note.end) or verbatim(note.exact)  # a note's mark alone

    def selector(self, book_id: str, selector: Selector) -> Quotation:
        """From the latest of the course's editions that has these very words."""
        for section in self._sections(book_id, selector.section_id):
            found = section.text.find(selector.prefix + selector.exact + selector.suffix)
            if found >= 0:
                start = found + len(selector.prefix)
                return quote(section, start, start + len(selector.exact))
        return verbatim(selector.exact)

    def _sections(self, book_id: str, section_id: str) -> Iterator[Section]:
        for edition_id in self._editions(book_id, section_id):
            yield self._section(edition_id, section_id)


def sections_of(db: Session, notes: Iterable[Note]) -> dict[tuple[str, str], Section]:
    placed = {(note.edition_id, note.section_id) for note in notes if note.edition_id}
    return load_sections(db, placed)


def _editions_with(db: Session, course_id: int, book_id: str, section_id: str) -> list[str]:
    # A note that came with a course copy may quote an edition that this course never read.
    here = Note.course_id == course_id, Note.book_id == book_id, Note.section_id == section_id
    known: CompoundSelect[str | None] = union(
        select(Adoption.edition_id).filter_by(course_id=course_id),
        select(FormerAnchor.edition_id).join(Note).where(*here),
        select(Note.edition_id).where(*here),
    )
    query = select(Edition.id).join(StoredSection).order_by(Edition.created_at.desc())
    having = (Edition.book_id == book_id, StoredSection.id == section_id, Edition.id.in_(known))
    return list(db.scalars(query.where(*having)))


def quote_opening(section: Section, start: int, end: int, longest: int) -> Quotation:
    """A long passage is cut after a word or a cell."""
    if end - start <= longest:
        return quote(section, start, end)
    ends = {block.end for block in section.blocks}
    cuts = (at for at in range(start + longest, start, -1) if section.text[at] == " " or at in ends)
    return quote(section, start, next(cuts, start + longest)).between("", "…")
