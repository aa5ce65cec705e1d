"""The signs that one concept must be learnt before another. None names a subject's words."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.concepts.index import ConceptIndex
from analysis.models.logistic import Features
from analysis.prerequisites.graph import EXPOSITION, ConceptGraph, defining_sentence
from analysis.prerequisites.significance import commonness
from analysis.prerequisites.walks import pagerank, transitions, walk_with_restart
from analysis.text.prose import Prose
from epub_tools.book import BlockKind

Pair = tuple[str, str]  # a concept, and one that it may need

RARE_VISIT = 0.003  # a share of a walk's time, below which differences mean little
CLEARLY_APART = 50  # sentences


def describe_pairs(
    pairs: Sequence[Pair], prose: Prose, index: ConceptIndex, graph: ConceptGraph
) -> Features:
    """Most signs come with their reverse, since needing is one-sided and relatedness is not."""
    return (
        _walks(pairs, graph) | _wording(pairs, prose, index, graph) | _places(pairs, prose, index)
    )


def is_part_of_name(part: str, name: str) -> bool:
    """
    >>> is_part_of_name("energy", "kinetic-energy"), is_part_of_name("ion", "motion")
    (True, False)
    """
    return part != name and f"-{part}-" in f"-{name}-"


def _walks(pairs: Sequence[Pair], graph: ConceptGraph) -> Features:
    row_of = {name: row for row, name in enumerate(graph.links)}
    concept, needed = np.array([(row_of[a], row_of[b]) for a, b in pairs]).T
    steps = transitions(graph.links, row_of)
    visits, rank = walk_with_restart(steps), np.log(pagerank(steps))
    return {
        "walk": np.log1p(visits[concept, needed] / RARE_VISIT),
        "walk back": np.log1p(visits[needed, concept] / RARE_VISIT),
        "pagerank of the needed": rank[needed],
        "pagerank of the concept": rank[concept],
    }


def _wording(
    pairs: Sequence[Pair], prose: Prose, index: ConceptIndex, graph: ConceptGraph
) -> Features:
    named = defaultdict(set)
    for section, mentions in index.mentions.items():
        for mention in mentions:
            named[section, mention.sentence].add(mention.concept)
    definition, title, common = {}, {}, {}
    for name, concept in index.concepts.items():
        sentences = prose[concept.home]
        titled = sentences and sentences[0].kind is BlockKind.HEADING
        definition[name] = named[concept.home, defining_sentence(concept, sentences)]
        title[name] = named[concept.home, 0] if titled else set()
        common[name] = commonness(concept)
    columns = {
        "in the definition": [b in definition[a] for a, b in pairs],
        "in the needed's definition": [a in definition[b] for a, b in pairs],
        "in the title": [b in title[a] for a, b in pairs],
        "in the name": [is_part_of_name(b, a) for a, b in pairs],
        "in the needed's name": [is_part_of_name(a, b) for a, b in pairs],
        "in the explanation": [
            np.sqrt(graph.links[a][b] / (len(graph.explanations[a]) + 1)) for a, b in pairs
        ],
        "commonness of the needed": [common[b] for _, b in pairs],
        "commonness of the concept": [common[a] for a, _ in pairs],
    }
    return {name: np.array(column, float) for name, column in columns.items()}


def _places(pairs: Sequence[Pair], prose: Prose, index: ConceptIndex) -> Features:
    sections: dict[str, set[str]] = {name: set() for name in index.concepts}
    first: dict[str, int] = {}
    starts, total = {}, 0
    for section, sentences in prose.items():
        for mention in index.mentions[section]:
            if sentences[mention.sentence].kind in EXPOSITION:
                sections[mention.concept].add(section)
                first.setdefault(mention.concept, total + mention.sentence)
        starts[section], total = total, total + len(sentences)
    taught = {
        name: starts[concept.home] + defining_sentence(concept, prose[concept.home])
        for name, concept in index.concepts.items()
    }
    first = taught | first

    shared = np.array([len(sections[a] & sections[b]) for a, b in pairs])
    spread, spread_needed = np.array([(len(sections[a]), len(sections[b])) for a, b in pairs]).T + 1
    mentioned, mentioned_needed = np.array([(first[a], first[b]) for a, b in pairs]).T
    return {
        "asymmetry of reference": shared / spread - shared / spread_needed,
        "spread of the needed": np.log(spread_needed / len(prose)),
        "spread of the concept": np.log(spread / len(prose)),
        "first mention of the needed": np.sqrt(mentioned_needed / (total + 1)),
        "mentioned first": np.tanh((mentioned - mentioned_needed) / CLEARLY_APART),
        "taught first": np.tanh(
            np.array([taught[a] - taught[b] for a, b in pairs]) / CLEARLY_APART
        ),
    }
