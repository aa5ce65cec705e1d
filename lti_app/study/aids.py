"""A section's help in place: its marked terms, and the aids behind its badge."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from analysis.course.several_books import is_better_explained, section_key
from analysis.course.term_marks import best_figure, terms_to_mark
from analysis.findings import Concept, Label, Requirement, Use
from analysis.learning.plans.course_map import SURE_REQUIREMENT
from analysis.learning.plans.planner import Step, StepKind
from analysis.text.english.phrasing import listed, why_hard
from epub_tools.book import Figure
from epub_tools.write.quotations import Quotation
from lti_app.core.templating import count_of
from lti_app.course.books import load_section
from lti_app.course.changes import Aid
from lti_app.course.guides import Guide
from lti_app.course.quotations import caption_of, meaning_of
from lti_app.study.curriculum import Curriculum

AID_DEFINITIONS = 4
AID_SECTIONS = 2
LONGEST_CAPTION = 220


@dataclass(frozen=True)
class Term:
    key: str
    concept: Concept  # as this section's own book explains it, if it does
    home: str  # the key of the section that teaches it
    use: Use


@dataclass(frozen=True)
class Help:
    """The same for the whole class."""

    marked: tuple[Term, ...] = ()
    dense: bool = False
    reasons: tuple[str, ...] = ()
    definitions: tuple[Term, ...] = ()
    background: tuple[Requirement, ...] = ()
    figures: tuple[tuple[str, Figure], ...] = ()  # each with the key of its section
    from_staff: tuple[Aid, ...] = ()
    captions: dict[str, Quotation] = field(default_factory=dict)  # the figures', by that key

    @property
    def aids(self) -> int:
        return sum(map(len, (self.definitions, self.background, self.figures, self.from_staff)))

    @property
    def badge(self) -> str:
        """The badge's words, or "" where there is no help to offer."""
        source = "Dense section" if self.dense else "From your instructor"
        return f"{source}: {count_of(self.aids, 'aid')}" if self.aids else ""


def help_for(db: Session, syllabus: Curriculum, guide: Guide, section_id: str) -> Help:
    key = section_key(guide.book_id, section_id)
    if key not in syllabus.helps:
        syllabus.helps[key] = _prepare(db, syllabus, guide, section_id)
    prepared: Help = syllabus.helps[key]
    return prepared


def _prepare(db: Session, syllabus: Curriculum, guide: Guide, section_id: str) -> Help:
    findings, key = syllabus.findings, section_key(guide.book_id, section_id)
    from_staff = tuple(guide.aids.get(section_id, ()))
    if key not in findings.sections:
        return Help(from_staff=from_staff)

    def joined(concept_id: str) -> str:
        return syllabus.concept_key(guide.book_id, concept_id)

    def term(use: Use) -> Term:
        own = guide.findings.concepts.get(syllabus.own_concept(use.concept)[1])
        concept = findings.concepts[use.concept]
        if own and meaning_of(own) and not is_better_explained(concept, own):
            return Term(use.concept, own, section_key(guide.book_id, own.home), use)
        return Term(use.concept, concept, concept.home, use)

    ruled = {joined(concept): always for concept, always in guide.marked_terms.items()}
    marked = tuple(map(term, terms_to_mark(findings, key, syllabus.readership, ruled)))
    if guide.labels.get(section_id) is not Label.ENRICH:
        return Help(marked, from_staff=from_staff)

    section = findings.sections[key]
    reasons = section.enrichment.reasons if section.enrichment else ()
    uses = {use.concept: use for use in section.uses if ruled.get(use.concept, True)}
    named = [joined(concept) for reason in reasons for concept in reason.concepts]
    wanted = dict.fromkeys((*named, *(term.key for term in marked)))
    terms = (term(uses[concept]) for concept in wanted if concept in uses)
    definitions = tuple(term for term in terms if meaning_of(term.concept))[:AID_DEFINITIONS]

    sure = tuple(required for required in section.requires if required.weight >= SURE_REQUIREMENT)
    background, figures, captions = sure[:AID_SECTIONS], [], {}
    for required in background:
        source, place = syllabus.place(required.section)
        concepts = [findings.concepts[concept] for concept in required.concepts[:2]]
        whole = load_section(db, source.edition_id, place.id)
        if figure := best_figure(whole.figures, concepts):
            figures.append((required.section, figure))
            captions[required.section] = caption_of(whole, figure, LONGEST_CAPTION)
    worded = tuple(why_hard(reason, guide.findings.concepts) for reason in reasons)
    return Help(marked, True, worded, definitions, background, tuple(figures), from_staff, captions)


def effort_of(steps: Iterable[Step]) -> str:
    """Such as "1 section and 2 passages, 9 minutes"."""
    steps = list(steps)
    counts = {
        "section": sum(step.kind is StepKind.SECTION for step in steps),
        "passage": sum(step.kind in (StepKind.PASSAGE, StepKind.WRITTEN) for step in steps),
    }
    parts = listed([count_of(count, noun) for noun, count in counts.items() if count])
    return f"{parts}, {count_of(math.ceil(sum(step.minutes for step in steps)), 'minute')}"
