"""The prerequisites of each concept, with the evidence for them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from analysis.concepts.index import ConceptIndex, Mention
from analysis.findings import Basis, Concept, Passage, Prerequisite
from analysis.models.logistic import Logistic, shipped
from analysis.prerequisites.graph import EXPOSITION, LONGEST_LIST, ConceptGraph, defining_sentence
from analysis.prerequisites.pairs import describe_pairs, is_part_of_name
from analysis.prerequisites.significance import WHOLE_TEXTBOOK, Uses, commonness, is_term_like
from analysis.text.english.normal_form import name_stems
from analysis.text.english.turns_of_phrase import ASIDE, NO_FOUNDATION
from analysis.text.english.word_lists import LISTING
from analysis.text.prose import Prose, Sentence

PREREQUISITE_MODEL = "prerequisites.json"
LEAST_PROBABILITY = 0.5
MOST_PREREQUISITES = 3
SOLID_WEIGHT = 0.4
EVERYDAY = 5.0  # on the Zipf scale; such a word, as "state", must be surely a term
SURE_WEIGHT = 0.8
LEANED_ON = 0.3
FEWEST_SHARED = 4
LEAST_SHARE = 0.4
# What so many sections use, as "molecule" in anatomy, turns up beside everything. It counts only
# in a concept's name or at the head of its definition.
PERVASIVE = 0.3
HEAD_WORDS = 10


def find_prerequisites(
    prose: Prose,
    index: ConceptIndex,
    graph: ConceptGraph,
    uses: Uses,
    model: Logistic | None = None,
) -> tuple[Prerequisite, ...]:
    """The likely edges for which the book has a sentence to show, each concept's best first.

    Every edge leads to a concept that the book teaches earlier, so there are no cycles.
    """
    candidates = list(_candidates(prose, index, graph, uses))
    if not candidates:
        return ()
    pairs = [(edge.concept, edge.needs) for edge in candidates]
    chances = (model or shipped(PREREQUISITE_MODEL)).probabilities(
        describe_pairs(pairs, prose, index, graph)
    )
    edges: dict[str, list[Prerequisite]] = defaultdict(list)
    for edge, chance in zip(candidates, chances.tolist(), strict=True):
        if chance >= LEAST_PROBABILITY:
            edges[edge.concept].append(replace(edge, probability=round(chance, 3)))
    return tuple(
        edge
        for candidates in edges.values()
        for edge in sorted(candidates, key=lambda edge: -edge.probability)[:MOST_PREREQUISITES]
    )


def _candidates(
    prose: Prose, index: ConceptIndex, graph: ConceptGraph, uses: Uses
) -> Iterator[Prerequisite]:
    solid = [concept for concept in index.concepts.values() if _is_solid(concept)]
    place = {concept.id: position for position, concept in enumerate(solid)}
    significance = {
        (s, use.concept): use.significance
        for s, section_uses in uses.items()
        for use in section_uses
    }
    naming, listed = _naming(prose, index)
    spread = Counter(use.concept for section_uses in uses.values() for use in section_uses)
    pervasive = {
        name for name in spread if spread[name] >= max(PERVASIVE * len(uses), WHOLE_TEXTBOOK)
    }

    for concept in solid:
        home, sentences = concept.home, prose[concept.home]
        others = [
            index.concepts[other]
            for other in graph.links[concept.id]
            if place.get(other, len(solid)) < place[concept.id]
            and significance.get((home, other), 0) >= LEANED_ON
        ]
        defining = _in_definition(concept, others, pervasive)
        for other in others:
            both = naming[home, concept.id] & naming[home, other.id]
            both -= listed[home, concept.id, other.id]
            company = 0 if other.id in pervasive else len(both)
            total = len(naming[home, concept.id])
            basis = _basis(concept, other, other.id in defining, company, total)
            if both and basis:
                centre = defining_sentence(concept, sentences)
                shown = sentences[min(sorted(both), key=lambda position: abs(position - centre))]
                passage = Passage(home, shown.start, shown.end)
                yield Prerequisite(concept.id, other.id, 0, basis, passage, total, len(both))


def _naming(
    prose: Prose, index: ConceptIndex
) -> tuple[dict[tuple[str, str], set[int]], dict[tuple[str, str, str], set[int]]]:
    """By section, the sentences that name each concept, and those that list two side by side.

    "Tariffs and quotas" are peers, however often they stand together.
    """
    naming, listed = defaultdict(set), defaultdict(set)
    for section, mentions in index.mentions.items():
        peers: list[Mention] = []
        for mention in mentions:
            sentence = prose[section][mention.sentence]
            if sentence.kind not in EXPOSITION:
                continue
            if is_term_like(mention, sentence):
                naming[section, mention.concept].add(mention.sentence)
            if peers and not _continues_list(peers[-1], mention, sentence):
                peers = []
            for peer in peers[-LONGEST_LIST:]:
                listed[section, mention.concept, peer.concept].add(mention.sentence)
                listed[section, peer.concept, mention.concept].add(mention.sentence)
            peers.append(mention)
    return naming, listed


def _continues_list(before: Mention, mention: Mention, sentence: Sentence) -> bool:
    first, last = (bisect_left(sentence.starts, offset) for offset in (before.end, mention.start))
    between = sentence.tokens[first:last]
    return before.sentence == mention.sentence and bool(between) and LISTING.issuperset(between)


def _is_solid(concept: Concept) -> bool:
    return concept.weight >= SURE_WEIGHT or (
        concept.weight >= SOLID_WEIGHT and commonness(concept) < EVERYDAY
    )


def _in_definition(concept: Concept, others: list[Concept], pervasive: set[str]) -> set[str]:
    """Those of `others` that its definition names, other than in an aside or a longer name."""
    if NO_FOUNDATION.search(concept.definition):
        return set()
    rest, named = _plain(ASIDE.sub(";", concept.definition)), set()
    names = [
        (_plain(name), named.id)
        for named in (concept, *others)
        for name in (named.name, *named.aliases)
    ]
    for name, owner in sorted(names, key=lambda pair: -len(pair[0])):
        if name in rest:
            if owner not in pervasive or rest.count(" ", 0, rest.index(name)) < HEAD_WORDS:
                named.add(owner)
            rest = rest.replace(name, " | ")
    return named


def _plain(words: str) -> str:
    return f" {' '.join(name_stems(words))} "


def _basis(concept: Concept, needed: Concept, defining: bool, both: int, of: int) -> Basis | None:
    """Why one needs the other, or None if the signs are weak.

    Of the sentences in the concept's home that name it, `both` name the other too.
    """
    if defining:
        return Basis.DEFINITION
    if both >= FEWEST_SHARED and both >= LEAST_SHARE * of:
        return Basis.SENTENCES
    if is_part_of_name(needed.id, concept.id):
        return Basis.NAME
    return None
