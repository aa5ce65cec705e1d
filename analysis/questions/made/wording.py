"""The book's words as a part of a question, and what in them would give an answer away."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from analysis.findings import Passage
from analysis.question import Words
from analysis.text.english import frequency
from analysis.text.english.normal_form import singular
from analysis.text.english.quotability import FIGURE_REFERENCE, tidy
from analysis.text.english.stemming import root
from analysis.text.english.word_lists import STOP_WORDS
from epub_tools.book import Section

BLANK = "_____"
COMMONEST = 6.5  # the Zipf frequency at which a word tells nothing
SHORTEST_PART = 4  # letters, of a word that is seen inside a longer one

_WORD = re.compile(r"[^\W\d_]{3,}")
_AT_A_GLANCE = re.compile(r"\b[A-Z]{2,6}(?=s?\b)")


def words_from(section: Section, start: int, end: int, blank: Passage | None = None) -> Words:
    """A stretch of a section, less any aside such as "(see Figure 2)"."""
    asides = (aside.span() for aside in FIGURE_REFERENCE.finditer(section.text, start, end))
    edges = [start, *(edge for aside in asides for edge in aside), end]
    ranges = tuple(
        Passage(section.id, left, right)
        for left, right in zip(edges[::2], edges[1::2], strict=True)
        if left < right
    )
    text = section.text
    pieces = (
        text[part.start : blank.start] + BLANK + text[blank.end : part.end]
        if blank and part.start <= blank.start < part.end
        else text[part.start : part.end]
        for part in ranges
    )
    return Words(tidy("".join(pieces)), ranges, (blank,) if blank else ())


def question_id(section: str, shown: Iterable[str]) -> str:
    """Made only of what a student sees, so it outlasts new offsets and hides the answer."""
    return "made-" + _digest(section, *sorted(shown))


def shuffled(options: Sequence[Words], seed: str) -> tuple[Words, ...]:
    """The same on every analysis, whichever of them is right."""
    return tuple(sorted(options, key=lambda option: _digest(seed, option.text)))


def content_words(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    return [singular(word) for word in words if word not in STOP_WORDS]


def telling_roots(text: str) -> dict[str, float]:
    """The roots of its words, each weighed by its word's rarity."""
    return {
        root(word): max(COMMONEST - max(frequency.general(word), 3), 0.1)
        for word in content_words(text)
    }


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


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]
