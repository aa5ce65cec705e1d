"""What the models need to know of a section."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from analysis.enrichment.dispersion import ConceptPair, edges_among
from analysis.enrichment.readability import Judgement, load_model, make_judge
from analysis.findings import Findings, SectionFindings
from analysis.prerequisites.graph import ConceptGraph
from analysis.text.english.frequency import syllables
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind, Book, SectionKind

FEWEST_SENTENCES = 20
FEWEST_WORDS = 300
# Any long section would look scattered if all that it mentions counted.
MAIN_CONCEPTS = 10
LEAST_WEIGHT = 0.3  # below it, a concept is too doubtful to name


@dataclass(frozen=True, slots=True)
class Ties:
    concepts: list[str]  # of a section, the most prominent first
    edges: list[ConceptPair]  # among them
    on_wiki: bool = False  # the edges are a wiki's links, not the book's


@dataclass(frozen=True, slots=True)
class Measures:
    section: SectionFindings
    sentences: list[Sentence]  # of prose
    words: Counter[str]
    words_per_sentence: float
    syllables_per_word: float
    language: Judgement
    ties: Ties


def prominent_concepts(section: SectionFindings, findings: Findings) -> list[str]:
    """Those that are sure enough to name, the most prominent first."""
    concepts = findings.concepts
    uses = [use for use in section.uses if concepts[use.concept].weight >= LEAST_WEIGHT]
    uses.sort(key=lambda use: -concepts[use.concept].weight * use.count)
    return [use.concept for use in uses]


def book_ties(findings: Findings, graph: ConceptGraph) -> Callable[[SectionFindings], Ties]:
    def ties(section: SectionFindings) -> Ties:
        main = prominent_concepts(section, findings)[:MAIN_CONCEPTS]
        return Ties(main, edges_among(main, graph.links_to))

    return ties


def measure_sections(
    book: Book, prose: Prose, findings: Findings, ties: Callable[[SectionFindings], Ties]
) -> list[Measures]:
    """For the body's sections that reach the paper's minimum length."""
    judge, measured = make_judge(load_model()), []
    for name in (section.id for section in book.sections if section.kind is SectionKind.BODY):
        sentences = [sentence for sentence in prose[name] if sentence.kind is BlockKind.PROSE]
        text = [sentence_words for sentence in sentences if (sentence_words := sentence.words)]
        words = Counter(chain.from_iterable(text))
        if len(text) < FEWEST_SENTENCES or words.total() < FEWEST_WORDS:
            continue
        measures = Measures(
            section=findings.sections[name],
            sentences=sentences,
            words=words,
            words_per_sentence=words.total() / len(text),
            syllables_per_word=sum(syllables(word) * n for word, n in words.items())
            / words.total(),
            language=judge(text),
            ties=ties(findings.sections[name]),
        )
        measured.append(measures)
    return measured
