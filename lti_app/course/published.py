"""Saved versions and the published syllabus. Both are course edits, so a course copy keeps them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy.orm import Session

from analysis.order.syllabus import Reading, Syllabus
from epub_tools.book import Section
from lti_app.core.errors import Refusal
from lti_app.core.templating import count_of
from lti_app.course.edits import Change, edited, record_edit
from lti_app.course.guides import Shelf, course_guides
from lti_app.course.syllabus_lines import brought_up_to_date, editions_of, line_numbers
from lti_app.tables.courses import Course, Launch


@dataclass(frozen=True)
class Assigned:
    """A line of the published syllabus."""

    book_id: str
    sections: tuple[Section, ...]  # in reading order; the first gives the line its title
    minutes: float


@dataclass(frozen=True)
class Week:
    number: int  # 0 in a syllabus without weeks
    readings: tuple[Assigned, ...]


def publish(db: Session, launch: Launch, syllabus: Syllabus) -> None:
    if not syllabus.readings:
        raise Refusal("The syllabus is empty. Add a reading, then publish it.")
    editions = editions_of(course_guides(db, launch.course))
    change = Change("syllabus", {"draft": msgspec.to_builtins(syllabus), "editions": editions})
    summary = f"Published a syllabus of {count_of(len(syllabus.readings), 'reading')}"
    record_edit(db, launch, summary, [change])


def withdraw(db: Session, launch: Launch) -> None:
    record_edit(db, launch, "Withdrew the syllabus", [Change("syllabus", None)])


def _restored(db: Session, course: Course, value: dict[str, Any]) -> Syllabus:
    syllabus = msgspec.convert(value.get("draft", value), Syllabus)
    return brought_up_to_date(db, syllabus, value.get("editions", {}), course_guides(db, course))


def published_syllabus(db: Session, course: Course) -> Syllabus | None:
    value = edited(db, course, "syllabus").get("")
    return _restored(db, course, value) if value else None


def published_weeks(db: Session, course: Course, guides: Shelf) -> list[Week]:
    """What students are to read, in the editions that the course has now."""
    if Week not in guides.prepared:
        syllabus = published_syllabus(db, course)
        guides.prepared[Week] = _weeks(syllabus.readings, guides) if syllabus else []
    weeks: list[Week] = guides.prepared[Week]
    return weeks


def _weeks(readings: Sequence[Reading], guides: Shelf) -> list[Week]:
    held: dict[tuple[int, str], list[Section]] = defaultdict(list)
    for book, guide in guides.items():
        for section, line in line_numbers(readings, book, guide.book.sections).items():
            held[line, book].append(guide.sections[section])
    weeks: dict[int, list[Assigned]] = defaultdict(list)
    for (line, book), sections in sorted(held.items()):
        found = guides[book].findings.sections
        minutes = sum(found[section.id].minutes for section in sections if section.id in found)
        weeks[readings[line].week].append(Assigned(book, tuple(sections), minutes))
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
    versions = edited(db, course, "version")
    return {name: _restored(db, course, value) for name, value in versions.items()}


def save_version(db: Session, launch: Launch, name: str, syllabus: Syllabus) -> None:
    if name in edited(db, launch.course, "version"):
        raise Refusal(f"A version is called “{name}” already. Choose another name, or delete it.")
    editions = editions_of(course_guides(db, launch.course))
    change = Change("version", msgspec.to_builtins(syllabus) | {"editions": editions}, name)
    record_edit(db, launch, f"Saved the syllabus as “{name}”", [change])


def delete_version(db: Session, launch: Launch, name: str) -> None:
    record_edit(db, launch, f"Deleted the syllabus “{name}”", [Change("version", None, name)])
