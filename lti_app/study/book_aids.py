"""The aids that a book itself has for a dense section, quoted and ranked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from analysis.aids.illustrations import best_example, best_figure
from analysis.aids.selection import Remedy, best_remedies
from analysis.aids.summaries import objectives_of, summary_of
from analysis.aids.symbols import legend_of
from analysis.aids.trouble import Trouble
from analysis.course.several_books import section_key
from analysis.findings import Hardness, Label, Passage
from analysis.learning.plans.steps import Step
from epub_tools.book import Figure, Section
from epub_tools.write.quotations import Quotation, quote
from lti_app.course.guides import Guide
from lti_app.course.quotations import caption_of
from lti_app.notes.passages import quote_opening
from lti_app.study.curriculum import Curriculum
from lti_app.study.refreshers import Goals, class_steps
from lti_app.study.terms import Term, helpful_terms

NEIGHBOURS = 12  # sections on each side, in a chapter that has more
MOST_TERMS = 3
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
    steps: tuple[Step, ...] = ()  # of a refresher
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
    steps = class_steps(syllabus, Goals((key,)))
    background = dict.fromkeys(step.section for step in steps if step.section != key)
    pictured = {key: section} | {earlier: load(earlier) for earlier in background}
    aids = [*_quoted(guide, trouble), *_figure(trouble, pictured)]
    for remedy, terms in helpful_terms(syllabus, guide, trouble, hardness).items():
        aids.append(BookAid(remedy, terms=tuple(terms[:MOST_TERMS])))
    headed = {step.heading: step for step in steps}
    apt = tuple(headed[heading] for heading in trouble.most_used(headed)[:MOST_TERMS])
    sources = tuple(dict.fromkeys(step.section for step in apt))
    aids.append(BookAid(Remedy.REFRESHER, steps=apt, sources=sources))
    found = {aid.remedy: aid for aid in aids if aid.terms or aid.sources}
    causes = [hurdle.cause for hurdle in hardness.hurdles]
    return tuple(found[remedy] for remedy in best_remedies(causes, found))


def _chapter_around(guide: Guide, section: Section) -> list[str]:
    chapter = guide.index.chapters.get(section.id)
    parts = [part.id for part in guide.subtree(chapter)] if chapter else [section.id]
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
