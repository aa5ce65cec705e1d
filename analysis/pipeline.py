"""The whole analysis: a book in, its findings out."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from threadpoolctl import threadpool_limits

from analysis.concepts.extraction import find_concepts
from analysis.concepts.index import TaggedText
from analysis.concepts.sources import with_sources
from analysis.enrichment.measures import book_ties
from analysis.enrichment.paper import PaperModel
from analysis.enrichment.scores import score_sections
from analysis.findings import Findings, SectionFindings
from analysis.hardness.scores import judge_hardness
from analysis.prerequisites.burden import early_uses
from analysis.prerequisites.edges import find_prerequisites
from analysis.prerequisites.graph import build_graph
from analysis.prerequisites.passages.choice import find_reminders
from analysis.prerequisites.sections import LEAST_REQUIREMENT, find_requirements
from analysis.prerequisites.significance import weigh_uses
from analysis.terms import Readership
from analysis.terms.rating import rate_concepts
from analysis.text.pace import minutes_in, words_in
from analysis.text.prose import read_prose, words_of_prose
from epub_tools.book import BlockKind, Book, Notice
from epub_tools.language import is_english

TAGGING_SHARE = 0.5  # of the time

NOT_ENGLISH = Notice(
    "not-english",
    "This book is not in English, so it has no analysis. It can be read and assigned as it is.",
)
NO_CONCEPTS = Notice(
    "no-concepts",
    "No concepts were found: the book has too little running text, or its pages are pictures. "
    "It can be read and assigned as it is.",
)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A book is millions of objects, and looking for cycles among them would add a tenth."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """More threads of linear algebra would only spin, on cores that readers need."""
    with threadpool_limits(1):
        yield


@collector_paused()
@_on_one_thread()
def analyze(
    book: Book,
    *,
    progress: Callable[[str, float], None] = lambda step, share: None,
    tagger: str | None = None,
    readerships: Sequence[Readership] = (),
    enrichment_model: PaperModel | None = None,
    keep: Callable[[TaggedText], None] = lambda text: None,
) -> Findings:
    """`progress` is told each step and the share that is done. `tagger` names a spaCy pipeline.

    `keep` is handed the tagged text, from which questions can be made without tagging it again.
    """
    if not is_english(book):
        return _unanalysed(book)

    progress("Reading the text", 0.0)
    prose = read_prose(
        book,
        tagger=tagger,
        progress=lambda share: progress("Reading the text", share * TAGGING_SHARE),
    )
    progress("Finding concepts", TAGGING_SHARE)
    index = find_concepts(book, prose)
    keep(TaggedText(prose, index.mentions))
    progress("Finding prerequisites", 0.75)
    graph = build_graph(prose, index)
    uses = weigh_uses(book, prose, index, graph)
    prerequisites = find_prerequisites(prose, index, graph, uses)
    likeliest = find_requirements(book, prose, index, uses, prerequisites)
    reminders = find_reminders(book, prose, index, uses, likeliest)
    sections = {
        section.id: SectionFindings(
            id=section.id,
            title=section.title,
            words=words_of_prose(prose[section.id]),
            minutes=minutes_in(section),
            key_concepts=index.key_concepts[section.id],
            uses=uses[section.id],
            requires=tuple(e for e in likeliest[section.id] if e.weight >= LEAST_REQUIREMENT),
            reminders=reminders[section.id],
            long_shots=tuple(e for e in likeliest[section.id] if e.weight < LEAST_REQUIREMENT),
        )
        for section in book.sections
    }
    progress("Judging difficulty", 0.9)
    concepts = with_sources(book, rate_concepts(index.concepts, readerships))
    early = early_uses(sections, concepts, list(sections))
    findings = Findings(
        {name: replace(section, early_uses=early[name]) for name, section in sections.items()},
        concepts,
        prerequisites,
        warnings=() if index.concepts else (NO_CONCEPTS,),
    )
    findings = score_sections(book, prose, findings, book_ties(findings, graph), enrichment_model)
    findings = judge_hardness(book, prose, findings)
    progress("Done", 1.0)
    return findings


def _unanalysed(book: Book) -> Findings:
    sections = {
        section.id: SectionFindings(
            section.id,
            section.title,
            words_in(section, lambda block: block.kind is BlockKind.PROSE),
            minutes_in(section),
        )
        for section in book.sections
    }
    return Findings(sections, {}, warnings=(NOT_ENGLISH,))
