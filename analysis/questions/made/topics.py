"""What a section keeps coming back to, though the book teaches no such term.

A history has few terms, but its sections are about people, laws and movements.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from analysis.concepts.index import Mention
from analysis.findings import WORTH_NAMING, Concept, Passage
from analysis.questions.made.usage import TEACHING, Place, Term
from analysis.text.english import frequency
from analysis.text.english.normal_form import singular
from analysis.text.english.question_cues import NO_TOPIC
from analysis.text.prose import Prose, Sentence
from epub_tools.book import Section

EVERYDAY = 4.5  # the Zipf frequency of a noun too common to be a topic by itself
FEWEST_USES = 2
PREFIX = "topic:"  # which no concept's id has

# Over tags, with "o" for "of": a name, or a noun with what qualifies it.
_PHRASE = re.compile(r"(?<![ANSP])(?:P{1,4}(?:oP{1,2})?|[AN]{0,2}[NS])(?![NSP])")
_WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)?")


def place_names(prose: Prose) -> frozenset[str]:
    """The last words of names that follow "in". One place lies in another, so none is asked for."""
    return frozenset(
        sentence.tokens[name.end() - 1]
        for sentence in chain(*prose.values())
        for name in re.finditer("IP+(?![NSP'])", sentence.tags)
        if sentence.tokens[name.start()] in ("in", "In", "at", "At", "throughout", "across")
    )


def find_topics(
    section: Section,
    position: int,
    sentences: Sequence[Sentence],
    taken: Sequence[Place],
    places: Collection[str],
) -> list[Term]:
    """`taken` are the section's mentions of concepts, and `places` the book's place names."""
    covered = {(place.mention.sentence, token) for place in taken for token in place.tokens}
    found: dict[str, list[tuple[int, range]]] = defaultdict(list)
    for number, own in _phrases(sentences):
        if not all((number, token) in covered for token in own):
            words = " ".join(sentences[number].tokens[own.start : own.stop])
            found[singular(words.lower())].append((number, own))
    topics = []
    for key, phrases in found.items():
        if len(phrases) < FEWEST_USES or not any(own.start for _, own in phrases):
            continue  # at the start of a sentence, every word looks like a name
        uses = [_place(section, sentences, number, own, PREFIX + key) for number, own in phrases]
        name = min((use.written for use in uses), key=lambda name: (not name.islower(), name))
        if _is_topic(name, len(uses)) and name.rpartition(" ")[2] not in places:
            passage = Passage(section.id, uses[0].sentence.start, uses[0].sentence.end)
            weight = 0.0 if _is_plain_noun(name) else WORTH_NAMING
            concept = Concept(PREFIX + key, name, section.id, passage, weight=weight)
            topics.append(Term(concept, position, uses))
    return topics


def _phrases(sentences: Sequence[Sentence]) -> Iterator[tuple[int, range]]:
    """Each with the number of its sentence, and its tokens there."""
    for number, sentence in enumerate(sentences):
        if sentence.kind in TEACHING:
            tagged = zip(sentence.tokens, sentence.tags, strict=True)
            tags = "".join(["o" if token == "of" else tag for token, tag in tagged])
            yield from ((number, range(*phrase.span())) for phrase in _PHRASE.finditer(tags))


def _place(
    section: Section, sentences: Sequence[Sentence], number: int, own: range, key: str
) -> Place:
    sentence = sentences[number]
    end = sentence.starts[own[-1]] + len(sentence.tokens[own[-1]])
    return Place(section, sentence, Mention(key, number, sentence.starts[own.start], end))


def _is_topic(name: str, uses: int) -> bool:
    if _is_plain_noun(name) and (uses <= FEWEST_USES or frequency.family(name) > EVERYDAY):
        return False
    return all(map(_WORD.fullmatch, name.split())) and not NO_TOPIC.search(name)


def _is_plain_noun(name: str) -> bool:
    return " " not in name and name.islower()
