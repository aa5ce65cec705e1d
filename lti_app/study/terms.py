"""The terms of a section, each from the book that explains it best, and those that help with it."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.aids.selection import Remedy
from analysis.aids.trouble import Trouble, spelling
from analysis.course.several_books import is_better_explained, section_key
from analysis.course.term_marks import is_technical
from analysis.findings import SURE_TERM, Concept, Hardness, Use
from analysis.text.english.aid_cues import RECALLS_A_CASE
from lti_app.course.guides import Guide
from lti_app.course.quotations import meaning_of
from lti_app.study.curriculum import Curriculum

LEAST_SIGNIFICANCE = 0.3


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


def helpful_terms(
    syllabus: Curriculum, guide: Guide, trouble: Trouble, hardness: Hardness
) -> dict[Remedy, list[Term]]:
    """Two terms to tell apart, the section's own, and earlier ones that its hard passages use."""
    key = section_key(guide.book_id, trouble.section.id)

    def joined(concepts: Iterable[str]) -> list[str]:
        return [syllabus.concept_key(guide.book_id, concept) for concept in concepts]

    def is_in_view(term: Term) -> bool:
        return trouble.shows(term.concept.definition)

    barred = joined(concept for concept, always in guide.marked_terms.items() if not always)
    named = joined(concept for hurdle in hardness.hurdles for concept in hurdle.concepts)
    uses = [use for use in syllabus.findings.sections[key].uses if use.concept not in barred]
    uses.sort(key=lambda use: (use.concept not in named, -use.significance))
    terms = (term_for(syllabus, guide, use) for use in uses)
    defined = {term.key: term for term in terms if _explains_itself(term.concept)}

    pairs = ([defined[c] for c in joined(pair) if c in defined] for pair in hardness.confusable)
    apart = (two for two in pairs if len({term.concept.definition for term in two}) == 2)
    pair = next((two for two in apart if not all(map(is_in_view, two))), [])
    others = [term for term in defined.values() if term not in pair and not is_in_view(term)]
    taught = [concept.id for concept in syllabus.taught_in(key) if concept.weight >= SURE_TERM]
    return {
        Remedy.CONTRAST: pair,
        Remedy.NEW_TERMS: _distinct(
            term for term in others if term.key in taught and term.use.count > 1
        ),
        Remedy.EARLIER_TERMS: _leant_on(syllabus, key, trouble.text.lower(), others, named),
    }


def _explains_itself(concept: Concept) -> bool:
    """Not "The last term is the product of the last terms", nor "The method that we used…"."""
    opening = concept.definition.partition(". ")[0]
    is_circular = spelling(opening).count(spelling(concept.name)) > 1
    return bool(opening) and not is_circular and not RECALLS_A_CASE.search(opening)


def _leant_on(
    syllabus: Curriculum, key: str, text: str, terms: list[Term], named: list[str]
) -> list[Term]:
    rank = syllabus.map.rank

    def needs_reminder(term: Term) -> bool:
        is_used = term.use.significance >= LEAST_SIGNIFICANCE and term.concept.name.lower() in text
        is_familiar = syllabus.joined.familiar_after.get(term.key, rank[key]) < rank[key]
        is_fresh = not is_familiar and is_technical(term.concept, syllabus.readership)
        return term.key in named or (is_used and is_fresh)

    earlier = (term for term in terms if rank[term.home] < rank[key] and not term.use.glossed)
    return _distinct(filter(needs_reminder, earlier))


def _distinct(terms: Iterable[Term]) -> list[Term]:
    """Of "slope" and "slope of a line", one is enough."""
    kept: dict[str, Term] = {}
    for term in terms:
        name = f" {term.concept.name.lower()} "
        if not any(name in other or other in name for other in kept):
            kept[name] = term
    return list(kept.values())
