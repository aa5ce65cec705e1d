"""The passages that a class flagged most."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby

from sqlalchemy import select
from sqlalchemy.orm import Session

from epub_tools.book import Section
from epub_tools.write.quotations import Quotation
from lti_app.course.members import class_of
from lti_app.course.parses import latest_parse
from lti_app.notes.passages import quote_opening, sections_of
from lti_app.tables.books import CourseBook
from lti_app.tables.courses import Course
from lti_app.tables.notes import Kind, Note

LONGEST_QUOTE = 140
LONGEST_MENTION = 70


@dataclass(frozen=True)
class FlaggedPassage:
    book_id: str
    section_id: str
    quote: Quotation
    mention: str  # its first words, to stand in a sentence
    anchor: str  # the fragment of the section's URL that opens a flag on it
    confused: frozenset[int]  # students' ids
    saw_error: frozenset[int]
    comments: tuple[str, ...]

    @property
    def students(self) -> frozenset[int]:
        return self.confused | self.saw_error


def most_flagged(
    db: Session, course: Course, students: Collection[int] | None = None, most: int | None = None
) -> list[FlaggedPassage]:
    """The most students first. `students` narrows the class, as to one group."""
    query = select(Note).where(
        Note.course_id == course.id,
        Note.kind != Kind.NOTE,
        Note.start.is_not(None),
        Note.edition_id.in_(select(CourseBook.edition_id).filter_by(course_id=course.id)),
        Note.parse == latest_parse(Note.edition_id),
        Note.user_id.in_(class_of(course.id) if students is None else students),
    )
    flags = db.scalars(query.order_by(Note.book_id, Note.section_id, Note.start, Note.id))
    crowds = [
        crowd
        for _, section in groupby(flags, lambda flag: (flag.book_id, flag.section_id))
        for crowd in _crowds(list(section))
    ]
    crowds.sort(key=lambda crowd: -len({flag.user_id for flag in crowd}))
    sections = sections_of(db, chain.from_iterable(crowds[:most]))
    return [_summary(sections, crowd) for crowd in crowds[:most]]


def _crowds(flags: list[Note]) -> Iterator[list[Note]]:
    """Flags that share a point, so that one long flag does not join two separate troubles."""
    spans = {flag: range(flag.start or 0, flag.end or 0) for flag in flags}
    while spans:
        points = {span.start for span in spans.values()}
        crowds = ([flag for flag, span in spans.items() if at in span] for at in sorted(points))
        crowd = max(crowds, key=lambda crowd: (len({flag.user_id for flag in crowd}), len(crowd)))
        yield crowd
        for flag in crowd:
            del spans[flag]


def _summary(sections: Mapping[tuple[str, str], Section], crowd: list[Note]) -> FlaggedPassage:
    typical = sorted(crowd, key=lambda flag: len(flag.exact))[len(crowd) // 2]
    section = sections[typical.edition_id or "", typical.section_id]
    start, end = typical.start or 0, typical.end or 0
    return FlaggedPassage(
        book_id=typical.book_id,
        section_id=typical.section_id,
        quote=quote_opening(section, start, end, LONGEST_QUOTE),
        mention=quote_opening(section, start, end, LONGEST_MENTION).line,
        anchor=f"note={typical.id}",
        confused=frozenset(flag.user_id for flag in crowd if flag.kind == Kind.CONFUSING),
        saw_error=frozenset(flag.user_id for flag in crowd if flag.kind == Kind.ERROR),
        comments=tuple(flag.text for flag in crowd if flag.text),
    )
