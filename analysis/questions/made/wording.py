"""The book's words as a part of a question, and what in them would give an answer away."""

import hashlib
import math
import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import chain

from analysis.findings import Passage
from analysis.question import Words
from analysis.text.english import frequency
from analysis.text.english.normal_form import singular
from analysis.text.english.question_cues import ASIDE
from analysis.text.english.quotability import tidy
from analysis.text.english.stemming import root
from analysis.text.english.word_lists import LINKS, STOP_WORDS
from epub_tools.book import Section

BLANK = "_____"
COMMONEST = 6.5  # the Zipf frequency at which a word tells nothing
RAREST = 3.0
SHORTEST_PART = 4  # letters, of a word that is seen inside a longer one

_WORD = re.compile(r"[^\W\d_]{3,}")
_AFTER_THE_HEAD = re.compile(rf" (?:{LINKS}) .*")
_AT_A_GLANCE = re.compile(r"[A-Z]{2,6}")


def words_from(section: Section, start: int, end: int, blanks: Sequence[Passage] = ()) -> Words:
    """A stretch of a section, less any aside such as "(see Figure 2)". `blanks` are in order."""
    asides = [aside.span() for aside in ASIDE.finditer(section.text, start, end)]
    edges = [start, *chain(*asides), end]
    ranges = tuple(
        Passage(section.id, left, right)
        for left, right in zip(edges[::2], edges[1::2], strict=True)
        if left < right
    )
    text = section.text[start:end]
    cuts = {span: "" for span in asides} | {(blank.start, blank.end): BLANK for blank in blanks}
    for (left, right), instead in sorted(cuts.items(), reverse=True):
        text = text[: left - start] + instead + text[right - start :]
    return Words(tidy(text), ranges, tuple(blanks))


def question_id(section: str, shown: Iterable[str]) -> str:
    """Made only of what a student sees, so it outlasts new offsets and hides the answer."""
    return "made-" + _digest(section, *sorted(shown))


def shuffled(options: Sequence[Words], seed: str) -> tuple[Words, ...]:
    """The same on every analysis, whichever of them is right."""
    return tuple(sorted(options, key=lambda option: _digest(seed, option.text)))


@lru_cache(maxsize=4096)
def content_words(text: str) -> tuple[str, ...]:
    words = _WORD.findall(text.lower())
    return tuple(singular(word) for word in words if word not in STOP_WORDS)


def roots_of(tokens: Iterable[str]) -> frozenset[str]:
    return frozenset(map(_plain_root, tokens))


@lru_cache(maxsize=4096)
def is_plural(name: str) -> bool:
    """
    >>> is_plural("gains from trade"), is_plural("law of returns"), is_plural("optics")
    (True, False, False)
    """
    head = _AFTER_THE_HEAD.sub("", name).rpartition(" ")[2]
    return singular(head.lower()) != head.lower() and not head.isupper()


def telling_roots(text: str, without: Container[str] = ()) -> dict[str, float]:
    """The roots of its words, each weighed by its word's rarity, as a vector of unit length."""
    weights = {
        root(word): max(COMMONEST - max(frequency.general(word), RAREST), 0.1)
        for word in content_words(text)
        if root(word) not in without
    }
    length = math.hypot(*weights.values())
    return {key: weight / length for key, weight in weights.items()}


def echoed(name: str, text: str) -> frozenset[str]:
    """The words of a name that a text hints at, by a root, a part or the name's initials.

    >>> sorted(echoed("bondholder", "Someone who owns bonds")), sorted(echoed("cost", "a price"))
    (['bondholder'], [])
    """
    own, said = content_words(name), set(content_words(text))
    initials = "".join(word[0] for word in own).upper()
    if len(own) > 1 and any(initials in short for short in _AT_A_GLANCE.findall(text)):
        return frozenset(own)
    return frozenset(word for word in own if any(_of_one_family(word, other) for other in said))


def _of_one_family(word: str, other: str) -> bool:
    if len(word) > len(other):
        word, other = other, word
    return (
        root(word) == root(other)
        or other.startswith(word.removesuffix("e") if len(word) >= SHORTEST_PART else word)
        or (len(word) >= SHORTEST_PART and word in other)
    )


@lru_cache(maxsize=2**16)
def _plain_root(token: str) -> str:
    return root(singular(token.lower()))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]
