"""Abbreviations that the book itself spells out: "gross domestic product (GDP)"."""

from dataclasses import dataclass

import numpy as np

from analysis.concepts.phrases import Occurrences
from analysis.text.english import frequency
from analysis.text.english.normal_form import is_abbreviation, stems
from analysis.text.english.word_lists import SMALL_WORDS
from analysis.text.token_arrays import BREAK, Keys, Text, phrase_key

COMMON_WORD = 3.8  # on the Zipf scale


@dataclass(frozen=True, slots=True)
class Abbreviation:
    short: str
    key: int  # of the long form
    position: int


def find_abbreviations(text: Text) -> list[Abbreviation]:
    at = np.flatnonzero(text.where(lambda word: is_abbreviation(word) or _is_coined(word)))
    at = at[text.reads(at + 1, ")|,|;|.")]
    found = []
    for opener, words in (("(", 1), ("or|abbreviated", 2)):
        for position in at[text.reads(at - 1, opener)].tolist():
            end = position - (words if text.tagged(np.array([position - words]), ".")[0] else 1)
            short = text.vocabulary[text.word[position]]
            short = short if short.islower() else short.removesuffix("s")
            start = int(text.first[text.sentence[position]])
            long = long_form(short, text.tokens(start, end)) if end > start else []
            if long and (is_abbreviation(short) or len(long) > 1):
                found.append(Abbreviation(short, phrase_key(long), position))
    return sorted(found, key=lambda abbreviation: abbreviation.position)


def long_form(short: str, before: tuple[str, ...]) -> list[str]:
    """The stems of the words at the end of `before` that `short` abbreviates, if they do.

    >>> long_form("DNA", ("in", "deoxyribonucleic", "acid"))
    ['deoxyribonucleic', 'acid']
    """
    letters = short.lower()
    words: list[str] = []
    loose: list[str] = []
    for token in reversed(before[-len(short) - 3 :]):
        if token == BREAK or is_abbreviation(token) or not (token[0].isalnum() or not stems(token)):
            break
        words = [*stems(token), *words]
        initials = "".join(word[0] for word in words if word not in SMALL_WORDS)
        if not words or words[0] in SMALL_WORDS or words[-1] in SMALL_WORDS:
            continue
        if letters in (initials, "".join(word[0] for word in words)):
            return words
        spelled = _within(letters, "".join(words)) and _within(initials, letters)
        if not loose and words[0][0] == letters[0] and spelled:
            loose = words
    return loose


def spell_out(
    keys: Keys, found: Occurrences, abbreviations: list[Abbreviation]
) -> tuple[Occurrences, dict[int, str]]:
    """Count each abbreviation as the phrase that it last stood for, and list those phrases."""
    meanings: dict[str, list[Abbreviation]] = {}
    for abbreviation in abbreviations:
        meanings.setdefault(abbreviation.short, []).append(abbreviation)
    phrase = found.phrase.copy()
    short_forms: dict[int, str] = {}
    for short, expansions in meanings.items():
        key = np.uint64(phrase_key([short]))
        own = np.searchsorted(keys, key)
        long = np.searchsorted(
            keys, np.array([expansion.key for expansion in expansions], np.uint64)
        )
        short_forms |= dict.fromkeys(long.tolist(), short)
        if own < len(keys) and keys[own] == key:
            uses = slice(*np.searchsorted(found.phrase, [own, own + 1]))
            latest = np.searchsorted(
                [expansion.position for expansion in expansions], found.start[uses], "right"
            )
            phrase[uses] = long[(latest - 1).clip(min=0)]
    return Occurrences(phrase, found.start, found.end).in_order(), short_forms


def _is_coined(word: str) -> bool:
    """Such as "emf" or "rpm": too short for a technical word, and too rare for a common one."""
    short = 3 <= len(word) <= 4 and word.isalpha() and word.islower()
    return short and frequency.general(word) < COMMON_WORD


def _within(letters: str, longer: str) -> bool:
    remaining = iter(longer)
    return all(letter in remaining for letter in letters)
