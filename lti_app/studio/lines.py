"""A syllabus's lines in a book's next edition, which may add sections and drop others."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from analysis.joining import section_key, split_key
from analysis.order.syllabus import Reading
from epub_tools.book import Section
from lti_app.books import load_outline
from lti_app.guides import Guide
from lti_app.tables.books import Edition


@dataclass(frozen=True)
class Line:
    reading: Reading
    sections: tuple[str, ...]  # their ids, in reading order

    @property
    def book_id(self) -> str:
        return split_key(self.reading.key)[0]


def editions_of(guides: Mapping[str, Guide]) -> dict[str, str]:
    return {book: guide.edition_id for book, guide in guides.items()}


def brought_up_to_date(
    db: Session, lines: Iterable[Line], guides: Mapping[str, Guide], editions: Mapping[str, str]
) -> list[Line]:
    """`editions` are those that the lines were made for, by book."""
    held = [
        replace(line, sections=tuple(key for key in line.sections if key in guide.sections))
        for line in lines
        if (guide := guides.get(line.book_id))
    ]
    for book, guide in guides.items():
        if editions.get(book) != guide.edition_id:
            then = db.get(Edition, editions.get(book, ""))
            known = {part.id for part in load_outline(then).sections} if then else guide.sections
            _add_sections(held, guide, known)
    return [line for line in held if line.sections]


def _add_sections(lines: list[Line], guide: Guide, known: Collection[str]) -> None:
    """A section joins a chapter that is read whole. Failing that, a new one gets its own line,
    if it continues what is read. What staff left out stays out.
    """
    book, place = guide.book_id, {key: number for number, key in enumerate(guide.sections)}
    read = {key for line in lines if line.book_id == book for key in line.sections}
    latest = ""  # the last section so far that is read
    for section in guide.book.sections:
        if section.id not in read:
            follows = latest and place[latest] + 1 == place[section.id]
            if (at := _whole_line_over(lines, guide, section)) is not None:
                sections = sorted((*lines[at].sections, section.id), key=place.__getitem__)
                lines[at] = replace(lines[at], sections=tuple(sections))
            elif section.id not in known and (follows or section.parent in read):
                own = (number for number, line in enumerate(lines) if line.book_id == book)
                at = next(number for number in own if latest in lines[number].sections)
                reading = Reading(section_key(book, section.id), week=lines[at].reading.week)
                lines.insert(at + 1, Line(reading, (section.id,)))
            else:
                continue
            read.add(section.id)
        latest = section.id


def _whole_line_over(lines: list[Line], guide: Guide, section: Section) -> int | None:
    """The place of the nearest line that takes in all that is beneath it."""
    whole = {line.reading.key: at for at, line in enumerate(lines) if line.reading.whole}
    above: str | None = section.id
    while above and section_key(guide.book_id, above) not in whole:
        above = guide.sections[above].parent
    return whole[section_key(guide.book_id, above)] if above else None
