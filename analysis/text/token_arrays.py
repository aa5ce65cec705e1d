"""A whole book's tokens as arrays, so that one question can be put to all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import blake2b
from itertools import count

import numpy as np
from numpy.typing import NDArray

from analysis.text.english.normal_form import name_stems, stems
from analysis.text.prose import Prose, Sentence
from epub_tools.book import BlockKind

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Keys = NDArray[np.uint64]

BREAK = "^"  # the token, and the tag, that stands between sentences
_BASE, _RANGE = 0x9E3779B97F4A7C15, 2**64
_KINDS = {kind: code for code, kind in enumerate(BlockKind)}


@dataclass(frozen=True, slots=True)
class Text:
    """A position is the index of a token. Each sentence has a `BREAK` before and after it."""

    sentences: list[Sentence]
    vocabulary: list[str]  # as written
    lowered: dict[str, list[int]]  # the entries of the vocabulary for a word in lower case
    # For each entry of the vocabulary:
    key: Keys
    shift: Keys
    stem: Ints  # one number for all the forms of a word
    # For each position:
    word: Ints
    is_word: Flags  # and not a lone letter, a number or a mark
    tag: NDArray[np.uint8]
    sentence: Ints
    # For each sentence:
    first: Ints  # the position of its first token
    section: Ints
    paragraph: Ints
    kind: Ints

    def tagged(self, positions: Ints, letters: str) -> Flags:
        wanted = np.zeros(128, bool)
        wanted[list(letters.encode())] = True
        return wanted.take(self.tag.take(positions, mode="clip"))

    def reads(self, positions: Ints, words: str) -> Flags:
        """Whether each token is one of the words, which are in lower case and split by `|`."""
        wanted = np.zeros(len(self.vocabulary), bool)
        for word in words.split("|"):
            wanted[self.lowered.get(word, [])] = True
        return wanted[self.word.take(positions, mode="clip")]

    def per_word(self, measure: Callable[[str], float]) -> Floats:
        return np.fromiter(map(measure, self.vocabulary), float, len(self.vocabulary))

    def where(self, test: Callable[[str], bool]) -> Flags:
        """For each position, whether its token passes the test."""
        return (self.per_word(test) > 0)[self.word]

    def within(self, positions: Ints, *kinds: BlockKind) -> Flags:
        return np.isin(self.kind, [_KINDS[kind] for kind in kinds])[self.sentence[positions]]

    def extended(self, keys: Keys, positions: Ints) -> Keys:
        """The keys of some phrases after each gains the token at its position."""
        words = self.word[positions]
        return keys * self.shift[words] + self.key[words]

    def tokens(self, start: int, end: int) -> tuple[str, ...]:
        index = int(self.sentence[start])
        return self.sentences[index].tokens[start - self.first[index] : end - self.first[index]]

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """Where the tokens from `start` to before `end` stand in their section's text."""
        index = self.sentence[start]
        sentence, first = self.sentences[index], self.first[index]
        last = end - 1 - first
        return sentence.starts[start - first], sentence.starts[last] + len(sentence.tokens[last])


def phrase_key(words: Iterable[str]) -> int:
    """A number that stands for some stems: a polynomial hash, so that it can grow by a token."""
    key = 0
    for word in words:
        key = (
            key * _BASE + int.from_bytes(blake2b(word.encode(), digest_size=8).digest())
        ) % _RANGE
    return key


def name_key(name: str) -> int:
    return phrase_key(name_stems(name))


def flatten(prose: Prose) -> Text:
    sentences = [sentence for section in prose.values() for sentence in section]
    tokens = [BREAK]
    for sentence in sentences:
        shouted = (
            sentence.tokens[0].isupper()
            and "".join(sentence.tokens).isupper()
            and len(sentence.words) > 1
        )
        tokens += map(str.lower, sentence.tokens) if shouted else sentence.tokens
        tokens.append(BREAK)
    entries: dict[str, int] = defaultdict(count().__next__)
    word = np.fromiter(map(entries.__getitem__, tokens), np.int64, len(tokens))
    lowered = defaultdict(list)
    for token, entry in entries.items():
        lowered[token.lower()].append(entry)

    lengths = np.array([len(sentence.tokens) + 1 for sentence in sentences], np.int64)
    section = np.repeat(np.arange(len(prose)), [len(sentences) for sentences in prose.values()])
    block = np.array([sentence.block for sentence in sentences], np.int64)
    tags = BREAK + "".join(sentence.tags + BREAK for sentence in sentences)
    stemmed = list(map(stems, entries))
    keys = np.array([phrase_key(stems) for stems in stemmed], np.uint64)
    return Text(
        sentences=sentences,
        vocabulary=list(entries),
        lowered=dict(lowered),
        key=keys,
        shift=np.array([_BASE ** len(stems) % _RANGE for stems in stemmed], np.uint64),
        stem=np.unique(keys, return_inverse=True)[1],
        word=word,
        is_word=np.array([len(entry) > 1 and any(map(str.isalpha, entry)) for entry in entries])[
            word
        ],
        tag=np.frombuffer(tags.encode(), np.uint8),
        sentence=np.append(0, np.repeat(np.arange(len(sentences)), lengths)),
        first=np.cumsum(lengths) - lengths + 1,
        section=section,
        paragraph=np.cumsum(changes(block) | changes(section)),
        kind=np.array([_KINDS[sentence.kind] for sentence in sentences], np.int64),
    )


def changes(values: Ints) -> Flags:
    """Whether each value differs from the one before it. The first does."""
    differs: Flags = np.diff(values, prepend=values[:1] - 1) != 0
    return differs
