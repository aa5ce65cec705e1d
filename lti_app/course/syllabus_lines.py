"""A syllabus's lines in another edition of a book, which may add sections and drop others."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from sqlalchemy.orm import Session

from analysis.course.several_books import section_key, split_key
from analysis.order.syllabus import Reading, Syllabus
from epub_tools.book import Section
from lti_app.course.books import load_outline
from lti_app.course.guides import Guide, Shelf
from lti_app.tables.books import Edition


def editions_of(guides: Shelf) -> dict[str, str]:
    """What to store beside a syllabus, by book."""
    return {book: guide.edition_id for book, guide in guides.items()}


def line_numbers(
    readings: Sequence[Reading], book: str, sections: Iterable[Section]
) -> dict[str, int]:
    """The line that takes in each of a book's sections, for those that are read."""
    own = {reading.key: number for number, reading in enumerate(readings)}
    numbers: dict[str, int] = {}
    reaching_down: dict[str | None, int | None] = {}
    for section in sections:
        above = reaching_down.get(section.parent)
        line = own.get(section_key(book, section.id))
        reaching_down[section.id] = line if line is not None and readings[line].whole else above
        if (number := above if line is None else line) is not None:
            numbers[section.id] = number
    return numbers


def brought_up_to_date(
    db: Session, syllabus: Syllabus, editions: Mapping[str, str], guides: Shelf
) -> Syllabus:
    """`editions` are those that the syllabus was made for."""
    readings = syllabus.readings
    for book, guide in guides.items():
        then = editions.get(book) or _first_edition_with(db, readings, guide)
        if then != guide.edition_id and (edition := db.get(Edition, then)):
            readings = _carried_over(readings, load_outline(edition).sections, guide)
    return replace(syllabus, readings=readings)


def _first_edition_with(db: Session, readings: Sequence[Reading], guide: Guide) -> str:
    """For a syllabus of 0.1.0, which did not note its editions."""
    places = (split_key(reading.key) for reading in readings)
    named = {section for book, section in places if book == guide.book_id}
    edition = db.get_one(Edition, guide.edition_id)
    first = edition.id
    while named and edition.replaces_id:
        edition = db.get_one(Edition, edition.replaces_id)
        if named <= {section.id for section in load_outline(edition).sections}:
            first = edition.id
    return first


def _carried_over(
    readings: Sequence[Reading], old: Sequence[Section], guide: Guide
) -> tuple[Reading, ...]:
    """What was read stays, and what was left out stays out. A new section that no chapter takes
    in gets a line beside its neighbour, if that is read.
    """
    book = guide.book_id
    were_read = line_numbers(readings, book, old)
    read = line_numbers(readings, book, guide.book.sections)
    lines = [[reading] for reading in readings]  # each with those that come to stand beside it
    known = {section.id for section in old}
    left_out = known - were_read.keys()
    for section in guide.book.sections:
        if section.id in read or section.id in left_out:
            continue
        family = [part.id for part in guide.subtree(section.id)]
        earlier, later = _neighbours(guide, section, known | read.keys())
        formerly = [were_read[key] for key in family if key in were_read]
        following = [read[key] for key in reversed(earlier) if key in read]
        leading = [read[key] for key in later if key in read]
        if not (choices := formerly or following or leading):
            continue
        line, whole = choices[0], left_out.isdisjoint(family)
        new = Reading(section_key(book, section.id), whole, readings[line].week)
        head = split_key(readings[line].key)[1]
        ahead = head in later or head in family
        lines[line].insert(lines[line].index(readings[line]) if ahead else len(lines[line]), new)
        read = dict.fromkeys(family if whole else [section.id], line) | read
    return tuple(chain.from_iterable(lines))


def _neighbours(
    guide: Guide, section: Section, among: Container[str]
) -> tuple[list[str], list[str]]:
    """The sibling before (or else the parent) and the one after, each with all beneath it."""
    siblings = [s for s in guide.children(section.parent) if s == section or s.id in among]
    place = siblings.index(section)
    earlier, later = (
        [part.id for sibling in side for part in guide.subtree(sibling.id)]
        for side in (siblings[:place][-1:], siblings[place + 1 :][:1])
    )
    return earlier or [section.parent or ""], later
