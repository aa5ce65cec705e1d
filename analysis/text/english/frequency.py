"""How often words occur in general and in academic text."""

import gzip
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec

from analysis.models import MODELS

ACADEMIC_TABLE = MODELS / "academic.json.gz"
UNSEEN = 5e-9  # half the share of the rarest word that wordfreq lists

_WORD = re.compile(r"[^\W\d_]+(?:'(?![sS]\b)[^\W\d_]+)*")
_POSSESSIVE = re.compile(r"'[sS]\b")
_PREFIX = re.compile(r"^(?:under|inter|over|non|dis|mis|pre|sub|un|re|in|im)(?=.{4})")
# An ending, and what may have stood there before it was added.
_ENDINGS = {
    **dict.fromkeys(("s", "es", "ly", "ness", "ment", "ful", "less"), ("",)),
    **dict.fromkeys(("ed", "ing", "er", "ers", "ion", "ions", "al", "ity"), ("", "e")),
    "ies": ("y",),
}


@dataclass(frozen=True, slots=True)
class AcademicTable:
    documents: dict[str, int]  # how many articles and sections use a word, or a pair of words
    capitalised: dict[str, int]  # the percentage of a word's uses; absent where that is small


def words_in(text: str) -> list[str]:
    """The words that the tables count.

    >>> words_in("Ohm’s long-run law, 1827")
    ['Ohm', 'long', 'run', 'law']
    """
    if text.isascii() and text.isalpha():
        return [text]
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\xad", "")
    return _WORD.findall(_POSSESSIVE.sub("", text))


@cache
def _general_shares() -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict("en")


@cache
def _academic_table() -> AcademicTable:
    return msgspec.json.decode(gzip.decompress(ACADEMIC_TABLE.read_bytes()), type=AcademicTable)


def general(word: str) -> float:
    """The logarithm of a lower-case word's uses in a billion words: its Zipf frequency."""
    return math.log10(_general_shares().get(word, UNSEEN)) + 9


def family(word: str) -> float:
    """As `general`, but "hopelessness" is as familiar as "hopeless"."""
    stems = [
        word[:-size] + old
        for size in range(1, min(5, len(word) - 2))
        for old in _ENDINGS.get(word[-size:], ())
    ]
    return max(map(general, (word, *stems)))


def parts(word: str) -> float:
    """As `family`, but "nonlinear" is as familiar as "linear", and "raindrop" as "rain"."""
    bare = family(_PREFIX.sub("", word))
    halves = (min(general(word[:cut]), general(word[cut:])) for cut in range(4, len(word[:30]) - 3))
    return max(family(word), bare, *halves)


def academic(words: str) -> float:
    """The logarithm of the number of academic documents with this lower-case word or pair."""
    return math.log10(1 + _academic_table().documents.get(words, 0))


def capitalised(word: str) -> float:
    """The share of a word's academic uses that have a capital: near 1 for a name."""
    return _academic_table().capitalised.get(word, 0) / 100


@lru_cache(maxsize=2**16)
def syllables(word: str) -> int:
    """Groups of vowels, less a final "e", as Agrawal et al. (2011) count them.

    >>> [syllables(word) for word in ("real", "regal", "the", "pressure")]
    [1, 2, 1, 2]
    """
    return max(1, len(re.findall("[aeiouy]+", word.lower().removesuffix("e"))))
