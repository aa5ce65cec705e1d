"""The first lines of a chapter, for a chapter's page that has nothing but a title."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from epub_tools.book import Block, BlockKind, Section
from epub_tools.write.quotations import Quotation, quote
from lti_app.course.books import load_section
from lti_app.course.guides import Guide

SHORTEST = 80  # characters: less is a byline or a label
LONGEST_OPENING = 280
SECTIONS_TRIED = 3


@dataclass(frozen=True)
class Opening:
    section_id: str
    words: Quotation
    is_cut: bool


def _first_paragraph(section: Section) -> Block | None:
    prose = (block for block in section.blocks if block.kind is BlockKind.PROSE)
    return next((block for block in prose if block.end - block.start >= SHORTEST), None)


def opening_of(db: Session, guide: Guide, chapter: Section) -> Opening | None:
    if _first_paragraph(chapter):
        return None
    for heading in guide.subtree(chapter.id)[1 : 1 + SECTIONS_TRIED]:
        section = load_section(db, guide.edition_id, heading.id)
        if paragraph := _first_paragraph(section):
            start, end = paragraph.start, min(paragraph.end, paragraph.start + LONGEST_OPENING)
            if end < paragraph.end and (space := section.text.rfind(" ", start, end)) > start:
                end = space
            return Opening(section.id, quote(section, start, end), end < paragraph.end)
    return None
