"""A book's text as sentences of tagged tokens."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from analysis.text.tagger import Tagger, load_tagger
from analysis.text.tokens import SYMBOL, sentence_bounds, tokenize
from epub_tools.book import BlockKind, Book, Section

NOT_LANGUAGE = frozenset({BlockKind.CODE, BlockKind.FORMULA, BlockKind.INDEX, BlockKind.REFERENCE})
# Concepts are looked up in these but never drawn from them, so tagging them would be wasted.
NOT_TAGGED = frozenset({BlockKind.EXERCISE, BlockKind.TABLE, BlockKind.GLOSSARY})
SENTENCES_AT_ONCE = 100

_WORD = re.compile(r"\w")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, or a heading or cell. A formula or a piece of code in it is one token."""

    start: int
    end: int
    block: int  # its index in `Section.blocks`
    kind: BlockKind
    tokens: tuple[str, ...]  # as written, punctuation included
    starts: tuple[int, ...]  # the offset of each token
    tags: str  # a letter for each token: see `analysis.text.tagger`

    @property
    def words(self) -> list[str]:
        """The tokens that are words or numbers."""
        return [token for token in self.tokens if token[0].isalnum()]


Prose = dict[str, tuple[Sentence, ...]]  # for every section, in reading order


def read_prose(
    book: Book, *, tagger: str | None = None, progress: Callable[[float], None] = lambda _: None
) -> Prose:
    """Split and tag every section. `progress` is told the share that is done."""
    total = sum(len(section.text) for section in book.sections) or 1
    prose, done, tag = {}, 0, load_tagger(tagger)
    for section in book.sections:
        prose[section.id] = _read(section, tag)
        done += len(section.text)
        progress(done / total)
    return prose


def words_of_prose(sentences: tuple[Sentence, ...]) -> int:
    return sum(len(sentence.words) for sentence in sentences if sentence.kind is BlockKind.PROSE)


def _read(section: Section, tag: Tagger) -> tuple[Sentence, ...]:
    pieces = list(_split(section))
    wanted = [tokens for block, tokens, _ in pieces if section.blocks[block].kind not in NOT_TAGGED]
    letters = "".join(
        _tag_together(wanted[first : first + SENTENCES_AT_ONCE], tag)
        for first in range(0, len(wanted), SENTENCES_AT_ONCE)
    )
    sentences, position = [], 0
    for block, tokens, starts in pieces:
        kind = section.blocks[block].kind
        if kind in NOT_TAGGED:
            tags = "X" * len(tokens)
        else:
            tags = letters[position : position + len(tokens)]
            position += len(tokens)
        end = starts[-1] + len(tokens[-1])
        sentences.append(Sentence(starts[0], end, block, kind, tokens, starts, tags))
    return tuple(sentences)


def _split(section: Section) -> Iterator[tuple[int, tuple[str, ...], tuple[int, ...]]]:
    text = _without_symbols(section)
    for index, block in enumerate(section.blocks):
        if block.kind in NOT_LANGUAGE:
            continue
        tokens, starts = tokenize(text[block.start : block.end], block.start)
        for first, last in sentence_bounds(tokens, starts):
            if _WORD.search(text, starts[first], starts[last - 1] + 1):
                yield index, tuple(tokens[first:last]), tuple(starts[first:last])


def _without_symbols(section: Section) -> str:
    pieces, position = [], 0
    for span in sorted(section.symbols, key=lambda span: span.start):
        start, end = max(span.start, position), max(span.end, position)
        pieces += [section.text[position:start], SYMBOL * (end - start)]
        position = end
    return "".join([*pieces, section.text[position:]])


def _tag_together(sentences: list[tuple[str, ...]], tag: Tagger) -> str:
    """The tagger reads a formula as a name, which is the part that it plays in a sentence."""
    tokens = list(chain.from_iterable(sentences))
    symbols = [index for index, token in enumerate(tokens) if SYMBOL in token]
    for index in symbols:
        tokens[index] = "X"
    letters = list(tag(tokens))
    for index in symbols:
        letters[index] = "$"
    return "".join(letters)
