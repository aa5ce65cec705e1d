"""How a reading uses its words: which it defines, heads, describes or puts off until later.

A term is a content word's stem, or two in a row. It goes by a hash, so that readings can be counted
one at a time and a whole shelf of them stays small. No number is ever a term.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from analysis.text.english.frequency import general
from analysis.text.english.normal_form import singular
from analysis.text.english.stemming import stem
from analysis.text.english.turns_of_phrase import (
    INTRODUCTORY_TITLE,
    LOOKS_AHEAD,
    NUMBER_AND_ERA,
    NUMERAL,
    SPEAKS_OF_ITSELF,
)
from analysis.text.english.word_lists import STOP_WORDS
from analysis.text.prose import NOT_LANGUAGE
from epub_tools.book import BlockKind, Section, SectionKind

Flags = NDArray[np.bool_]
Positions = NDArray[np.intp]

EVERYDAY = 5.0  # the Zipf frequency from which a word says nothing of a subject
EVERYDAY_IN_PAIR = 5.5  # a higher bar, as two plain words can make a term: "free market"
PLAINEST_PAIR = 0.2

_TOKEN = re.compile(r"[a-z]+|\d+(?:[.,]\d+)*|\S")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
_YEAR = re.compile(r"(1\d|20)\d\d")
_BREAK = "|"  # ends each sentence's tokens


@dataclass(frozen=True, slots=True)
class Vocabulary:
    terms: NDArray[np.uint64]
    columns: dict[str, NDArray[np.float32]]  # for each term: its kind, and where it is used
    words: Counter[str]  # function words too
    years: list[int]
    introductory: bool  # by its title


@lru_cache(maxsize=20_000)
def _plain_word(token: str) -> str:
    """The singular; "" for a numeral or a mark."""
    return singular(token) if token.isalpha() and not NUMERAL.fullmatch(token) else ""


def _code(token: str) -> int:
    """0 for all but a content word."""
    is_content = len(token) > 2 and token not in STOP_WORDS
    return zlib.crc32(stem(_plain_word(token)).encode()) if is_content else 0


def _sentences(sections: Iterable[Section]) -> list[tuple[str, bool]]:
    """Each in lower case, and whether it is a heading."""
    return [
        (sentence.lower(), block.kind is BlockKind.HEADING)
        for section in sections
        if section.kind not in (SectionKind.INDEX, SectionKind.REFERENCES)
        for block in section.blocks
        if block.kind not in NOT_LANGUAGE
        for sentence in _SENTENCE_END.split(" ".join(section.text[block.start : block.end].split()))
    ]


def _explanations(
    numbers: dict[str, int], text: Positions, start: Positions, end: Positions
) -> dict[str, Flags]:
    """Which mentions are defined, by "is called" or "is a", and which are described, by any "is".

    `text` has a number for each token.
    """

    def among(words: str) -> Flags:
        wanted = [numbers[word] for word in words.split() if word in numbers]
        return np.pad(np.isin(text, wanted), (0, 2))  # so that no look runs off either end

    calls = among("called termed call term define") | among("as") & np.roll(among("known to"), 1)
    calls |= among("a an the") & np.roll(calls, 1)
    named = calls[start - 1] | calls[start - 2] & ~among(", . ;")[start - 1]
    explained = among("is are")[end] & among("a an the defined when")[end + 1]
    return {
        "defined": named | explained | among("refers refer means occurs describes")[end],
        "described": among("is are")[end],
    }


def _technicality(zipf: NDArray[np.float64], paired: Flags) -> NDArray[np.float64]:
    """From 0 to 1, by how rare a mention's rarest word is in general English."""
    of_pair = np.clip(EVERYDAY_IN_PAIR - zipf, PLAINEST_PAIR, 1)
    return np.where(paired, of_pair, np.clip(EVERYDAY - zipf, 0, 1))


def _looks_ahead(sentence: str) -> bool:
    return bool(LOOKS_AHEAD.search(sentence)) and not SPEAKS_OF_ITSELF.search(sentence)


def _years(text: str) -> list[int]:
    """
    >>> _years("from 1,200 bce to 476 ce, and for $1500 in the 1920s")
    [-1200, 476, 1920]
    """
    return [
        int(number.replace(",", "")) * (-1 if era.startswith("b") else 1)
        for number, era in NUMBER_AND_ERA.findall(text)
        if era or _YEAR.fullmatch(number)
    ]


def vocabulary_of(sections: Iterable[Section]) -> Vocabulary:
    sentences = _sentences(sections)
    tokens = [[*_TOKEN.findall(sentence), _BREAK] for sentence, _ in sentences]
    counts = Counter(chain.from_iterable(tokens))
    numbers = {token: number for number, token in enumerate(counts)}
    text = np.fromiter(map(numbers.__getitem__, chain.from_iterable(tokens)), np.intp)
    codes = np.fromiter(map(_code, numbers), np.uint64)[text]

    # Every mention of a term: first the single words, then the pairs.
    singles, pairs = np.flatnonzero(codes), np.flatnonzero((codes[:-1] > 0) & (codes[1:] > 0))
    start, end = np.concatenate([singles, pairs]), np.concatenate([singles + 1, pairs + 2])
    mentions = np.concatenate([codes[singles], codes[pairs] << np.uint64(32) | codes[pairs + 1]])
    terms, first, term = np.unique(mentions, return_index=True, return_inverse=True)
    sentence = np.repeat(np.arange(len(tokens)), [len(some) for some in tokens])[start]

    heads = np.array([heading for _, heading in sentences], bool)
    ahead = np.array([_looks_ahead(sentence) for sentence, _ in sentences], bool)
    places = {
        "used": np.ones(len(start), bool),
        **_explanations(numbers, text, start, end),
        "headed": heads[sentence],
        "promised": (ahead & ~heads)[sentence],
    }
    columns: dict[str, NDArray[np.number]] = {
        name: np.bincount(term, flags, len(terms)) for name, flags in places.items()
    }
    zipf = np.fromiter(map(general, numbers), np.float64)[text]
    technical = _technicality(np.minimum(zipf[start], zipf[end - 1]), end - start > 1)
    columns["technical"] = np.bincount(term, technical, len(terms)) / columns["used"]
    columns["paired"] = (end - start)[first] - 1
    columns["first place"] = start[first] / len(text)
    columns["mean place"] = np.bincount(term, start, len(terms)) / (columns["used"] * len(text))
    words: Counter[str] = Counter()
    for token, count in counts.items():
        words[_plain_word(token)] += count
    title = next((sentence for sentence, heading in sentences if heading), "")
    return Vocabulary(
        terms,
        {name: values.astype(np.float32) for name, values in columns.items()},
        words,
        _years(" ".join(sentence for sentence, _ in sentences)),
        introductory=bool(INTRODUCTORY_TITLE.search(title)),
    )
