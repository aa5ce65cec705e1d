"""From the sections that an instructor ticked to the activities that they become."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy.orm import Session

from analysis.text.pace import minutes_in
from epub_tools.book import Section
from lti_app.assignments.tasks import AssignedSection
from lti_app.core.caches import remembered
from lti_app.course.books import load_book, load_texts
from lti_app.course.guides import Guide
from lti_app.course.publications import Week

OPENING_WORDS = 60  # a chapter's own page that is shorter is only a heading to its sections
LONG_BOOK = 0.2  # of the course's longest
LONGEST_TITLE = 200  # both platforms refuse more than 255 characters
ABOVE_CHAPTERS = re.compile(r"(part|unit|book|volume)\b", re.IGNORECASE)


class Split(StrEnum):
    ONE = "one"
    CHAPTERS = "chapters"
    SECTIONS = "sections"
    WEEKS = "weeks"  # of the published syllabus


@dataclass(frozen=True)
class Bundle:
    title: str
    readings: list[AssignedSection]


@dataclass(frozen=True)
class Lengths:
    """Of one book's sections."""

    minutes: dict[str, float]  # of each one's own page
    openings: frozenset[str]  # those with text to read before their first subsection

    def of(self, sections: Iterable[Section]) -> float:
        return sum(self.minutes[section.id] for section in sections)


@remembered(256, key=lambda db, guide: guide.edition_revision)
def lengths_of(db: Session, guide: Guide) -> Lengths:
    minutes = dict(guide.index.minutes.items())
    if minutes.keys() != guide.sections.keys():  # it can be assigned before it is analysed
        minutes = {part.id: minutes_in(part) for part in load_book(db, guide.edition_id).sections}
    parents = [key for key in guide.sections if guide.children(key)]
    texts = load_texts(db, guide.edition_id, parents).items()
    openings = (key for key, text in texts if len(text.split()) >= OPENING_WORDS)
    return Lengths(minutes, frozenset(openings))


def main_book(minutes: Mapping[str, float], assigned: Iterable[AssignedSection]) -> str:
    """Of the long books, the most assigned. `minutes` has each book's length."""
    counts, longest = Counter(reading.book for reading in assigned), max(minutes.values())
    long_books = (book for book in minutes if minutes[book] >= LONG_BOOK * longest)
    return max(long_books, key=lambda book: (counts[book], minutes[book]))


def _lineage(guide: Guide, section: Section) -> list[Section]:
    """From the section's chapter down to itself, leaving out the parts that hold chapters."""
    line = [section]
    while line[0].parent:
        line.insert(0, guide.sections[line[0].parent])
    only_root = len(guide.children(None)) == 1
    while len(line) > 1 and (only_root or ABOVE_CHAPTERS.match(line[0].title)):
        line, only_root = line[1:], False
    return line


def readings_of(
    guide: Guide, ticked: Collection[AssignedSection], openings: Collection[AssignedSection] = ()
) -> list[AssignedSection]:
    """A section that is `ticked` brings its subsections, and one of the `openings` does not."""
    wholes = (section for book, section in ticked if book == guide.book_id)
    chosen = {part.id for section in wholes for part in guide.subtree(section)}
    chosen |= {section for book, section in openings if book == guide.book_id}
    return [
        AssignedSection(guide.book_id, section) for section in guide.sections if section in chosen
    ]


def _title(guides: Mapping[str, Guide], readings: Sequence[AssignedSection]) -> str:
    """The names of the largest wholes that were picked."""
    picked = set(readings)

    def name(guide: Guide, section: Section) -> str:
        below = [(guide.book_id, part.id) in picked for part in guide.subtree(section.id)[1:]]
        if all(below):
            return section.title
        return f"{section.title} ({'in part' if any(below) else 'opening'})"

    sections = [(book, guides[book].sections[section]) for book, section in readings]
    titles = [
        name(guides[book], section)
        for book, section in sections
        if (book, section.parent) not in picked
    ]
    if len(titles) <= 2:
        return " and ".join(titles)
    return f"{titles[0]} and {len(titles) - 1} more"


def bundles(
    guides: Mapping[str, Guide],
    readings: Sequence[AssignedSection],
    split: Split,
    has_opening: Callable[[AssignedSection], bool],
    weeks: Sequence[Week] = (),
) -> list[Bundle]:
    picked = set(readings)
    week_of = {
        AssignedSection(line.book_id, section.id): week.number
        for week in weeks
        for line in week.readings
        for section in line.sections
    }

    def is_heading(reading: AssignedSection) -> bool:
        children = guides[reading.book].children(reading.section)
        heads = any((reading.book, child.id) in picked for child in children)
        return heads and not has_opening(reading)

    def whole(reading: AssignedSection) -> object:
        """The same for readings that go into one activity."""
        if split is Split.WEEKS:
            return week_of.get(reading)
        guide = guides[reading.book]
        line = _lineage(guide, guide.sections[reading.section])
        head = line[0] if split is Split.CHAPTERS else line[:2][-1]
        return None if split is Split.ONE else (reading.book, head.id)

    groups: dict[object, list[AssignedSection]] = {}
    for reading in readings:
        groups.setdefault(whole(reading), []).append(reading)
    made = []
    for key, group in groups.items():
        week = f"Week {key}: " if key and split is Split.WEEKS else ""
        if to_read := [reading for reading in group if not is_heading(reading)]:
            made.append(Bundle((week + _title(guides, group))[:LONGEST_TITLE], to_read))
    return made
