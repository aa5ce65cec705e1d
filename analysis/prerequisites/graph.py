"""The book's concept graph, which stands in for Wikipedia's links in the papers.

A concept's *explanation* is its page: the sentences of its home section that name it, and those
just around its defining passage. It *links* to each concept that its explanation names.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.concepts.index import ConceptIndex, Mention
from analysis.findings import Concept
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind

EXPOSITION = frozenset({BlockKind.PROSE, BlockKind.CAPTION, BlockKind.SUMMARY})
LONGEST_LIST = 15  # a sentence that names more concepts lists them rather than relates them
NEARBY_SENTENCES = 2  # sentences on either side of a definition that still explain it
SHARED_SENTENCES = 2  # one may be chance

Weights = dict[str, Counter[str]]


@dataclass(frozen=True, slots=True)
class ConceptGraph:
    """Each table has a row for every concept."""

    explanations: dict[str, list[int]]  # positions among the sentences of the concept's home
    links: Weights  # how many sentences of a concept's explanation name each other concept
    together: Weights  # how many sentences of the book name both
    sentences: Counter[str]  # how many name each concept

    def links_to(self, concept: str, other: str) -> bool:
        """The directed edge: `concept` is explained with `other`, or the two keep company."""
        return other in self.links[concept] or self.together[concept][other] >= SHARED_SENTENCES


def build_graph(prose: Prose, index: ConceptIndex) -> ConceptGraph:
    graph = ConceptGraph(
        explanations={},
        links={concept: Counter() for concept in index.concepts},
        together={concept: Counter() for concept in index.concepts},
        sentences=Counter(),
    )
    taught = defaultdict(list)
    for concept in index.concepts.values():
        taught[concept.home].append(concept)

    for section, mentions in index.mentions.items():
        named = _named_by_sentence(prose[section], mentions)
        naming = defaultdict(list)
        for position, concepts in named.items():
            graph.sentences.update(concepts)
            for name in concepts:
                graph.together[name].update(concepts)
                naming[name].append(position)
        for concept in taught[section]:
            explanation = sorted({*naming[concept.id], *_around(concept, prose[section])})
            graph.explanations[concept.id] = explanation
            for position in explanation:
                graph.links[concept.id].update(named.get(position, ()))

    for name in index.concepts:
        del graph.links[name][name], graph.together[name][name]
    return graph


def defining_sentence(concept: Concept, sentences: tuple[Sentence, ...]) -> int:
    """The position, among the sentences of its home, of the one that explains a concept."""
    return max(bisect_right(sentences, concept.introduced_at, key=lambda s: s.start) - 1, 0)


def _named_by_sentence(
    sentences: tuple[Sentence, ...], mentions: tuple[Mention, ...]
) -> dict[int, list[str]]:
    named: dict[int, list[str]] = defaultdict(list)
    for mention in mentions:
        concepts = named[mention.sentence]
        if sentences[mention.sentence].kind in EXPOSITION and mention.concept not in concepts:
            concepts.append(mention.concept)
    return {
        position: mentioned
        for position, mentioned in named.items()
        if len(mentioned) <= LONGEST_LIST
    }


def _around(concept: Concept, sentences: tuple[Sentence, ...]) -> Iterator[int]:
    centre = defining_sentence(concept, sentences)
    for position in range(
        max(centre - NEARBY_SENTENCES, 0), min(centre + NEARBY_SENTENCES + 1, len(sentences))
    ):
        if sentences[position].block == sentences[centre].block:
            yield position
