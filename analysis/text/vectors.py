"""Texts as weighted words, to tell whether two are about the same thing."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from analysis.text.english import frequency
from analysis.text.english.stemming import stem
from analysis.text.english.word_lists import STOP_WORDS
from analysis.text.prose import NOT_LANGUAGE
from epub_tools.book import BlockKind, Section

COMMONEST = 6.0  # the Zipf frequency at which a word says nothing of its subject
RAREST = 3.0  # rarer words say no more than this

Vector = dict[str, float]  # by stem, of unit length

_WORD = re.compile(r"[^\W\d_]{3,}")


def paragraphs(section: Section) -> Iterator[str]:
    """Captions are left out: a section needs no second figure like one that it has."""
    for block in section.blocks:
        if block.kind not in NOT_LANGUAGE and block.kind is not BlockKind.CAPTION:
            yield section.text[block.start : block.end]


def _content_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in STOP_WORDS]


def content_stems(text: str) -> list[str]:
    return list(map(stem, _content_words(text)))


def topic(text: str) -> Vector:
    """Weighted by rarity in English at large, so that any two texts compare on one scale."""
    counts: Counter[str] = Counter()
    rarity: dict[str, float] = {}
    for word, count in Counter(_content_words(text)).items():
        stemmed = stem(word)
        counts[stemmed] += count
        rarity[stemmed] = min(rarity.get(stemmed, COMMONEST), _rarity(word))
    weights = {term: math.sqrt(count) * rarity[term] for term, count in counts.items()}
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items() if weight}


def cosine(vector: Vector, other: Vector, without: frozenset[str] = frozenset()) -> float:
    return math.fsum(
        vector[term] * other[term] for term in (vector.keys() & other.keys()) - without
    )


@lru_cache(maxsize=200_000)
def _rarity(word: str) -> float:
    return max(0, COMMONEST - max(RAREST, frequency.general(word)))
