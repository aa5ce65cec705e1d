"""The aids that a book itself has for a dense section, quoted and ranked."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from analysis.aids.illustrations import best_example, best_figure
from analysis.aids.selection import Remedy, best_remedies
from analysis.aids.summaries import objectives_of, summary_of
from analysis.aids.symbols import legend_of
from analysis.aids.trouble import Trouble
from analysis.course.several_books import section_key
from analysis.course.term_marks import is_technical
from analysis.findings import SURE_TERM, Hardness, Label, Passage
from analysis.learning.plans.course_map import SURE_REQUIREMENT
from analysis.order.chapters import chapters_of
from epub_tools.book import Figure, Section
from epub_tools.write.quotations import Quotation, quote
from lti_app.course.guides import Guide, once_per_guide
from lti_app.course.quotations import caption_of
from lti_app.notes.passages import quote_opening
from lti_app.study.curriculum import Curriculum
from lti_app.study.terms import Term, term_for

NEIGHBOURS = 12  # sections on each side, in a chapter that has more
BACKGROUND_SECTIONS = 2
MOST_TERMS = 3
LEAST_SIGNIFICANCE = 0.3
FAMILIAR = 8  # sections; a term that so many have used by now needs no reminder
LONGEST_CAPTION = 220
UNSCORED = Hardness(0, Label.ENRICH)  # for a section that only staff call dense

HEADINGS = {
    Remedy.SUMMARY: "The book’s summary",
    Remedy.OBJECTIVES: "What to take from it",
    Remedy.CONTRAST: "Tell these apart",
    Remedy.FIGURE: "A figure to keep in view",
    Remedy.EXAMPLE: "A worked example",
    Remedy.SYMBOLS: "What the symbols stand for",
    Remedy.NEW_TERMS: "Its main terms",
    Remedy.EARLIER_TERMS: "Earlier ideas that it uses",
    Remedy.REFRESHER: "What it builds on",
}

Loader = Callable[[str], Section]  # gives the whole section that has a key


@dataclass(frozen=True)
class BookAid:
    remedy: Remedy
    quotations: tuple[Quotation, ...] = ()
    terms: tuple[Term, ...] = ()
    sources: tuple[str, ...] = ()  # the keys of the sections that it comes from
    offset: int = 0  # in the first of them
    figure: Figure | None = None

    @property
    def heading(self) -> str:
        return HEADINGS[self.remedy]

    @property
    def anchor(self) -> str:
        """Its place in the text. Only a figure has one outside the dense section."""
        return self.figure.anchor if self.figure else f"aid-{self.remedy}"


def book_aids(
    syllabus: Curriculum, guide: Guide, section: Section, load: Loader
) -> tuple[BookAid, ...]:
    """The best first. `section` must be whole, and analysed."""
    key = section_key(guide.book_id, section.id)
    hardness = guide.findings.sections[section.id].hardness or UNSCORED
    named = (concept for hurdle in hardness.hurdles for concept in hurdle.concepts)
    names = [guide.findings.concepts[concept].name for concept in named]
    trouble = Trouble(
        section,
        tuple(hurdle.passage for hurdle in hardness.hurdles),
        (*names, *guide.findings.headline_concepts(section.id)),
        tuple(
            section if part == section.id else load(section_key(guide.book_id, part))
            for part in _chapter_around(guide, section)
        ),
    )
    requires = syllabus.findings.sections[key].requires
    background = [need.section for need in requires if need.weight >= SURE_REQUIREMENT]
    background = background[:BACKGROUND_SECTIONS]
    found = {
        aid.remedy: aid
        for aid in (
            *_quoted(guide, trouble),
            *_figure(trouble, {key: section} | {earlier: load(earlier) for earlier in background}),
            *_definitions(syllabus, guide, trouble, hardness),
            *([BookAid(Remedy.REFRESHER, sources=tuple(background))] if background else ()),
        )
    }
    causes = [hurdle.cause for hurdle in hardness.hurdles]
    return tuple(found[remedy] for remedy in best_remedies(causes, found))


@once_per_guide
def _chapters(guide: Guide) -> dict[str, list[str]]:
    """For each section, all those of its chapter."""
    words = {key: section.words for key, section in guide.findings.sections.items()}
    heads = chapters_of(guide.book, words)
    chapters = ([part.id for part in guide.subtree(head.id)] for head in heads)
    return {key: chapter for chapter in chapters for key in chapter}


def _chapter_around(guide: Guide, section: Section) -> list[str]:
    parts = _chapters(guide).get(section.id, [section.id])
    here = parts.index(section.id)
    near = parts[max(here - NEIGHBOURS, 0) : here + NEIGHBOURS]
    return list(dict.fromkeys((parts[0], *near, *parts[-4:])))  # summaries stand at the end


def _quoted(guide: Guide, trouble: Trouble) -> Iterator[BookAid]:
    sections = {part.id: part for part in trouble.chapter}
    legend = legend_of(trouble)
    places: dict[Remedy, Sequence[Passage]] = {
        Remedy.SUMMARY: summary_of(trouble),
        Remedy.OBJECTIVES: objectives_of(trouble),
        Remedy.SYMBOLS: [legend] if legend else [],
    }

    def aid(remedy: Remedy, words: Iterable[Quotation], place: Passage) -> BookAid:
        source = section_key(guide.book_id, place.section)
        return BookAid(remedy, tuple(words), sources=(source,), offset=place.start)

    for remedy, passages in places.items():
        if passages:
            words = (quote(sections[part.section], part.start, part.end) for part in passages)
            yield aid(remedy, words, passages[0])
    if example := best_example(trouble):
        title = example.title
        name = quote_opening(sections[title.section], title.start, title.end, LONGEST_CAPTION)
        yield aid(Remedy.EXAMPLE, [name], title)


def _figure(trouble: Trouble, sections: dict[str, Section]) -> Iterator[BookAid]:
    if found := best_figure(trouble, list(sections.values())):
        holder, figure = found
        caption = caption_of(holder, figure, LONGEST_CAPTION)
        sources = tuple(key for key, section in sections.items() if section is holder)
        yield BookAid(Remedy.FIGURE, (caption,), sources=sources, figure=figure)


def _definitions(
    syllabus: Curriculum, guide: Guide, trouble: Trouble, hardness: Hardness
) -> Iterator[BookAid]:
    """Two terms to tell apart, the section's own, and earlier ones that its hard passages use."""
    key = section_key(guide.book_id, trouble.section.id)

    def joined(concepts: Sequence[str]) -> list[str]:
        return [syllabus.concept_key(guide.book_id, concept) for concept in concepts]

    barred = joined([concept for concept, always in guide.marked_terms.items() if not always])
    uses = sorted(syllabus.findings.sections[key].uses, key=lambda use: -use.significance)
    terms = (term_for(syllabus, guide, use) for use in uses if use.concept not in barred)
    defined = {term.key: term for term in terms if term.concept.definition}

    def is_in_view(term: Term) -> bool:
        return trouble.shows(term.concept.definition)

    pairs = ([defined[c] for c in joined(pair) if c in defined] for pair in hardness.confusable)
    apart = (two for two in pairs if len({term.concept.definition for term in two}) == 2)
    pair = next((two for two in apart if not all(map(is_in_view, two))), [])
    named = joined([concept for hurdle in hardness.hurdles for concept in hurdle.concepts])
    others = [term for term in defined.values() if term not in pair and not is_in_view(term)]
    others.sort(key=lambda term: term.key not in named)
    taught = [concept.id for concept in syllabus.taught_in(key) if concept.weight >= SURE_TERM]
    text, rank = trouble.text.lower(), syllabus.map.rank
    before = [
        section for section in syllabus.findings.sections.values() if rank[section.id] < rank[key]
    ]
    met = Counter(use.concept for section in before for use in section.uses)

    def is_leant_on(term: Term) -> bool:
        is_used = term.use.significance >= LEAST_SIGNIFICANCE and term.concept.name.lower() in text
        return (
            is_used and met[term.key] < FAMILIAR and is_technical(term.concept, syllabus.readership)
        )

    earlier = (term for term in others if rank[term.home] < rank[key] and not term.use.glossed)
    lists = {
        Remedy.CONTRAST: pair,
        Remedy.NEW_TERMS: [term for term in others if term.key in taught and term.use.count > 1],
        Remedy.EARLIER_TERMS: [term for term in earlier if term.key in named or is_leant_on(term)],
    }
    for remedy, listed in lists.items():
        if listed:
            yield BookAid(remedy, terms=tuple(listed[:MOST_TERMS]))
