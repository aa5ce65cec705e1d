"""A term as one section uses it, with the book that explains it best."""

from dataclasses import dataclass

from analysis.course.several_books import is_better_explained, section_key
from analysis.findings import Concept, Use
from lti_app.course.guides import Guide
from lti_app.course.quotations import meaning_of
from lti_app.study.curriculum import Curriculum


@dataclass(frozen=True)
class Term:
    key: str
    concept: Concept  # as this section's own book explains it, if it does
    home: str  # the key of the section that teaches it
    use: Use


def term_for(syllabus: Curriculum, guide: Guide, use: Use) -> Term:
    own = guide.findings.concepts.get(syllabus.own_concept(use.concept)[1])
    concept = syllabus.findings.concepts[use.concept]
    if own and meaning_of(own) and not is_better_explained(concept, own):
        return Term(use.concept, own, section_key(guide.book_id, own.home), use)
    return Term(use.concept, concept, concept.home, use)
