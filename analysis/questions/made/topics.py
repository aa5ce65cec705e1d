"""What a section keeps coming back to, though the book teaches no such term.

A history has few terms, but its sections are about people, laws and movements.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from analysis.concepts.index import Mention
from analysis.findings import WORTH_NAMING, Concept, Passage
from analysis.questions.made.usage import TEACHING, Place, Term
from analysis.text.english import frequency
from analysis.text.english.normal_form import singular
from analysis.text.english.question_cues import BEFORE_A_PLACE, NO_TOPIC, OFTEN_BEFORE_A_PLACE
from analysis.text.english.word_lists import SHORTENED_WORDS
from analysis.text.prose import Prose, Sentence
from epub_tools.book import Section

EVERYDAY = 4.5  # the Zipf frequency of a noun too common to be a topic by itself
FEWEST_USES = 2  # in its section, unless it is a name that recurs in the book
RECURRING = 4
PLACE = 0.35  # the share of a name's uses that follow "of", "to" or "from", if it is a place's
PREFIX = "topic:"  # which no concept's id has

# Over tags, with "o" for "of": a name, or a noun with what qualifies it.
_PHRASE = re.compile(r"(?<![ANSP])(?:P{1,4}(?:oP{1,2})?|[AN]{0,2}[NS])(?![NSP])")
_NAME = re.compile(r"P++(?![NS'])")
_WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)?")


@dataclass(frozen=True, slots=True)
class Names:
    """What the whole book shows of its proper names."""

    recurring: frozenset[str]
    places: frozenset[str]  # one place lies in another, so none is asked for


def read_names(prose: Prose) -> Names:
    counts: Counter[str] = Counter()
    after_prepositions: Counter[str] = Counter()
    places = set()
    for sentence in chain(*prose.values()):
        for found in _NAME.finditer(sentence.tags):
            name = " ".join(sentence.tokens[found.start() : found.end()])
            word_before = sentence.tokens[found.start() - 1].lower() if found.start() else ""
            counts[name] += 1
            after_prepositions[name] += word_before in OFTEN_BEFORE_A_PLACE
            if word_before in BEFORE_A_PLACE:
                places.add(name)
    recurring = {name for name, count in counts.items() if count >= RECURRING}
    places.update(name for name in recurring if after_prepositions[name] > PLACE * counts[name])
    return Names(frozenset(recurring), frozenset(places))


def find_topics(
    section: Section,
    position: int,
    sentences: Sequence[Sentence],
    taken: Sequence[Place],
    names: Names,
) -> list[Term]:
    """`taken` are the section's mentions of concepts."""
    covered = {(place.mention.sentence, token) for place in taken for token in place.tokens}
    found: dict[str, list[tuple[int, range]]] = defaultdict(list)
    for number, own in _phrases(sentences):
        if not all((number, token) in covered for token in own):
            words = " ".join(sentences[number].tokens[own.start : own.stop])
            found[singular(words.lower())].append((number, own))
    topics = []
    for key, phrases in found.items():
        number, own = phrases[0]
        recurs = " ".join(sentences[number].tokens[own.start : own.stop]) in names.recurring
        if not recurs and len(phrases) < FEWEST_USES:
            continue
        if not recurs and not any(own.start for _, own in phrases):
            continue  # at the start of a sentence, every word looks like a name
        uses = [_place(section, sentences, number, own, PREFIX + key) for number, own in phrases]
        name = min((use.written for use in uses), key=lambda name: (not name.islower(), name))
        if _is_topic(name, len(uses)) and name not in names.places:
            passage = Passage(section.id, uses[0].sentence.start, uses[0].sentence.end)
            weight = 0.0 if _is_plain_noun(name) or len(uses) < FEWEST_USES else WORTH_NAMING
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
    is_whole = all(_WORD.fullmatch(word) and word not in SHORTENED_WORDS for word in name.split())
    return is_whole and not NO_TOPIC.search(name)


def _is_plain_noun(name: str) -> bool:
    return " " not in name and name.islower()
