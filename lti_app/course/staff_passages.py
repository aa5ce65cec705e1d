"""The passages that staff added to refreshers or took out, found again in today's editions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from rapidfuzz.fuzz import partial_ratio_alignment
from sqlalchemy.orm import Session

from analysis.course.reminders import chosen_passage, with_passages, written_passage
from analysis.course.several_books import split_key
from analysis.findings import Findings, Passage, Reminder
from epub_tools.book import Section, Span
from lti_app.core.caches import remembered
from lti_app.course.books import load_section
from lti_app.course.changes import OmissionChange, PassageChange, QuotedPassage, StaffPassage
from lti_app.course.edits import in_force
from lti_app.course.guides import Guide
from lti_app.tables.courses import Course

LEAST_ALIKE = 75  # of 100: a reworded passage is still that passage


def with_staff_passages(
    db: Session, course: Course, guides: Mapping[str, Guide], joined: Findings
) -> Findings:
    """A passage from outside `guides` is left out, with all that staff said of it."""
    added: dict[str, list[Reminder]] = defaultdict(list)
    removed: dict[str, list[Passage]] = defaultdict(list)
    for passage in in_force(db, course, PassageChange).values():
        if reminder := reminder_of(db, guides, passage):
            added[passage.reading].append(reminder)
    for (reading, _), quoted in in_force(db, course, OmissionChange).items():
        if found := place_of(db, guides, quoted):
            removed[reading].append(found.passage)
    return with_passages(joined, added=added, removed=removed)


def is_lost(db: Session, guide: Guide, passage: StaffPassage) -> bool:
    """Whether this edition of one book has dropped the passage, or the section that needs it."""
    book, reading = split_key(passage.reading)
    if book == guide.book_id and reading not in guide.sections:
        return True
    source = passage.source
    if source is None or split_key(source.section)[0] != guide.book_id:
        return False
    return place_of(db, {guide.book_id: guide}, source) is None


def reminder_of(db: Session, guides: Mapping[str, Guide], passage: StaffPassage) -> Reminder | None:
    if passage.source is None:
        found: Reminder | None = written_passage(passage.reading, "", passage.text)
    else:
        found = place_of(db, guides, passage.source)
    return found and replace(found, heading=passage.heading, note=passage.reason)


def place_of(db: Session, guides: Mapping[str, Guide], quoted: QuotedPassage) -> Reminder | None:
    book, section = split_key(quoted.section)
    guide = guides.get(book)
    return _placed(db, guide, quoted) if guide and section in guide.sections else None


@remembered(1024, key=lambda db, guide, quoted: (guide.edition_revision, quoted))
def _placed(db: Session, guide: Guide, quoted: QuotedPassage) -> Reminder | None:
    section = load_section(db, guide.edition_id, split_key(quoted.section)[1])
    if (span := _find(section, quoted.words)) is None:
        return None
    return chosen_passage(replace(section, id=quoted.section), span.start, span.end)


def _find(section: Section, words: str) -> Span | None:
    if (start := section.text.find(words)) >= 0:
        return Span(start, start + len(words))
    match = partial_ratio_alignment(words, section.text, score_cutoff=LEAST_ALIKE)
    if match is None:
        return None
    # The match is as long as the old words, so it may spill into a neighbouring paragraph.
    blocks = [
        block
        for block in section.blocks
        if 2 * (min(block.end, match.dest_end) - max(block.start, match.dest_start))
        > block.end - block.start
    ]
    return Span(blocks[0].start, blocks[-1].end) if blocks else None
