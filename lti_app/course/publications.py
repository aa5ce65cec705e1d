"""Saved versions and the published syllabus. Both are course edits, so a course copy keeps them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from analysis.course.several_books import split_key
from analysis.order.syllabus import Reading, Syllabus
from epub_tools.book import Section
from lti_app.core.caches import recent
from lti_app.core.errors import Refusal
from lti_app.course.changes import SavedSyllabus, SyllabusChange, VersionChange
from lti_app.course.edits import in_force, record_edit, setting_in_force
from lti_app.course.guides import Shelf, course_guides
from lti_app.course.summaries import Wording
from lti_app.course.syllabus_lines import brought_up_to_date, editions_of, line_numbers
from lti_app.tables.courses import Course, Launch
from lti_app.tables.stamps import stamp_of

SECTION_BYTES = 500  # of one in the outline


@dataclass(frozen=True)
class Assigned:
    """A line of the published syllabus."""

    book_id: str
    sections: tuple[Section, ...]  # in reading order; the first gives the line its title
    minutes: float
    passages: tuple[str, ...] = ()  # see `Reading.passages`


@dataclass(frozen=True)
class Week:
    number: int  # 0 in a syllabus without weeks
    readings: tuple[Assigned, ...]


def publish(db: Session, launch: Launch, syllabus: Syllabus) -> None:
    if not syllabus.readings:
        raise Refusal("The syllabus is empty. Add a reading, then publish it.")
    summary = Wording.SYLLABUS_PUBLISHED(count=len(syllabus.readings))
    record_edit(db, launch, summary, [SyllabusChange(_saved(db, launch.course, syllabus))])


def withdraw(db: Session, launch: Launch) -> None:
    record_edit(db, launch, Wording.SYLLABUS_WITHDRAWN(), [SyllabusChange(None)])


def _saved(db: Session, course: Course, syllabus: Syllabus) -> SavedSyllabus:
    return SavedSyllabus(syllabus, editions_of(course_guides(db, course)))


def _restored(db: Session, course: Course, saved: SavedSyllabus) -> Syllabus:
    return brought_up_to_date(db, saved.draft, saved.editions, course_guides(db, course))


def published_syllabus(db: Session, course: Course) -> Syllabus | None:
    saved = setting_in_force(db, course, SyllabusChange)
    return _restored(db, course, saved) if saved else None


def published_weeks(db: Session, course: Course, guides: Shelf) -> list[Week]:
    """What students are to read, in the editions that the course has now."""

    def sized() -> tuple[list[Week], int]:
        syllabus = published_syllabus(db, course)
        weeks = _weeks(syllabus.readings, guides) if syllabus else []
        sections = sum(len(line.sections) for week in weeks for line in week.readings)
        return weeks, SECTION_BYTES * sections

    return recent.get((Week, stamp_of(db, course), *guides), sized)


def published_books(db: Session, course: Course) -> set[str]:
    """The ids of those of which the published syllabus has students read anything."""
    syllabus, guides = published_syllabus(db, course), course_guides(db, course)
    places = (split_key(reading.key) for reading in (syllabus.readings if syllabus else ()))
    return {book for book, section in places if book in guides and section in guides[book].sections}


def _weeks(readings: Sequence[Reading], guides: Shelf) -> list[Week]:
    held: dict[tuple[int, str], list[Section]] = defaultdict(list)
    for book, guide in guides.items():
        for section, line in line_numbers(readings, book, guide.book.sections).items():
            held[line, book].append(guide.sections[section])
    weeks: dict[int, list[Assigned]] = defaultdict(list)
    for (line, book), sections in sorted(held.items()):
        minutes = sum(guides[book].index.minutes.get(section.id, 0) for section in sections)
        weeks[readings[line].week].append(
            Assigned(book, tuple(sections), minutes, readings[line].passages)
        )
    return [Week(number, tuple(assigned)) for number, assigned in weeks.items()]


def published_order(db: Session, course: Course, guides: Shelf) -> list[tuple[str, str]]:
    """The (book id, section id) pairs of the course's reading order, if it has one."""
    return [
        (assigned.book_id, section.id)
        for week in published_weeks(db, course, guides)
        for assigned in week.readings
        for section in assigned.sections
    ]


def saved_versions(db: Session, course: Course) -> dict[str, Syllabus]:
    versions = in_force(db, course, VersionChange)
    return {name: _restored(db, course, saved) for name, saved in versions.items()}


def save_version(db: Session, launch: Launch, name: str, syllabus: Syllabus) -> None:
    if name in in_force(db, launch.course, VersionChange):
        raise Refusal(f"A version is called “{name}” already. Choose another name, or delete it.")
    change = VersionChange(_saved(db, launch.course, syllabus), name)
    record_edit(db, launch, Wording.VERSION_SAVED(name=name), [change])


def delete_version(db: Session, launch: Launch, name: str) -> None:
    record_edit(db, launch, Wording.VERSION_DELETED(name=name), [VersionChange(None, name)])
