"""A person's annotated copy of a book: what the reader shows them, written into the EPUB."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO

from sqlalchemy.orm import Session

from analysis.course.several_books import section_key, split_key
from analysis.findings import Concept, Passage
from analysis.learning.plans.planner import Step, StepKind, make_plan
from epub_tools.book import Section
from epub_tools.write.annotated_copy import (
    Additions,
    AidLine,
    Box,
    Highlight,
    Picture,
    Popup,
    annotate,
)
from epub_tools.write.quotations import Quotation, quote, verbatim
from lti_app.assignments.activities import course_assignments
from lti_app.core.site import Site
from lti_app.course.books import current_path, load_book
from lti_app.course.changes import Aid, AidKind
from lti_app.course.guides import Guide, aid_path
from lti_app.course.names import as_named
from lti_app.course.quotations import meaning_of
from lti_app.course.visibility import guides_for
from lti_app.notes.exports import FLAG_WORDS, UNPLACED
from lti_app.notes.passages import Quoter
from lti_app.notes.threads import own_notes
from lti_app.study.aids import Help, help_for
from lti_app.study.curriculum import Curriculum, syllabus_of
from lti_app.study.learners import Learner, learner_of
from lti_app.study.refreshers import Goals, effort_of, range_of, refresher_for
from lti_app.study.terms import Term
from lti_app.tables.courses import Course, Role
from lti_app.tables.notes import Note


def write_copy(
    site: Site, db: Session, course: Course, user_id: int, guide: Guide, out: BinaryIO
) -> list[Box | Popup | Highlight]:
    """Write the EPUB, and return the additions that found no place in it."""
    # Whoever makes it, a copy may be passed on, so it quotes no other book that is withheld.
    guides = guides_for(db, course, Role.STUDENT, also=guide.book_id)
    syllabus = syllabus_of(db, course, guides)

    @cache
    def sections_of(book_id: str) -> dict[str, Section]:
        return {part.id: part for part in load_book(db, guides[book_id].edition_id).sections}

    @cache
    def quoted(passage: Passage) -> Quotation:
        book_id, section_id = split_key(passage.section)
        return quote(sections_of(book_id)[section_id], passage.start, passage.end)

    author = _Author(site, syllabus, guide, learner_of(db, syllabus, user_id), quoted)
    notes = own_notes(db, course.id, user_id, guide)
    assigned = [
        section_key(*reading)
        for assignment in course_assignments(db, course).values()
        if assignment.released and not assignment.withdrawn
        for reading in assignment.readings
        if reading.book == guide.book_id
    ]
    opening = [*author.path(assigned), *_unplaced(notes, Quoter(db, course.id))]
    book = as_named(db, course, guide.book_id, load_book(db, guide.edition_id))
    # An e-reader opens at the first text, not at the cover.
    first = next((section for section in book.sections if section.blocks), book.sections[0])
    additions = {}
    for section in book.sections:
        help = help_for(db, syllabus, guide, section.id)
        boxes = [*author.before_reading(section.id), *author.badge(help)]
        additions[section.id] = Additions(
            boxes=(*opening, *boxes) if section is first else tuple(boxes),
            popups=tuple(map(author.definition, help.marked)),
            highlights=tuple(
                Highlight(note.start, note.end, _words(note), note.colour)
                for note in notes
                if note.section_id == section.id and note.start is not None and note.end
            ),
        )
    with site.files.open(current_path(db, guide.edition_id)) as source:
        return annotate(source, book, additions, out)


def _words(note: Note) -> str:
    return ": ".join(filter(None, [FLAG_WORDS.get(note.kind), note.text]))


def _defined(concept: Concept) -> AidLine:
    return AidLine(f"{concept.name}:", detail=meaning_of(concept), bold=True)


def _unplaced(notes: list[Note], quoter: Quoter) -> Iterator[Box]:
    lost = (
        AidLine(quoter.note(note).between("“", "”"), detail=_words(note))
        for note in notes
        if note.start is None
    )
    if lines := tuple(lost):
        yield Box(f"Your notes: {UNPLACED.lower()}", lines)


@dataclass(frozen=True)
class _Author:
    """Words the additions. Sections go by their keys here, as in the syllabus."""

    site: Site
    syllabus: Curriculum
    guide: Guide
    learner: Learner
    quoted: Callable[[Passage], Quotation]

    def link(self, key: str, detail: str = "") -> AidLine:
        guide, section = self.syllabus.place(key)
        if guide.book_id == self.guide.book_id:
            return AidLine(section.title, section.id, detail)
        return AidLine(f"{section.title}, in {guide.book.title}", detail=detail)

    def definition(self, term: Term) -> Popup:
        lines = (AidLine(meaning_of(term.concept)), self.link(term.home, "explains it."))
        return Popup(term.use.start, term.use.end, term.concept.name, lines)

    def badge(self, help: Help) -> Iterator[Box]:
        lines = [
            AidLine(hard.opening.between("At “", "”:"), detail=hard.why)
            for hard in help.hard_passages
        ]
        lines += [line for aid in help.from_staff for line in self.aid(aid)]
        for found in help.from_book:
            lines += [AidLine(found.heading, bold=True), *map(AidLine, found.quotations)]
            lines += [_defined(term.concept) for term in found.terms]
            lines += map(self.link, found.sources)
        if help.badge:
            yield Box(help.badge, tuple(lines))

    def aid(self, aid: Aid) -> Iterator[AidLine]:
        if aid.kind is AidKind.IMAGE:
            content = self.site.files.cat_file(aid_path(aid.id))
            yield AidLine(aid.title, picture=Picture(content, aid.image_type))
            yield AidLine(aid.text or aid.title)
        else:
            yield AidLine(aid.title if aid.url else f"{aid.title}:", url=aid.url, detail=aid.text)
        if aid.source:
            yield AidLine(
                f"From {aid.source}", url=aid.source_url, detail=aid.author and f"by {aid.author}"
            )
        if aid.source and aid.licence:
            yield AidLine(f"Licence: {aid.licence}", url=aid.licence_url)

    def before_reading(self, section_id: str) -> Iterator[Box]:
        key = section_key(self.guide.book_id, section_id)
        if key not in self.syllabus.findings.sections:
            return
        if steps := refresher_for(self.syllabus, self.learner, Goals((key,))).due:
            lines = (line for step in steps for line in self.passage(step))
            yield Box(f"Before you read: {effort_of(steps)}", tuple(lines))

    def passage(self, step: Step) -> Iterator[AidLine]:
        yield AidLine(f"{step.heading}:", detail=step.reason, bold=True)
        if step.written:
            yield AidLine(verbatim(step.written))
        elif shown := range_of(step):
            yield AidLine(self.quoted(shown))
            yield self.link(step.section, "has this passage, with any figures.")
        else:
            yield self.link(step.section, f"({math.ceil(step.minutes)} min)")

    def path(self, assigned: Iterable[str]) -> Iterator[Box]:
        """Through the assigned sections that are still unread."""
        analysed = self.syllabus.findings.sections
        knowledge = self.learner.knowledge
        goals = [key for key in assigned if key in analysed and key not in knowledge.sections]
        if goals:
            plan = make_plan(self.syllabus.map, knowledge, sections=goals)
            yield Box("Your path through the assigned reading", tuple(self.steps(plan.steps)))

    def steps(self, steps: Iterable[Step]) -> Iterator[AidLine]:
        for step in steps:
            reason = "Assigned." if step.kind is StepKind.GOAL else step.reason
            yield self.link(step.section, f"({math.ceil(step.minutes)} min) {reason}")
