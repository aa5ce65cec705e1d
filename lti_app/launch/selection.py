"""From the sections that an instructor ticked to the activities that they become."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from epub_tools.book import Section
from lti_app.assignments.tasks import AssignedSection
from lti_app.course.guides import Guide
from lti_app.course.publications import Week

OPENING_WORDS = 60  # a chapter's own page that is shorter is only a heading to its sections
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


def _lineage(guide: Guide, section: Section) -> list[Section]:
    """From the section's chapter down to itself, leaving out the parts that hold chapters."""
    line = [section]
    while line[0].parent:
        line.insert(0, guide.sections[line[0].parent])
    only_root = len(guide.children(None)) == 1
    while len(line) > 1 and (only_root or ABOVE_CHAPTERS.match(line[0].title)):
        line, only_root = line[1:], False
    return line


def with_subsections(guide: Guide, ticked: Iterable[str]) -> list[AssignedSection]:
    chosen = {part.id for section in ticked for part in guide.subtree(section)}
    return [
        AssignedSection(guide.book_id, section) for section in guide.sections if section in chosen
    ]


def _title(guides: Mapping[str, Guide], readings: Sequence[AssignedSection]) -> str:
    """The names of the largest wholes that were picked."""
    picked = set(readings)
    sections = [(book, guides[book].sections[section]) for book, section in readings]
    titles = [section.title for book, section in sections if (book, section.parent) not in picked]
    if len(titles) <= 2:
        return " and ".join(titles)
    return f"{titles[0]} and {len(titles) - 1} more"


def bundles(
    guides: Mapping[str, Guide],
    readings: Sequence[AssignedSection],
    split: Split,
    words_in: Callable[[AssignedSection], int],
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
        return heads and words_in(reading) < OPENING_WORDS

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
