"""How much a section leans on each concept that it names.

As in Agrawal et al.'s comprehension burden, significance grows with a concept's frequency in the
section and with the related concepts around it. The same two signs tell the physicist's "work"
from anyone else's, so an everyday word needs more of them than a technical one.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import exp, log, log1p, log10

from analysis.concepts.index import ConceptIndex, Mention, uses_in
from analysis.findings import Concept, Use
from analysis.prerequisites.graph import ConceptGraph
from analysis.text.english.normal_form import concept_id
from analysis.text.english.turns_of_phrase import ANNOUNCING
from analysis.text.outline import openings
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind, Book, Section, SectionKind

Uses = dict[str, tuple[Use, ...]]  # for every section, in reading order

STUDIED = frozenset({SectionKind.BODY, SectionKind.EXERCISES})
WHOLE_TEXTBOOK = 20  # sections
COMPANIONS = 12
SOLID_TERM = 0.4  # the weight from which a concept counts in full
PREVIEW = 0.25  # what is left of a use where a chapter's opening says what is to come


def weigh_uses(book: Book, prose: Prose, index: ConceptIndex, graph: ConceptGraph) -> Uses:
    """Each section's uses of concepts, with their significance. The chapters' order has no part."""
    sections = {section.id: section for section in book.sections}
    everyday = _everydayness(index, graph)
    companions = {name: _companions(name, graph, everyday) for name in index.concepts}
    subjects = _subjects(book, index)
    opening = openings(book)
    weighed = {}
    for section in book.sections:
        sentences, mentions = prose[section.id], index.mentions[section.id]
        paragraphs: dict[int, set[str]] = defaultdict(set)
        places: dict[str, set[int]] = defaultdict(set)
        as_term: Counter[str] = Counter()
        for mention in _relied_on(section, sentences, mentions, sections):
            sentence = sentences[mention.sentence]
            paragraphs[sentence.block].add(mention.concept)
            places[mention.concept].add(sentence.block)
            as_term[mention.concept] += is_term_like(mention, sentence)

        previewed = section.parent if section.id in opening else section.id
        uses = []
        for use in uses_in(sentences, mentions):
            concept, significance = index.concepts[use.concept], 0.0
            if (blocks := places.get(concept.id)) and concept.id not in subjects:
                around = set().union(*(paragraphs[block] for block in blocks))
                company = sum(share for other, share in companions[concept.id] if other in around)
                count = as_term[concept.id]
                significance = _strength(count, company) * min(concept.weight / SOLID_TERM, 1)
                if concept.home != section.id:
                    significance *= _sense(everyday[concept.id], count, company)
                    significance *= PREVIEW if sections[concept.home].parent == previewed else 1
            glossed = (section.id, concept.id) in index.glossed
            uses.append(replace(use, significance=round(significance, 3), glossed=glossed))
        weighed[section.id] = tuple(uses)
    return weighed


def commonness(concept: Concept) -> float:
    """How often general English has the name, on the Zipf scale: 3 is once in a million words."""
    from wordfreq import zipf_frequency

    words = [word for word in concept.name.split() if word not in ("of", "the", "and")]
    # wordfreq rates a phrase by its rarest word, but each further word makes it much rarer.
    return zipf_frequency(concept.name, "en") - 1.5 * (len(words) - 1)


def is_term_like(mention: Mention, sentence: Sentence) -> bool:
    """Whether a mention is more than one word used as a verb, an adjective or a modifier."""
    token = bisect_left(sentence.starts, mention.start)
    if mention.end > mention.start + len(sentence.tokens[token]):
        return True
    tags = sentence.tags[token : token + 2]
    return tags[0] in "NSP" and tags[1:] not in ("N", "S")


def _relied_on(
    section: Section,
    sentences: tuple[Sentence, ...],
    mentions: tuple[Mention, ...],
    sections: Mapping[str, Section],
) -> Iterator[Mention]:
    """The mentions in prose, less those that cite a title or announce what comes later."""
    if section.kind not in STUDIED:
        return
    starts = [sentence.start for sentence in sentences]
    announcing = {bisect_right(starts, m.start()) - 1 for m in ANNOUNCING.finditer(section.text)}
    in_titles = {
        offset
        for link in section.links
        if (words := section.text[link.start : link.end])[:1].isupper()
        and (" " in words or words in sections.get(link.target, section).title)
        for offset in range(link.start, link.end)
    }
    for mention in mentions:
        if (
            sentences[mention.sentence].kind is BlockKind.PROSE
            and mention.sentence not in announcing
            and mention.start not in in_titles
        ):
            yield mention


def _subjects(book: Book, index: ConceptIndex) -> set[str]:
    """What a whole textbook is about, such as "economics" in Microeconomics, is no prerequisite."""
    if len(book.sections) < WHOLE_TEXTBOOK:
        return set()
    title = "-" + concept_id(book.title) + "-"
    titles = title + re.sub(r"-(micro|macro|bio)", "-", title)
    return {name for name in index.concepts if f"-{name}-" in titles}


def _everydayness(index: ConceptIndex, graph: ConceptGraph) -> dict[str, float]:
    """Log odds that a name is mere English: it is common, and no commoner in this book."""
    everyday = {}
    for name, concept in index.concepts.items():
        common = commonness(concept)
        in_book = 9 + log10((graph.sentences[name] + 1) / len(index.text.word))
        everyday[name] = 1.3 * (common - 3.6) + 1.8 * (1.2 - min(in_book - common, 2))
    return everyday


def _companions(
    name: str, graph: ConceptGraph, everyday: Mapping[str, float]
) -> list[tuple[str, float]]:
    """The concepts that the book explains this one with, and each one's share of the evidence."""
    telling = {
        other: count / log(2 + graph.sentences[other]) / (1 + max(everyday[other], 0))
        for other, count in graph.links[name].items()
    }
    best = sorted(telling.items(), key=lambda pair: -pair[1])[:COMPANIONS]
    total = sum(weight for _, weight in best)
    return [(other, weight / total) for other, weight in best]


def _strength(count: int, company: float) -> float:
    """`company` is the share of the concept's companions in the paragraphs that name it."""
    return 1 - exp(-0.35 * (count or 0.5) - 1.5 * company)


def _sense(everyday: float, count: int, company: float) -> float:
    """The chance that a section means by a name what the book defined."""
    log_odds = 1.2 * log1p(count) + 4 * company - 1.5 * (count == 0) - everyday - 0.5
    return 1 / (1 + exp(-log_odds))
