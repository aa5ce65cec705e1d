"""Why a section's writing is hard, with the words, terms and places that show it."""

from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import combinations

from analysis.enrichment.measures import LEAST_WEIGHT, Measures
from analysis.findings import Concept, Passage, Reason
from analysis.terms import DEFAULT_READERSHIP, HARD
from analysis.text.english import frequency
from analysis.text.english.stemming import root
from analysis.text.prose import Sentence
from analysis.text.tokens import SYMBOL

EXAMPLES = 3
LONG_SENTENCE = 30  # words
MOST_SEMICOLONS = 2
UNCOMMON = 3.0  # Zipf frequency: one word in a million
MUCH_NOTATION = 0.1  # of the words


def explain(
    code: str, points: float, measures: Measures, concepts: dict[str, Concept]
) -> Reason | None:
    """None where the section has nothing to show for the cause."""
    match code:
        case "sentences":
            return _long_sentences(points, measures)
        case "vocabulary":
            return _vocabulary(points, measures, concepts)
        case "long-words":
            return _long_words(points, measures)
        case "dispersion":
            return _unrelated_concepts(points, measures, concepts)
        case _:
            return _early_concepts(points, measures)


def _long_sentences(points: float, measures: Measures) -> Reason | None:
    lengths = {
        Passage(measures.section.id, sentence.start, sentence.end): length
        for sentence in measures.sentences
        if len(sentence.tokens) >= LONG_SENTENCE
        and _is_plainly_one_sentence(sentence)
        and (length := _spaced_words(sentence)) >= LONG_SENTENCE
    }
    if not lengths:
        return None
    longest = nlargest(EXAMPLES, lengths, key=lengths.__getitem__)
    return Reason("sentences", points, passages=tuple(longest), most_words=lengths[longest[0]])


def _is_plainly_one_sentence(sentence: Sentence) -> bool:
    """Not a list, and with no inner stop or formula at which a reader might find it to end."""
    inner = sentence.tokens[:-2]
    return (
        inner.count(";") <= MOST_SEMICOLONS
        and {".", "?", "!"}.isdisjoint(inner)
        and not any(SYMBOL in token for token in sentence.tokens)
        and 2 * sum(map(str.isalpha, inner)) > len(inner)
    )


def _spaced_words(sentence: Sentence) -> int:
    """As a reader counts them: "and/or" is one."""
    count, end, is_counted = 0, 0, False
    for token, start in zip(sentence.tokens, sentence.starts, strict=True):
        is_counted &= start == end and token != "—"
        if token[0].isalnum() and not is_counted:
            count, is_counted = count + 1, True
        end = start + len(token)
    return count


def _vocabulary(points: float, measures: Measures, concepts: dict[str, Concept]) -> Reason:
    used = [(concepts[use.concept], use.count) for use in measures.section.uses]
    strain = {
        concept.id: (concept.difficulty[DEFAULT_READERSHIP] - HARD) * concept.weight * count
        for concept, count in used
        if _is_hard_term(concept)
    }
    terms = nlargest(EXAMPLES, strain, key=strain.__getitem__)
    # A word's root stands for all its forms, so that none is named twice.
    named = {root(word).lower() for concept, _ in used for word in concept.name.split()}
    uncommon: dict[str, str] = {}
    for word in sorted(filter(_is_uncommon, measures.words), key=frequency.family):
        if root(word) not in named:
            uncommon.setdefault(root(word), word)
    rare = list(uncommon.values())[:EXAMPLES]
    notation = sum(count for word, count in measures.words.items() if _is_notation(word))
    return Reason(
        "vocabulary",
        points,
        tuple(terms),
        _first_places(rare, measures),
        examples=tuple(rare),
        much_notation=notation >= MUCH_NOTATION * measures.words.total(),
    )


def _is_hard_term(concept: Concept) -> bool:
    """The name of a person or a place is unfamiliar without being hard."""
    return (
        concept.weight >= LEAST_WEIGHT
        and concept.difficulty[DEFAULT_READERSHIP] > HARD
        and not concept.name.istitle()
    )


@lru_cache(maxsize=2**16)
def _is_notation(word: str) -> bool:
    return (len(word) == 1 and word not in "aAI") or any(map(str.isdigit, word))


@lru_cache(maxsize=2**16)
def _is_uncommon(word: str) -> bool:
    """A word that no academic text uses is as likely a misprint, so it makes a poor example."""
    return (
        len(word) > 4
        and word.isalpha()
        and word.islower()
        and frequency.general(word) < UNCOMMON
        and frequency.academic(word) > 0
        and frequency.parts(word) < UNCOMMON
    )


def _long_words(points: float, measures: Measures) -> Reason:
    longest = nlargest(EXAMPLES, filter(str.islower, measures.words), key=frequency.syllables)
    return Reason(
        "long-words", points, passages=_first_places(longest, measures), examples=tuple(longest)
    )


def _unrelated_concepts(
    points: float, measures: Measures, concepts: dict[str, Concept]
) -> Reason | None:
    circles = {concept: {concept} for concept in measures.ties.concepts}
    for concept, other in measures.ties.edges:
        circles[concept].add(other)
        circles[other].add(concept)
    # The best examples are taught apart, have no edge, and have the fewest neighbours in common.
    unrelated = [
        (concept, other)
        for concept, other in combinations(circles, 2)
        if other not in circles[concept] and concepts[concept].home != concepts[other].home
    ]
    if not unrelated:
        return None
    apart = min(unrelated, key=lambda pair: len(circles[pair[0]] & circles[pair[1]]))
    return Reason("dispersion", points, apart, on_wiki=measures.ties.on_wiki)


def _early_concepts(points: float, measures: Measures) -> Reason:
    heaviest = measures.section.early_uses[:EXAMPLES]
    early = tuple(use.concept for use in heaviest)
    passages = tuple(Passage(measures.section.id, use.start, use.end) for use in heaviest)
    return Reason("burden", points, early, passages)


def _first_places(words: Sequence[str], measures: Measures) -> tuple[Passage, ...]:
    places = []
    for word in words:
        sentence = next(sentence for sentence in measures.sentences if word in sentence.tokens)
        start = sentence.starts[sentence.tokens.index(word)]
        places.append(Passage(measures.section.id, start, start + len(word)))
    return tuple(places)
