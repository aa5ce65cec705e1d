"""A section's help in place: its marked terms, and the aids behind its badge."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from analysis.course.several_books import section_key
from analysis.course.term_marks import terms_to_mark
from analysis.text.english.phrasing import why_hurdle
from epub_tools.book import Section
from epub_tools.write.quotations import Quotation
from lti_app.core.caches import recent
from lti_app.core.templating import count_of
from lti_app.course.books import load_section
from lti_app.course.changes import Aid
from lti_app.course.guides import Guide
from lti_app.notes.passages import quote_opening
from lti_app.study.book_aids import BookAid, book_aids
from lti_app.study.curriculum import Curriculum
from lti_app.study.terms import Term, term_for
from lti_app.study.verdicts import is_dense
from lti_app.tables.courses import Course

LONGEST_OPENING = 48
PART_BYTES = 2000  # about what a term or a quotation takes


@dataclass(frozen=True)
class HardPassage:
    anchor: str
    offset: int
    why: str
    opening: Quotation


@dataclass(frozen=True)
class Help:
    """The same for the whole class."""

    marked: tuple[Term, ...] = ()
    from_staff: tuple[Aid, ...] = ()
    dense: bool = False
    hard_passages: tuple[HardPassage, ...] = ()  # in the order of the text
    from_book: tuple[BookAid, ...] = ()

    @property
    def badge(self) -> str:
        """The badge's words, or "" where there is no help to offer."""
        source = "Dense section" if self.dense else "From your instructor"
        if aids := len(self.from_staff) + len(self.from_book):
            return f"{source}: {count_of(aids, 'aid')}"
        return source if self.hard_passages else ""


def help_for(db: Session, syllabus: Curriculum, guide: Guide, section_id: str) -> Help:
    dense = is_dense(db, db.get_one(Course, syllabus.course_id), guide, section_id)

    def sized() -> tuple[Help, int]:
        prepared = _prepare(db, syllabus, guide, section_id, dense=dense)
        return prepared, PART_BYTES * (len(prepared.marked) + 2 * len(prepared.from_book))

    return recent.get((Help, syllabus.stamp, guide.book_id, section_id, dense), sized)


def _prepare(
    db: Session, syllabus: Curriculum, guide: Guide, section_id: str, *, dense: bool
) -> Help:
    findings, key = syllabus.findings, section_key(guide.book_id, section_id)
    from_staff = tuple(guide.aids.get(section_id, ()))
    if key not in findings.sections:
        return Help(from_staff=from_staff)

    ruled = {syllabus.concept_key(guide.book_id, c): on for c, on in guide.marked_terms.items()}
    uses = terms_to_mark(findings, key, syllabus.readership, ruled)
    marked = tuple(term_for(syllabus, guide, use) for use in uses)
    if not dense:
        return Help(marked, from_staff)

    def load(wanted: str) -> Section:
        source, place = syllabus.place(wanted)
        return load_section(db, source.edition_id, place.id)

    section = load(key)
    from_book = book_aids(syllabus, guide, section, load)
    return Help(marked, from_staff, True, hard_passages(guide, section), from_book)


def hard_passages(guide: Guide, section: Section) -> tuple[HardPassage, ...]:
    """`section` must be whole."""
    found = guide.findings.sections.get(section.id)
    hurdles = found.hardness.hurdles if found and found.hardness else ()
    return tuple(
        HardPassage(
            f"hard-{number}",
            hurdle.passage.start,
            why_hurdle(hurdle, guide.findings.concepts),
            quote_opening(section, hurdle.passage.start, hurdle.passage.end, LONGEST_OPENING),
        )
        for number, hurdle in enumerate(sorted(hurdles, key=lambda each: each.passage.start), 1)
    )
