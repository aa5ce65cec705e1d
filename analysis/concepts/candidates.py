"""The phrases that might be concepts, and every place where they occur."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.concepts.abbreviations import find_abbreviations, spell_out
from analysis.concepts.patterns import Surroundings
from analysis.concepts.phrases import Occurrences, locate
from analysis.text.english.cues import CUES
from analysis.text.english.word_lists import LINKS, NUMBERED_THINGS, POINTERS
from analysis.text.token_arrays import Flags, Keys, Text, name_key

NOUNS = "NSP"
LONGEST_CANDIDATE = 7
NAMING_CUES = ("called", "the term", "said to be", "defined as", "refers to", "is if")


@dataclass(frozen=True, slots=True)
class Candidates:
    keys: Keys  # sorted; a phrase's number is its place here
    found: Occurrences
    abbreviations: dict[int, str]  # by phrase

    def number(self, name: str) -> int | None:
        key = np.uint64(name_key(name))
        phrase = int(np.searchsorted(self.keys, key))
        return phrase if phrase < len(self.keys) and self.keys[phrase] == key else None


def find_candidates(text: Text, given: Iterable[Sequence[str]] = ()) -> Candidates:
    """The book's likely terms, and the given ones: each a name and then any synonyms."""
    synonyms = [[name_key(name) for name in names] for names in given]
    short_forms = find_abbreviations(text)
    extra = [key for names in synonyms for key in names] + [
        short_form.key for short_form in short_forms
    ]
    keys = np.union1d(_likely_terms(text), np.array(extra, np.uint64))
    found, abbreviations = spell_out(keys, locate(text, keys), short_forms)
    standing_for = np.arange(len(keys))
    for written in synonyms:
        standing_for[np.searchsorted(keys, np.array(written[1:], np.uint64))] = np.searchsorted(
            keys, np.uint64(written[0])
        )
    own = np.searchsorted(keys, np.array([names[0] for names in synonyms], np.uint64))
    standing_for[own] = own
    found = found[~_is_label(text, found) & ~_is_small_word(text, found)]
    found = Occurrences(standing_for[found.phrase], found.start, found.end).in_order()
    return Candidates(keys, found, abbreviations)


def begins_phrase(text: Text, found: Occurrences) -> Flags:
    before = found.start - 1
    return ~text.tagged(before, NOUNS + "A") | text.reads(before, POINTERS + "|term|word")


def ends_phrase(text: Text, found: Occurrences) -> Flags:
    modifies = text.tagged(found.end - 1, "AEGR") & text.tagged(found.end, "A")
    return ~(text.tagged(found.end, NOUNS) & text.is_word[found.end] | modifies)


def _is_label(text: Text, found: Occurrences) -> Flags:
    """The book's own apparatus: "Theorem SVD", "Example 3"."""
    numbered = text.where(lambda word: word.isupper() or any(map(str.isdigit, word)))
    label = text.reads(np.arange(len(text.word)), NUMBERED_THINGS) & text.where(str.istitle)
    labelled = label & np.roll(numbered, -1)
    return labelled[found.start] | labelled[found.start - 1]


def _is_small_word(text: Text, found: Occurrences) -> Flags:
    """A book may stress "this", or have "and" for a term, but its prose does not mean that."""
    grammatical = text.tagged(found.start, "DICOWM") & (found.end - found.start == 1)
    mostly = np.bincount(found.phrase, grammatical) > 0.25 * np.bincount(found.phrase)
    return mostly[found.phrase]


def _likely_terms(text: Text) -> Keys:
    """Phrases that recur, or that stand where a new term would."""
    spans, keys = _phrase_spans(text)
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    closed = ends_phrase(text, spans)
    spans, keys, repeated = spans[closed], keys[closed], counts[which[closed]] > 1
    around = Surroundings(text, spans)

    def worded(*cues: str) -> Flags:
        return around.match_any(pattern for cue in cues for pattern in CUES[cue])

    length, unlinked = spans.end - spans.start, spans.phrase == 0
    nominal = text.tagged(spans.end - 1, NOUNS + "G")
    # "mutually exclusive", "quantity supplied"
    descriptive = (length == 1) | (length == 2) & text.tagged(spans.start, "RNS")
    set_off = text.reads(around.after, "is|are|,|—|(|:")
    prominent = worded("opens verb", "or before") | unlinked & set_off
    likely = (nominal & prominent) | (repeated & (nominal | descriptive))
    return np.unique(keys[worded(*NAMING_CUES) | (begins_phrase(text, spans) & likely)])


def _phrase_spans(text: Text) -> tuple[Occurrences, Keys]:
    """Every run of content words with one link at most. `phrase` counts the links."""
    everywhere = np.arange(len(text.word))
    content, word = _content_words(text), text.is_word
    link = text.reads(everywhere, LINKS) & text.tagged(everywhere - 1, NOUNS + "G")
    possessive = text.reads(everywhere, "’s|'s|’|'") & text.tagged(everywhere - 1, NOUNS)
    inner = link | possessive | text.reads(everywhere, "the") & np.roll(link, 1)
    adverb = text.tagged(everywhere + 1, "AE") & text.where(lambda word: word.endswith("ly"))
    adverb &= ~text.reads(everywhere, POINTERS)

    starts = np.flatnonzero(content | adverb)
    keys, links = np.zeros(len(starts), np.uint64), np.zeros(len(starts), np.int64)
    spans, all_keys = [], []
    for length in range(1, LONGEST_CANDIDATE + 1):
        last = starts + length - 1
        links = links + link[last]
        alive = (content[last] | adverb[last] | inner[last]) & (links <= 1)
        starts, last, links = starts[alive], last[alive], links[alive]
        keys = text.extended(keys[alive], last)
        complete = content[last] & word[last]
        spans.append([links[complete], starts[complete], last[complete] + 1])
        all_keys.append(keys[complete])
    return Occurrences(*np.concatenate(spans, axis=1)), np.concatenate(all_keys)


def _content_words(text: Text) -> Flags:
    everywhere = np.arange(len(text.word))
    # The tagger takes some nouns for verbs, and the book's other uses of the word show which.
    as_noun = np.bincount(text.word, text.tagged(everywhere, NOUNS)) / np.bincount(text.word)
    doubtful = text.tagged(everywhere, "VR") & (as_noun[text.word] > 0.3)
    doubtful |= (
        text.tagged(everywhere, "VR")
        & text.reads(everywhere - 1, "a|an|the")
        & text.tagged(everywhere + 1, NOUNS)
    )
    compound = text.where(lambda word: "-" in word) & text.is_word
    compound |= text.reads(everywhere, "van|von|der|de|ii|iii")
    content = (
        text.tagged(everywhere, NOUNS + "AGE") | doubtful | compound & ~text.tagged(everywhere, "X")
    )
    announces = text.reads(everywhere, "term") & text.reads(everywhere - 1, "the")
    announces &= text.tagged(everywhere + 1, NOUNS + "A")
    return content & ~announces & ~text.reads(everywhere, POINTERS + "|a")
